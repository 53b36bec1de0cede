#include "filters/stack-denoise/frame-pair.h"

#include <math.h>
#include <string.h>

#include "filters/noise/blocks.h"
#include "filters/noise/opponent.h"

#define BLOCK_SIZE MR_PIXEL_BLOCK_SIZE

enum
{
  FRAME_BEFORE_PREVIOUS = MR_FRAME_CURRENT + 1, /* the frame before MR_FRAME_PREVIOUS */
  FRAME_SLOT_COUNT
};

/* One block of three successive frames in opponent color, before and after smoothing. */
typedef struct
{
  float colors[FRAME_SLOT_COUNT][3][BLOCK_SIZE][BLOCK_SIZE];
  float smoothed[FRAME_SLOT_COUNT][3][MR_SMOOTHED_SIZE][MR_SMOOTHED_SIZE];
} BlockPixels;

/* Returns the variance of a - b over a window, or that of `a` if `b` is NULL. `pitch` is the row
 * stride in floats. A uniform change in brightness does not affect the result. */
MR_INLINE float
compute_variance (const float *a, const float *b, ptrdiff_t pitch)
{
  float sums[MR_MATCH_WINDOW_SIZE] = { 0 }, squares[MR_MATCH_WINDOW_SIZE] = { 0 }, mean = 0,
        mean_square = 0;
  const float offset = a[0] - (b ? b[0] : 0);

  for (int y = 0; y < MR_MATCH_WINDOW_SIZE; y++)
    for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
      {
        const float value = a[y * pitch + x] - (b ? b[y * pitch + x] : 0) - offset;

        sums[x] += value;
        squares[x] += value * value;
      }
  for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
    {
      mean += sums[x] / (MR_MATCH_WINDOW_SIZE * MR_MATCH_WINDOW_SIZE);
      mean_square += squares[x] / (MR_MATCH_WINDOW_SIZE * MR_MATCH_WINDOW_SIZE);
    }
  return MAX (mean_square - mean * mean, 1e-12f);
}

static const float *
get_window (const MrBlockPair *block, int frame_slot, int dx, int dy)
{
  return &block->smoothed_luma[frame_slot][MR_MAX_MATCH_SHIFT + dy][MR_MAX_MATCH_SHIFT + dx];
}

float
mr_block_pair_compute_contrast (const MrBlockPair *block, int frame_slot, int dx, int dy)
{
  return compute_variance (get_window (block, frame_slot, dx, dy), NULL, MR_SMOOTHED_SIZE);
}

float
mr_block_pair_get_match_error (MrBlockPair *block, int dx, int dy)
{
  float *cached_error = &block->match_errors[MR_MAX_MATCH_SHIFT + dy][MR_MAX_MATCH_SHIFT + dx];

  if (*cached_error == 0)
    *cached_error =
        compute_variance (get_window (block, MR_FRAME_PREVIOUS, 0, 0),
                          get_window (block, MR_FRAME_CURRENT, dx, dy), MR_SMOOTHED_SIZE);
  return *cached_error;
}

static float
apply_binomial_filter (const float *samples, ptrdiff_t stride)
{
  return (samples[0] + samples[4 * stride] + 4 * (samples[stride] + samples[3 * stride])
          + 6 * samples[2 * stride])
         / 16;
}

static void
smooth_block (float plane[BLOCK_SIZE][BLOCK_SIZE],
              float smoothed[MR_SMOOTHED_SIZE][MR_SMOOTHED_SIZE])
{
  for (int y = 0; y < MR_SMOOTHED_SIZE; y++)
    {
      float row[BLOCK_SIZE];

      for (int x = 0; x < BLOCK_SIZE; x++)
        row[x] = apply_binomial_filter ((const float *) plane + (ptrdiff_t) y * BLOCK_SIZE + x,
                                        BLOCK_SIZE);
      for (int x = 0; x < MR_SMOOTHED_SIZE; x++)
        smoothed[y][x] = apply_binomial_filter (row + x, 1);
    }
}

/* Returns the energy of the diagonal Haar details in the difference of two windows. */
static float
compute_finest_energy (const float *a, const float *b)
{
  float squares[MR_MATCH_WINDOW_SIZE] = { 0 }, sum = 0;

  for (int y = 0; y < MR_MATCH_WINDOW_SIZE; y++, a += BLOCK_SIZE, b += BLOCK_SIZE)
    for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
      {
        const float detail = (a[x] - a[x + 1] - a[x + BLOCK_SIZE] + a[x + BLOCK_SIZE + 1])
                             - (b[x] - b[x + 1] - b[x + BLOCK_SIZE] + b[x + BLOCK_SIZE + 1]);
        squares[x] += detail * detail;
      }
  for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
    sum += squares[x];
  return sum / (4 * MR_MATCH_WINDOW_SIZE * MR_MATCH_WINDOW_SIZE);
}

static float
compute_joint_mean (const float *a, const float *b)
{
  float sums[MR_MATCH_WINDOW_SIZE] = { 0 }, sum = 0;

  for (int y = 0; y < MR_MATCH_WINDOW_SIZE; y++, a += BLOCK_SIZE, b += BLOCK_SIZE)
    for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
      sums[x] += a[x] + b[x];
  for (int x = 0; x < MR_MATCH_WINDOW_SIZE; x++)
    sum += sums[x];
  return sum / (2 * MR_MATCH_WINDOW_SIZE * MR_MATCH_WINDOW_SIZE);
}

/* Returns the variance of the smoothed difference of two frame slots, as that of equivalent white
 * noise. */
static float
compute_smoothed_difference (const BlockPixels *pixels, int color, int from_slot, int to_slot,
                             int dx, int dy)
{
  return compute_variance (
             &pixels->smoothed[from_slot][color][MR_MAX_MATCH_SHIFT][MR_MAX_MATCH_SHIFT],
             &pixels->smoothed[to_slot][color][MR_MAX_MATCH_SHIFT + dy][MR_MAX_MATCH_SHIFT + dx],
             MR_SMOOTHED_SIZE)
         / MR_SMOOTHING_NOISE_GAIN;
}

static void
measure_differences (const MrFramePair *pair, const BlockPixels *pixels, MrBlockPair *block)
{
  static const float zeros[BLOCK_SIZE * BLOCK_SIZE];
  const int margin = (BLOCK_SIZE - MR_MATCH_WINDOW_SIZE) / 2;

  for (int c = 0; c < 3; c++)
    {
      const float *previous = &pixels->colors[MR_FRAME_PREVIOUS][c][margin][margin],
                  *current =
                      &pixels->colors[MR_FRAME_CURRENT][c][margin + pair->dy][margin + pair->dx];
      const float scale = (c ? 0.25f : 0.5f)
                          / mr_get_clipped_variance_ratio (
                              MIN (block->clipped_fraction, MR_PAIR_MAX_CLIPPED_FRACTION));
      MrBlockDifference *difference = &block->frame_differences[c > 0];

      if (c == 0)
        block->brightness = compute_joint_mean (previous, current);
      difference->total += scale * compute_variance (previous, current, BLOCK_SIZE);
      difference->finest += scale * compute_finest_energy (previous, current);
      difference->smoothed += scale
                              * compute_smoothed_difference (pixels, c, MR_FRAME_PREVIOUS,
                                                             MR_FRAME_CURRENT, pair->dx, pair->dy);
      difference->finest_uncorrelated +=
          scale
          * (compute_finest_energy (previous, zeros) + compute_finest_energy (current, zeros));
    }
  if (pair->frame > 1)
    block->interval_ratio =
        2 * compute_smoothed_difference (pixels, 0, FRAME_BEFORE_PREVIOUS, MR_FRAME_CURRENT, 0, 0)
        / (compute_smoothed_difference (pixels, 0, FRAME_BEFORE_PREVIOUS, MR_FRAME_PREVIOUS, 0, 0)
           + compute_smoothed_difference (pixels, 0, MR_FRAME_PREVIOUS, MR_FRAME_CURRENT, 0, 0));
}

/* Reads and measures the block with block_index. `data` is the MrFramePair. */
static void
read_block (int block_index, int worker G_GNUC_UNUSED, void *data)
{
  static const int frame_offsets[] = {
    [MR_FRAME_CURRENT] = 0, [MR_FRAME_PREVIOUS] = 1, [FRAME_BEFORE_PREVIOUS] = 2
  };
  const MrFramePair *pair = data;
  const MrAnalysisContext *analysis_context = pair->analysis_context;
  const MrRect rect = { mr_get_block_start (block_index % pair->column_count, pair->column_count,
                                            analysis_context->image->width),
                        mr_get_block_start (block_index / pair->column_count, pair->row_count,
                                            analysis_context->image->height),
                        BLOCK_SIZE, BLOCK_SIZE };
  MrBlockPair *block = &pair->blocks[block_index];
  const int slot_count = pair->frame > 1 ? FRAME_SLOT_COUNT : FRAME_BEFORE_PREVIOUS;
  int invalid_count = 0, clipped_count = 0;
  BlockPixels pixels;

  memset (block, 0, sizeof *block);
  for (int f = 0; f < slot_count; f++)
    {
      MrPixelBlock pixel_block;

      analysis_context->read_block (analysis_context, MR_PAD_INPUT, pair->frame - frame_offsets[f],
                                    rect, &pixel_block);
      for (int y = 0; y < BLOCK_SIZE; y++)
        for (int x = 0; x < BLOCK_SIZE; x++)
          {
            const float yuv[3] = MR_TO_OPPONENT (
                pixel_block.color[0][y][x], pixel_block.color[1][y][x], pixel_block.color[2][y][x]);

            for (int c = 0; c < 3; c++)
              {
                pixels.colors[f][c][y][x] = yuv[c];
                clipped_count +=
                    fabsf (fabsf (pixel_block.color[c][y][x] - 0.5f) - 0.5f) <= MR_CLIP_TOLERANCE;
              }
            invalid_count += pixel_block.weight[y][x] == 0;
          }
      for (int c = 0; c < 3; c++)
        smooth_block (pixels.colors[f][c], pixels.smoothed[f][c]);
    }
  for (int f = MR_FRAME_PREVIOUS; f <= MR_FRAME_CURRENT; f++)
    memcpy (block->smoothed_luma[f], pixels.smoothed[f][0], sizeof block->smoothed_luma[f]);
  block->is_valid = invalid_count == 0;
  block->clipped_fraction =
      (float) clipped_count / (float) (slot_count * 3 * BLOCK_SIZE * BLOCK_SIZE);
  measure_differences (pair, &pixels, block);
  block->contrast = MIN (mr_block_pair_compute_contrast (block, MR_FRAME_PREVIOUS, 0, 0),
                         mr_block_pair_compute_contrast (block, MR_FRAME_CURRENT, 0, 0));
  /* In a flat block, the best match would be determined by noise. */
  block->has_detail =
      block->is_valid
      && compute_variance (get_window (block, MR_FRAME_PREVIOUS, -1, -1),
                           get_window (block, MR_FRAME_PREVIOUS, 1, 1), MR_SMOOTHED_SIZE)
                 + compute_variance (get_window (block, MR_FRAME_PREVIOUS, -1, 1),
                                     get_window (block, MR_FRAME_PREVIOUS, 1, -1), MR_SMOOTHED_SIZE)
             > 3 * pair->noise_variance;
}

static void
read_blocks (MrFramePair *pair)
{
  /* Waking a thread costs as much as reading several blocks. */
  mr_parallel_for (pair->analysis_context->threads, mr_ceil_div (pair->block_count, 8),
                   pair->block_count, read_block, pair);
}

/* Returns the number of blocks to sample along an image side of `size` pixels. */
static int
count_blocks (int size)
{
  return MIN (CLAMP ((int) (sqrt (size) / 3), 4, MR_MAX_BLOCK_PAIRS_PER_AXIS), size / BLOCK_SIZE);
}

MrFramePair
mr_frame_pair_read (const MrAnalysisContext *analysis_context, int frame, float sigma)
{
  MrFramePair pair = { analysis_context, frame, count_blocks (analysis_context->image->width),
                       count_blocks (analysis_context->image->height),
                       .noise_variance = 2 * MR_SMOOTHING_NOISE_GAIN * sigma * sigma };

  pair.block_count = pair.column_count * pair.row_count;
  pair.blocks = g_new (MrBlockPair, pair.block_count);
  read_blocks (&pair);
  return pair;
}

void
mr_frame_pair_clear (MrFramePair *pair)
{
  g_free (pair->blocks);
}

void
mr_frame_pair_set_shift (MrFramePair *pair, int dx, int dy)
{
  if (dx == pair->dx && dy == pair->dy)
    return;
  pair->dx = dx;
  pair->dy = dy;
  read_blocks (pair);
}
