/* Polynomial fits of the curves in kernel/curve.h for one gamma, which let the CPU avoid
 * logarithms.
 *
 * A power of m · 2^e is a polynomial in the mantissa m, multiplied by a factor from a table
 * indexed by the exponent e. */
#pragma once

#define MR_POWER_TERM_COUNT 7

/* A fit of a power function that is valid for 16 octaves. */
typedef struct
{
  float terms[MR_POWER_TERM_COUNT]; /* coefficients in m - 1, the constant first */
  float octaves[16];                /* indexed by the low 4 bits of the biased exponent */
  /* `octaves` as a product of two tables, indexed by bits 0-1 and by bits 2-3. */
  float fine[4], coarse[4];
  float low, high; /* the fit is valid in [low, high) */
} MrPowerFit;

/* The result is curve (value · scale + shift) + offset above `toe_end`, and toe (value)
 * otherwise. */
typedef struct
{
  MrPowerFit curve, toe;
  float scale, shift, offset;
  float toe_end;
  float slope; /* of the toe, if it is linear (gamma is 1) */
} MrCurveFit;

typedef struct
{
  float gamma;
  MrCurveFit to_perceptual, to_power;
} MrCurveFits;

/* Returns the fits for `gamma`. They are computed on first use and never freed. Thread-safe. */
const MrCurveFits *mr_get_curve_fits (float gamma);
