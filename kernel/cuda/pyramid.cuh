/* Addressing and expansion of float planes, with mirrored borders. */
#pragma once

#include "kernel/cuda/launch.cuh"
#include "kernel/pyramid.h"

/* Mirrors `index` into [0, `size`) and returns its offset from `first`, clamped to [0, `count`).
 * Unlike mr_mirror_index it has no branch, which would prevent the loads of several rows from
 * being issued together. It is valid within 7 · `size` of the plane. Only a plane of size 1 is
 * read farther out, and there the clamp selects its only pixel. */
MR_INLINE int
mr_mirror_branchless (int index, int size, int first, int count)
{
  unsigned mirrored = index ^ index >> 31;

  mirrored = min (mirrored, mirrored - 4 * size);
  mirrored = min (mirrored, mirrored - 2 * size);
  return mr_iclamp (mr_imin (mirrored, 2 * size - 1 - mirrored) - first, 0, count - 1);
}

/* Returns the mirrored row `y` of a float plane. Index it with mr_get_column_index. */
MR_INLINE const float *
mr_get_float_row (const MrView *view, int channel, int y)
{
  return (const float *) mr_view_get_address (
      view, channel, view->rect.x,
      view->rect.y + mr_mirror_branchless (y, view->height, view->rect.y, view->rect.height));
}

MR_INLINE int
mr_get_column_index (const MrView *view, int x)
{
  return mr_mirror_branchless (x, view->width, view->rect.x, view->rect.width);
}

/* Returns the offsets in `coarse` of the two columns that fine column `x` is expanded from, the
 * nearer one first. */
MR_INLINE int2
mr_get_parent_columns (const MrView *coarse, int x)
{
  const int last = coarse->rect.width - 1;

  return make_int2 (mr_iclamp ((x >> 1) - coarse->rect.x, 0, last),
                    mr_iclamp (mr_get_far_parent_index (x) - coarse->rect.x, 0, last));
}

/* Returns one pixel of fine row `y` in the expansion of `coarse`. `columns` comes from
 * mr_get_parent_columns. */
MR_INLINE float
mr_expand_pixel (const MrView *coarse, int channel, int2 columns, int y)
{
  const float *nearer =
      (const float *) mr_view_get_address (coarse, channel, coarse->rect.x, y >> 1);
  const float *farther = (const float *) mr_view_get_address (
      coarse, channel, coarse->rect.x,
      mr_iclamp (mr_get_far_parent_index (y), 0, coarse->height - 1));

  return mr_multiply_unfused (
      mr_apply_tent_taps (mr_apply_tent_taps (nearer[columns.x], nearer[columns.y]),
                          mr_apply_tent_taps (farther[columns.x], farther[columns.y])),
      MR_EXPAND_SCALE);
}
