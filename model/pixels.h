/* Copies and views of buffers, with or without alpha. */
#pragma once

#include <gegl.h>

#include "ops/bridge/alpha.h"
#include "ops/bridge/conversion.h"

/* Returns a new view of `rect` in `buffer`, translated so that its top left corner is at (x, y).
 * The view shares the buffer's pixels. */
GeglBuffer *mr_pixels_create_view (GeglBuffer *buffer, const GeglRectangle *rect, int x, int y);

/* Like mr_copy_pixels, but runs on GEGL's threads, so neither buffer may be one of libgimp's. */
void mr_pixels_copy_in_parallel (GeglBuffer *source, GeglBuffer *destination,
                                 const GeglRectangle *rect);

/* Returns a new buffer in `format` with `rect` of `source`, copied on GEGL's threads. */
GeglBuffer *mr_pixels_convert (GeglBuffer *source, const GeglRectangle *rect, const Babl *format);

/* Blends `original_buffer` back into `filtered` where `selection` is below 1, in linear light as
 * GIMP does. */
void mr_pixels_restore_unselected (GeglBuffer *filtered, GeglBuffer *original_buffer,
                                   GeglBuffer *selection);

/* Multiplies the alpha of `buffer` by `mask`, in place. */
void mr_pixels_apply_mask (GeglBuffer *buffer, GeglBuffer *mask);
