/* Order statistics of float arrays. */
#pragma once

/* Returns the element that would have index `rank` if the `count` finite `values` were sorted.
 * Reorders `values` so that no element before that index is larger and none after it is smaller. */
float mr_select_rank (float *values, int count, int rank);

/* Returns the quantile `fraction` (0 to 1) of `values`, without interpolation. Reorders
 * `values`. */
static inline float
mr_select_quantile (float *values, int count, float fraction)
{
  return mr_select_rank (values, count, (int) (fraction * (float) (count - 1)));
}
