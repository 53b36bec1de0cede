/* Estimates the strength of an image's noise at each scale, in luma and in chroma. */
#pragma once

#include "core/filter.h"
#include "filters/noise/params.h"

/* The number of scales, from finer than a pixel to the coarsest level. White noise has the same σ
 * at each. */
#define MR_NOISE_KNOT_COUNT 6

/* Standard deviations are on the 8-bit scale and quantized. They are 0 if no noise is detected. */
typedef struct
{
  bool is_measured; /* false if read from empty estimates */
  bool is_gray;     /* whether no pixel has chroma */
  bool is_clipped;  /* whether the image, and so its noise, was clipped at black and white */
  float sigma;      /* a summary for display: the σ of equally strong white noise in R, G and B */
  MrNoiseModel model; /* of luma; its slope is 0 if the noise is signal-independent */
  /* σ at each scale, for luma and then chroma. If `model` has a slope, each is the σ of the mean
   * variance. */
  float knots[2][MR_NOISE_KNOT_COUNT];
} MrNoiseEstimate;

/* Produces an MrNoiseEstimate. */
extern const MrEstimator mr_noise_estimator;

/* Appends the members of `noise` to `values` under their report keys. */
void mr_noise_estimate_list_values (const MrNoiseEstimate *noise, MrNamedValues *values);

/* Returns the σ in each of R, G and B that corresponds to σ values of `luma` and `chroma`. */
float mr_compute_rgb_sigma (float luma, float chroma, bool is_gray);
