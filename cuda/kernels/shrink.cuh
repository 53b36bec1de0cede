/* Estimates a level's noise by shrinkage, and adds the expansion of the coarser levels' noise.
 *
 * Each thread processes one column, keeps the transform's state in registers, and exchanges values
 * with adjacent lanes by warp shuffles. No band is stored in shared or global memory. */
#pragma once

#include "filters/denoise/kernels.h"
#include "filters/denoise/shrink.h"
#include "kernel/cuda/pixels.cuh"
#include "kernel/cuda/pyramid.cuh"

/* Returns `own` plus the right lane's `to_left` and the left lane's `to_right`. */
MR_INLINE float
mr_sum_adjacent_lanes (float to_left, float own, float to_right)
{
  return __shfl_down_sync (MR_ALL_LANES, to_left, 1) + own
         + __shfl_up_sync (MR_ALL_LANES, to_right, 1);
}

/* A thread's state between rows. It starts as zeros, which the halo rows flush out. */
typedef struct
{
  float rows[3][3][3]; /* the last three rows' horizontal transforms */
  MrDctBands bands;
  float energies[2][MR_WINDOW_COUNT];
  float pending[3][3][2];
} MrShrinkState;

MR_INLINE void
mr_load_triples (const MrView *level, int color_count, const int columns[3], int y,
                 float triples[3][3])
{
  const char *row = (const char *) mr_get_float_row (level, 0, y);

  MR_FOR_EACH (c, color_count)
    MR_FOR_EACH (i, 3)
      triples[c][i] = ((const float *) (row + c * level->channel_stride))[columns[i]];
}

/* Consumes one input row, `triples`, and writes the level's own noise three rows above it to
 * `noise`. `precision` is that of the row two above the input row. */
MR_INLINE void
mr_shrink_next_row (const MrShrinkParams *params, int color_count, bool is_signal_dependent,
                    MrShrinkState *state, float triples[3][3], float precision, float noise[3])
{
  float energies[MR_WINDOW_COUNT], windows[MR_WINDOW_COUNT], columns[3][3][3];
  MrDctBands bands;

  MR_FOR_EACH (c, color_count)
    {
      MR_FOR_EACH (i, 6)
        state->rows[i / 3][c][i % 3] = state->rows[i / 3 + 1][c][i % 3];
      mr_apply_dct3 (triples[c][0], triples[c][1], triples[c][2], &state->rows[2][c][0],
                     &state->rows[2][c][1], &state->rows[2][c][2]);
    }
  mr_apply_vertical_dct (color_count, state->rows, &bands);
  mr_compute_window_energies (params, color_count, is_signal_dependent, &bands, energies);
  MR_FOR_EACH (w, color_count == 3 ? MR_WINDOW_COUNT : MR_WINDOW_CHROMA)
    {
      const float column = state->energies[0][w] + energies[w];

      state->energies[0][w] = state->energies[1][w] + energies[w];
      state->energies[1][w] = energies[w];
      windows[w] = mr_sum_adjacent_lanes (column, column, column);
    }
  mr_shrink_bands (params, color_count, is_signal_dependent, &state->bands, windows, precision,
                   columns);
  state->bands = bands;
  MR_FOR_EACH (c, color_count)
    {
      float contributions[3];

      mr_synthesize_row (columns[c], state->pending[c], contributions);
      noise[c] = mr_sum_adjacent_lanes (contributions[0], contributions[1], contributions[2]);
    }
}

MR_INLINE void
mr_shrink_column (const MrKernelArguments *call, int color_count, bool is_signal_dependent,
                  bool has_variance_channel)
{
  const MrView *level = &call->reads[MR_SHRINK_READ_LEVEL],
               *coarser = &call->reads[MR_SHRINK_READ_COARSER_NOISE];
  const int lane = threadIdx.x % MR_CUDA_WARP_SIZE,
            halo = (MR_CUDA_WARP_SIZE - MR_SHRINK_COLUMNS_PER_WARP) / 2;
  const int x = call->rect.x + blockIdx.x * MR_SHRINK_BLOCK_WIDTH
                + threadIdx.x / MR_CUDA_WARP_SIZE * MR_SHRINK_COLUMNS_PER_WARP + lane - halo;
  const bool is_output_lane =
      lane >= halo && lane < MR_CUDA_WARP_SIZE - halo && mr_rect_has_column (call->rect, x);
  const int2 parents = call->read_count > MR_SHRINK_READ_COARSER_NOISE
                           ? mr_get_parent_columns (coarser, x)
                           : make_int2 (0, 0);
  MrShrinkState state = {};
  float next_triples[3][3], next_variance = 1.0f;
  int top, bottom, columns[3];

  mr_get_block_rows (call, 0, &top, &bottom);
  MR_FOR_EACH (i, 3)
    columns[i] = mr_get_column_index (level, x - 1 + i);
  mr_wait_for_dependencies ();
  mr_load_triples (level, color_count, columns, top - MR_SHRINK_RADIUS, next_triples);
  /* The loop is not unrolled, so that every row is computed by the same instructions. */
#pragma unroll 1
  for (int y = top - 2 * MR_SHRINK_RADIUS; y < bottom; y++)
    {
      const float variance = next_variance;
      float triples[3][3], noise[3], expanded[3] = { 0, 0, 0 };

      MR_FOR_EACH (i, 3 * color_count)
        triples[i / 3][i % 3] = next_triples[i / 3][i % 3];
      mr_load_triples (level, color_count, columns, y + MR_SHRINK_RADIUS + 1, next_triples);
      if (has_variance_channel)
        next_variance = mr_get_float_row (level, color_count, y + 2)[columns[1]];
      if (call->read_count > MR_SHRINK_READ_COARSER_NOISE)
        MR_FOR_EACH (c, color_count)
          expanded[c] = mr_expand_pixel (coarser, c, parents, mr_imax (y, top));
      mr_shrink_next_row (MR_GET_PARAMS (MrShrinkParams, call), color_count, is_signal_dependent,
                          &state, triples, has_variance_channel ? mr_divide (1.0f, variance) : 1.0f,
                          noise);
      if (is_output_lane && y >= top)
        MR_FOR_EACH (c, color_count)
          *(float *) mr_view_get_address (&call->writes[0], c, x, y) =
              MR_GET_PARAMS (MrShrinkParams, call)->amount[c > 0] * noise[c] + expanded[c];
    }
}

MR_INLINE void
mr_dispatch_shrink (const MrKernelArguments *call, bool is_signal_dependent)
{
  /* An extra channel after the colors multiplies the noise variance. */
  switch (call->reads[MR_SHRINK_READ_LEVEL].channels)
    {
    case 1:
      mr_shrink_column (call, 1, is_signal_dependent, false);
      break;
    case 2:
      mr_shrink_column (call, 1, is_signal_dependent, true);
      break;
    case 3:
      mr_shrink_column (call, 3, is_signal_dependent, false);
      break;
    default:
      mr_shrink_column (call, 3, is_signal_dependent, true);
    }
}

MR_CUDA_KERNEL (shrink, MR_SHRINK_WARP_COUNT *MR_CUDA_WARP_SIZE, 3)
{
  mr_dispatch_shrink (&call, false);
}

MR_CUDA_KERNEL (shrink_photons, MR_SHRINK_WARP_COUNT *MR_CUDA_WARP_SIZE, 3)
{
  mr_dispatch_shrink (&call, true);
}
