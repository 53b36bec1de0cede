/* The energy of the flattest blocks comes from noise or from fine texture. The two differ in how
 * the energy is distributed over scales, between luma and chroma, and from flat to textured blocks.
 * A small neural network estimates σ from these features; tools/fit/model.py implements the same
 * steps. Photon noise has no single energy floor, so a Poisson-Gaussian model is fitted to it
 * instead. */
#include "filters/noise/estimate.h"

#include <math.h>

#include "core/quantile.h"
#include "filters/noise/black-samples.h"
#include "filters/noise/blocks.h"
#include "filters/noise/model-fit.h"
#include "filters/noise/steps.h"
#include "filters/noise/weights.h"

#define ENERGY_COUNT (2 * MR_ENERGY_SCALE_COUNT)
#define GROUP_COUNT 4
#define FEATURE_COUNT ((1 + GROUP_COUNT) * ENERGY_COUNT + 2)
#define HIDDEN_UNIT_COUNT ((int) G_N_ELEMENTS (mr_fitted_hidden_biases))

G_STATIC_ASSERT (G_N_ELEMENTS (mr_fitted_hidden_weights) == FEATURE_COUNT);

#define STEPS_PER_OCTAVE 8

#define MAX_CLIPPED_FRACTION 0.4f
#define MAX_DARK_MEAN 0.25f /* a block with a lower mean is not clipped at white */
#define MAX_CONSTANT_ENERGY 1e-4f
#define MAX_GRAY_CHROMA 1e-5f
#define MIN_BLOCK_COUNT 4

/* In white noise, the ratios of the coarser energies to the finest seldom exceed these limits. */
#define MAX_WHITE_RATIO 1.4f
#define MAX_COARSE_WHITE_RATIO 2.5f

typedef struct
{
  MrNoiseBlock noise;
  MrZeroSampleCounts zero_samples;
} BlockStatistics;

/* The statistics of one block that is usable for noise estimation. */
typedef struct
{
  float log_energies[ENERGY_COUNT];
  float texture_energy, brightness;
} Observation;

/* Returns the fraction of the channels that are clipped in every block, such as red and blue in an
 * image of a green dye. */
static float
find_unused_channel_fraction (const BlockStatistics *blocks, int block_count)
{
  float min_clipped_fraction = 1;

  for (int i = 0; i < block_count; i++)
    if (blocks[i].noise.is_complete > 0)
      min_clipped_fraction = MIN (min_clipped_fraction, blocks[i].noise.clipped_fraction);
  return MIN (floorf (3 * min_clipped_fraction + 1e-4f), 2) / 3;
}

/* The inputs to both the signal-independent estimate and the Poisson-Gaussian fit. */
typedef struct
{
  const BlockStatistics *blocks;
  int block_count;
  bool is_gray;
  bool is_poisson;               /* whether samples at black are photon counts of zero */
  float unused_channel_fraction; /* see find_unused_channel_fraction */
} ImageStatistics;

/* Returns the fraction of the samples of `block` that are clipped, ignoring unused channels. */
static float
get_clipped_fraction (const ImageStatistics *image, const MrNoiseBlock *block)
{
  return (block->clipped_fraction - image->unused_channel_fraction)
         / (1 - image->unused_channel_fraction);
}

/* Writes the usable blocks to `observations` and returns their count. A few constant blocks
 * indicate a border or a caption. Many indicate artwork, which has no noise, and the count is then
 * 0. */
static int
collect_observations (const ImageStatistics *image, Observation *observations)
{
  int count = 0, constant_count = 0;

  for (int i = 0; i < image->block_count; i++)
    {
      const MrNoiseBlock *block = &image->blocks[i].noise;

      if (!block->is_complete || get_clipped_fraction (image, block) >= MAX_CLIPPED_FRACTION)
        continue;
      if (block->energy[0][1] < MAX_CONSTANT_ENERGY)
        {
          constant_count++;
          continue;
        }
      Observation *observation = &observations[count++];
      *observation = (Observation){ .brightness = CLAMP (block->mean, 0, 1) };
      for (int e = 0; e < ENERGY_COUNT; e++)
        {
          const float energy =
              block->energy[e / MR_ENERGY_SCALE_COUNT][e % MR_ENERGY_SCALE_COUNT]
              / mr_get_clipped_variance_ratio (get_clipped_fraction (image, block));

          observation->log_energies[e] = logf (energy + 0.02f) / 4;
          observation->texture_energy += e % MR_ENERGY_SCALE_COUNT ? energy : 0;
        }
    }
  return count < MIN_BLOCK_COUNT || 2 * constant_count > count ? 0 : count;
}

/* Writes the network's inputs to `features`: the floor of each log energy; its mean, relative to
 * that floor, in four groups of increasing texture energy; the brightness of the two flattest
 * groups; and `is_gray`. */
static void
compute_features (const Observation *observations, int count, bool is_gray,
                  float features[FEATURE_COUNT])
{
  const int last_ranks[GROUP_COUNT] = { count / 20, count / 4, 7 * count / 10, count - 1 };
  g_autofree float *values = g_new (float, count);
  float group_limits[GROUP_COUNT], sums[GROUP_COUNT][ENERGY_COUNT] = { 0 };
  float group_sizes[GROUP_COUNT] = { 0 }, brightness = 0;

  for (int e = 0; e < ENERGY_COUNT; e++)
    {
      for (int i = 0; i < count; i++)
        values[i] = observations[i].log_energies[e];
      features[e] = mr_select_rank (values, count, count / 8);
    }
  for (int i = 0; i < count; i++)
    values[i] = observations[i].texture_energy;
  for (int g = GROUP_COUNT - 1; g >= 0; g--)
    group_limits[g] =
        mr_select_rank (values, g + 1 < GROUP_COUNT ? last_ranks[g + 1] + 1 : count, last_ranks[g]);

  for (const Observation *observation = observations; observation < observations + count;
       observation++)
    {
      const int g = (observation->texture_energy > group_limits[0])
                    + (observation->texture_energy > group_limits[1])
                    + (observation->texture_energy > group_limits[2]);

      group_sizes[g]++;
      brightness += g < 2 ? observation->brightness : 0;
      for (int e = 0; e < ENERGY_COUNT; e++)
        sums[g][e] += observation->log_energies[e];
    }
  /* Ties can leave a group empty. It then repeats the features of the previous group. */
  for (int i = ENERGY_COUNT; i < (1 + GROUP_COUNT) * ENERGY_COUNT; i++)
    {
      const int g = i / ENERGY_COUNT - 1, e = i % ENERGY_COUNT;
      features[i] = group_sizes[g] > 0 ? sums[g][e] / group_sizes[g] - features[e]
                                       : features[i - ENERGY_COUNT];
    }
  features[FEATURE_COUNT - 2] = brightness / (group_sizes[0] + group_sizes[1]);
  features[FEATURE_COUNT - 1] = is_gray;
}

/* Evaluates the network. Each knot is the energy floor's σ at its scale, multiplied by a predicted
 * factor below 8. */
static void
predict_sigmas (const float features[FEATURE_COUNT], float knots[2][MR_NOISE_KNOT_COUNT])
{
  float hidden[HIDDEN_UNIT_COUNT];

  for (int h = 0; h < HIDDEN_UNIT_COUNT; h++)
    {
      hidden[h] = mr_fitted_hidden_biases[h];
      for (int f = 0; f < FEATURE_COUNT; f++)
        hidden[h] += features[f] * mr_fitted_hidden_weights[f][h];
    }
  for (int k = 0; k < 2 * MR_NOISE_KNOT_COUNT; k++)
    {
      const int scale = k / MR_NOISE_KNOT_COUNT * MR_ENERGY_SCALE_COUNT
                        + MIN (k % MR_NOISE_KNOT_COUNT, MR_ENERGY_SCALE_COUNT - 1);
      float sum = mr_fitted_output_biases[k];

      for (int h = 0; h < HIDDEN_UNIT_COUNT; h++)
        sum += MAX (hidden[h], 0) * mr_fitted_output_weights[h][k];
      /* JPEG removes the finest bands and the chroma of flat blocks, but not luma at step 2. */
      const float sigma =
          (expf (2 * features[scale]) + expf (2 * features[2])) * 8 / (1 + expf (-sum));
      knots[k / MR_NOISE_KNOT_COUNT][k % MR_NOISE_KNOT_COUNT] =
          mr_quantize_logarithmically (CLAMP (sigma, 1e-3f, 1e3f), STEPS_PER_OCTAVE);
    }
}

static void
estimate_signal_independent_noise (const ImageStatistics *image,
                                   float knots[2][MR_NOISE_KNOT_COUNT])
{
  g_autofree Observation *observations = g_new (Observation, image->block_count);
  const int count = collect_observations (image, observations);
  float features[FEATURE_COUNT];

  if (count == 0)
    return;
  compute_features (observations, count, image->is_gray, features);
  predict_sigmas (features, knots);
}

static MrNoiseModelFit
fit_noise_model (const ImageStatistics *image)
{
  g_autofree MrNoisePoint *points = g_new (MrNoisePoint, image->block_count);
  g_autofree MrNoisePoint *finest_points = g_new (MrNoisePoint, image->block_count);
  int count = 0;

  for (int i = 0; i < image->block_count; i++)
    {
      const MrNoiseBlock *block = &image->blocks[i].noise;
      const float *energy = block->energy[0], fine_energy = (energy[0] + 2 * energy[1]) / 3;
      const float clipped = image->is_poisson && block->mean < MAX_DARK_MEAN
                                ? 0
                                : get_clipped_fraction (image, block);
      const bool is_white = MAX (energy[1], energy[2]) < MAX_WHITE_RATIO * energy[0]
                            && energy[3] < MAX_COARSE_WHITE_RATIO * fine_energy;

      if (block->is_complete == 0 || clipped >= MAX_CLIPPED_FRACTION
          || block->clipped_fraction == 1)
        continue;
      points[count] =
          (MrNoisePoint){ block->mean, fine_energy / mr_get_clipped_variance_ratio (clipped),
                          is_white };
      finest_points[count++] =
          (MrNoisePoint){ block->interior_mean,
                          block->finest_energy / mr_get_clipped_variance_ratio (clipped),
                          is_white };
    }

  const MrNoiseModelFit fit = mr_fit_noise_model (points, count);
  return fit.mean_variance > 0
             ? fit
             : mr_fit_noise_model_in_texture (finest_points, count, image->is_poisson);
}

float
mr_compute_rgb_sigma (float luma, float chroma, bool is_gray)
{
  return is_gray ? luma : sqrtf (luma * luma + 2 * chroma * chroma);
}

void
mr_noise_estimate_list_values (const MrNoiseEstimate *noise, MrNamedValues *values)
{
  mr_named_values_append (values, "sigma", noise->sigma);
  mr_named_values_append (values, "grey", noise->is_gray);
  mr_named_values_append (values, "clipped", noise->is_clipped);
  mr_named_values_append (values, "least", noise->model.min_variance);
  mr_named_values_append (values, "start", noise->model.start_luma);
  mr_named_values_append (values, "slope", noise->model.slope);
  mr_named_values_append_array (values, "luma", noise->knots[0], MR_NOISE_KNOT_COUNT);
  mr_named_values_append_array (values, "chroma", noise->knots[1], MR_NOISE_KNOT_COUNT);
}

static void
list_values (const void *data, MrNamedValues *values)
{
  mr_noise_estimate_list_values (data, values);
}

static void
reduce_statistics (const float *statistics, int pixel_block_count, MrEstimates *estimates)
{
  MrNoiseEstimate *noise = MR_ESTIMATES_AS (MrNoiseEstimate, estimates);
  const BlockStatistics *blocks = (const BlockStatistics *) statistics;
  const int block_count = pixel_block_count * MR_NOISE_BLOCK_COUNT;
  float clipped_excess = 0;
  MrZeroSampleCounts zero_samples = { 0, 0 };
  bool is_gray = true;

  for (const BlockStatistics *block = blocks; block < blocks + block_count; block++)
    {
      is_gray &= block->noise.chroma < MAX_GRAY_CHROMA;
      clipped_excess += block->noise.clipped_fraction - block->noise.out_of_range_fraction;
      zero_samples.poisson_count += block->zero_samples.poisson_count;
      zero_samples.clipped_count += block->zero_samples.clipped_count;
    }

  const ImageStatistics image = { blocks, block_count, is_gray,
                                  mr_are_zero_samples_poisson (zero_samples),
                                  is_gray ? 0
                                          : find_unused_channel_fraction (blocks, block_count) };
  const MrNoiseModelFit fit = fit_noise_model (&image);

  /* Signal-dependent noise is too weak at black for clipping to have removed much of it. */
  const bool is_clipped = clipped_excess >= 0 && !image.is_poisson && fit.mean_variance == 0;
  *estimates = (MrEstimates){ .list_values = list_values };
  *noise = (MrNoiseEstimate){ .is_measured = true, .is_gray = is_gray, .is_clipped = is_clipped };
  if (fit.mean_variance > 0)
    {
      noise->model = fit.model;
      for (int k = 0; k < 2 * MR_NOISE_KNOT_COUNT; k++)
        noise->knots[k / MR_NOISE_KNOT_COUNT][k % MR_NOISE_KNOT_COUNT] =
            mr_quantize_logarithmically (sqrtf (fit.mean_variance), STEPS_PER_OCTAVE);
    }
  else
    estimate_signal_independent_noise (&image, noise->knots);
  noise->sigma = mr_compute_rgb_sigma (noise->knots[0][1], noise->knots[1][1], is_gray);
}

static void
measure_block (const MrPixelBlock *pixels, float *statistics)
{
  const int side = MR_PIXEL_BLOCK_SIZE / 2;
  BlockStatistics *blocks = (BlockStatistics *) statistics;
  MrNoiseBlock noise[MR_NOISE_BLOCK_COUNT];

  mr_measure_noise_blocks (pixels, noise);
  for (int i = 0; i < MR_NOISE_BLOCK_COUNT; i++)
    {
      blocks[i] = (BlockStatistics){ .noise = noise[i] };
      if (noise[i].clipped_fraction > 0)
        mr_classify_zero_samples (pixels, i % 2 * side, i / 2 * side, &blocks[i].zero_samples);
    }
}

const MrEstimator mr_noise_estimator = {
  MR_NOISE_BLOCK_COUNT * sizeof (BlockStatistics) / sizeof (float), measure_block, reduce_statistics
};
