#include "filters/common/tonal-range.h"

#include <math.h>

#include "core/quantile.h"

#define SAMPLE_SPACING 6
#define SAMPLES_PER_SIDE ((MR_PIXEL_BLOCK_SIZE + SAMPLE_SPACING - 1) / SAMPLE_SPACING)
#define SAMPLES_PER_BLOCK (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE)

#define OUTLIER_FRACTION 0.002f

/* Darker pixels, such as a black sky or backdrop, are excluded from the median because they do not
 * indicate the subject's exposure. */
#define MIN_SUBJECT_LUMA 0.004f

/* A block's statistics are a subsample of its pixels. Invalid and missing pixels are NaN. */
typedef struct
{
  float luma, max_channel;
} ToneSample;

static void
measure_block (const MrPixelBlock *block, float *statistics)
{
  ToneSample *tones = (ToneSample *) statistics;

  for (int i = 0; i < SAMPLES_PER_BLOCK; i++)
    {
      const int x = i % SAMPLES_PER_SIDE * SAMPLE_SPACING,
                y = i / SAMPLES_PER_SIDE * SAMPLE_SPACING;

      tones[i] = (ToneSample){ NAN, NAN };
      if (x >= block->width || y >= block->height || block->weight[y][x] == 0)
        continue;
      tones[i] = (ToneSample){ 0, -INFINITY };
      for (int c = 0; c < 3; c++)
        {
          tones[i].luma += block->format->luma[c] * block->color[c][y][x];
          tones[i].max_channel = MAX (tones[i].max_channel, block->color[c][y][x]);
        }
    }
}

static void
list_values (const void *data, MrNamedValues *values)
{
  const MrTonalRange *range = data;

  mr_named_values_append (values, "black", range->black);
  mr_named_values_append (values, "median", range->median);
  mr_named_values_append (values, "white", range->white);
  mr_named_values_append (values, "peak", range->peak);
  mr_named_values_append (values, "highlight", range->highlight);
}

static void
reduce_statistics (const float *statistics, int block_count, MrEstimates *estimates)
{
  MrTonalRange *range = MR_ESTIMATES_AS (MrTonalRange, estimates);
  const ToneSample *tones = (const ToneSample *) statistics;
  const int tone_count = block_count * SAMPLES_PER_BLOCK;
  g_autofree float *lumas = g_new (float, tone_count);
  g_autofree float *max_channels = g_new (float, tone_count);
  int valid_count = 0, subject_count = 0;

  for (int i = 0; i < tone_count; i++)
    if (!isnan (tones[i].luma))
      {
        lumas[valid_count] = tones[i].luma;
        max_channels[valid_count++] = tones[i].max_channel;
      }
  *estimates = (MrEstimates){ .list_values = list_values };
  *range = (MrTonalRange){
    .black = 0.0f, .median = 0.5f, .white = 1.0f, .peak = 1.0f, .highlight = 1.0f
  };
  if (valid_count == 0)
    return;
  range->black = mr_select_quantile (lumas, valid_count, OUTLIER_FRACTION);
  range->white = mr_select_quantile (lumas, valid_count, 1 - OUTLIER_FRACTION);
  range->peak = mr_select_quantile (max_channels, valid_count, 1 - OUTLIER_FRACTION);
  range->highlight =
      mr_select_quantile (max_channels, valid_count, MAX (1 - 2.5f / (float) valid_count, 0));
  for (int i = 0; i < valid_count; i++)
    if (lumas[i] > MIN_SUBJECT_LUMA)
      lumas[subject_count++] = lumas[i];
  if (subject_count > 0)
    range->median = mr_select_quantile (lumas, subject_count, 0.5f);
}

const MrEstimator mr_tonal_range_estimator = {
  SAMPLES_PER_BLOCK * sizeof (ToneSample) / sizeof (float), measure_block, reduce_statistics
};
