/* Double-precision planes and pyramids for the reference filters. Each allocation is added to the
 * array `owner`, which frees it. */
#pragma once

#include "tests/reference/reference.h"

typedef struct
{
  int width, height;
  double (*pixels)[4];
} Plane;

/* Returns a zero-filled plane of four channels. */
Plane plane_new (GPtrArray *owner, int width, int height);

/* Returns the four channels at (`x`, `y`). Coordinates outside the plane are mirrored. */
double *plane_get_pixel (const Plane *plane, int x, int y);

/* Returns `fine` downsampled by 2 with the taps (1, 3, 3, 1) / 8. */
Plane plane_reduce (GPtrArray *owner, const Plane *fine);

/* Returns `channel` of `coarse` upsampled by 2, at the fine-level pixel (`x`, `y`). */
double plane_expand (const Plane *coarse, int x, int y, int channel);

#define PLANE_MAX_LEVEL_COUNT 22

/* Builds a weighted Gaussian pyramid. On entry, `levels[0]` holds three values premultiplied by a
 * weight, and the weight. On return, `levels[0]` to `levels[level_count + 1]` hold unpremultiplied
 * values, and a pixel of zero weight has the upsampled value of the next coarser level. */
void plane_build_pyramid (GPtrArray *owner, Plane levels[PLANE_MAX_LEVEL_COUNT], int level_count);

/* Returns the level count at which neither side of the coarsest level exceeds `max_top_side`
 * pixels. */
int plane_count_levels (int width, int height, int max_top_side);

/* These convert a value to and from the domain of the pyramids, which is logarithmic above 1. */
double compress_above_white (double value);
double decompress_above_white (double value);
