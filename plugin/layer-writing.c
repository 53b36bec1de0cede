#include "plugin/layer-writing.h"

#include "model/pixels.h"
#include "plugin/drawable.h"

static void
mark_as_result (MrGimpLayer layer)
{
  GimpParasite *parasite = gimp_parasite_new (MR_RESULT_PARASITE, GIMP_PARASITE_PERSISTENT, 1, "");

  gimp_item_attach_parasite (MR_ITEM (layer), parasite);
  gimp_parasite_free (parasite);
}

MrGimpLayer
mr_insert_result_layer (const MrLayerSelection *selection, const char *name, GeglBuffer *pixels,
                        GError **error)
{
  static const GimpImageType types[2][2] = { { GIMP_GRAY_IMAGE, GIMP_GRAYA_IMAGE },
                                             { GIMP_RGB_IMAGE, GIMP_RGBA_IMAGE } };
  const GeglRectangle *rect = gegl_buffer_get_extent (pixels);
  MrGimpDrawable top_layer = mr_layer_selection_get_layer (selection, 0);
  const GimpImageType type = types[gimp_drawable_is_rgb (top_layer) != 0]
                                  [babl_format_has_alpha (gegl_buffer_get_format (pixels)) != 0];
  MrGimpLayer layer = gimp_layer_new (selection->image, name, rect->width, rect->height, type, 100,
                                      GIMP_LAYER_MODE_NORMAL);

  if (!mr_gimp_check_result (layer != MR_NO_LAYER, error))
    return MR_NO_LAYER;
  mark_as_result (layer);
  gimp_layer_set_offsets (layer, rect->x, rect->y);
  mr_drawable_overwrite (MR_DRAWABLE (layer), pixels);
  while (mr_drawable_get_parent_group (top_layer) != selection->group)
    top_layer = MR_DRAWABLE (mr_drawable_get_parent_group (top_layer));
  if (mr_gimp_check_result (gimp_image_insert_layer (selection->image, layer, selection->group,
                                                     gimp_image_get_item_position (
                                                         selection->image, MR_ITEM (top_layer))),
                            error))
    return layer;
  gimp_item_delete (MR_ITEM (layer));
  return MR_NO_LAYER;
}

/* Resizing allocates new buffers for a layer and its mask, and the undo stack keeps the old ones.
 * The new buffers can then be written directly; a shadow buffer would be restricted by the
 * selection and the alpha lock. */
static gboolean
write_aligned_layer (MrGimpLayer layer, const MrLayer *aligned)
{
  const GeglRectangle old_bounds = mr_drawable_get_bounds (MR_DRAWABLE (layer));
  const GeglRectangle *rect = gegl_buffer_get_extent (aligned->pixels);

  /* GIMP ignores a resize that changes nothing. */
  if (gegl_rectangle_equal (&old_bounds, rect)
      && !gimp_layer_resize (layer, old_bounds.width + 1, old_bounds.height, 0, 0))
    return FALSE;
  if (!gimp_layer_add_alpha (layer)
      || !gimp_layer_resize (layer, rect->width, rect->height, old_bounds.x - rect->x,
                             old_bounds.y - rect->y))
    return FALSE;
  mr_drawable_overwrite (MR_DRAWABLE (layer), aligned->pixels);
  if (aligned->mask)
    mr_drawable_overwrite (MR_DRAWABLE (gimp_layer_get_mask (layer)), aligned->mask);
  return TRUE;
}

gboolean
mr_write_aligned_layers (const MrLayerSelection *selection, const MrLayerAlignment *alignment,
                         GError **error)
{
  gboolean is_success = TRUE;

  if (!alignment->layers)
    return TRUE;
  gimp_image_undo_group_start (selection->image);
  for (int i = 0; is_success && i < alignment->layer_count; i++)
    {
      if (alignment->transforms[i].is_resampled)
        is_success = mr_gimp_check_result (
            write_aligned_layer (MR_LAYER (mr_layer_selection_get_layer (selection, i)),
                                 &alignment->layers->items[i]),
            error);
      gimp_progress_update ((i + 1.0) / alignment->layer_count);
    }
  gimp_image_undo_group_end (selection->image);
  return is_success;
}

gboolean
mr_write_filtered_layers (const MrLayerSelection *selection, const MrLayerResult *result,
                          GError **error)
{
  const MrLayers *layers = result->layers;
  gboolean is_success = TRUE;

  /* Write every shadow buffer before modifying the first layer. */
  for (int i = 0; i < layers->layer_count; i++)
    {
      const GeglRectangle *rect = gegl_buffer_get_extent (layers->items[i].pixels);
      g_autoptr (GeglBuffer) frame = mr_layers_create_frame_view (layers, result->pixels, i, rect);
      g_autoptr (GeglBuffer) layer_pixels = mr_pixels_create_view (frame, rect, 0, 0);

      if (mr_drawable_get_selected_rect (mr_layer_selection_get_layer (selection, i)).width > 0)
        mr_drawable_write_shadow (mr_layer_selection_get_layer (selection, i), layer_pixels);
      gimp_progress_update ((i + 1.0) / layers->layer_count);
    }
  gimp_image_undo_group_start (selection->image);
  for (int i = 0; is_success && i < layers->layer_count; i++)
    if (mr_drawable_get_selected_rect (mr_layer_selection_get_layer (selection, i)).width > 0)
      is_success = mr_drawable_merge_shadow (mr_layer_selection_get_layer (selection, i), error);
  gimp_image_undo_group_end (selection->image);
  return is_success;
}
