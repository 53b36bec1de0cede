/* The first step of noise estimation: statistics of 16×16 blocks. */
#pragma once

#include "core/filter.h"

/* The Haar energies are, in order: the diagonal band at step 1, the horizontal and vertical bands
 * at step 1, all bands at step 2, and all bands at step 4. */
#define MR_ENERGY_SCALE_COUNT 4

typedef struct
{
  float energy[2][MR_ENERGY_SCALE_COUNT]; /* luma, chroma; on the 8-bit scale */
  float mean;                             /* of luma, from 0 to 1 */
  /* The energy of the separable filter 1 -2 1, and the mean. Both are of luma and exclude the
   * block's outermost pixels. */
  float finest_energy, interior_mean;
  /* The fractions of samples that are at black or white, and that are outside that range. */
  float clipped_fraction, out_of_range_fraction;
  /* 0 if a pixel is invalid or outside the image; the members above are then not set. */
  float is_complete;
  float chroma; /* the mean distance from gray */
} MrNoiseBlock;

/* The number of 16×16 blocks in an MrPixelBlock. */
#define MR_NOISE_BLOCK_COUNT 4

/* Writes the statistics of the four quadrants of `pixels` to `blocks`, in row-major order. */
void mr_measure_noise_blocks (const MrPixelBlock *pixels,
                              MrNoiseBlock blocks[MR_NOISE_BLOCK_COUNT]);

/* How uniformly a block's luma is distributed over its 4×4 subblocks. */
typedef struct
{
  float is_flat; /* 1 if the block has no edge or other structure, otherwise 0 */
  /* The variance of the subblocks' finest energy, divided by its squared mean. */
  float energy_dispersion;
} MrBlockUniformity;

#define MR_SUBBLOCK_AREA 16

/* Sets `uniformity` for each complete block. `blocks` is the result of mr_measure_noise_blocks. */
void mr_measure_block_uniformity (const MrPixelBlock *pixels,
                                  const MrNoiseBlock blocks[MR_NOISE_BLOCK_COUNT],
                                  MrBlockUniformity uniformity[MR_NOISE_BLOCK_COUNT]);

/* Returns the approximate fraction of the noise variance that remains when `clipped_fraction` of
 * the samples are clipped. */
static inline float
mr_get_clipped_variance_ratio (float clipped_fraction)
{
  return 1 - 1.3f * clipped_fraction;
}
