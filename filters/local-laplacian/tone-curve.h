/* Derives the local Laplacian filter's per-pixel curves from its settings and the tonal range. */
#pragma once

#include "filters/local-laplacian/local-laplacian.h"
#include "filters/local-laplacian/params.h"

/* `estimates` is from mr_tonal_range_estimator, or empty for an image within 0 to 1. */
MrToneCurve mr_choose_tone_curve (const MrLaplacianSettings *settings,
                                  const MrEstimates *estimates);

/* Returns the pyramid's intensity for the perceptual value `luma`, before the logarithm that is
 * applied above 1. */
double mr_map_luma (const MrToneCurve *curve, double luma);
