/* For Poisson counts at any gain, the fraction of zeros is exp (-mean² / variance). Clipped
 * Gaussian noise has about 0.78 times as many, and at most one half if the signal is not
 * negative. */
#include "filters/noise/black-samples.h"

#include <math.h>

#include "filters/noise/opponent.h"

#define BLOCK_SIZE 16
#define BLOCK_AREA ((float) (BLOCK_SIZE * BLOCK_SIZE))

G_STATIC_ASSERT (2 * BLOCK_SIZE == MR_PIXEL_BLOCK_SIZE);

/* With fewer zeros, the two distributions are indistinguishable. */
#define MIN_ZERO_FRACTION 0.15f

#define MAX_CLIPPED_ZERO_FRACTION 0.65f
#define MIN_RATIO_TO_POISSON 0.9f

/* In a block of pure noise, the variance between adjacent rows equals that of the whole block. */
#define MAX_FLAT_VARIANCE_RATIO 1.2f

#define POISSON_COUNT_MARGIN 6

static void
classify_channel (const float *block, MrZeroSampleCounts *counts)
{
  /* The sums are accumulated per column so that the compiler can vectorize the loop. */
  float zero_counts[BLOCK_SIZE] = { 0 }, sums[BLOCK_SIZE] = { 0 }, squares[BLOCK_SIZE] = { 0 },
        squared_differences[BLOCK_SIZE] = { 0 };
  float zero_fraction = 0, mean = 0, variance = 0, fine_variance = 0;

  for (int y = 0; y < BLOCK_SIZE; y += 2, block += (ptrdiff_t) 2 * MR_PIXEL_BLOCK_SIZE)
    for (int x = 0; x < BLOCK_SIZE; x++)
      {
        const float a = block[x], b = block[MR_PIXEL_BLOCK_SIZE + x];

        zero_counts[x] +=
            (float) ((fabsf (a) <= MR_CLIP_TOLERANCE) + (fabsf (b) <= MR_CLIP_TOLERANCE));
        sums[x] += a + b;
        squares[x] += a * a + b * b;
        squared_differences[x] += (a - b) * (a - b);
      }
  for (int x = 0; x < BLOCK_SIZE; x++)
    {
      zero_fraction += zero_counts[x] / BLOCK_AREA;
      mean += sums[x] / BLOCK_AREA;
      variance += squares[x] / BLOCK_AREA;
      fine_variance += squared_differences[x] / BLOCK_AREA;
    }
  variance -= mean * mean;
  if (zero_fraction < MIN_ZERO_FRACTION || zero_fraction == 1
      || !(variance > 0 && variance < MAX_FLAT_VARIANCE_RATIO * fine_variance))
    return;
  if (zero_fraction
      > MIN (MIN_RATIO_TO_POISSON * expf (-mean * mean / variance), MAX_CLIPPED_ZERO_FRACTION))
    counts->poisson_count++;
  else
    counts->clipped_count++;
}

bool
mr_are_zero_samples_poisson (MrZeroSampleCounts counts)
{
  return counts.poisson_count > 2 * counts.clipped_count + POISSON_COUNT_MARGIN;
}

void
mr_classify_zero_samples (const MrPixelBlock *pixels, int left, int top, MrZeroSampleCounts *counts)
{
  for (int c = 0; c < 3; c++)
    classify_channel (
        (const float *) pixels->color[c] + (ptrdiff_t) top * MR_PIXEL_BLOCK_SIZE + left, counts);
}
