/* Fits the Poisson-Gaussian model: white noise whose variance rises linearly with brightness. */
#pragma once

#include <stdbool.h>

#include "filters/noise/params.h"

/* The noise measurement of one block. */
typedef struct
{
  float brightness; /* from 0 to 1 */
  float variance;   /* on the 8-bit scale */
  bool is_white;    /* whether the block contains only white noise */
} MrNoisePoint;

/* All members are 0 unless the variance clearly rises with brightness. */
typedef struct
{
  MrNoiseModel model; /* quantized */
  float mean_variance,
      bright_variance; /* the variance over all points, and that of the bright points */
} MrNoiseModelFit;

/* Fits the model to the white ones among `count` `points`, and validates it against all of them. */
MrNoiseModelFit mr_fit_noise_model (const MrNoisePoint *points, int count);

/* Like mr_fit_noise_model, for an image without a flat bright area. The variances of `points` must
 * be measured at a frequency that a lens mostly suppresses; they are used even if a point is not
 * white. `is_poisson` is the result of mr_are_zero_samples_poisson. */
MrNoiseModelFit mr_fit_noise_model_in_texture (const MrNoisePoint *points, int count,
                                               bool is_poisson);
