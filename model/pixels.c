#include "model/pixels.h"

/* Starting a thread costs about as much as copying this many pixels. */
#define THREAD_COST 65536

GeglBuffer *
mr_pixels_create_view (GeglBuffer *buffer, const GeglRectangle *rect, int x, int y)
{
  return g_object_new (GEGL_TYPE_BUFFER, "source", buffer, "x", x, "y", y, "width", rect->width,
                       "height", rect->height, "shift-x", rect->x - x, "shift-y", rect->y - y,
                       NULL);
}

static void
copy_area (const GeglRectangle *area, void *buffers)
{
  mr_copy_pixels (((GeglBuffer **) buffers)[0], area, ((GeglBuffer **) buffers)[1], area);
}

void
mr_pixels_copy_in_parallel (GeglBuffer *source, GeglBuffer *destination, const GeglRectangle *rect)
{
  gegl_parallel_distribute_area (rect, THREAD_COST, GEGL_SPLIT_STRATEGY_HORIZONTAL, copy_area,
                                 (GeglBuffer *[]){ source, destination });
}

GeglBuffer *
mr_pixels_convert (GeglBuffer *source, const GeglRectangle *rect, const Babl *format)
{
  GeglBuffer *copy = gegl_buffer_new (rect, format);

  mr_pixels_copy_in_parallel (source, copy, rect);
  return copy;
}

void
mr_pixels_restore_unselected (GeglBuffer *filtered, GeglBuffer *original_buffer,
                              GeglBuffer *selection)
{
  const GeglRectangle *rect = gegl_buffer_get_extent (filtered);
  const Babl *linear_format =
      babl_format_with_space ("RGBA float", gegl_buffer_get_format (filtered));
  GeglBufferIterator *iterator = gegl_buffer_iterator_new (
      filtered, rect, 0, linear_format, GEGL_ACCESS_READWRITE, GEGL_ABYSS_NONE, 3);

  gegl_buffer_iterator_add (iterator, original_buffer, rect, 0, linear_format, GEGL_ACCESS_READ,
                            GEGL_ABYSS_NONE);
  gegl_buffer_iterator_add (iterator, selection, rect, 0, babl_format ("Y float"), GEGL_ACCESS_READ,
                            GEGL_ABYSS_NONE);
  while (gegl_buffer_iterator_next (iterator))
    {
      float *result = iterator->items[0].data;
      const float *original = iterator->items[1].data, *coverage = iterator->items[2].data;

      for (int i = 0; i < 4 * iterator->length; i++)
        result[i] = original[i] + coverage[i / 4] * (result[i] - original[i]);
    }
}

void
mr_pixels_apply_mask (GeglBuffer *buffer, GeglBuffer *mask)
{
  const GeglRectangle *rect = gegl_buffer_get_extent (buffer);
  const Babl *format =
      mr_derive_format (gegl_buffer_get_format (buffer), TRUE, babl_type ("float"));
  const int alpha_index = mr_count_color_components (format);
  GeglBufferIterator *iterator =
      gegl_buffer_iterator_new (buffer, rect, 0, format, GEGL_ACCESS_READWRITE, GEGL_ABYSS_NONE, 2);

  gegl_buffer_iterator_add (iterator, mask, rect, 0, babl_format ("Y float"), GEGL_ACCESS_READ,
                            GEGL_ABYSS_NONE);
  while (gegl_buffer_iterator_next (iterator))
    for (int i = 0; i < iterator->length; i++)
      ((float *) iterator->items[0].data)[i * (alpha_index + 1) + alpha_index] *=
          ((float *) iterator->items[1].data)[i];
}
