/* The parameters of the gradient-adaptive kernels. docs/gradient-adaptive.md explains the
 * method. */
#pragma once

#include "filters/noise/params.h"

/* The noise variance as a function of brightness from 0 to 1. It is linear between knots, and
 * constant outside them. */
typedef struct
{
  float min_variance;   /* the lower bound of the result */
  float first_variance; /* the value at the first knot */
  struct
  {
    float start, length, slope;
  } segments[MR_CURVE_KNOT_COUNT - 1];
} MrVarianceCurve;

typedef struct
{
  MrVarianceCurve curve;
  /* The variance of the gradient along one axis that unit white noise has on the level read. */
  float gradient_variance;
} MrOrientParams;

typedef struct
{
  float threshold; /* an orientation up to this length is treated as noise */
  /* The inverse of the squared second difference, in noise variances, at which a weight is 0. */
  float inverse_range_squared;
  float amount; /* the fraction of the smoothing that is applied, from 0 to 1 */
} MrSteerParams;

#define MR_STEER_RADIUS 2

/* Read indices of adaptive_band. */
enum
{
  MR_ADAPTIVE_BAND_READ_LEVEL,
  MR_ADAPTIVE_BAND_READ_COARSER
};

/* Write indices of adaptive_orient. */
enum
{
  MR_ORIENT_WRITE_ORIENTATION,
  MR_ORIENT_WRITE_INVERSE_VARIANCE
};

/* Read indices of adaptive_smooth and adaptive_finish. */
enum
{
  MR_STEER_READ_BAND,
  MR_STEER_READ_ORIENTATION,
  MR_STEER_READ_INVERSE_VARIANCE,
  MR_STEER_READ_COARSER_CHANGE, /* absent on the coarsest level */
  MR_STEER_READ_SOURCE          /* adaptive_finish only */
};
