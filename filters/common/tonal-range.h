/* Estimates the tonal range of an image from quantiles, so that outliers do not affect it. */
#pragma once

#include "core/filter.h"

typedef struct
{
  float black, median, white; /* perceptual luma */
  float peak;                 /* the same quantile as `white`, of each pixel's largest channel */
  float highlight; /* the third largest of those channels, which small light sources set */
} MrTonalRange;

/* Produces an MrTonalRange. */
extern const MrEstimator mr_tonal_range_estimator;
