/* The parameters of the denoisers' kernels. docs/denoise.md explains the method. */
#pragma once

/* The Poisson-Gaussian noise model. The variance is `min_variance` up to a luma of `start_luma`,
 * and rises linearly with `slope` above it. In kernel parameters, it is a multiple of the variance
 * that the other parameters assume. */
typedef struct
{
  float min_variance, start_luma, slope; /* slope is 0 if the noise is signal-independent */
} MrNoiseModel;

/* The number of knots in a curve of noise against brightness, MrNoiseCurve. */
#define MR_CURVE_KNOT_COUNT 8

/* A band of the 3×3 DCT and its transpose form a class. */
#define MR_BAND_CLASS_COUNT 5

/* The fraction of a coefficient that is noise is 1 / (bias + t²), where t is a weighted sum of
 * three energies. */
typedef struct
{
  float band_weight;   /* for the band's own energy */
  float window_weight; /* for a window's energy; in luma, that of the same direction */
  /* In luma, for the other direction's window; in chroma, for the luma band's energy. */
  float cross_weight;
  float window_contribution; /* the weight of the band's energy in its window */
  float bias;
} MrShrinkWeights;

typedef struct
{
  MrShrinkWeights weights[2][MR_BAND_CLASS_COUNT]; /* luma, chroma */
  float amount[2]; /* luma, chroma: the fraction of the noise to remove */
  MrNoiseModel noise_model;
} MrShrinkParams;

#define MR_SHRINK_RADIUS 3

/* Read indices of shrink and shrink_photons. */
enum
{
  MR_SHRINK_READ_LEVEL,
  MR_SHRINK_READ_COARSER_NOISE /* optional */
};

typedef struct
{
  /* For luma and chroma, the reciprocal of the difference at which the range weight reaches 0. */
  float inverse_range[2];
  float amount[2];
  float retained_noise; /* the fraction of the noise that stays in the averaged values */
  MrNoiseModel noise_model;
} MrBilateralParams;

#define MR_BILATERAL_RADIUS 3

/* Read indices of bilateral and bilateral_photons. */
enum
{
  MR_BILATERAL_READ_LEVEL,
  MR_BILATERAL_READ_NOISE,
  MR_BILATERAL_READ_COARSER_NOISE /* optional */
};

typedef struct
{
  /* The estimated mean distance of clipped samples beyond black or white, on a scale of 0 to 1. */
  float declip_offset;
  int show_noise;
} MrOpponentParams;

/* Read indices of subtract_noise. */
enum
{
  MR_SUBTRACT_READ_SOURCE,
  MR_SUBTRACT_READ_NOISE,        /* optional */
  MR_SUBTRACT_READ_COARSER_NOISE /* optional */
};
