/* Applies a projective transform to a rectangle or a buffer. Pixel corners have integer
 * coordinates. */
#pragma once

#include <gegl.h>

/* Returns the integer bounding box of `rect` transformed by `matrix`, clamped to `limit`. */
GeglRectangle mr_warp_get_bounds (const GeglMatrix3 *matrix, const GeglRectangle *rect,
                                  const GeglRectangle *limit);

/* Returns the largest distance, in pixels, by which `matrix` moves a corner of `rect`. */
double mr_warp_get_max_displacement (const GeglMatrix3 *matrix, const GeglRectangle *rect);

/* Fills `rect` of `destination` with `source` transformed by `matrix`, using bilinear
 * interpolation; `abyss` supplies the pixels outside `source`. This covers what the align operation
 * does not resample: masks, and the border that leaves its bounding box. */
void mr_warp_pixels (const GeglMatrix3 *matrix, GeglBuffer *source, GeglAbyssPolicy abyss,
                     GeglBuffer *destination, const GeglRectangle *rect);
