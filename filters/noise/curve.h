/* Estimates noise as a function of brightness, for signal-dependent noise such as photon noise. */
#pragma once

#include "core/filter.h"
#include "filters/noise/params.h"

/* Brightness and σ are on the 8-bit scale. All values are quantized, and 0 if no noise is detected.
 * Each σ is that of the per-channel white noise that has the same energy at a scale of 2 to 4
 * pixels. */
typedef struct
{
  float sigma;        /* a summary for display: σ at the most common brightness */
  float coarse_ratio; /* coarser-scale σ over σ: 1 for white noise, more if blurred */
  float knot_brightness[MR_CURVE_KNOT_COUNT]; /* ascending; unused knots repeat the last */
  float knot_sigmas[MR_CURVE_KNOT_COUNT];
  float background; /* the upper quartile of brightness */
} MrNoiseCurve;

/* Produces an MrNoiseCurve. */
extern const MrEstimator mr_noise_curve_estimator;
