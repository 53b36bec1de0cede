/* Reduces a float plane to the next coarser level of its Gaussian pyramid. */
#include "kernel/cpu/pixels.h"

MR_CPU_KERNEL (reduce)
{
  const MrView *fine = &call->reads[0], *coarse = &call->writes[0];
  const MrRect rect = call->rect;

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int c = 0; c < coarse->channels; c++)
      for (int x = rect.x; x < rect.x + rect.width; x += MR_MAX_RUN_LENGTH)
        {
          const int count = mr_count_vectors (mr_imin (MR_MAX_RUN_LENGTH, rect.x + rect.width - x))
                            * MR_LANE_COUNT;
          const int fine_count = 2 * count + MR_LANE_COUNT;
          float scratch[4][2 * MR_MAX_RUN_LENGTH + MR_LANE_COUNT],
              column_sums[2 * MR_MAX_RUN_LENGTH + MR_LANE_COUNT], reduced[MR_MAX_RUN_LENGTH];
          const void *rows[4];

          for (int i = 0; i < 4; i++)
            rows[i] = mr_read_run (fine, c, 2 * x - 1, 2 * y - 1 + i, fine_count, sizeof (float),
                                   scratch[i]);
          for (int i = 0; i < fine_count; i += MR_LANE_COUNT)
            mr_store_vector (
                column_sums, i,
                mr_apply_reduce_taps (mr_load_vector (rows[0], i), mr_load_vector (rows[1], i),
                                      mr_load_vector (rows[2], i), mr_load_vector (rows[3], i)));
          mr_reduce_columns (column_sums, count, reduced);
          mr_write_run (coarse, c, x, y, count, reduced);
        }
}
