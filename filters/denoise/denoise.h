/* The wavelet and bilateral denoisers. The latter only adds a bilateral pass on each level. */
#pragma once

#include "core/filter.h"
#include "filters/noise/estimate.h"

typedef struct
{
  double sigma;        /* on the 8-bit scale; 0 to estimate it */
  double luma, chroma; /* strengths */
  double scales[3];    /* strengths for the fine, medium and coarse scales */
  bool show_noise;
} MrDenoiseSettings;

extern const MrFilter mr_wavelet_denoise, mr_bilateral_denoise;

/* Adds the passes of mr_wavelet_denoise, for a filter that has its own noise estimate. */
void mr_build_wavelet_denoise (MrPlan *plan, const MrDenoiseSettings *settings,
                               const MrNoiseEstimate *estimate);
