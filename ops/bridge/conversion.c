#define GEGL_ITERATOR2_API

#include "ops/bridge/conversion.h"

#include "ops/bridge/alpha.h"

/* Rounds to nearest. babl's conversion takes longer than the rest of a GPU run. */
static void
convert_u16_to_u8 (const Babl *output_format, const void *in, void *out, int pixel_count)
{
  const guint16 *restrict input = in;
  guint8 *restrict output = out;
  const int component_count = pixel_count * babl_format_get_n_components (output_format);

  for (int i = 0; i < component_count; i++)
    {
      const guint16 biased = MIN (input[i], G_MAXUINT16 - 128) + 128;
      output[i] = (guint16) (biased - (biased >> 8)) >> 8;
    }
}

MrRowConversionFunc
mr_find_conversion (const Babl *input_format, const Babl *output_format)
{
  if (input_format == output_format
      || !(babl_get_model_flags (output_format) & (BABL_MODEL_FLAG_RGB | BABL_MODEL_FLAG_GRAY)))
    return NULL;
  if (output_format
          == mr_derive_format_with_alpha (output_format, babl_format_has_alpha (output_format))
      && input_format
             == mr_derive_format_with_alpha (output_format, !babl_format_has_alpha (output_format)))
    return mr_change_alpha;
  if (output_format
          == mr_derive_format (output_format, babl_format_has_alpha (output_format),
                               babl_type ("u8"))
      && input_format
             == mr_derive_format (output_format, babl_format_has_alpha (output_format),
                                  babl_type ("u16")))
    return convert_u16_to_u8;
  return NULL;
}

void
mr_convert_rows (GeglBuffer *buffer, const GeglRectangle *area, GeglAccessMode access,
                 MrRowConversionFunc convert, const Babl *format, char *pixels, gint64 row_stride)
{
  const Babl *buffer_format = gegl_buffer_get_format (buffer);
  const gint64 buffer_pixel_size = babl_format_get_bytes_per_pixel (buffer_format),
               pixel_size = babl_format_get_bytes_per_pixel (format);
  GeglRectangle covered;

  if (!gegl_rectangle_intersect (&covered, area, gegl_buffer_get_abyss (buffer)))
    return;

  GeglBufferIterator *tiles =
      gegl_buffer_iterator_new (buffer, &covered, 0, NULL, access, GEGL_ABYSS_NONE, 1);
  while (gegl_buffer_iterator_next (tiles))
    {
      const GeglRectangle tile = tiles->items[0].roi;

      for (int y = 0; y < tile.height; y++)
        {
          char *tile_row = (char *) tiles->items[0].data + buffer_pixel_size * y * tile.width;
          char *memory_row =
              pixels + (tile.y + y - area->y) * row_stride + (tile.x - area->x) * pixel_size;

          if (access == GEGL_ACCESS_READ)
            convert (format, tile_row, memory_row, tile.width);
          else
            convert (buffer_format, memory_row, tile_row, tile.width);
        }
    }
}

void
mr_copy_pixels (GeglBuffer *source, const GeglRectangle *source_rect, GeglBuffer *target,
                const GeglRectangle *target_rect)
{
  const Babl *format = gegl_buffer_get_format (target);
  const MrRowConversionFunc convert = mr_find_conversion (gegl_buffer_get_format (source), format);

  if (!convert)
    {
      gegl_buffer_copy (source, source_rect, GEGL_ABYSS_NONE, target, target_rect);
      return;
    }

  GeglBufferIterator *tiles = gegl_buffer_iterator_new (target, target_rect, 0, NULL,
                                                        GEGL_ACCESS_WRITE, GEGL_ABYSS_NONE, 2);

  gegl_buffer_iterator_add (tiles, source, source_rect, 0, NULL, GEGL_ACCESS_READ, GEGL_ABYSS_NONE);
  while (gegl_buffer_iterator_next (tiles))
    convert (format, tiles->items[1].data, tiles->items[0].data, tiles->length);
}
