/* The pyramid's taps. Coarse pixel i lies between fine pixels 2i and 2i+1:
 *
 *   fine     2i-1   2i   2i+1   2i+2
 *   reduce     1     3     3      1     / 8
 *   coarse              i
 *
 * Expansion is the transpose, so fine pixels 2i-1 and 2i both contribute to, and are both expanded
 * from, coarse pixels i-1 and i. Kernels therefore traverse 2×2 quads that start at odd
 * coordinates. */
#pragma once

#include "core/rect.h"
#include "kernel/simd.h"

/* Perceptual values are clamped to this magnitude before they enter a pyramid, so that one
 * outlier cannot tint the image. */
#define MR_PYRAMID_MAX_VALUE 32.0f

/* The functions below omit the normalization. Multiply by these factors after filtering both
 * horizontally and vertically. */
#define MR_REDUCE_SCALE (1.0f / 64.0f)
#define MR_EXPAND_SCALE (1.0f / 16.0f)

/* Applies the taps (3, 1): a one-dimensional expansion, or half of a reduction. */
MR_INLINE MrFloatVector
mr_apply_tent_taps (MrFloatVector nearer, MrFloatVector farther)
{
  return 3.0f * nearer + farther;
}

/* Applies the taps (1, 3, 3, 1) to four consecutive fine values. */
MR_INLINE MrFloatVector
mr_apply_reduce_taps (MrFloatVector a, MrFloatVector b, MrFloatVector c, MrFloatVector d)
{
  return mr_apply_tent_taps (b + c, a + d);
}

/* Returns the unnormalized pixel at `row` and `column` (0 or 1) of a quad, from the four
 * `coarse` pixels around the quad. */
MR_INLINE MrFloatVector
mr_expand_quad (const MrFloatVector coarse[2][2], int row, int column)
{
  return mr_apply_tent_taps (mr_apply_tent_taps (coarse[row][column], coarse[row][!column]),
                             mr_apply_tent_taps (coarse[!row][column], coarse[!row][!column]));
}

/* A fine pixel is expanded from two coarse pixels, its parents. Returns the index of the parent
 * other than `fine` / 2. */
MR_INLINE int
mr_get_far_parent_index (int fine)
{
  return (fine >> 1) + (fine & 1) * 2 - 1;
}

/* Returns the coarse pixels that `fine` is expanded from: those that cover it, plus a margin of
 * one pixel. */
MR_INLINE MrRect
mr_get_parent_rect (MrRect fine)
{
  return mr_rect_grow (mr_rect_to_level (fine, 0, 1), 1);
}

/* Divides the premultiplied color `weighted` by `weight`. Where `weight` is 0, it returns
 * `expanded`, the coarser level's color, so that stencils read neither an edge nor the hidden
 * color there. */
MR_INLINE MrFloatVector
mr_normalize_or_fill (MrFloatVector weighted, MrFloatVector weight, MrFloatVector expanded)
{
  return mr_select (weight > 0.0f, mr_divide (weighted, mr_max (weight, mr_splat (1e-20f))),
                    expanded);
}
