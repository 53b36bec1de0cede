#include "plugin/drawable.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/pixels.h"

GeglRectangle
mr_drawable_get_selected_rect (MrGimpDrawable drawable)
{
  GeglRectangle rect;

  return gimp_drawable_mask_intersect (drawable, &rect.x, &rect.y, &rect.width, &rect.height)
             ? rect
             : (GeglRectangle){ 0, 0, 0, 0 };
}

GeglRectangle
mr_drawable_get_bounds (MrGimpDrawable drawable)
{
  GeglRectangle rect = { 0, 0, gimp_drawable_get_width (drawable),
                         gimp_drawable_get_height (drawable) };

  gimp_drawable_get_offsets (drawable, &rect.x, &rect.y);
  return rect;
}

MrGimpLayer
mr_drawable_get_parent_group (MrGimpDrawable drawable)
{
  return gimp_item_is_layer (MR_ITEM (drawable))
             ? MR_LAYER (gimp_item_get_parent (MR_ITEM (drawable)))
             : MR_NO_LAYER;
}

gboolean
mr_drawable_is_locked (MrGimpDrawable drawable, gboolean include_position_lock)
{
  MrGimpLayer group = mr_drawable_get_parent_group (drawable);

  return gimp_item_get_lock_content (MR_ITEM (drawable))
         || (include_position_lock && gimp_item_get_lock_position (MR_ITEM (drawable)))
         || (group != MR_NO_LAYER
             && mr_drawable_is_locked (MR_DRAWABLE (group), include_position_lock));
}

/* Returns the reason why `drawable` cannot be filtered, or NULL if it can. */
static const char *
check_preconditions (MrGimpDrawable drawable, gboolean as_attached_filter)
{
  if (!gimp_item_is_valid (MR_ITEM (drawable)))
    return _ ("“drawable” is not a layer, mask or channel of an open image");
  if (gimp_item_is_group (MR_ITEM (drawable)) && !as_attached_filter)
    return _ ("A layer group has no pixels of its own. Choose a layer in it, or merge the group");
  if (!as_attached_filter && mr_gimp_is_generated_layer (drawable))
    return _ ("GIMP generates the pixels of a link or vector layer. Add an editable filter from "
              "the menu, or rasterize the layer");
  if (gimp_drawable_is_indexed (drawable))
    return _ (MR_INDEXED_IMAGE_MESSAGE);
  if (mr_drawable_is_locked (drawable, FALSE))
    return _ ("The layer’s pixels are locked");
  if (mr_drawable_get_selected_rect (drawable).width == 0)
    return _ ("The selection does not touch the layer");
  return NULL;
}

gboolean
mr_drawable_check_filterable (MrGimpDrawable drawable, gboolean as_attached_filter, GError **error)
{
  const char *failure_reason = check_preconditions (drawable, as_attached_filter);

  if (failure_reason)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_LIMIT, failure_reason);
  return !failure_reason;
}

/* Assigns the color space of `drawable` to `buffer` without converting its values. */
static GeglBuffer *
assign_color_space (GeglBuffer *buffer, MrGimpDrawable drawable)
{
  gegl_buffer_set_format (buffer, mr_gimp_get_drawable_format (drawable));
  return buffer;
}

static GeglBuffer *
get_gimp_buffer (MrGimpDrawable drawable)
{
  return assign_color_space (gimp_drawable_get_buffer (drawable), drawable);
}

GeglBuffer *
mr_drawable_read (MrGimpDrawable drawable, const GeglRectangle *rect)
{
  g_autoptr (GeglBuffer) gimp_buffer = get_gimp_buffer (drawable);
  GeglBuffer *copy = gegl_buffer_new (rect, gegl_buffer_get_format (gimp_buffer));

  mr_copy_pixels (gimp_buffer, rect, copy, rect);
  return copy;
}

/* Returns a new view, in drawable coordinates, of `pixels`, which is in image coordinates. */
static GeglBuffer *
create_drawable_view (MrGimpDrawable drawable, GeglBuffer *pixels)
{
  const GeglRectangle bounds = mr_drawable_get_bounds (drawable),
                      *rect = gegl_buffer_get_extent (pixels);

  return mr_pixels_create_view (pixels, rect, rect->x - bounds.x, rect->y - bounds.y);
}

void
mr_drawable_read_into (MrGimpDrawable drawable, GeglBuffer *pixels)
{
  g_autoptr (GeglBuffer) gimp_buffer = get_gimp_buffer (drawable);
  g_autoptr (GeglBuffer) view = create_drawable_view (drawable, pixels);

  mr_copy_pixels (gimp_buffer, gegl_buffer_get_extent (view), view, gegl_buffer_get_extent (view));
}

GeglBuffer *
mr_drawable_read_image_rect (MrGimpDrawable drawable, const GeglRectangle *rect)
{
  GeglBuffer *pixels = gegl_buffer_new (rect, mr_gimp_get_drawable_format (drawable));

  mr_drawable_read_into (drawable, pixels);
  return pixels;
}

GeglBuffer *
mr_image_read_selection (MrGimpImage image, const GeglRectangle *rect)
{
  return gimp_selection_is_empty (image)
             ? NULL
             : mr_drawable_read_image_rect (MR_DRAWABLE (gimp_image_get_selection (image)), rect);
}

GeglBuffer *
mr_drawable_read_selection (MrGimpDrawable drawable)
{
  const GeglRectangle bounds = mr_drawable_get_bounds (drawable);
  g_autoptr (GeglBuffer) selection =
      mr_image_read_selection (gimp_item_get_image (MR_ITEM (drawable)), &bounds);

  return selection ? create_drawable_view (drawable, selection) : NULL;
}

static void
write_and_unref (GeglBuffer *pixels, GeglBuffer *gimp_buffer, const GeglRectangle *rect)
{
  mr_copy_pixels (pixels, rect, gimp_buffer, rect);
  gegl_buffer_flush (gimp_buffer);
  g_object_unref (gimp_buffer);
}

void
mr_drawable_overwrite (MrGimpDrawable drawable, GeglBuffer *pixels)
{
  g_autoptr (GeglBuffer) view = create_drawable_view (drawable, pixels);
  const GeglRectangle *rect = gegl_buffer_get_extent (view);

  write_and_unref (view, get_gimp_buffer (drawable), rect);
  gimp_drawable_update (drawable, rect->x, rect->y, rect->width, rect->height);
}

void
mr_drawable_write_shadow (MrGimpDrawable drawable, GeglBuffer *result)
{
  const GeglRectangle rect = mr_drawable_get_selected_rect (drawable);

  write_and_unref (
      result, assign_color_space (gimp_drawable_get_shadow_buffer (drawable), drawable), &rect);
}

gboolean
mr_drawable_merge_shadow (MrGimpDrawable drawable, GError **error)
{
  const GeglRectangle rect = mr_drawable_get_selected_rect (drawable);

  return mr_gimp_check_result (
      gimp_drawable_merge_shadow (drawable, TRUE)
          && gimp_drawable_update (drawable, rect.x, rect.y, rect.width, rect.height),
      error);
}

static GeglBuffer *
render_chain (MrGimpDrawable drawable, const GeglRectangle *rect, const GPtrArray *chain,
              MrProgressFunc progress, GError **error)
{
  g_autoptr (GeglBuffer) input = mr_drawable_read (drawable, rect);
  g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (input, progress);

  mr_filter_graph_set_chain (graph, chain);
  return mr_filter_graph_render (graph, rect, error);
}

gboolean
mr_drawable_apply_chain (MrGimpDrawable drawable, const GPtrArray *chain, MrProgressFunc progress,
                         GError **error)
{
  if (!mr_drawable_check_filterable (drawable, FALSE, error))
    return FALSE;

  const GeglRectangle rect = mr_drawable_get_selected_rect (drawable);
  g_autoptr (GeglBuffer) result = render_chain (drawable, &rect, chain, progress, error);

  if (!result)
    return FALSE;
  mr_drawable_write_shadow (drawable, result);
  return mr_drawable_merge_shadow (drawable, error);
}

gboolean
mr_gimp_check_result (gboolean is_success, GError **error)
{
  if (!is_success)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, mr_gimp_get_last_error ());
  return is_success;
}
