#include "plugin/gimp-compat.h"

#include <gmodule.h>
#include <libgimp/gimpui.h>

#include "model/catalog.h"
#include "model/value.h"

const Babl *
mr_gimp_get_drawable_format (MrGimpDrawable drawable)
{
  return gimp_drawable_get_format (drawable);
}

/* One binary serves GIMP 3.0 and 3.2, so this looks up 3.2's types and function by name. */
gboolean
mr_gimp_is_generated_layer (MrGimpDrawable drawable)
{
  static const char *const type_names[] = { "GimpLinkLayer", "GimpVectorLayer", NULL };
  gboolean (*is_rasterized) (GimpDrawable *) = NULL;

  if (!g_strv_contains (type_names, G_OBJECT_TYPE_NAME (drawable)))
    return FALSE;

  GModule *program = g_module_open (NULL, 0);

  g_module_symbol (program, "gimp_rasterizable_is_rasterized", (void **) &is_rasterized);
  g_module_close (program);
  return !is_rasterized || !is_rasterized (drawable);
}

gboolean
mr_gimp_can_attach_filter (MrGimpDrawable drawable)
{
  return GIMP_IS_LAYER (drawable);
}

static void
copy_property_to_config (GeglNode *filter_node, const char *name, GObject *config)
{
  g_auto (GValue) value = G_VALUE_INIT;

  gegl_node_get_property (filter_node, name, &value);
  if (G_VALUE_HOLDS_ENUM (&value))
    {
      /* libgimp exposes an operation's enum properties as choices among their nicks. */
      g_autofree char *nick = mr_value_to_string (&value);

      g_object_set (config, name, nick, NULL);
    }
  else
    g_object_set_property (config, name, &value);
}

gboolean
mr_gimp_attach_filter (MrGimpDrawable drawable, GeglNode *filter_node)
{
  const char *operation = gegl_node_get_operation (filter_node);
  g_autoptr (GPtrArray) properties = mr_operation_list_properties (operation);
  GimpDrawableFilter *filter =
      gimp_drawable_filter_new (drawable, operation, mr_operation_get_title (operation));

  if (!filter)
    return FALSE;
  for (guint i = 0; i < properties->len; i++)
    copy_property_to_config (filter_node, g_param_spec_get_name (properties->pdata[i]),
                             G_OBJECT (gimp_drawable_filter_get_config (filter)));
  gimp_drawable_append_filter (drawable, filter);
  return gimp_pdb_get_last_status (gimp_get_pdb ()) == GIMP_PDB_SUCCESS;
}

/* Returns the layer of `copy` at the same position in the layer tree as `item`, or NULL. Tattoos
 * cannot identify it, because duplicating an image assigns new ones. */
static GimpLayer *
find_duplicate_layer (GimpImage *copy, GimpItem *item)
{
  GimpItem *parent = gimp_item_get_parent (item);
  g_autoptr (GArray) layers =
      mr_gimp_list_layers (copy, parent ? find_duplicate_layer (copy, parent) : NULL);
  const guint position = (guint) gimp_image_get_item_position (gimp_item_get_image (item), item);

  return position < layers->len ? g_array_index (layers, GimpLayer *, position) : NULL;
}

/* A group's locks also apply to its children. */
static gboolean
unlock_with_ancestors (GimpItem *item)
{
  return !item
         || (gimp_item_set_lock_content (item, FALSE) && gimp_item_set_lock_position (item, FALSE)
             && unlock_with_ancestors (gimp_item_get_parent (item)));
}

gboolean
mr_gimp_merge_filters (MrGimpDrawable drawable, gboolean may_increase_precision,
                       MrTemporaryImage *copy, MrGimpDrawable *merged)
{
  GimpItem *item = GIMP_ITEM (drawable);
  g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters (drawable);

  *merged = drawable;
  if (!filters || !filters[0])
    return TRUE;
  if (!*copy)
    *copy = gimp_image_duplicate (gimp_item_get_image (item));

  GimpLayer *duplicate = *copy ? find_duplicate_layer (*copy, item) : NULL;

  if (!duplicate || !unlock_with_ancestors (GIMP_ITEM (duplicate)))
    return FALSE;
  /* GIMP does not quantize to 8 bits between editable filters. */
  if (may_increase_precision && gimp_image_get_precision (*copy) == GIMP_PRECISION_U8_NON_LINEAR
      && !gimp_image_convert_precision (*copy, GIMP_PRECISION_U16_NON_LINEAR))
    return FALSE;
  if (GIMP_IS_GROUP_LAYER (duplicate))
    {
      *merged = GIMP_DRAWABLE (gimp_group_layer_merge (GIMP_GROUP_LAYER (duplicate)));
      return *merged != NULL;
    }
  *merged = GIMP_DRAWABLE (duplicate);
  return gimp_drawable_merge_filters (*merged);
}

GArray *
mr_gimp_list_layers (MrGimpImage image, MrGimpLayer group)
{
  g_autofree GObject **layers = group ? (GObject **) gimp_item_get_children (GIMP_ITEM (group))
                                      : (GObject **) gimp_image_get_layers (image);

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *layers), (const void *) layers,
                              gimp_core_object_array_get_length (layers));
}

const char *
mr_gimp_get_last_error (void)
{
  return gimp_pdb_get_last_error (gimp_get_pdb ());
}

void
mr_gimp_init_ui (void)
{
  gimp_ui_init ("multires");
}
