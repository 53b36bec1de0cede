#include "filters/noise/bins.h"

#include <math.h>

#include "core/quantile.h"

/* Lower quartiles over blocks of white noise: of `energy` at unit variance, and (an upper bound) of
 * `coarse_ratio`. */
#define WHITE_ENERGY_QUARTILE 0.82f
#define WHITE_COARSE_RATIO 0.69f
#define MAX_COARSE_RATIO 3.5f

/* The range of `fine_ratio` in the texture of photographs. White noise has a ratio of 1. */
#define MIN_TEXTURE_FINE_RATIO 0.2f
#define MAX_TEXTURE_FINE_RATIO 0.75f

/* A bin shows noise if MIN_SUPPORT_FRACTION of its blocks are within MAX_FLOOR_RATIO of its energy
 * floor, which is the 10th percentile. */
#define MIN_SUPPORT_FRACTION 0.3f
#define NOISE_FLOOR_QUANTILE 0.05f
#define MAX_FLOOR_RATIO 2.5f
#define MAX_FINE_FLOOR_RATIO 1.6f

/* Limits on the medians over a bin. White noise has 0.15 and 0.10. */
#define MAX_ENERGY_DISPERSION 0.2f
#define MAX_SCATTER 0.14f

/* The limit on diagonal_energy / fine_energy, which is 1 in white noise and up to 0.75 in the
 * texture of photographs. */
#define MIN_DIAGONAL_RATIO 0.82f

/* Dense printed text is as stationary as noise, so above σ 50 only white noise is accepted. */
#define MAX_CORRELATED_NOISE_ENERGY 2500.0f

/* This corresponds to about σ 5. Little is lost if texture below it is classified as noise. */
#define NEGLIGIBLE_ENERGY 20.0f

static float
get_total_energy (const MrNoiseBlock *block, int scale)
{
  return block->energy[0][scale] + 2 * block->energy[1][scale];
}

MrNoiseObservation
mr_make_observation (const MrNoiseBlock *block, const MrBlockUniformity *uniformity)
{
  /* At low photon counts most pixels are black, and `sparsity` is about the reciprocal of the mean
   * count. Sparse photons are unevenly distributed and have heavier tails than their variance
   * implies, so 3/8 is added to the variance, as in the Anscombe transform. */
  const float sparsity = block->clipped_fraction / (1 - block->clipped_fraction);
  const float tail_correction = 1 + 0.375f * sparsity;
  MrNoiseObservation observation = {
    .brightness = 255 * MAX (block->mean, 0),
    .diagonal_energy = tail_correction * get_total_energy (block, 0),
    .fine_energy =
        MAX (tail_correction * (get_total_energy (block, 0) + 2 * get_total_energy (block, 1)) / 3,
             MR_MAX_CONSTANT_ENERGY),
    .energy = tail_correction * get_total_energy (block, MR_OBSERVATION_SCALE),
    .energy_dispersion = uniformity->energy_dispersion - sparsity / MR_SUBBLOCK_AREA,
    .is_flat = uniformity->is_flat > 0,
  };

  observation.fine_ratio = observation.fine_energy / observation.energy;
  observation.coarse_ratio =
      tail_correction * get_total_energy (block, MR_OBSERVATION_SCALE + 1) / observation.energy;
  return observation;
}

float
mr_compute_member_quantile (const MrNoiseObservation *observations, int count, size_t offset,
                            float fraction)
{
  g_autofree float *values = g_new (float, count);

  for (int i = 0; i < count; i++)
    values[i] = G_STRUCT_MEMBER (float, &observations[i], offset);
  return mr_select_quantile (values, count, fraction);
}

/* Returns the logarithm of the median ratio between the fine energies of blocks that are adjacent
 * in brightness. The slope of the noise curve contributes little to this ratio. */
static float
measure_scatter (const MrNoiseObservation *sorted, int count)
{
  g_autofree float *ratios = g_new (float, count - 1);

  for (int i = 0; i + 1 < count; i++)
    ratios[i] = MAX (sorted[i].fine_energy, sorted[i + 1].fine_energy)
                / MIN (sorted[i].fine_energy, sorted[i + 1].fine_energy);
  return logf (mr_select_quantile (ratios, count - 1, 0.5f));
}

/* Returns whether the energy is spatially uniform, both within and between blocks, as that of noise
 * at one brightness is. Texture can have the spectrum of blurred noise, but it is localized. */
static bool
is_stationary (const MrNoiseObservation *sorted, int count)
{
  const float fine_ratio = MR_MEMBER_QUANTILE (sorted, count, fine_ratio, 0.5f);
  /* Lossy compression makes noise nonuniform, but also smooth and weak. */
  const bool may_be_compressed =
      fine_ratio < MIN_TEXTURE_FINE_RATIO
      && MR_MEMBER_QUANTILE (sorted, count, energy, 0.25f) < NEGLIGIBLE_ENERGY;
  /* Blur reduces the number of independent pixels, which increases the sampling error. */
  const float tolerance =
      powf (CLAMP (fine_ratio, 0.1f, 1), -0.3f) * (may_be_compressed ? 1.8f : 1);
  const float sampling_error = 1 / sqrtf ((float) count);

  return MR_MEMBER_QUANTILE (sorted, count, energy_dispersion, 0.5f)
             < MAX_ENERGY_DISPERSION * tolerance
         && measure_scatter (sorted, count) < MAX_SCATTER * tolerance * (1 + sampling_error);
}

static bool
has_enough_support (int selected_count, int count)
{
  return selected_count >= MR_MIN_OBSERVATION_COUNT
         && (float) selected_count >= MIN_SUPPORT_FRACTION * (float) count;
}

/* Copies the observations of `bin` that contain only noise to `selected`, and returns their count.
 * Noise puts many blocks just above an energy floor. Texture does not, and the count is then 0. */
static int
select_noise_only (const MrNoiseObservation *bin, int count, MrNoiseObservation *selected)
{
  const float max_energy = MIN (MAX_FLOOR_RATIO * MR_MEMBER_QUANTILE (bin, count, energy, 0.1f),
                                MAX_CORRELATED_NOISE_ENERGY);
  int selected_count = 0;

  for (int i = 0; i < count; i++)
    if (bin[i].is_flat && bin[i].energy < max_energy)
      selected[selected_count++] = bin[i];
  return has_enough_support (selected_count, count) && is_stationary (selected, selected_count)
             ? selected_count
             : 0;
}

/* Like select_noise_only, but for white noise over texture, which is detectable only at the finest
 * scale. There, noise is as strong diagonally as along the axes, and texture about half as
 * strong. */
static int
select_white_noise (const MrNoiseObservation *bin, int count, MrNoiseObservation *selected)
{
  const float max_energy =
      MAX_FINE_FLOOR_RATIO * MR_MEMBER_QUANTILE (bin, count, fine_energy, 0.1f);
  float diagonal_ratio_sum = 0;
  int selected_count = 0;

  for (int i = 0; i < count; i++)
    if (bin[i].fine_energy < max_energy)
      {
        diagonal_ratio_sum += bin[i].diagonal_energy / bin[i].fine_energy;
        selected[selected_count++] = bin[i];
      }
  /* The sampling error of diagonal_ratio_sum. */
  const float sampling_error = 0.2f * sqrtf ((float) selected_count);
  return has_enough_support (selected_count, count)
                 && diagonal_ratio_sum
                        > MIN_DIAGONAL_RATIO * (float) selected_count + sampling_error
                 && MR_MEMBER_QUANTILE (selected, selected_count, energy_dispersion, 0.5f)
                        < 2 * MAX_ENERGY_DISPERSION
             ? selected_count
             : 0;
}

/* White noise is measured at the finest scale, which contains the least of the scene. */
MrNoiseKnot
mr_estimate_bin_noise (const MrNoiseObservation *bin, int count, MrNoiseObservation *noise_only,
                       int *noise_only_count)
{
  g_autofree MrNoiseObservation *white = g_new (MrNoiseObservation, count);
  MrNoiseObservation *selected = noise_only + *noise_only_count;
  const int white_count = select_white_noise (bin, count, white);
  const int selected_count = select_noise_only (bin, count, selected);

  *noise_only_count += selected_count;
  if (white_count > 0)
    return (MrNoiseKnot){ MR_MEMBER_QUANTILE (white, white_count, brightness, 0.5f),
                          MR_MEMBER_QUANTILE (white, white_count, fine_energy, 0.5f), white_count };
  if (selected_count > 0)
    return (MrNoiseKnot){ MR_MEMBER_QUANTILE (selected, selected_count, brightness, 0.5f),
                          MR_MEMBER_QUANTILE (selected, selected_count, energy, 0.25f)
                              / WHITE_ENERGY_QUARTILE,
                          selected_count };
  return (MrNoiseKnot){ MR_MEMBER_QUANTILE (bin, count, brightness, 0.5f),
                        MR_MEMBER_QUANTILE (bin, count, energy, 0.1f) / WHITE_ENERGY_QUARTILE, 0 };
}

MrNoiseKnot
mr_estimate_noise_floor (const MrNoiseObservation *observations, int count)
{
  const float max_energy =
      MR_MEMBER_QUANTILE (observations, count, fine_energy, NOISE_FLOOR_QUANTILE);
  g_autofree MrNoiseObservation *lowest = g_new (MrNoiseObservation, count),
                                *white = g_new (MrNoiseObservation, count);
  int lowest_count = 0;

  for (int i = 0; i < count; i++)
    if (observations[i].fine_energy <= max_energy)
      lowest[lowest_count++] = observations[i];

  const int white_count = select_white_noise (lowest, lowest_count, white);
  return (MrNoiseKnot){
    0, white_count > 0 ? MR_MEMBER_QUANTILE (white, white_count, fine_energy, 0.5f) : 0, white_count
  };
}

float
mr_measure_coarse_ratio (const MrNoiseObservation *noise_only, int count)
{
  const float ratio =
      count > 0 ? MR_MEMBER_QUANTILE (noise_only, count, coarse_ratio, 0.25f) / WHITE_COARSE_RATIO
                : 1;

  return sqrtf (CLAMP (ratio, 1, MAX_COARSE_RATIO));
}

/* A small area of uniform texture resembles blurred noise. It is detected if it is the only
 * evidence of noise, and another bin has far less energy. */
bool
mr_is_texture_mistaken_for_noise (const MrNoiseKnot *knots, int knot_count,
                                  const MrNoiseObservation *noise_only, int noise_only_count,
                                  int observation_count)
{
  float min_upper_bound = G_MAXFLOAT, min_supported_variance = G_MAXFLOAT;
  int support_count = 0;

  for (const MrNoiseKnot *knot = knots; knot < knots + knot_count; knot++)
    {
      float *minimum = knot->support_count > 0 ? &min_supported_variance : &min_upper_bound;

      *minimum = MIN (*minimum, knot->variance);
      support_count += knot->support_count;
    }
  if (noise_only_count == 0 || support_count > noise_only_count
      || (float) support_count >= MIN_SUPPORT_FRACTION * (float) observation_count)
    return false;

  const float fine_ratio = MR_MEMBER_QUANTILE (noise_only, noise_only_count, fine_ratio, 0.5f);
  return fine_ratio > MIN_TEXTURE_FINE_RATIO && fine_ratio < MAX_TEXTURE_FINE_RATIO
         && sqrtf (min_supported_variance) > 2 * sqrtf (min_upper_bound);
}
