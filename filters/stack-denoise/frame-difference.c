#include "filters/stack-denoise/frame-difference.h"

#include <math.h>

#include "core/quantile.h"
#include "filters/noise/model-fit.h"
#include "filters/stack-denoise/global-shift.h"

#define MIN_BLOCK_COUNT 3
/* Converts a variance from the scale of 0 to 1 to the 8-bit scale. */
#define VARIANCE_SCALE_8_BIT (255.0f * 255.0f)

/* For white noise, the variance estimated from the finest diagonal detail is close to the total. */
#define WHITE_RATIO 1.25f
/* Without texture, two frames together have as much of that detail as their difference has. */
#define TEXTURE_RATIO 1.1f

/* Limits for a static scene. Unlike a real change, noise gives the same difference over two frame
 * intervals as over one. It also varies little between blocks, and is a small fraction of the
 * image's contrast. */
#define STATIC_INTERVAL_RATIO 1.2f
#define STATIC_SPREAD 3.0f
#define STATIC_CONTRAST_FRACTION 0.25f
/* The upper quartile of the block variances of signal-independent noise, divided by their mean. */
#define UPPER_QUARTILE_RATIO 1.12f
/* Noise whose smoothed variance exceeds its total by CORRELATED_RATIO is spatially correlated, and
 * its variance in a 4×4 block is higher again by CORRELATED_GAIN. */
#define CORRELATED_RATIO 1.5f
#define CORRELATED_GAIN 1.25f

/* Clipping at black makes signal-independent noise appear to increase with brightness, but by less
 * than these factors over the typical block's variance and over the darkest blocks' variance. */
#define CLIPPED_TYPICAL_RATIO 1.5f
#define CLIPPED_DARK_RATIO 4.0f

/* After smoothing, noise alone rarely has a contrast above STRUCTURE_RATIO times its variance, or a
 * difference above UNCHANGED_NOISE_RATIO times it. A shift of half a pixel adds less than
 * UNCHANGED_CONTRAST_FRACTION of the contrast to the difference. */
#define STRUCTURE_RATIO 3.0f
#define UNCHANGED_NOISE_RATIO 2.0f
#define UNCHANGED_CONTRAST_FRACTION 0.15f

static bool
is_usable_for_noise (const MrBlockPair *block)
{
  return block->is_valid && block->clipped_fraction <= MR_PAIR_MAX_CLIPPED_FRACTION;
}

static bool
is_untextured (const MrBlockDifference *difference)
{
  return difference->finest_uncorrelated < TEXTURE_RATIO * difference->finest;
}

/* Fine texture that is misaligned by a subpixel shift also gives a white difference, so a block
 * must be untextured unless global_shift is an integer. */
static bool
is_white_noise (const MrFramePair *pair, MrShift global_shift, const MrBlockDifference *difference)
{
  const bool is_integer_shift =
      global_shift.x == (float) pair->dx && global_shift.y == (float) pair->dy;

  return difference->total < WHITE_RATIO * difference->finest
         && (is_integer_shift || is_untextured (difference));
}

/* Sets max_variance for `component` (0 for luma, 1 for chroma), and sets pixel_variance and
 * block_variance from the blocks whose difference is white noise. */
static void
estimate_white_noise (const MrFramePair *pair, int component, MrFrameDifference *result)
{
  float total_variances[MR_MAX_BLOCK_PAIRS], white_variances[MR_MAX_BLOCK_PAIRS];
  int usable_count = 0, white_count = 0;

  for (int i = 0; i < pair->block_count; i++)
    {
      const MrBlockDifference *difference = &pair->blocks[i].frame_differences[component];

      if (!is_usable_for_noise (&pair->blocks[i]))
        continue;
      total_variances[usable_count++] = difference->total;
      if (is_white_noise (pair, result->global_shift, difference))
        white_variances[white_count++] = difference->finest;
    }
  result->max_variance[component] =
      usable_count > 0 ? mr_select_rank (total_variances, usable_count, 3 * usable_count / 4)
                       : INFINITY;
  result->pixel_variance[component] = result->block_variance[component] =
      white_count >= MAX (usable_count / 8, MIN_BLOCK_COUNT)
          ? mr_select_rank (white_variances, white_count, white_count / 2)
          : 0;
}

static float
compute_difference_quantile (const MrBlockPair **blocks, int count, int component, bool is_smoothed,
                             float fraction)
{
  float values[MR_MAX_BLOCK_PAIRS];

  for (int i = 0; i < count; i++)
    values[i] = is_smoothed ? blocks[i]->frame_differences[component].smoothed
                            : blocks[i]->frame_differences[component].total;
  return mr_select_quantile (values, count, fraction);
}

/* For frames without a global shift, fills static_blocks with the blocks in which only noise of any
 * spectrum changes. Returns their count, which is 0 unless they are the majority. */
static int
find_static_blocks (const MrFramePair *pair, const MrBlockPair **static_blocks)
{
  float interval_ratios[MR_MAX_BLOCK_PAIRS], difference_sum = 0, contrast_sum = 0;
  int usable_count = 0, count = 0;

  for (int i = 0; i < pair->block_count; i++)
    if (is_usable_for_noise (&pair->blocks[i]))
      static_blocks[usable_count++] = &pair->blocks[i];
  if (usable_count < MIN_BLOCK_COUNT)
    return 0;

  const float max_difference =
      STATIC_SPREAD * compute_difference_quantile (static_blocks, usable_count, 0, true, 0.5f);
  for (int i = 0; i < usable_count; i++)
    {
      const MrBlockPair *block = static_blocks[i];

      if (block->frame_differences[0].smoothed > max_difference)
        continue;
      difference_sum += block->frame_differences[0].smoothed * MR_SMOOTHING_NOISE_GAIN;
      contrast_sum += mr_block_pair_compute_contrast (block, MR_FRAME_CURRENT, 0, 0);
      interval_ratios[count] = block->interval_ratio;
      static_blocks[count++] = block;
    }

  const float median_ratio = mr_select_quantile (interval_ratios, count, 0.5f);
  return median_ratio < STATIC_INTERVAL_RATIO && median_ratio > 1 / STATIC_INTERVAL_RATIO
                 && difference_sum < STATIC_CONTRAST_FRACTION * contrast_sum
             ? count
             : 0;
}

/* Raises pixel_variance and block_variance to the noise of the static blocks, if there are any. It
 * uses the upper quartile, because noise often increases with brightness. */
static void
estimate_static_noise (const MrFramePair *pair, MrFrameDifference *result)
{
  const MrBlockPair *static_blocks[MR_MAX_BLOCK_PAIRS];
  const int count = find_static_blocks (pair, static_blocks);

  for (int c = 0; c < 2 && count > 0; c++)
    {
      const float total_quartile =
                      compute_difference_quantile (static_blocks, count, c, false, 0.75f),
                  smoothed_quartile =
                      compute_difference_quantile (static_blocks, count, c, true, 0.75f);

      result->pixel_variance[c] =
          MAX (result->pixel_variance[c], total_quartile / UPPER_QUARTILE_RATIO);
      result->block_variance[c] =
          MAX (result->pixel_variance[c], smoothed_quartile > CORRELATED_RATIO * total_quartile
                                              ? CORRELATED_GAIN * smoothed_quartile
                                              : 0);
      result->has_widespread_change = false;
    }
}

/* Returns whether the block's difference is explained by its own noise and a subpixel shift. Sets
 * has_structure to whether its contrast clearly exceeds that noise. */
static bool
is_block_unchanged (const MrFramePair *pair, const MrBlockPair *block, bool *has_structure)
{
  const float noise = block->frame_differences[0].finest,
              contrast =
                  (mr_block_pair_compute_contrast (block, MR_FRAME_PREVIOUS, 0, 0)
                   + mr_block_pair_compute_contrast (block, MR_FRAME_CURRENT, pair->dx, pair->dy))
                  / (2 * MR_SMOOTHING_NOISE_GAIN);

  *has_structure = contrast > STRUCTURE_RATIO * noise;
  return block->frame_differences[0].smoothed
         < UNCHANGED_NOISE_RATIO * noise + UNCHANGED_CONTRAST_FRACTION * contrast;
}

/* Fits noise_model to the blocks' differences, which show photon noise even where a single frame is
 * textured everywhere. Faint changing objects have the same effect, so the model is accepted only
 * if most blocks with structure are unchanged. */
static void
estimate_noise_model (const MrFramePair *pair, MrFrameDifference *result)
{
  MrNoisePoint points[MR_MAX_BLOCK_PAIRS] = { 0 };
  int count = 0, structured_count = 0, changed_count = 0;

  for (const MrBlockPair *block = pair->blocks; block < pair->blocks + pair->block_count; block++)
    if (block->is_valid && block->clipped_fraction < 1)
      {
        const MrBlockDifference *difference = &block->frame_differences[0];
        bool has_structure;
        const bool is_unchanged = is_block_unchanged (pair, block, &has_structure);

        structured_count += has_structure;
        changed_count += has_structure && !is_unchanged;
        points[count++] =
            (MrNoisePoint){ block->brightness, VARIANCE_SCALE_8_BIT * difference->finest,
                            is_white_noise (pair, result->global_shift, difference)
                                || (is_unchanged && is_untextured (difference)) };
      }

  const MrNoiseModelFit fit = mr_fit_noise_model (points, count);
  const float max_clipped_variance =
      MIN (CLIPPED_TYPICAL_RATIO * VARIANCE_SCALE_8_BIT * result->pixel_variance[0],
           CLIPPED_DARK_RATIO * fit.model.min_variance);

  if (4 * changed_count <= structured_count && fit.bright_variance > max_clipped_variance)
    result->noise_model = fit.model;
}

/* Returns whether fewer than a quarter of the valid blocks are unchanged. Smoothing reveals changes
 * far below the noise level, such as faint texture that has moved. */
static bool
has_widespread_change (const MrFramePair *pair)
{
  int valid_count = 0, unchanged_count = 0;

  for (int i = 0; i < pair->block_count; i++)
    {
      const MrBlockPair *block = &pair->blocks[i];

      valid_count += block->is_valid;
      unchanged_count +=
          block->is_valid
          && block->frame_differences[0].smoothed < block->frame_differences[0].finest;
    }
  return 4 * unchanged_count < valid_count;
}

MrFrameDifference
mr_measure_frame_difference (const MrAnalysisContext *analysis_context, int frame, float sigma)
{
  g_auto (MrFramePair) pair = mr_frame_pair_read (analysis_context, frame, sigma);
  MrFrameDifference result = { .global_shift = mr_estimate_global_shift (&pair) };

  mr_frame_pair_set_shift (&pair, (int) lroundf (result.global_shift.x),
                           (int) lroundf (result.global_shift.y));
  result.has_widespread_change = has_widespread_change (&pair);
  for (int component = 0; component < 2; component++)
    estimate_white_noise (&pair, component, &result);
  if (frame > 1 && result.global_shift.x == 0 && result.global_shift.y == 0)
    estimate_static_noise (&pair, &result);
  estimate_noise_model (&pair, &result);
  return result;
}
