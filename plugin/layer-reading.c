#include "plugin/layer-reading.h"

#include "model/pixels.h"
#include "plugin/drawable.h"

typedef struct
{
  MrGimpDrawable layer;
  MrGimpDrawable merged; /* supplies the pixels; may be in a temporary image */
  MrGimpDrawable mask;   /* read as a separate mask; valid if `has_mask` */
  gboolean has_mask;
  GArray *alpha_masks; /* MrGimpDrawables to multiply into the alpha */
  GeglRectangle rect;
} LayerSource;

static gboolean
find_mask (MrGimpLayer layer, gboolean include_disabled, MrGimpDrawable *mask)
{
  *mask = MR_DRAWABLE (gimp_layer_get_mask (layer));
  return *mask != MR_DRAWABLE (MR_NO_LAYER)
         && (include_disabled || gimp_layer_get_apply_mask (layer));
}

static LayerSource
create_layer_source (const MrLayerSelection *selection, int index, MrOperationKind kind,
                     MrGimpDrawable merged)
{
  MrGimpDrawable layer = mr_layer_selection_get_layer (selection, index);
  LayerSource source = { .layer = layer,
                         .merged = merged,
                         .alpha_masks = g_array_new (FALSE, FALSE, sizeof (MrGimpDrawable)) };
  const gboolean has_layer_below = index + 1 < (int) selection->layers->len;

  source.rect = mr_drawable_get_bounds (source.merged);
  if (kind == MR_KIND_ALIGN || (kind == MR_KIND_BLEND && has_layer_below))
    source.has_mask = find_mask (MR_LAYER (layer), kind == MR_KIND_ALIGN, &source.mask);
  /* Stop at the common group. The new layer is inserted there, so that group's mask applies. */
  for (MrGimpLayer item = source.has_mask ? mr_drawable_get_parent_group (layer) : MR_LAYER (layer);
       mr_kind_creates_layer (kind) && item != selection->group;
       item = mr_drawable_get_parent_group (MR_DRAWABLE (item)))
    {
      MrGimpDrawable alpha_mask;

      if (find_mask (item, FALSE, &alpha_mask))
        g_array_append_val (source.alpha_masks, alpha_mask);
    }
  return source;
}

static void
clear_layer_source (LayerSource *source)
{
  g_array_unref (source->alpha_masks);
}

static void
read_layer_source (const LayerSource *source, MrLayers *layers, int index)
{
  g_autofree char *name = gimp_item_get_name (MR_ITEM (source->layer));
  MrLayer *layer = mr_layers_init_layer (layers, index, name, &source->rect);

  mr_drawable_read_into (source->merged, layer->pixels);
  if (source->has_mask)
    layer->mask = mr_drawable_read_image_rect (source->mask, &source->rect);
  for (guint i = 0; i < source->alpha_masks->len; i++)
    {
      g_autoptr (GeglBuffer) alpha_mask = mr_drawable_read_image_rect (
          g_array_index (source->alpha_masks, MrGimpDrawable, i), &source->rect);

      mr_pixels_apply_mask (layer->pixels, alpha_mask);
    }
}

MrLayers *
mr_read_layers (const MrLayerSelection *selection, MrOperationKind kind, GError **error)
{
  const int layer_count = (int) selection->layers->len;
  g_auto (MrTemporaryImage) image_copy = MR_NO_IMAGE;
  g_autoptr (GArray) sources = g_array_new (FALSE, FALSE, sizeof (LayerSource));
  GeglRectangle bounds = { 0 };
  gboolean needs_alpha = FALSE;

  g_array_set_clear_func (sources, (GDestroyNotify) clear_layer_source);
  for (int i = 0; i < layer_count; i++)
    {
      MrGimpDrawable merged = mr_layer_selection_get_layer (selection, i);

      if (mr_kind_creates_layer (kind)
          && !mr_gimp_check_result (mr_gimp_merge_filters (merged, FALSE, &image_copy, &merged),
                                    error))
        return NULL;

      const LayerSource source = create_layer_source (selection, i, kind, merged);

      g_array_append_val (sources, source);
      gegl_rectangle_bounding_box (&bounds, &bounds, &source.rect);
      needs_alpha |=
          gimp_drawable_has_alpha (merged) || source.alpha_masks->len > 0
          || !gegl_rectangle_equal (&source.rect, &g_array_index (sources, LayerSource, 0).rect);
    }

  const Babl *format = mr_derive_format_with_alpha (
      mr_gimp_get_drawable_format (mr_layer_selection_get_layer (selection, 0)), needs_alpha);
  MrLayers *layers =
      mr_layers_new (layer_count, &bounds, format, kind == MR_KIND_FUSE || kind == MR_KIND_STACK);

  for (int i = 0; i < layer_count; i++)
    {
      read_layer_source (&g_array_index (sources, LayerSource, i), layers, i);
      layers->items[i].is_locked =
          kind == MR_KIND_ALIGN
          && mr_drawable_is_locked (mr_layer_selection_get_layer (selection, i), TRUE);
      gimp_progress_update ((i + 1.0) / layer_count);
    }
  if (kind == MR_KIND_STACK)
    layers->selection = mr_image_read_selection (selection->image, &bounds);
  return layers;
}
