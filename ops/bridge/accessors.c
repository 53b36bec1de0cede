#include "ops/bridge/accessors.h"

#include <string.h>

#include "ops/bridge/ink-buffer.h"

/* Redrawing the progress bar can take longer than computing a tile. */
#define MIN_PROGRESS_INCREMENT 0.05

/* Bounds the temporary memory of a read from a CMYK source. */
#define INK_STRIP_HEIGHT 32

static int
scale_to_level_ceil (int coordinate, int level)
{
  return (coordinate + (1 << level) - 1) >> level;
}

MrFrameLayout
mr_make_frame_layout (const GeglRectangle *bounds, int frame_height, int level)
{
  const int x = scale_to_level_ceil (bounds->x, level), y = scale_to_level_ceil (bounds->y, level);
  const int row_count = frame_height == bounds->height || frame_height % (1 << level) == 0
                            ? ((bounds->y + frame_height) >> level) - y
                            : (frame_height >> level) - 1;

  return (MrFrameLayout){ { x, y, MAX (((bounds->x + bounds->width) >> level) - x, 0),
                            MAX (row_count, 0) },
                          level,
                          bounds->y,
                          frame_height };
}

GeglRectangle
mr_frame_layout_map_rect (const MrFrameLayout *layout, int frame, MrRect rect)
{
  return (GeglRectangle){
    layout->first_frame.x + rect.x,
    scale_to_level_ceil (layout->base_y + frame * layout->frame_stride, layout->level) + rect.y,
    rect.width, rect.height
  };
}

/* `rect` is in the engine's coordinates, where frames are contiguous. Returns the buffer rectangle
 * of its leading rows, up to the end of the frame that it starts in. */
static GeglRectangle
map_leading_rows (const MrFrameLayout *layout, MrRect rect)
{
  const int frame = rect.y / layout->first_frame.height, row = rect.y % layout->first_frame.height;

  return mr_frame_layout_map_rect (
      layout, frame,
      (MrRect){ rect.x, row, rect.width, MIN (rect.height, layout->first_frame.height - row) });
}

static void
clear_rows (const MrBufferAccessor *accessor, int width, int height, char *pixels,
            int64_t row_stride)
{
  for (int y = 0; y < height; y++)
    memset (pixels + y * row_stride, 0,
            (size_t) width * babl_format_get_bytes_per_pixel (accessor->format));
}

static void
read_with_conversion (const MrBufferAccessor *accessor, const GeglRectangle *area, char *pixels,
                      int64_t row_stride)
{
  if (!gegl_rectangle_contains (gegl_buffer_get_abyss (accessor->buffer), area))
    clear_rows (accessor, area->width, area->height, pixels, row_stride);
  mr_convert_rows (accessor->buffer, area, GEGL_ACCESS_READ, accessor->convert, accessor->format,
                   pixels, row_stride);
}

static void
read_inks_as_rgb (const MrBufferAccessor *accessor, const GeglRectangle *area, char *pixels,
                  int64_t row_stride)
{
  const int component_count = babl_format_get_n_components (accessor->format);
  g_autofree MrInkPixel *strip = g_new (MrInkPixel, (size_t) area->width * INK_STRIP_HEIGHT);

  for (int y = 0; y < area->height; y++)
    {
      const MrInkPixel *row = strip + (size_t) (y % INK_STRIP_HEIGHT) * area->width;
      float *rgb = (void *) (pixels + y * row_stride);

      if (y % INK_STRIP_HEIGHT == 0)
        mr_read_inks (accessor->buffer,
                      GEGL_RECTANGLE (area->x, area->y + y, area->width,
                                      MIN (INK_STRIP_HEIGHT, area->height - y)),
                      accessor->layout.level, accessor->ink_model->space, strip);
      for (int x = 0; x < area->width; x++, rgb += component_count)
        {
          mr_convert_inks_to_rgb (accessor->ink_model, row[x].inks, rgb);
          if (component_count > 3)
            rgb[3] = row[x].alpha;
        }
    }
}

static void
read_buffer (void *user_data, MrRect rect, void *pixels, int64_t row_stride)
{
  const MrBufferAccessor *accessor = user_data;

  /* GEGL passes no buffer for a pad whose bounding box does not intersect the region. */
  if (!accessor->buffer)
    clear_rows (accessor, rect.width, rect.height, pixels, row_stride);
  for (int rows_read = 0; accessor->buffer && rows_read < rect.height;)
    {
      const GeglRectangle area =
          map_leading_rows (&accessor->layout, (MrRect){ rect.x, rect.y + rows_read, rect.width,
                                                         rect.height - rows_read });

      if (accessor->ink_model)
        read_inks_as_rgb (accessor, &area, (char *) pixels + rows_read * row_stride, row_stride);
      else if (accessor->convert)
        read_with_conversion (accessor, &area, (char *) pixels + rows_read * row_stride,
                              row_stride);
      else
        gegl_buffer_get (accessor->buffer, &area, 1.0 / (1 << accessor->layout.level),
                         accessor->format, (char *) pixels + rows_read * row_stride,
                         (int) row_stride, GEGL_ABYSS_NONE);
      rows_read += area.height;
    }
}

static void
write_buffer (void *user_data, MrRect rect, void *pixels, int64_t row_stride)
{
  MrOutputAccessor *output = user_data;
  const GeglRectangle area = map_leading_rows (&output->accessor.layout, rect);

  if (output->accessor.convert)
    mr_convert_rows (output->accessor.buffer, &area, GEGL_ACCESS_WRITE, output->accessor.convert,
                     output->accessor.format, pixels, row_stride);
  else
    gegl_buffer_set (output->accessor.buffer, &area, output->accessor.layout.level,
                     output->accessor.format, pixels, (int) row_stride);

  /* Only the calling thread may report progress, and a value of 1 would signal completion. */
  const double progress = (double) g_atomic_pointer_add (&output->written_pixel_count,
                                                         (gssize) rect.width * rect.height)
                          / (double) output->total_pixel_count;
  if (g_thread_self () == output->calling_thread
      && progress > output->reported_progress + MIN_PROGRESS_INCREMENT && progress < 1)
    {
      output->reported_progress = progress;
      gegl_operation_progress (output->operation, progress, NULL);
    }
}

MrPixelAccessor
mr_make_source_accessor (MrBufferAccessor *accessor)
{
  if (accessor->buffer && accessor->layout.level == 0)
    accessor->convert =
        mr_find_conversion (gegl_buffer_get_format (accessor->buffer), accessor->format);
  return (MrPixelAccessor){ read_buffer, accessor };
}

MrPixelAccessor
mr_make_sink_accessor (MrOutputAccessor *output, GeglOperation *operation, MrRect region,
                       int frame_count)
{
  if (output->accessor.layout.level == 0)
    output->accessor.convert = mr_find_conversion (
        output->accessor.format, gegl_buffer_get_format (output->accessor.buffer));
  output->operation = operation;
  output->calling_thread = g_thread_self ();
  output->total_pixel_count = (gssize) region.width * region.height * frame_count;
  return (MrPixelAccessor){ write_buffer, output };
}

MrThreads
mr_get_gegl_threads (void)
{
  MrThreads threads = { .distribute = gegl_parallel_distribute };

  g_object_get (gegl_config (), "threads", &threads.count, NULL);
  return threads;
}

size_t
mr_get_gegl_cache_size (void)
{
  guint64 bytes = 0;

  g_object_get (gegl_config (), "tile-cache-size", &bytes, NULL);
  return (size_t) MIN (bytes, G_MAXSIZE);
}

MrRect
mr_get_relative_intersection (const GeglRectangle *rect, const GeglRectangle *bounds)
{
  GeglRectangle intersection;

  if (!gegl_rectangle_intersect (&intersection, rect, bounds))
    return (MrRect){ 0 };
  return (MrRect){ intersection.x - bounds->x, intersection.y - bounds->y, intersection.width,
                   intersection.height };
}

GeglRectangle
mr_scale_rectangle_to_level (GeglRectangle rect, int level)
{
  const MrRect scaled =
      mr_rect_to_level ((MrRect){ rect.x, rect.y, rect.width, rect.height }, 0, level);

  return (GeglRectangle){ scaled.x, scaled.y, scaled.width, scaled.height };
}
