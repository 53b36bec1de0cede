/* Separable binomial blurs of float planes, with 2 · radius + 1 taps in each direction. */
#pragma once

#include <string.h>

#include "kernel/span.h"

#define MR_MAX_BLUR_RADIUS 4

MR_INLINE float
mr_get_binomial_tap (int radius, int offset)
{
  const float taps[MR_MAX_BLUR_RADIUS][MR_MAX_BLUR_RADIUS + 1] = {
    { 2, 1 }, { 6, 4, 1 }, { 20, 15, 6, 1 }, { 70, 56, 28, 8, 1 }
  };

  return taps[radius - 1][offset] / (float) (1 << 2 * radius);
}

/* Rows are read in pairs, above and below the span. The CPU sums all pairs in one chunk. The GPU
 * holds rows in registers, which suffice for only one pair per chunk. */
#define MR_ROW_PAIRS_PER_CHUNK (MR_FLOATS_PER_VECTOR == 1 ? 1 : MR_MAX_BLUR_RADIUS + 1)

/* Loads the chunk of row pairs that starts at the vertical distance `first_dy`. `center_row` points
 * to the span's own row, in an array with `radius` rows before and after it. */
MR_INLINE void
mr_span_load_row_pairs (MrSpan span, const MrView *view, int channel, int first_dy, int radius,
                        MrRow *center_row)
{
  if (first_dy == 0)
    mr_span_load_row (span, view, channel, 0, 0, radius, center_row);
  MR_UNROLL
  for (int d = 1; d <= radius; d++)
    if (d >= first_dy && d < first_dy + MR_ROW_PAIRS_PER_CHUNK)
      {
        mr_span_load_row (span, view, channel, 0, d, radius, center_row + d);
        mr_span_load_row (span, view, channel, 0, -d, radius, center_row - d);
      }
}

/* The result of the vertical pass. It extends the span by the radius at each end. */
typedef struct
{
  MrFloatVector sums[MR_SPAN_VECTOR_COUNT + 2 * MR_MAX_BLUR_RADIUS / MR_FLOATS_PER_VECTOR + 1];
} MrBlurLine;

MR_INLINE int
mr_count_line_vectors (MrSpan span, int radius)
{
  return span.count + mr_ceil_div (2 * radius, MR_FLOATS_PER_VECTOR);
}

/* Adds the chunk of rows at `first_dy` to one vector of `line`, whose halo is `line_radius` pixels.
 * The last vector overlaps the previous one. */
MR_INLINE void
mr_sum_columns (MrSpan span, const MrRow *center_row, int first_dy, int radius, int line_radius,
                int vector_index, MrBlurLine *line)
{
  const int offset = mr_imin (vector_index * MR_FLOATS_PER_VECTOR,
                              (span.count - 1) * MR_FLOATS_PER_VECTOR + 2 * line_radius);
  const int dx = offset - line_radius;
  MrFloatVector sum = first_dy == 0
                          ? mr_get_binomial_tap (radius, 0) * mr_row_get (center_row, 0, dx)
                          : line->sums[vector_index];

  MR_UNROLL
  for (int d = 1; d <= radius; d++)
    if (d >= first_dy && d < first_dy + MR_ROW_PAIRS_PER_CHUNK)
      sum += mr_get_binomial_tap (radius, d)
             * (mr_row_get (center_row - d, 0, dx) + mr_row_get (center_row + d, 0, dx));
  memcpy ((float *) line->sums + offset, &sum, sizeof sum);
}

/* Applies the horizontal pass to `line`, and returns blurred vector `i` of the span. */
MR_INLINE MrFloatVector
mr_sum_line (const MrBlurLine *line, int radius, int line_radius, int i)
{
  const float *first = (const float *) &line->sums[i] + line_radius - radius;
  MrFloatVector columns[2 * MR_MAX_BLUR_RADIUS + 1];

  MR_UNROLL
  for (int d = 0; d <= 2 * radius; d++)
    memcpy (&columns[d], first + d, sizeof (MrFloatVector));

  MrFloatVector sum = mr_get_binomial_tap (radius, 0) * columns[radius];
  MR_UNROLL
  for (int d = 1; d <= radius; d++)
    sum += mr_get_binomial_tap (radius, d) * (columns[radius - d] + columns[radius + d]);
  return sum;
}

MR_INLINE void
mr_blur_channels (const MrKernelArguments *call, MrSpan span, int radius)
{
  MR_NO_UNROLL
  for (int c = 0; c < call->writes[0].channels; c++)
    {
      MrRow rows[2 * MR_MAX_BLUR_RADIUS + 1];
      MrFloatVector blurred[MR_SPAN_VECTOR_COUNT];
      MrBlurLine line;

      MR_UNROLL
      for (int first_dy = 0; first_dy <= radius; first_dy += MR_ROW_PAIRS_PER_CHUNK)
        {
          mr_span_load_row_pairs (span, &call->reads[0], c, first_dy, radius, &rows[radius]);
          MR_FOR_EACH (vector_index, mr_count_line_vectors (span, radius))
            mr_sum_columns (span, &rows[radius], first_dy, radius, radius, vector_index, &line);
        }
      MR_FOR_EACH (i, span.count)
        blurred[i] = mr_sum_line (&line, radius, radius, i);
      mr_span_store (span, &call->writes[0], c, blurred);
    }
}

MR_SPAN_KERNEL (blur_5) { mr_blur_channels (call, span, 2); }

MR_SPAN_KERNEL (blur_7) { mr_blur_channels (call, span, 3); }

MR_SPAN_KERNEL (blur_9) { mr_blur_channels (call, span, 4); }

#ifndef __CUDACC__
#include "filters/common/full-weights.h"

MR_INLINE void
mr_drop_full_weights_blur_5 (MrKernelArguments *call)
{
  mr_drop_unit_weight_channel (call, mr_rect_grow (call->rect, 2));
}

MR_INLINE void
mr_drop_full_weights_blur_7 (MrKernelArguments *call)
{
  mr_drop_unit_weight_channel (call, mr_rect_grow (call->rect, 3));
}

MR_INLINE void
mr_drop_full_weights_blur_9 (MrKernelArguments *call)
{
  mr_drop_unit_weight_channel (call, mr_rect_grow (call->rect, 4));
}
#endif
