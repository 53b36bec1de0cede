/* Derives the denoisers' kernel parameters from their settings and the noise estimate. */
#pragma once

#include "filters/denoise/denoise.h"
#include "filters/noise/estimate.h"

#define MR_DENOISE_LEVEL_COUNT (MR_NOISE_KNOT_COUNT - 1)

typedef struct
{
  int level_count;                     /* coarser levels remove no noise; 0 if no level does */
  float sigma[2][MR_NOISE_KNOT_COUNT]; /* luma, chroma: the noise σ, on a scale of 0 to 1 */
  MrNoiseModel noise_model;            /* on the 8-bit scale; replaces `sigma` if it has a slope */
  MrOpponentParams opponent;
  MrShrinkParams shrink[MR_DENOISE_LEVEL_COUNT];
  MrBilateralParams bilateral[MR_DENOISE_LEVEL_COUNT];
} MrDenoiseParams;

/* Returns the parameters for all levels. A positive settings->sigma replaces the σ values and the
 * noise model of `estimate`. */
MrDenoiseParams mr_compute_denoise_params (const MrDenoiseSettings *settings,
                                           const MrNoiseEstimate *estimate);
