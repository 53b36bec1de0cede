/* Replacements for slow babl conversions, which work directly on a buffer's tiles. */
#pragma once

#include <gegl.h>

typedef void (*MrRowConversionFunc) (const Babl *output_format, const void *in, void *out,
                                     int pixel_count);

/* Returns NULL if the conversion should be left to babl. */
MrRowConversionFunc mr_find_conversion (const Babl *input_format, const Babl *output_format);

/* Reads `area` of `buffer` into `pixels`, or writes it from `pixels`, depending on `access`.
 * `convert` converts between the buffer's format and `format`, which is that of `pixels`.
 * `row_stride` is in bytes. Pixels in the buffer's abyss are skipped. */
void mr_convert_rows (GeglBuffer *buffer, const GeglRectangle *area, GeglAccessMode access,
                      MrRowConversionFunc convert, const Babl *format, char *pixels,
                      gint64 row_stride);

/* Like gegl_buffer_copy, but uses mr_find_conversion. The two rectangles must have the same size.
 */
void mr_copy_pixels (GeglBuffer *source, const GeglRectangle *source_rect, GeglBuffer *target,
                     const GeglRectangle *target_rect);
