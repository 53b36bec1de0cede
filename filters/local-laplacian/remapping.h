/* The local Laplacian filter's remapping function: a tone curve for edges, a gain for details, and
 * a Fourier series of the function that separates details from edges. */
#pragma once

#include "filters/local-laplacian/local-laplacian.h"
#include "filters/local-laplacian/params.h"

/* `texture` acts on this many of the finest bands. */
#define MR_TEXTURE_BAND_COUNT 3

typedef struct
{
  MrToneCurve tone;
  float gains[MR_TEXTURE_BAND_COUNT + 1]
             [MR_GAIN_TERM_COUNT]; /* by band; the last applies to all coarser bands */
  float low, high, frequency;
  int harmonic_count;
  float amplitude[MR_MAX_SAMPLES / 2];
  float max_coefficient; /* bounds the magnitude of every band coefficient */
} MrRemapping;

/* `estimates` is from mr_tonal_range_estimator, or empty for an image within 0 to 1. */
MrRemapping mr_compute_remapping (const MrLaplacianSettings *settings,
                                  const MrEstimates *estimates);
