/* Subtracts the noise in a frame's temporal details, which makes the frame a weighted mean of
 * itself and its neighbors.
 *
 * The kernel reads the frame, its neighbors, their weights, and the frame with its invalid pixels
 * filled. It writes the merged frame, with the remaining fraction of the noise variance as an extra
 * channel, and the mean change of each block. */
#pragma once

#include "filters/stack-denoise/shifted.h"

/* Sums over the neighbors: weighted colors, weights, and squared weights times the noise gain. */
typedef struct
{
  MrChunkRows colors[3], weights, variances;
} MrMergeSums;

/* Adds one chunk of the neighbor with index `neighbor` to `sums`. */
MR_INLINE void
mr_accumulate_neighbor (const MrKernelArguments *call, MrSpan span, int chunk, int neighbor,
                        MrMergeSums *sums)
{
  const MrNeighborParams *params = MR_GET_PARAMS (MrNeighborParams, call);
  const MrSpan pixel_span = mr_get_chunk_span (call, span, chunk);
  const MrView *view = &call->reads[MR_STACK_READ_FIRST_NEIGHBOR + neighbor];
  const MrShiftFilter shift_filter = mr_make_shift_filter (params->shifts[neighbor]);
  const float noise_gain = mr_compute_noise_gain (&shift_filter.luma);
  MrChunkRows weights;

  mr_expand_blocks (span, chunk,
                    &call->reads[mr_merge_get_weights_read_index (params->neighbor_count)],
                    neighbor, weights);
  if (mr_format_is_weighted (&call->format))
    {
      MrChunkRows mask;

      mr_compute_validity_mask (pixel_span, &call->reads[MR_STACK_READ_FRAME], view, &shift_filter,
                                mask);
      MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
        MR_FOR_EACH (i, pixel_span.count)
          weights[y][i] *= mask[y][i];
    }
  MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
    MR_FOR_EACH (i, pixel_span.count)
      {
        sums->weights[y][i] += weights[y][i];
        sums->variances[y][i] += noise_gain * weights[y][i] * weights[y][i];
      }
  MR_FOR_EACH (color, 3)
    if (color < call->format.colors)
      {
        MrRow rows[MR_STACK_BLOCK_SIZE];

        mr_load_shifted_chunk (pixel_span, view, color, &shift_filter, rows);
        MR_FOR_EACH (i, pixel_span.count)
          MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
            sums->colors[color][y][i] += weights[y][i] * mr_row_get (&rows[y], i, 0);
      }
}

/* Writes one chunk of the merged frame, and stores its blocks' mean changes in `changes`. */
MR_INLINE void
mr_merge_chunk (const MrKernelArguments *call, MrSpan span, int chunk,
                MrFloatVector changes[3][MR_SPAN_VECTOR_COUNT])
{
  const int neighbor_count = MR_GET_PARAMS (MrNeighborParams, call)->neighbor_count,
            colors = call->format.colors;
  const MrSpan pixel_span = mr_get_chunk_span (call, span, chunk);
  MrMergeSums sums;
  MrChunkRows rows, frame_weights;

  memset (&sums, 0, sizeof sums);
  for (int neighbor = 0; neighbor < neighbor_count; neighbor++)
    mr_accumulate_neighbor (call, span, chunk, neighbor, &sums);

  MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
    MR_FOR_EACH (i, pixel_span.count)
      {
        frame_weights[y][i] = mr_divide (mr_splat (1.0f), sums.weights[y][i] + 1.0f);
        rows[y][i] = (sums.variances[y][i] + 1.0f) * frame_weights[y][i] * frame_weights[y][i];
      }
  mr_store_chunk_rows (pixel_span, &call->writes[MR_MERGE_WRITE_MERGED], colors, rows);
  MR_FOR_EACH (color, 3)
    if (color < colors)
      {
        MrFloatVector column_sums[MR_SPAN_VECTOR_COUNT] = { mr_splat (0.0f) };
        MrRow frame_rows[MR_STACK_BLOCK_SIZE];

        mr_load_chunk_rows (pixel_span,
                            &call->reads[mr_merge_get_filled_read_index (neighbor_count)], color, 0,
                            0, frame_rows);
        MR_FOR_EACH (i, pixel_span.count)
          MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
            {
              const MrFloatVector value = mr_row_get (&frame_rows[y], i, 0);
              const MrFloatVector change = mr_multiply_unfused (
                  sums.colors[color][y][i] - sums.weights[y][i] * value, frame_weights[y][i]);

              rows[y][i] = value + change;
              column_sums[i] += change * (1.0f / (MR_STACK_BLOCK_SIZE * MR_STACK_BLOCK_SIZE));
            }
        mr_store_chunk_rows (pixel_span, &call->writes[MR_MERGE_WRITE_MERGED], color, rows);
        mr_sum_block_columns (column_sums,
                              changes[color] + (ptrdiff_t) chunk * MR_CHUNK_BLOCK_VECTORS);
      }
}

MR_SPAN_KERNEL (merge_frames)
{
  MrFloatVector changes[3][MR_SPAN_VECTOR_COUNT] = { { mr_splat (0.0f) } };

  for (int chunk = 0; chunk < mr_count_chunks (call, span); chunk++)
    mr_merge_chunk (call, span, chunk, changes);
  MR_FOR_EACH (color, 3)
    if (color < call->format.colors)
      mr_span_store (span, &call->writes[MR_MERGE_WRITE_CHANGE], color, changes[color]);
}
