#include "filters/denoise/level-params.h"

#include <math.h>

#include "filters/noise/weights.h"

/* The mean distance of clipped samples beyond black or white, in σ. */
#define CLIPPED_DEPTH 0.7f
#define MIN_SIGMA (1.0f / 64)

/* For each level, the index into MrDenoiseSettings.scales: fine, medium or coarse. */
static const int scale_indices[MR_DENOISE_LEVEL_COUNT] = { 0, 1, 1, 2, 2 };

typedef struct
{
  float knots[2][MR_NOISE_KNOT_COUNT]; /* luma, chroma */
  float camera_weight;                 /* 0 for white noise and clean images, 1 for camera noise */
} NoiseProfile;

static float
interpolate (float from, float to, float weight)
{
  return from + weight * (to - from);
}

static NoiseProfile
make_noise_profile (const MrDenoiseSettings *settings, const MrNoiseEstimate *estimate)
{
  /* These are tuned, not fitted: real cameras need stronger settings than the simulated ones. */
  static const float factors[2][MR_NOISE_KNOT_COUNT] = { { 1.5f, 1.1f, 0.85f, 0.85f, 1, 1 },
                                                         { 1.3f, 1.3f, 1.3f, 1.3f, 1.3f, 1.3f } };
  static const float floors[2][MR_NOISE_KNOT_COUNT] = { { 12, 5, 2, 2, 2, 2 }, { 0 } };
  const float requested_sigma =
      (float) settings->sigma / mr_compute_rgb_sigma (1, 1, estimate->is_gray);
  NoiseProfile noise;

  for (int i = 0; i < 2 * MR_NOISE_KNOT_COUNT; i++)
    noise.knots[i / MR_NOISE_KNOT_COUNT][i % MR_NOISE_KNOT_COUNT] =
        requested_sigma > 0 ? requested_sigma
                            : estimate->knots[i / MR_NOISE_KNOT_COUNT][i % MR_NOISE_KNOT_COUNT];
  /* A camera resolves little at the finest scale, so the estimate there is much higher. */
  noise.camera_weight = CLAMP ((noise.knots[0][0] - 1.15f * noise.knots[0][2] - 1) / 1.5f, 0, 1);
  for (int c = 0; c < 2; c++)
    for (int k = 0; k < MR_NOISE_KNOT_COUNT; k++)
      noise.knots[c][k] =
          interpolate (noise.knots[c][k], hypotf (noise.knots[c][k] * factors[c][k], floors[c][k]),
                       noise.camera_weight);
  return noise;
}

/* Returns the variance of unit white noise along one axis, after `level` reductions and the filter
 * `taps`. */
static float
compute_white_noise_gain (int level, const float taps[3])
{
  /* The autocorrelation of the reduction filter. */
  static const float reduction[] = { 1, 6, 15, 20, 15, 6, 1 };
  float autocovariance[3] = { 1, 0, 0 }; /* longer lags are 0 on every level */
  float variance = 0;

  for (; level > 0; level--)
    {
      const float previous[3] = { autocovariance[0], autocovariance[1], autocovariance[2] };

      for (int lag = 0; lag < 3; lag++)
        {
          autocovariance[lag] = 0;
          for (int t = MAX (2 * lag - 2, -3); t <= MIN (2 * lag + 2, 3); t++)
            autocovariance[lag] += reduction[3 + t] / 64 * previous[ABS (2 * lag - t)];
        }
    }
  for (int i = 0; i < 9; i++)
    variance += taps[i / 3] * taps[i % 3] * autocovariance[ABS (i / 3 - i % 3)];
  return variance;
}

static void
compute_shrink_params (const NoiseProfile *noise, int level, MrShrinkParams *params)
{
  static const float taps[3][3] = { { 1, 1, 1 }, { 1, 0, -1 }, { 1, -2, 1 } },
                     norms[3] = { 3, 2, 6 };
  /* The two DCT orders of each class, and its interpolation weight between the next coarser knot
   * (0) and the level's own knot (1). */
  static const struct
  {
    int i, j;
    float finer_weight;
  } classes[MR_BAND_CLASS_COUNT] = {
    { 0, 1, 0 }, { 0, 2, 0.5f }, { 1, 1, 0.5f }, { 1, 2, 1 }, { 2, 2, 1 }
  };

  for (int k = 0; k < MR_BAND_CLASS_COUNT; k++)
    {
      const int i = classes[k].i, j = classes[k].j;
      float inverse_variance[2];

      for (int c = 0; c < 2; c++)
        {
          const float *knots = noise->knots[c] + level;
          const float sigma = powf (knots[0], classes[k].finer_weight)
                              * powf (knots[1], 1 - classes[k].finer_weight) / 255;
          float fitted[5];

          for (int term = 0; term < 5; term++)
            fitted[term] =
                interpolate (mr_fitted_gains[0][c][MIN (level, 2)][k][term],
                             mr_fitted_gains[1][c][MIN (level, 2)][k][term], noise->camera_weight);
          inverse_variance[c] = 1
                                / (sigma * sigma * compute_white_noise_gain (level, taps[i])
                                   * compute_white_noise_gain (level, taps[j]));

          /* The noise fraction is fitted[4] / (1 + t²). Synthesis divides by the norms of the taps
           * and by the nine overlapping patches. */
          const float divisor = 9 * norms[i] * norms[j] / fitted[4], root = sqrtf (divisor);
          /* A diagonal luma band gives both windows the same weight. */
          const float cross_weight =
              c == 1 ? fitted[2] * inverse_variance[0] : fitted[i == j ? 1 : 2];
          params->weights[c][k] =
              (MrShrinkWeights){ root * fitted[0] * inverse_variance[c], root * fitted[1],
                                 root * cross_weight, fitted[3] * inverse_variance[c], divisor };
        }
    }
}

static void
compute_bilateral_params (const NoiseProfile *noise, int level, MrBilateralParams *params)
{
  /* Indexed by white or camera noise, then by level 0 or above. Each entry is the luma range and
   * the chroma range in σ, and retained_noise. */
  static const float presets[2][2][3] = { { { 0.9f, 1.5f, 0.15f }, { 1, 2.5f, 0.2f } },
                                          { { 0.3f, 1, 0 }, { 0.4f, 2, 0 } } };
  const float *white_preset = presets[0][level > 0], *camera_preset = presets[1][level > 0];

  for (int c = 0; c < 2; c++)
    params->inverse_range[c] =
        255
        / (interpolate (white_preset[c], camera_preset[c], noise->camera_weight)
           * noise->knots[c][level + 1] * compute_white_noise_gain (level, (float[]){ 0, 1, 0 }));
  params->retained_noise = interpolate (white_preset[2], camera_preset[2], noise->camera_weight);
}

/* Returns `model` with the variance that declipping adds at black. Only a stack has both a model,
 * from its frame differences, and frames that are declipped as if the noise were
 * signal-independent. Half of the black samples then move by `declip_offset`, which adds half of it
 * to their σ. */
static MrNoiseModel
add_declipping_variance (MrNoiseModel model, float declip_offset)
{
  const float sigma = sqrtf (model.min_variance) + declip_offset / 2;

  if (model.slope == 0 || declip_offset == 0)
    return model;
  return (MrNoiseModel){ sigma * sigma,
                         model.start_luma + (sigma * sigma - model.min_variance) / model.slope,
                         model.slope };
}

MrDenoiseParams
mr_compute_denoise_params (const MrDenoiseSettings *settings, const MrNoiseEstimate *estimate)
{
  const bool is_gray = estimate->is_gray;
  const MrNoiseModel model = settings->sigma > 0 ? (MrNoiseModel){ 0 } : estimate->model;
  const bool is_clean =
      settings->sigma == 0 && estimate->is_measured && estimate->sigma == 0 && model.slope == 0;
  NoiseProfile noise = make_noise_profile (settings, estimate);
  MrDenoiseParams params = { .opponent.show_noise = settings->show_noise };
  float declip_strength = estimate->is_clipped ? 1 : 0;
  const float clipped_depth =
      CLIPPED_DEPTH / 255 * mr_compute_rgb_sigma (noise.knots[0][1], noise.knots[1][1], is_gray);

  /* Photon noise is white, and the model multiplies a variance of 1. */
  if (model.slope > 0)
    noise.camera_weight = 0;
  /* A strength up to 1 removes that fraction of the noise. A greater one multiplies σ. */
  for (int c = 0; c < 2; c++)
    for (int knot = 0; knot < MR_NOISE_KNOT_COUNT; knot++)
      {
        const int level = MAX (knot - 1, 0);
        const float strength = (float) ((c ? settings->chroma : settings->luma)
                                        * settings->scales[scale_indices[level]]);

        params.sigma[c][knot] = MAX (noise.knots[c][knot], MIN_SIGMA) / 255;
        noise.knots[c][knot] =
            MAX ((model.slope > 0 ? 1 : noise.knots[c][knot]) * MAX (strength, 1), MIN_SIGMA);
        params.shrink[level].amount[c] = params.bilateral[level].amount[c] = MIN (strength, 1);
        /* Declipping affects every scale and component, so the minimum strength limits it. */
        declip_strength = c && is_gray ? declip_strength : MIN (declip_strength, strength);
        params.level_count =
            strength > 0 && !is_clean ? MAX (params.level_count, level + 1) : params.level_count;
      }
  params.opponent.declip_offset = declip_strength * clipped_depth;
  params.noise_model = add_declipping_variance (model, 255 * params.opponent.declip_offset
                                                           / (is_gray ? 1 : sqrtf (3)));
  for (int level = 0; level < params.level_count; level++)
    {
      params.shrink[level].noise_model = params.bilateral[level].noise_model = params.noise_model;
      compute_shrink_params (&noise, level, &params.shrink[level]);
      compute_bilateral_params (&noise, level, &params.bilateral[level]);
    }
  return params;
}
