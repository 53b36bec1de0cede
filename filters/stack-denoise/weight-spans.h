/* Converts the energies from compare-spans.h to a weight for each neighbor, relative to the frame's
 * own weight of 1. A weight is the fraction of the detail between the two frames that is noise. */
#pragma once

#include "filters/stack-denoise/params.h"
#include "kernel/span.h"

/* Weights decrease above MR_NOISE_ENERGY. They are halved where the mean of 3×3 blocks exceeds it
 * by 0.2. */
#define MR_NOISE_ENERGY 1.03f
#define MR_NARROW_STEEPNESS 5.0f

/* The mean of 5×5 blocks detects a fainter change. It is tested for all but the two nearest
 * neighbors. */
#define MR_WIDE_STEEPNESS 10.0f

/* This is subtracted from each weight, so that an unrelated frame gets a weight of exactly 0. */
#define MR_WEIGHT_CUTOFF 0.03f

/* An energy far below that of noise means that both frames have identical noise, which averaging
 * does not reduce. The weight ramps up from 0 between these two energies. */
#define MR_DUPLICATE_ENERGY 0.08f
#define MR_INDEPENDENT_ENERGY 0.33f

/* Writes the mean energy of 3×3 blocks to `energies`. `excesses` gets the scaled excess over
 * MR_NOISE_ENERGY of the 3×3 or the 5×5 mean, whichever is larger. */
MR_INLINE void
mr_compute_excess_energies (MrSpan span, const MrView *view, int channel, float wide_steepness,
                            MrFloatVector *energies, MrFloatVector *excesses)
{
  MrRow rows[5];

  mr_span_load_rows (span, view, channel, 0, -2, 5, 2, rows);
  MR_FOR_EACH (i, span.count)
    {
      MrFloatVector narrow_sum = mr_splat (0.0f), wide_sum = mr_splat (0.0f);

      MR_FOR_EACH (r, 5)
        {
          const MrFloatVector center_sum = mr_row_get (&rows[r], i, -1)
                                           + mr_row_get (&rows[r], i, 0)
                                           + mr_row_get (&rows[r], i, 1);

          wide_sum += center_sum + (mr_row_get (&rows[r], i, -2) + mr_row_get (&rows[r], i, 2));
          if (r > 0 && r < 4)
            narrow_sum += center_sum;
        }
      energies[i] = mr_multiply_unfused (narrow_sum, mr_splat (1.0f / 9));
      excesses[i] = mr_max (wide_steepness * (wide_sum * (1.0f / 25) - MR_NOISE_ENERGY),
                            MR_NARROW_STEEPNESS * (energies[i] - MR_NOISE_ENERGY));
    }
}

MR_INLINE MrFloatVector
mr_compute_neighbor_weight (MrFloatVector energy, MrFloatVector excess)
{
  const MrFloatVector clamped_excess = mr_clamp (excess, 0.0f, 100.0f);
  const MrFloatVector noise_fraction =
      mr_divide (mr_splat (1 + MR_WEIGHT_CUTOFF), clamped_excess * clamped_excess + 1.0f);

  return mr_clamp_fraction (noise_fraction - MR_WEIGHT_CUTOFF)
         * mr_saturate ((energy - MR_DUPLICATE_ENERGY)
                        * (1 / (MR_INDEPENDENT_ENERGY - MR_DUPLICATE_ENERGY)));
}

MR_SPAN_KERNEL (weigh_frames)
{
  const MrView *weights = &call->writes[0];

  for (int first_neighbor = 0; first_neighbor < weights->channels; first_neighbor += 2)
    {
      MrFloatVector energies[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT],
          excesses[MR_DETAIL_COUNT][MR_SPAN_VECTOR_COUNT], result[MR_SPAN_VECTOR_COUNT];

      MR_FOR_EACH (d, MR_DETAIL_COUNT)
        mr_compute_excess_energies (span, &call->reads[0], first_neighbor / 2 * MR_DETAIL_COUNT + d,
                                    first_neighbor > 0 ? MR_WIDE_STEEPNESS : 0.0f, energies[d],
                                    excesses[d]);
      MR_FOR_EACH (n, 2)
        {
          /* In a linear change over time, both neighbors differ from the frame, but their mean does
           * not. */
          MR_FOR_EACH (i, span.count)
            result[i] = mr_compute_neighbor_weight (energies[n][i],
                                                    mr_min (excesses[n][i], excesses[2][i]));
          if (first_neighbor + n < weights->channels)
            mr_span_store (span, weights, first_neighbor + n, result);
        }
    }
}
