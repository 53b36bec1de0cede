#include "core/quantile.h"

#include <stdbool.h>
#include <stdint.h>

#define GOLDEN_RATIO_STEP 2654435769U /* 2^32 divided by the golden ratio */

/* Moves the values below `pivot` to the front of `values` and returns their count. If
 * `includes_equal` is true, values equal to `pivot` are moved too. The loop is branchless,
 * because the result of the comparison is unpredictable. */
static inline int
partition (float *values, int count, float pivot, bool includes_equal)
{
  int lower_count = 0;

  for (int i = 0; i < count; i++)
    {
      const float value = values[i];

      values[i] = values[lower_count];
      values[lower_count] = value;
      lower_count += includes_equal ? !(value > pivot) : value < pivot;
    }
  return lower_count;
}

/* Quickselect takes linear time. Sorting would take longer than filtering a small image. */
float
mr_select_rank (float *values, int count, int rank)
{
  /* Pivot indices follow a golden-ratio sequence, so that no ordering that occurs in images
   * causes worst-case behavior. */
  for (uint32_t phase = 1U << 31; count > 1; phase += GOLDEN_RATIO_STEP)
    {
      const float pivot = values[(uint64_t) phase * (uint64_t) count >> 32];
      int lower_count = partition (values, count, pivot, false);

      if (rank < lower_count)
        {
          count = lower_count;
          continue;
        }
      /* Without this, each iteration would remove only one of many equal values. */
      if (lower_count == 0)
        lower_count = partition (values, count, pivot, true);
      if (rank < lower_count)
        break;
      values += lower_count;
      count -= lower_count;
      rank -= lower_count;
    }
  return values[rank];
}
