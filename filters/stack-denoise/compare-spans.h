/* Computes the energy of a frame's temporal details in each block, as a multiple of the energy of
 * noise alone. The kernels read the frame and its neighbors, and write MR_DETAIL_COUNT channels for
 * each pair of neighbors. */
#pragma once

#include "filters/noise/variance.h"
#include "filters/stack-denoise/shifted.h"

/* The weight of the block's mean in its energy. The mean is more sensitive than single pixels to a
 * faint change over a wide area. */
#define MR_BLOCK_MEAN_WEIGHT 0.25f

/* Noise very rarely gives one pixel more than MR_OUTLIER_ENERGY. Energy above it is added again
 * with MR_OUTLIER_GAIN, so that a one-pixel feature is not lost in the average of its
 * surroundings. */
#define MR_OUTLIER_ENERGY 12.0f
#define MR_OUTLIER_GAIN 8.0f

/* The energy of a pixel that is invalid in either frame. It is high enough to lower the weight of a
 * mostly invalid window. */
#define MR_INVALID_PIXEL_ENERGY 1.25f

/* The state of comparing one chunk with a pair of neighbors. */
typedef struct
{
  const MrView *views[2];
  MrShiftFilter shift_filters[2];
  MrChunkRows masks[2];
  MrFloatVector energies[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT]; /* summed over each column */
  /* With a noise model: the inverse noise variance of each block, and a copy for each column. */
  MrFloatVector block_precisions[MR_DETAIL_COUNT][MR_CHUNK_BLOCK_VECTORS],
      column_precisions[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT];
} MrComparison;

/* Computes both neighbors' validity masks, and adds MR_INVALID_PIXEL_ENERGY for invalid pixels. */
MR_INLINE void
mr_add_invalid_pixel_energies (const MrKernelArguments *call, MrSpan pixel_span,
                               MrComparison *comparison)
{
  MR_FOR_EACH (n, 2)
    mr_compute_validity_mask (pixel_span, &call->reads[MR_STACK_READ_FRAME], comparison->views[n],
                              &comparison->shift_filters[n], comparison->masks[n]);
  MR_FOR_EACH (i, pixel_span.count)
    MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
      {
        const MrFloatVector a = comparison->masks[0][y][i], b = comparison->masks[1][y][i];
        const MrFloatVector validity[MR_DETAIL_COUNT] = { a, b, a * b };

        MR_FOR_EACH (d, MR_DETAIL_COUNT)
          comparison->energies[d][i] += MR_INVALID_PIXEL_ENERGY * (1.0f - validity[d]);
      }
}

/* Returns the brightness that determines the photon noise of a detail. `values` holds the luma of
 * the frame and of the two neighbors. The weights are powers of two, so the result does not depend
 * on which products the compiler fuses. */
MR_INLINE MrFloatVector
mr_compute_detail_brightness (int detail, const MrFloatVector values[3])
{
  return 0.5f * (values[0] + (detail < 2 ? values[1 + detail] : 0.5f * (values[1] + values[2])));
}

/* Computes each block's inverse noise variance from the block's own mean luma, however low it is,
 * so that stray photons are not mistaken for a change. */
MR_INLINE void
mr_compute_block_precisions (const MrNoiseModel *noise_model, MrSpan pixel_span,
                             const MrRow frame_rows[MR_STACK_BLOCK_SIZE],
                             MrRow neighbor_rows[2][MR_STACK_BLOCK_SIZE], MrComparison *comparison)
{
  MrFloatVector columns[3][MR_SPAN_VECTOR_COUNT] = { { mr_splat (0.0f) } },
                block_means[3][MR_CHUNK_BLOCK_VECTORS];

  MR_FOR_EACH (f, 3)
    {
      MR_FOR_EACH (i, pixel_span.count)
        MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
          columns[f][i] += mr_row_get (f ? &neighbor_rows[f / 2][y] : &frame_rows[y], i, 0)
                           * (1.0f / (MR_STACK_BLOCK_SIZE * MR_STACK_BLOCK_SIZE));
      mr_sum_block_columns (columns[f], block_means[f]);
    }
  MR_FOR_EACH (d, MR_DETAIL_COUNT)
    {
      MR_FOR_EACH (i, MR_CHUNK_BLOCK_VECTORS)
        {
          const MrFloatVector means[3] = { block_means[0][i], block_means[1][i],
                                           block_means[2][i] };

          comparison->block_precisions[d][i] =
              mr_noise_model_get_precision (noise_model, mr_compute_detail_brightness (d, means));
        }
      MR_FOR_EACH (p, MR_CHUNK_WIDTH)
        ((float *) comparison->column_precisions[d])[p] =
            ((const float *) comparison->block_precisions[d])[p / MR_STACK_BLOCK_SIZE];
    }
}

/* Adds the pixel energies of channel `color` to comparison->energies, and writes the column sums of
 * each neighbor's detail to column_sums. The third detail is the sum of the other two, so it
 * contains four times the frame's own noise variance. */
MR_INLINE void
mr_add_pixel_energies (const MrKernelArguments *call, MrSpan pixel_span, int color,
                       bool has_noise_model, bool is_masked, MrComparison *comparison,
                       MrFloatVector column_sums[2][MR_SPAN_VECTOR_COUNT])
{
  const MrNeighborParams *params = MR_GET_PARAMS (MrNeighborParams, call);
  const float inverse_variance = params->inverse_pixel_variance[color > 0];
  MrRow frame_rows[MR_STACK_BLOCK_SIZE], neighbor_rows[2][MR_STACK_BLOCK_SIZE];
  float noise_gains[2];

  mr_load_chunk_rows (pixel_span, &call->reads[MR_STACK_READ_FRAME], color, 0, 0, frame_rows);
  MR_FOR_EACH (n, 2)
    {
      mr_load_shifted_chunk (pixel_span, comparison->views[n], color, &comparison->shift_filters[n],
                             neighbor_rows[n]);
      noise_gains[n] = mr_compute_noise_gain (color ? &comparison->shift_filters[n].chroma
                                                    : &comparison->shift_filters[n].luma);
    }

  if (has_noise_model && color == 0)
    mr_compute_block_precisions (&params->noise_model, pixel_span, frame_rows, neighbor_rows,
                                 comparison);

  const float scales[MR_DETAIL_COUNT] = { inverse_variance / (1 + noise_gains[0]),
                                          inverse_variance / (1 + noise_gains[1]),
                                          inverse_variance
                                              / (4 + noise_gains[0] + noise_gains[1]) };
  const float component_weight = params->component_weights[color > 0];
  float outlier_offsets[MR_DETAIL_COUNT];

  MR_FOR_EACH (d, MR_DETAIL_COUNT)
    outlier_offsets[d] = MR_OUTLIER_GAIN * MR_OUTLIER_ENERGY / scales[d];
  MR_FOR_EACH (i, pixel_span.count)
    {
      MrFloatVector energies[MR_DETAIL_COUNT] = { mr_splat (0.0f), mr_splat (0.0f),
                                                  mr_splat (0.0f) };
      MrFloatVector columns[2] = { mr_splat (0.0f), mr_splat (0.0f) };

      MR_UNROLL
      for (int y = 0; y < MR_STACK_BLOCK_SIZE; y++)
        {
          const MrFloatVector values[3] = { mr_row_get (&frame_rows[y], i, 0),
                                            mr_row_get (&neighbor_rows[0][y], i, 0),
                                            mr_row_get (&neighbor_rows[1][y], i, 0) };
          MrFloatVector details[MR_DETAIL_COUNT];

          MR_FOR_EACH (n, 2)
            {
              details[n] = values[1 + n] - values[0];
              if (is_masked)
                details[n] *= comparison->masks[n][y][i];
              columns[n] += details[n];
            }
          details[2] = details[0] + details[1];
          MR_FOR_EACH (d, MR_DETAIL_COUNT)
            {
              const MrFloatVector square = mr_multiply_unfused (details[d], details[d]);
              const MrFloatVector outlier_offset =
                  has_noise_model ? mr_multiply_unfused (
                      mr_splat (outlier_offsets[d]),
                      mr_noise_model_get_variance (&params->noise_model,
                                                   mr_compute_detail_brightness (d, values)))
                                  : mr_splat (outlier_offsets[d]);

              energies[d] +=
                  color ? square : mr_max (square, (1 + MR_OUTLIER_GAIN) * square - outlier_offset);
            }
        }
      MR_FOR_EACH (d, MR_DETAIL_COUNT)
        comparison->energies[d][i] +=
            component_weight * scales[d]
            * (has_noise_model ? energies[d] * comparison->column_precisions[d][i] : energies[d]);
      MR_FOR_EACH (n, 2)
        column_sums[n][i] = columns[n];
    }
}

/* Adds the energy of the block means of channel `color` to `energies`. */
MR_INLINE void
mr_add_mean_energies (const MrNeighborParams *params, int color, bool has_noise_model,
                      const MrComparison *comparison,
                      MrFloatVector column_sums[2][MR_SPAN_VECTOR_COUNT],
                      MrFloatVector energies[MR_DETAIL_COUNT][MR_CHUNK_BLOCK_VECTORS])
{
  const float scale =
      params->component_weights[color > 0] * params->inverse_block_variance[color > 0];
  MrFloatVector block_sums[2][MR_CHUNK_BLOCK_VECTORS];

  MR_FOR_EACH (n, 2)
    mr_sum_block_columns (column_sums[n], block_sums[n]);
  MR_FOR_EACH (i, MR_CHUNK_BLOCK_VECTORS)
    {
      const MrFloatVector details[MR_DETAIL_COUNT] = { block_sums[0][i], block_sums[1][i],
                                                       block_sums[0][i] + block_sums[1][i] };

      MR_FOR_EACH (d, MR_DETAIL_COUNT)
        {
          const MrFloatVector square = mr_multiply_unfused (details[d], details[d]);

          energies[d][i] +=
              scale / (d < 2 ? 2.0f : 6.0f)
              * (has_noise_model ? square * comparison->block_precisions[d][i] : square);
        }
    }
}

/* Computes the block energies of one chunk, and stores them in that chunk's range of `results`. */
MR_INLINE void
mr_compare_chunk (const MrKernelArguments *call, MrSpan span, int chunk, bool has_noise_model,
                  MrComparison *comparison,
                  MrFloatVector results[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT])
{
  const MrSpan pixel_span = mr_get_chunk_span (call, span, chunk);
  const bool is_masked = mr_format_is_weighted (&call->format);
  MrFloatVector mean_energies[MR_DETAIL_COUNT][MR_CHUNK_BLOCK_VECTORS] = { { mr_splat (0.0f) } };
  MrFloatVector column_sums[2][MR_SPAN_VECTOR_COUNT] = { { mr_splat (0.0f) } };

  memset (comparison->energies, 0, sizeof comparison->energies);
  if (is_masked)
    mr_add_invalid_pixel_energies (call, pixel_span, comparison);
  for (int color = 0; color < call->format.colors; color++)
    {
      /* Luma is a separate instantiation, because only luma is tested for outliers. */
      if (color == 0)
        mr_add_pixel_energies (call, pixel_span, 0, has_noise_model, is_masked, comparison,
                               column_sums);
      else
        mr_add_pixel_energies (call, pixel_span, color, has_noise_model, is_masked, comparison,
                               column_sums);
      mr_add_mean_energies (MR_GET_PARAMS (MrNeighborParams, call), color, has_noise_model,
                            comparison, column_sums, mean_energies);
    }
  MR_FOR_EACH (d, MR_DETAIL_COUNT)
    {
      MrFloatVector block_energies[MR_CHUNK_BLOCK_VECTORS];

      mr_sum_block_columns (comparison->energies[d], block_energies);
      /* This is factored, because the compiler could fuse a sum of two products in either order,
       * and differently for each block. */
      MR_FOR_EACH (i, MR_CHUNK_BLOCK_VECTORS)
        results[d][chunk * MR_CHUNK_BLOCK_VECTORS + i] =
            MR_BLOCK_MEAN_WEIGHT
            * (mean_energies[d][i]
               + (1 / MR_BLOCK_MEAN_WEIGHT - 1) / (MR_STACK_BLOCK_SIZE * MR_STACK_BLOCK_SIZE)
                     * block_energies[i]);
    }
}

MR_INLINE void
mr_compare_neighbors (const MrKernelArguments *call, MrSpan span, bool has_noise_model)
{
  const MrNeighborParams *params = MR_GET_PARAMS (MrNeighborParams, call);

  for (int first_neighbor = 0; first_neighbor < params->neighbor_count; first_neighbor += 2)
    {
      MrFloatVector results[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT] = { { mr_splat (0.0f) } };
      MrComparison comparison;

      /* If neighbor_count is odd, the last neighbor is paired with itself. */
      MR_FOR_EACH (n, 2)
        {
          const int neighbor = mr_imin (first_neighbor + n, params->neighbor_count - 1);

          comparison.views[n] = &call->reads[MR_STACK_READ_FIRST_NEIGHBOR + neighbor];
          comparison.shift_filters[n] = mr_make_shift_filter (params->shifts[neighbor]);
        }
      for (int chunk = 0; chunk < mr_count_chunks (call, span); chunk++)
        mr_compare_chunk (call, span, chunk, has_noise_model, &comparison, results);
      MR_FOR_EACH (d, MR_DETAIL_COUNT)
        mr_span_store (span, &call->writes[0], first_neighbor / 2 * MR_DETAIL_COUNT + d,
                       results[d]);
    }
}

/* The variant for signal-independent noise. */
MR_SPAN_KERNEL (compare_frames) { mr_compare_neighbors (call, span, false); }

/* The variant for photon noise, which follows MrNeighborParams.noise_model. */
MR_SPAN_KERNEL (compare_photons) { mr_compare_neighbors (call, span, true); }
