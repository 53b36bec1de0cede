/* Determines whether samples at black are clipped noise or photon counts of zero. */
#pragma once

#include "core/filter.h"

/* Counts of 16×16 single-channel blocks that contain only noise that reaches black, by the
 * distribution that explains their zeros: clipped Gaussian or Poisson. */
typedef struct
{
  float clipped_count, poisson_count;
} MrZeroSampleCounts;

/* Classifies each channel of the 16×16 block at `left`, `top` in `pixels`, and adds the results to
 * `counts`. The block must be complete. */
void mr_classify_zero_samples (const MrPixelBlock *pixels, int left, int top,
                               MrZeroSampleCounts *counts);

/* Returns whether an image's zero samples are photon counts. `counts` is the sum over its
 * blocks. */
bool mr_are_zero_samples_poisson (MrZeroSampleCounts counts);
