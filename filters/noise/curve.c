/* Blocks are sorted into brightness bins. The low-energy blocks of a bin give a knot if they are as
 * stationary as noise, and otherwise an upper bound. No parametric model is assumed, because photon
 * counts may have been log-transformed or inverted. */
#include "filters/noise/curve.h"

#include <math.h>
#include <stdlib.h>

#include "filters/noise/bins.h"
#include "filters/noise/steps.h"

#define MIN_BIN_WIDTH 4   /* in σ */
#define BIN_OVERLAP 0.25f /* a fraction of the bin width, on each side */

#define MAX_CLIPPED_FRACTION 0.6f
#define MAX_FLAT_CLIPPED_FRACTION 0.95f

#define MIN_BRIGHTNESS 1e-3f /* logarithmic quantization cannot represent 0 */
#define STEPS_PER_OCTAVE 16

typedef struct
{
  MrNoiseBlock blocks[MR_NOISE_BLOCK_COUNT];
  MrBlockUniformity uniformity[MR_NOISE_BLOCK_COUNT];
} Statistics;

static void
measure_block (const MrPixelBlock *pixels, float *values)
{
  Statistics *statistics = (Statistics *) values;

  mr_measure_noise_blocks (pixels, statistics->blocks);
  mr_measure_block_uniformity (pixels, statistics->blocks, statistics->uniformity);
}

/* Writes the usable blocks to `observations` and returns their count. A few constant blocks
 * indicate a mask or a caption. If they outnumber the flat, noisy blocks, the image is artwork and
 * the count is 0. */
static int
collect_observations (const Statistics *statistics, int block_count,
                      MrNoiseObservation *observations)
{
  int count = 0, flat_count = 0, constant_count = 0;

  for (int i = 0; i < block_count; i++)
    {
      const Statistics *entry = &statistics[i / MR_NOISE_BLOCK_COUNT];
      const MrNoiseBlock *block = &entry->blocks[i % MR_NOISE_BLOCK_COUNT];
      const MrBlockUniformity *uniformity = &entry->uniformity[i % MR_NOISE_BLOCK_COUNT];

      if (block->is_complete == 0
          || block->clipped_fraction
                 >= (uniformity->is_flat > 0 ? MAX_FLAT_CLIPPED_FRACTION : MAX_CLIPPED_FRACTION))
        continue;
      if (block->energy[0][MR_OBSERVATION_SCALE] < MR_MAX_CONSTANT_ENERGY)
        {
          constant_count++;
          continue;
        }
      observations[count] = mr_make_observation (block, uniformity);
      flat_count += observations[count++].is_flat;
    }
  return constant_count > flat_count ? 0 : count;
}

/* Writes a knot for each populated bin to `knots` and returns their count. Bins are uniform in the
 * square root of brightness, between its 1st and 99th percentiles. They span a few σ and overlap;
 * otherwise blocks that contain a faint wire would form a bin of their own. */
static int
find_knots (const MrNoiseObservation *sorted, int count, MrNoiseKnot *knots,
            MrNoiseObservation *noise_only, int *noise_only_count)
{
  const float min_root = sqrtf (sorted[count / 100].brightness),
              max_root = sqrtf (sorted[count - 1 - count / 100].brightness);
  const float sigma = sqrtf (MR_MEMBER_QUANTILE (sorted, count, energy, 0.25f));
  const float width = MAX ((max_root - min_root) / MR_CURVE_KNOT_COUNT,
                           sqrtf (max_root * max_root + MIN_BIN_WIDTH * sigma) - max_root + 1e-3f);
  int knot_count = 0;

  for (int b = 0; b < MR_CURVE_KNOT_COUNT; b++)
    {
      int first = 0, size = 0;

      for (int i = 0; i < count; i++)
        {
          const float position = (sqrtf (sorted[i].brightness) - min_root) / width;
          const float offset = CLAMP (position, 0, MR_CURVE_KNOT_COUNT) - (float) b;

          first += offset <= -BIN_OVERLAP;
          size += offset > -BIN_OVERLAP && offset < 1 + BIN_OVERLAP;
        }
      if (size >= MR_MIN_OBSERVATION_COUNT)
        knots[knot_count++] =
            mr_estimate_bin_noise (sorted + first, size, noise_only, noise_only_count);
    }
  return knot_count;
}

/* Interpolates linearly between the knots that have support, of which there is at least one. The
 * variance is constant beyond the first and the last. */
static float
interpolate_supported_variance (const MrNoiseKnot *knots, int knot_count, float brightness)
{
  const MrNoiseKnot *below = NULL;

  for (const MrNoiseKnot *knot = knots; knot < knots + knot_count; knot++)
    {
      if (knot->support_count == 0)
        continue;
      if (knot->brightness > brightness)
        return below ? below->variance
                           + (knot->variance - below->variance) * (brightness - below->brightness)
                                 / (knot->brightness - below->brightness)
                     : knot->variance;
      below = knot;
    }
  return below ? below->variance : 0;
}

/* Quantizes `knots` into `curve`. An upper bound is stored only if it is below the variance that is
 * interpolated from the supported knots. */
static void
store_knots (const MrNoiseKnot *knots, int knot_count, MrNoiseCurve *curve)
{
  int index = 0, max_support_count = 0;

  for (const MrNoiseKnot *knot = knots; knot < knots + knot_count; knot++)
    {
      const float brightness = mr_quantize_logarithmically (MAX (knot->brightness, MIN_BRIGHTNESS),
                                                            STEPS_PER_OCTAVE),
                  sigma = mr_quantize_logarithmically (sqrtf (knot->variance), STEPS_PER_OCTAVE);

      if (knot->support_count > max_support_count)
        {
          max_support_count = knot->support_count;
          curve->sigma = sigma;
        }
      if (knot->support_count == 0
          && knot->variance >= interpolate_supported_variance (knots, knot_count, knot->brightness))
        continue;
      if (index > 0 && brightness <= curve->knot_brightness[index - 1])
        continue;
      for (int k = index++; k < MR_CURVE_KNOT_COUNT; k++)
        {
          curve->knot_brightness[k] = brightness;
          curve->knot_sigmas[k] = sigma;
        }
    }
}

static int
compare_brightness (const void *a, const void *b)
{
  const float first = ((const MrNoiseObservation *) a)->brightness,
              second = ((const MrNoiseObservation *) b)->brightness;

  return (first > second) - (first < second);
}

static void
estimate_curve (MrNoiseObservation *observations, int count, MrNoiseCurve *curve)
{
  g_autofree MrNoiseObservation *noise_only = g_new (MrNoiseObservation, 2 * (size_t) count);
  MrNoiseKnot knots[MR_CURVE_KNOT_COUNT];
  int noise_only_count = 0;

  qsort (observations, count, sizeof (MrNoiseObservation), compare_brightness);
  const int knot_count = find_knots (observations, count, knots, noise_only, &noise_only_count);
  if (!mr_is_texture_mistaken_for_noise (knots, knot_count, noise_only, noise_only_count, count))
    store_knots (knots, knot_count, curve);
  if (curve->sigma == 0)
    {
      const MrNoiseKnot noise_floor = mr_estimate_noise_floor (observations, count);

      store_knots (&noise_floor, noise_floor.support_count > 0, curve);
    }
  if (curve->sigma > 0)
    {
      curve->coarse_ratio = mr_quantize_logarithmically (
          mr_measure_coarse_ratio (noise_only, noise_only_count), STEPS_PER_OCTAVE);
      curve->background = mr_quantize_logarithmically (
          MAX (observations[3 * count / 4].brightness, MIN_BRIGHTNESS), STEPS_PER_OCTAVE);
    }
}

static void
list_values (const void *data, MrNamedValues *values)
{
  const MrNoiseCurve *curve = data;

  mr_named_values_append (values, "sigma", curve->sigma);
  mr_named_values_append (values, "coarse", curve->coarse_ratio);
  mr_named_values_append_array (values, "brightness", curve->knot_brightness, MR_CURVE_KNOT_COUNT);
  mr_named_values_append_array (values, "sigma", curve->knot_sigmas, MR_CURVE_KNOT_COUNT);
  mr_named_values_append (values, "ground", curve->background);
}

static void
reduce_statistics (const float *statistics, int pixel_block_count, MrEstimates *estimates)
{
  const int block_count = pixel_block_count * MR_NOISE_BLOCK_COUNT;
  g_autofree MrNoiseObservation *observations = g_new (MrNoiseObservation, block_count);
  const int count =
      collect_observations ((const Statistics *) statistics, block_count, observations);

  *estimates = (MrEstimates){ .list_values = list_values };
  if (count > 0)
    estimate_curve (observations, count, MR_ESTIMATES_AS (MrNoiseCurve, estimates));
}

const MrEstimator mr_noise_curve_estimator = { sizeof (Statistics) / sizeof (float), measure_block,
                                               reduce_statistics };
