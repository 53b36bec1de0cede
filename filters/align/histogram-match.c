#include "filters/align/histogram-match.h"

#include <string.h>

#include "filters/align/luma.h"

#define BIN_COUNT 2048

static const float knot_probabilities[] = { 0.001f, 0.005f, 0.02f, 0.05f,  0.1f,  0.17f, 0.25f,
                                            0.33f,  0.41f,  0.5f,  0.59f,  0.67f, 0.75f, 0.83f,
                                            0.9f,   0.95f,  0.98f, 0.995f, 0.999f };
#define KNOT_COUNT ((int) G_N_ELEMENTS (knot_probabilities))

/* Estimates the quantiles of `values` at knot_probabilities from a histogram. */
static void
compute_quantiles (const float *values, int count, float quantiles[KNOT_COUNT])
{
  float minimum = count ? values[0] : 0, maximum = minimum;
  int histogram[BIN_COUNT] = { 0 }, bin = 0, cumulative_count = 0;

  for (int i = 0; i < count; i++)
    {
      minimum = MIN (minimum, values[i]);
      maximum = MAX (maximum, values[i]);
    }
  const float scale = (BIN_COUNT - 1) / (maximum - minimum + 1e-12f);

  for (int i = 0; i < count; i++)
    histogram[(int) ((values[i] - minimum) * scale)]++;
  for (int k = 0; k < KNOT_COUNT; k++)
    {
      const float rank = knot_probabilities[k] * (float) count;

      while (bin < BIN_COUNT - 1 && (float) (cumulative_count + histogram[bin]) < rank)
        cumulative_count += histogram[bin++];
      quantiles[k] =
          minimum
          + ((float) bin + (rank - (float) cumulative_count) / (float) MAX (histogram[bin], 1))
                / scale;
    }
}

/* Fills `map` with the curve through the knots (`inputs`, `outputs`). Outside them it continues
 * with the mean slope. */
static void
build_tone_map (const float inputs[KNOT_COUNT], const float outputs[KNOT_COUNT], MrToneMap *map)
{
  const float range = inputs[KNOT_COUNT - 1] - inputs[0],
              step = range / (MR_TONE_SEGMENT_COUNT - 2);
  const float mean_slope = outputs[KNOT_COUNT - 1] / range;
  float previous = -mean_slope * step;

  map->origin = inputs[0] - step;
  map->segments_per_unit = 1 / step;
  for (int segment = 0, k = 0; segment < MR_TONE_SEGMENT_COUNT; segment++)
    {
      const float end = inputs[0] + step * (float) segment;

      while (k < KNOT_COUNT - 2 && inputs[k + 1] < end)
        k++;
      const float fraction = MIN ((end - inputs[k]) / (inputs[k + 1] - inputs[k] + 1e-20f), 1);
      const float next = segment == MR_TONE_SEGMENT_COUNT - 1
                             ? previous + mean_slope * step
                             : outputs[k] + fraction * (outputs[k + 1] - outputs[k]);

      map->segments[segment].slope = next - previous;
      map->segments[segment].offset = previous - (float) segment * (next - previous);
      previous = next;
    }
}

void
mr_histogram_match_channel (MrHistogramMatch *histogram_match, int channel,
                            const float *const values[2], int count)
{
  float quantiles[2][KNOT_COUNT], common_scale[KNOT_COUNT] = { 0 };

  for (int pad = 0; pad < 2; pad++)
    compute_quantiles (values[pad], count, quantiles[pad]);
  for (int k = 1; k < KNOT_COUNT; k++)
    common_scale[k] =
        common_scale[k - 1]
        + MIN (quantiles[0][k] - quantiles[0][k - 1], quantiles[1][k] - quantiles[1][k - 1]);
  /* If the samples have no contrast, as in an empty sky, both curves are the identity. */
  if (common_scale[KNOT_COUNT - 1] < 1e-3f)
    for (int k = 0; k < KNOT_COUNT; k++)
      quantiles[0][k] = quantiles[1][k] = common_scale[k] = (float) k;
  for (int pad = 0; pad < 2; pad++)
    build_tone_map (quantiles[pad], common_scale, &histogram_match->maps[pad][channel]);
}

void
mr_tone_map_accumulate (const MrToneMap *map, float weight, const float *values, int count,
                        float *sums)
{
  if (!map)
    {
      for (int i = 0; i < count; i++)
        sums[i] += weight * values[i];
      return;
    }
  const float origin = map->origin, segments_per_unit = map->segments_per_unit;

  for (int i = 0; i < count; i++)
    {
      const float position = (values[i] - origin) * segments_per_unit;
      const int segment = mr_iclamp ((int) position, 0, MR_TONE_SEGMENT_COUNT - 1);

      sums[i] += weight * (map->segments[segment].offset + map->segments[segment].slope * position);
    }
}

void
mr_align_compress_block_range (MrPixelBlock *block)
{
  if (!mr_format_is_floating (block->format))
    return;
  for (int c = 0; c < block->format->colors; c++)
    for (int y = 0; y < block->height; y++)
      for (int x = 0; x < block->width; x += MR_LANE_COUNT)
        {
          MrFloatVector values;

          memcpy (&values, &block->color[c][y][x], sizeof values);
          values = mr_align_compress_range (values);
          memcpy (&block->color[c][y][x], &values, sizeof values);
        }
}
