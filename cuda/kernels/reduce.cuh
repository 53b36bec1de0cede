/* Reduces a float plane to its next coarser level. Each thread computes one column. */
#pragma once

#include "filters/common/kernels.h"
#include "kernel/cuda/pyramid.cuh"

MR_CUDA_KERNEL (reduce, MR_COLUMN_THREADS, 8)
{
  const MrView *fine = &call.reads[0], *coarse = &call.writes[0];
  const int x = (call.rect.x & -MR_VIEW_ALIGNMENT) + blockIdx.x * MR_COLUMN_THREADS + threadIdx.x;
  int top, bottom, columns[4];

  mr_get_block_rows (&call, 0, &top, &bottom);
  MR_FOR_EACH (i, 4)
    columns[i] = mr_get_column_index (fine, 2 * x - 1 + i);
  mr_wait_for_dependencies ();
  if (!mr_rect_has_column (call.rect, x))
    return;

  /* All row loads of a channel are in flight at once. With mr_get_float_row, the compiler would
   * compute all forty addresses before the loop, and spill them. */
  const float *rows[2 * MR_REDUCE_ROWS + 2];
  MR_FOR_EACH (r, 2 * MR_REDUCE_ROWS + 2)
    rows[r] = (const float *) mr_view_get_address (fine, 0, fine->rect.x,
                                                   mr_view_mirror_y (fine, 2 * top - 1 + r));
#pragma unroll 1
  for (int c = 0; c < coarse->channels; c++)
    {
      float row_sums[2 * MR_REDUCE_ROWS + 2];

      MR_FOR_EACH (r, 2 * MR_REDUCE_ROWS + 2)
        {
          const float *row = (const float *) ((const char *) rows[r] + c * fine->channel_stride);
          row_sums[r] = mr_apply_reduce_taps (row[columns[0]], row[columns[1]], row[columns[2]],
                                              row[columns[3]]);
        }
      MR_FOR_EACH (r, MR_REDUCE_ROWS)
        if (top + r < bottom)
          *(float *) mr_view_get_address (coarse, c, x, top + r) =
              mr_apply_reduce_taps (row_sums[2 * r], row_sums[2 * r + 1], row_sums[2 * r + 2],
                                    row_sums[2 * r + 3])
              * MR_REDUCE_SCALE;
    }
}
