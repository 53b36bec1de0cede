#include "plugin/layer-selection.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/catalog.h"
#include "plugin/drawable.h"

void
mr_layer_selection_clear (MrLayerSelection *selection)
{
  g_clear_pointer (&selection->layers, g_array_unref);
}

/* One layer is nearly always selected, so only several layers or a group count as explicit. */
static gboolean
has_explicit_selection (const MrPdbCall *call)
{
  if (call->selected_drawables->len != 1)
    return call->selected_drawables->len > 1;

  MrGimpDrawable drawable = g_array_index (call->selected_drawables, MrGimpDrawable, 0);

  return gimp_item_is_valid (MR_ITEM (drawable)) && gimp_item_is_group (MR_ITEM (drawable));
}

static gboolean
is_selected (const MrPdbCall *call, MrGimpLayer layer)
{
  for (guint i = 0; i < call->selected_drawables->len; i++)
    if (g_array_index (call->selected_drawables, MrGimpDrawable, i) == MR_DRAWABLE (layer))
      return TRUE;
  return FALSE;
}

static gboolean
is_result_layer (MrGimpLayer layer)
{
  GimpParasite *parasite = gimp_item_get_parasite (MR_ITEM (layer), MR_RESULT_PARASITE);

  if (!parasite)
    return FALSE;
  gimp_parasite_free (parasite);
  return TRUE;
}

/* Appends to `collected` the explicitly selected layers in `group` and, with `include_visible`, its
 * visible layers. Recurses into subgroups. */
static void
collect_layers (const MrPdbCall *call, MrGimpLayer group, gboolean include_visible,
                gboolean include_results, GArray *collected)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (call->image, group);

  for (guint i = 0; i < layers->len; i++)
    {
      MrGimpLayer layer = g_array_index (layers, MrGimpLayer, i);
      const gboolean is_included = (include_visible && gimp_item_get_visible (MR_ITEM (layer))
                                    && (include_results || !is_result_layer (layer)))
                                   || (is_selected (call, layer) && has_explicit_selection (call));

      if (gimp_item_is_group (MR_ITEM (layer)))
        collect_layers (call, layer, is_included, include_results, collected);
      else if (is_included)
        g_array_append_val (collected, layer);
    }
}

static gboolean
is_ancestor (MrGimpLayer group, MrGimpDrawable layer)
{
  MrGimpLayer parent = mr_drawable_get_parent_group (layer);

  return parent == group || (parent != MR_NO_LAYER && is_ancestor (group, MR_DRAWABLE (parent)));
}

static MrGimpLayer
find_common_group (const MrLayerSelection *selection)
{
  MrGimpLayer group = mr_drawable_get_parent_group (mr_layer_selection_get_layer (selection, 0));

  /* A group that contains the first and last layers also contains those between them. */
  while (!is_ancestor (group,
                       mr_layer_selection_get_layer (selection, (int) selection->layers->len - 1)))
    group = mr_drawable_get_parent_group (MR_DRAWABLE (group));
  return group;
}

/* Returns a new string with the reason why the layers cannot be modified, or NULL if they can. */
static char *
check_layers_writable (const MrLayerSelection *selection)
{
  gboolean intersects_selection = FALSE;

  for (int i = 0; i < (int) selection->layers->len; i++)
    {
      g_autofree char *name =
          gimp_item_get_name (MR_ITEM (mr_layer_selection_get_layer (selection, i)));

      if (mr_drawable_is_locked (mr_layer_selection_get_layer (selection, i), FALSE))
        return g_strdup_printf (_ ("The pixels of “%s” are locked"), name);
      intersects_selection |=
          mr_drawable_get_selected_rect (mr_layer_selection_get_layer (selection, i)).width > 0;
    }
  return intersects_selection ? NULL : g_strdup (_ ("The selection does not touch the layers"));
}

/* Returns a new string with the reason why `operation` cannot process the layers, or NULL. */
static char *
check_preconditions (const MrLayerSelection *selection, const char *operation)
{
  const MrOperationKind kind = mr_operation_get_kind (operation);
  const GParamSpec *frames_spec = gegl_operation_find_property (operation, MR_FRAMES_PROPERTY);
  const int layer_count = (int) selection->layers->len;

  if (layer_count < (kind == MR_KIND_STACK ? 1 : 2))
    return g_strdup (_ ("This filter needs two or more layers. Select them, or make them visible"));
  if (frames_spec && layer_count > G_PARAM_SPEC_INT (frames_spec)->maximum)
    return g_strdup_printf (_ ("This filter takes at most %d layers"),
                            G_PARAM_SPEC_INT (frames_spec)->maximum);
  if (gimp_drawable_is_indexed (mr_layer_selection_get_layer (selection, 0)))
    return g_strdup (_ (MR_INDEXED_IMAGE_MESSAGE));
  if (gimp_image_get_floating_sel (selection->image) != MR_NO_LAYER)
    return g_strdup (_ ("Anchor the floating selection first, or make it a layer"));
  for (int i = 0; (kind == MR_KIND_ALIGN || kind == MR_KIND_STACK) && i < layer_count; i++)
    if (mr_gimp_is_generated_layer (mr_layer_selection_get_layer (selection, i)))
      {
        g_autofree char *name =
            gimp_item_get_name (MR_ITEM (mr_layer_selection_get_layer (selection, i)));

        return g_strdup_printf (
            _ ("“%s” is a link or vector layer, whose pixels GIMP generates. Rasterize it first"),
            name);
      }
  return kind == MR_KIND_STACK ? check_layers_writable (selection) : NULL;
}

static gboolean
check_drawables_in_image (const MrPdbCall *call, GError **error)
{
  for (guint i = 0; call->selected_drawables->len > 1 && i < call->selected_drawables->len; i++)
    if (gimp_item_get_image (MR_ITEM (g_array_index (call->selected_drawables, MrGimpDrawable, i)))
        != call->image)
      {
        g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING,
                             _ ("“drawables” must be layers of “image”"));
        return FALSE;
      }
  return TRUE;
}

gboolean
mr_select_layers (const MrPdbCall *call, MrLayerSelection *selection, GError **error)
{
  *selection = (MrLayerSelection){ call->image, g_array_new (FALSE, FALSE, sizeof (MrGimpLayer)),
                                   MR_NO_LAYER };
  if (!check_drawables_in_image (call, error))
    return FALSE;

  const gboolean include_visible = !has_explicit_selection (call);

  collect_layers (call, MR_NO_LAYER, include_visible, FALSE, selection->layers);
  if (selection->layers->len < 2)
    collect_layers (call, MR_NO_LAYER, include_visible, TRUE,
                    g_array_set_size (selection->layers, 0));

  g_autofree char *failure_reason = check_preconditions (selection, call->procedure->operation);

  if (failure_reason)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_LIMIT, failure_reason);
  else
    selection->group = find_common_group (selection);
  return !failure_reason;
}
