/* A bilateral filter on a level's approximation, which is the level minus its noise estimate so
 * far. */
#pragma once

#include "filters/noise/variance.h"

typedef struct
{
  MrFloatVector guide[3]; /* determines the range weight; in units of the range */
  MrFloatVector value[3]; /* the value that is averaged */
} MrBilateralPixel;

typedef struct
{
  MrFloatVector weight, value[3];
} MrBilateralSum;

/* Returns the weight at offset `dx`, `dy`: a Gaussian of σ 2.5 on the 37 nearest pixels, and 0
 * elsewhere. */
MR_INLINE float
mr_bilateral_get_spatial_weight (int dx, int dy)
{
  const float axis_weights[] = { 1.0f, 0.923116346f, 0.726149037f, 0.486752256f };

  return dx * dx + dy * dy > 10 ? 0.0f
                                : axis_weights[dx < 0 ? -dx : dx] * axis_weights[dy < 0 ? -dy : dy];
}

/* Computes `guide` and `value` for one channel of a pixel. Channel 0 must be first, because it sets
 * `sigma` for the others. Signal-dependent noise is stabilized in the guide, not by scaling the
 * range: the weights between two pixels must be symmetric, or faint light would be lost. */
MR_INLINE void
mr_bilateral_prepare_channel (const MrBilateralParams *params, bool is_signal_dependent,
                              int channel, MrFloatVector level, MrFloatVector noise,
                              MrFloatVector *sigma, MrFloatVector *guide, MrFloatVector *value)
{
  MrFloatVector clean = level - noise;

  if (is_signal_dependent && channel == 0)
    *sigma = mr_sqrt (mr_noise_model_get_variance (&params->noise_model, clean));
  if (is_signal_dependent)
    clean = channel ? mr_divide (clean, *sigma)
                    : mr_stabilize_variance (&params->noise_model, clean, *sigma);
  *guide = clean * params->inverse_range[channel > 0];
  *value = level - (1.0f - params->retained_noise) * noise;
}

/* Adds `neighbor` to `sum`. The range kernel is Tukey's biweight, which needs no exponential and is
 * exactly 0 across an edge. */
MR_INLINE void
mr_bilateral_accumulate (int color_count, float spatial_weight, const MrBilateralPixel *center,
                         const MrBilateralPixel *neighbor, MrBilateralSum *sum)
{
  MrFloatVector similarity = mr_splat (1.0f);

  MR_UNROLL
  for (int c = 0; c < color_count; c++)
    similarity -= (neighbor->guide[c] - center->guide[c]) * (neighbor->guide[c] - center->guide[c]);
  similarity = mr_clamp_fraction (similarity);

  const MrFloatVector weight = mr_multiply_unfused (similarity, similarity * spatial_weight);
  sum->weight += weight;
  MR_UNROLL
  for (int c = 0; c < color_count; c++)
    sum->value[c] += weight * neighbor->value[c];
}

/* Returns `noise` plus what the filter removed from the approximation in `channel`. */
MR_INLINE MrFloatVector
mr_bilateral_update_noise (const MrBilateralParams *params, int channel, MrFloatVector noise,
                           const MrBilateralPixel *center, const MrBilateralSum *sum)
{
  const MrFloatVector change =
      mr_divide (sum->value[channel], sum->weight) - center->value[channel];

  return noise - params->amount[channel > 0] * (params->retained_noise * noise + change);
}
