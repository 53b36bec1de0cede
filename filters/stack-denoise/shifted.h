/* Loads a chunk of a frame in opponent color, displaced by an arbitrary subpixel shift. */
#pragma once

#include "filters/stack-denoise/blocks.h"

/* The weights of a separable filter, along x and then y. The tap count is even, and the sample
 * position lies between the two central taps. */
typedef struct
{
  float weights[2][MR_LUMA_TAP_COUNT];
} MrSeparableTaps;

/* A shift, split into its floor (x, y) and the filters that interpolate the remaining fraction. */
typedef struct
{
  int x, y;
  bool is_integer_shift;
  MrSeparableTaps luma, chroma;
} MrShiftFilter;

/* Evaluates the Spline36 kernel at the distances f, 1 + f and 2 + f, for f from 0 to 1. */
MR_INLINE void
mr_compute_spline36_taps (float f, float *nearest, float *next, float *farthest)
{
  *nearest = ((13.0f / 11 * f - 453.0f / 209) * f - 3.0f / 209) * f + 1;
  *next = ((-6.0f / 11 * f + 270.0f / 209) * f - 156.0f / 209) * f;
  *farthest = ((1.0f / 11 * f - 45.0f / 209) * f + 26.0f / 209) * f;
}

MR_INLINE MrShiftFilter
mr_make_shift_filter (MrShift shift)
{
  const float x = floorf (shift.x), y = floorf (shift.y);
  MrShiftFilter shift_filter = {
    (int) x, (int) y, x == shift.x && y == shift.y, { { { 0 } } }, { { { 0 } } }
  };

  MR_FOR_EACH (axis, 2)
    {
      const float fraction = axis ? shift.y - y : shift.x - x;
      float *luma = shift_filter.luma.weights[axis], *chroma = shift_filter.chroma.weights[axis];

      mr_compute_spline36_taps (fraction, &luma[2], &luma[1], &luma[0]);
      mr_compute_spline36_taps (1 - fraction, &luma[3], &luma[4], &luma[5]);
      chroma[0] = 1 - fraction;
      chroma[1] = fraction;
    }
  return shift_filter;
}

/* Returns the factor by which filtering with `taps` scales the variance of white noise. */
MR_INLINE float
mr_compute_noise_gain (const MrSeparableTaps *taps)
{
  float sums[2] = { 0, 0 };

  MR_FOR_EACH (axis, 2)
    MR_FOR_EACH (t, MR_LUMA_TAP_COUNT)
      sums[axis] += taps->weights[axis][t] * taps->weights[axis][t];
  return sums[0] * sums[1];
}

MR_INLINE MrFloatVector
mr_apply_taps (const float *taps, int tap_count, const MrFloatVector *values)
{
  MrFloatVector sum = mr_multiply_unfused (mr_splat (taps[0]), values[0]);

  MR_UNROLL
  for (int t = 1; t < tap_count; t++)
    sum += taps[t] * values[t];
  return sum;
}

/* Filters a chunk with tap_count `taps` along each axis, at the integer offset of shift_filter. */
MR_INLINE void
mr_interpolate_chunk (MrSpan pixel_span, const MrView *view, int channel,
                      const MrShiftFilter *shift_filter, const MrSeparableTaps taps, int tap_count,
                      MrRow rows[MR_STACK_BLOCK_SIZE])
{
  const int first_offset = 1 - tap_count / 2, row_count = MR_STACK_BLOCK_SIZE + tap_count - 1;
  MrRow source_rows[MR_STACK_BLOCK_SIZE + MR_LUMA_TAP_COUNT - 1];

  mr_span_load_rows (pixel_span, view, channel, shift_filter->x, shift_filter->y + first_offset,
                     row_count, tap_count / 2, source_rows);
  MR_FOR_EACH (i, pixel_span.count)
    {
      MrFloatVector filtered_rows[MR_STACK_BLOCK_SIZE + MR_LUMA_TAP_COUNT - 1];

      MR_UNROLL
      for (int r = 0; r < row_count; r++)
        {
          MrFloatVector values[MR_LUMA_TAP_COUNT];

          MR_UNROLL
          for (int t = 0; t < tap_count; t++)
            values[t] = mr_row_get (&source_rows[r], i, first_offset + t);
          filtered_rows[r] = mr_apply_taps (taps.weights[0], tap_count, values);
        }
      MR_UNROLL
      for (int y = 0; y < MR_STACK_BLOCK_SIZE; y++)
        mr_row_set (&rows[y], i, mr_apply_taps (taps.weights[1], tap_count, filtered_rows + y));
    }
}

/* Loads one shifted channel of a chunk. Luma (color 0) uses Spline36, and chroma is bilinear. */
MR_INLINE void
mr_load_shifted_chunk (MrSpan pixel_span, const MrView *view, int color,
                       const MrShiftFilter *shift_filter, MrRow rows[MR_STACK_BLOCK_SIZE])
{
  if (shift_filter->is_integer_shift)
    mr_load_chunk_rows (pixel_span, view, color, shift_filter->x, shift_filter->y, rows);
  else if (color == 0)
    mr_interpolate_chunk (pixel_span, view, color, shift_filter, shift_filter->luma,
                          MR_LUMA_TAP_COUNT, rows);
  else
    mr_interpolate_chunk (pixel_span, view, color, shift_filter, shift_filter->chroma,
                          MR_CHROMA_TAP_COUNT, rows);
}

/* Sets `mask` to 1 where the pixel of `current` is valid and so is every pixel of `neighbor` that
 * mr_load_shifted_chunk uses for it, and to 0 elsewhere. Both views must have a weight as their
 * last channel. */
MR_INLINE void
mr_compute_validity_mask (MrSpan pixel_span, const MrView *current, const MrView *neighbor,
                          const MrShiftFilter *shift_filter, MrChunkRows mask)
{
  const MrSeparableTaps ones = { { { 1, 1, 1, 1, 1, 1 }, { 1, 1, 1, 1, 1, 1 } } };
  const float max_invalid_sum =
      shift_filter->is_integer_shift ? 0 : MR_LUMA_TAP_COUNT * MR_LUMA_TAP_COUNT - 1;
  const int channel = current->channels - 1;
  MrRow current_weights[MR_STACK_BLOCK_SIZE], neighbor_weight_sums[MR_STACK_BLOCK_SIZE];

  mr_load_chunk_rows (pixel_span, current, channel, 0, 0, current_weights);
  if (shift_filter->is_integer_shift)
    mr_load_chunk_rows (pixel_span, neighbor, channel, shift_filter->x, shift_filter->y,
                        neighbor_weight_sums);
  else
    mr_interpolate_chunk (pixel_span, neighbor, channel, shift_filter, ones, MR_LUMA_TAP_COUNT,
                          neighbor_weight_sums);
  MR_FOR_EACH (i, pixel_span.count)
    MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
      mask[y][i] =
          mr_row_get (&current_weights[y], i, 0)
          * mr_clamp_fraction (mr_row_get (&neighbor_weight_sums[y], i, 0) - max_invalid_sum);
}
