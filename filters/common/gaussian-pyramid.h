/* The passes that build a Gaussian pyramid of float planes. */
#pragma once

#include "core/plan.h"

/* Enough levels to reduce the largest supported image to one pixel. */
#define MR_MAX_PYRAMID_LEVELS 20

/* Returns the number of levels, including level 0, at which no side of the coarsest level exceeds
 * `max_top_side` pixels. */
int mr_count_levels (const MrPlan *plan, int max_top_side);

/* Adds a pass that reduces the plane `fine` by 2, and returns the index of the reduced plane. */
int mr_add_reduce_pass (MrPlan *plan, int fine);

/* Builds a pyramid on the plane `levels[0]`, and stores its `level_count` plane indices in
 * `levels`.
 *
 * If `weighted_count` is not 0, that many leading channels of the plane are premultiplied by a
 * weight, which is its last channel. Every level, including the first, is then replaced by a plane
 * without the weight channel. In that plane those channels are divided by the weight, or filled
 * from coarser levels where it is 0. */
void mr_add_gaussian_pyramid (MrPlan *plan, int weighted_count, int level_count, int *levels);
