/* Reference implementations of both denoisers, which process whole planes. Only the fitted gains
 * come from the product. */
#include "tests/reference/denoise.h"

#include <math.h>

#include "filters/noise/estimate.h"
#include "filters/noise/weights.h"

#define CLIP_TOLERANCE 0x1p-17

static const double dct[3][3] = { { 1, 1, 1 }, { 1, 0, -1 }, { 1, -2, 1 } }, norms[3] = { 3, 2, 6 };
static const int classes[3][3] = { { 0, 0, 1 }, { 0, 2, 3 }, { 1, 3, 4 } };

/* Returns the sum of squares of the level 0 filter that is equivalent to `taps` on `level`. */
static double
compute_white_noise_gain (int level, const double taps[3])
{
  double kernel[128] = { taps[0], taps[1], taps[2] }, sum = 0;

  for (; level > 0; level--)
    for (int i = 127; i >= 0; i--)
      kernel[i] =
          (kernel[i / 2] * (i % 2 ? 3 : 1) + (i > 1 ? kernel[i / 2 - 1] * (i % 2 ? 1 : 3) : 0)) / 8;
  for (int i = 0; i < 128; i++)
    sum += kernel[i] * kernel[i];
  return sum;
}

static double
blend_by_noise_type (const NoiseProfile *noise, double white_value, double camera_value)
{
  return white_value + noise->camera_weight * (camera_value - white_value);
}

double
denoise_get_variance_scale (const NoiseProfile *noise, double brightness)
{
  const MrNoiseModel *model = &noise->noise_model;

  return model->slope > 0
             ? model->min_variance + model->slope * fmax (brightness - model->start_luma, 0)
             : 1;
}

/* One pyramid level, with its noise variance in each band and its shrinkage gains. */
typedef struct
{
  const Plane *plane, *variances;
  const NoiseProfile *noise;
  double variance[2][3][3], gains[2][5][5];
} Level;

static Level
make_level (const Plane *plane, const Plane *variances, const NoiseProfile *noise, int level_index)
{
  static const double finer_weights[] = { 0, 0.5, 0.5, 1, 1 };
  Level level = { .plane = plane, .variances = variances, .noise = noise };

  for (int c = 0; c < 2; c++)
    {
      for (int b = 0; b < 9; b++)
        {
          const double finer_weight = finer_weights[classes[b / 3][b % 3]];
          const double sigma = pow (noise->sigma[c][level_index], finer_weight)
                               * pow (noise->sigma[c][level_index + 1], 1 - finer_weight) / 255;

          level.variance[c][b / 3][b % 3] = sigma * sigma
                                            * compute_white_noise_gain (level_index, dct[b / 3])
                                            * compute_white_noise_gain (level_index, dct[b % 3]);
        }
      for (int i = 0; i < 25; i++)
        level.gains[c][i / 5][i % 5] =
            blend_by_noise_type (noise, mr_fitted_gains[0][c][MIN (level_index, 2)][i / 5][i % 5],
                                 mr_fitted_gains[1][c][MIN (level_index, 2)][i / 5][i % 5]);
    }
  return level;
}

/* The DCT of a 3×3 patch, its energies over the noise variance, and its terms in the three
 * windows. */
typedef struct
{
  double band[3][3][3], energy[2][3][3], horizontal, vertical, chroma_window;
} Patch;

static Patch
analyze_patch (const Level *level, int x, int y)
{
  Patch patch = { 0 };
  double mean = 0;

  for (int t = 0; t < 9; t++)
    mean += plane_get_pixel (level->plane, x - 1 + t % 3, y - 1 + t / 3)[0] / 9;
  for (int b = 1; b < 9; b++)
    {
      const int i = b / 3, j = b % 3;

      for (int t = 0; t < 9; t++)
        for (int c = 0; c < 3; c++)
          patch.band[c][i][j] += dct[i][t / 3] * dct[j][t % 3]
                                 * plane_get_pixel (level->plane, x - 1 + t % 3, y - 1 + t / 3)[c];
      for (int c = 0; c < 3; c++)
        patch.energy[c > 0][i][j] += pow (patch.band[c][i][j], 2) / level->variance[c > 0][i][j]
                                     / denoise_get_variance_scale (level->noise, mean);
      patch.horizontal += i <= j ? level->gains[0][classes[i][j]][3] * patch.energy[0][i][j] : 0;
      patch.vertical += i >= j ? level->gains[0][classes[i][j]][3] * patch.energy[0][i][j] : 0;
      patch.chroma_window += level->gains[1][classes[i][j]][3] * patch.energy[1][i][j];
    }
  return patch;
}

/* Adds the noise in the patch at `x`, `y`, which may be outside the plane, to the pixels of
 * `noise_plane` that it covers. */
static void
accumulate_patch_noise (const Level *level, const Patch *patch, int pitch, int x, int y,
                        const double amount[2], const Plane *noise_plane)
{
  const double variance_scale = level->variances ? plane_get_pixel (level->variances, x, y)[3] : 1;
  double horizontal = 0, vertical = 0, chroma_window = 0;

  for (int t = 0; t < 9; t++)
    {
      const Patch *neighbor = patch + (t / 3 - 1) * pitch + t % 3 - 1;
      horizontal += neighbor->horizontal;
      vertical += neighbor->vertical;
      chroma_window += neighbor->chroma_window;
    }
  for (int b = 1; b < 9; b++)
    {
      const int i = b / 3, j = b % 3;
      const double *luma = level->gains[0][classes[i][j]], *chroma = level->gains[1][classes[i][j]];
      const double t[2] = { luma[0] * patch->energy[0][i][j] + luma[i > j ? 2 : 1] * horizontal
                                + luma[i < j ? 2 : 1] * vertical,
                            chroma[0] * patch->energy[1][i][j] + chroma[1] * chroma_window
                                + chroma[2] * patch->energy[0][i][j] };
      const double noise_fraction[2] = { luma[4] / (1 + pow (t[0] / variance_scale, 2)),
                                         chroma[4] / (1 + pow (t[1] / variance_scale, 2)) };

      for (int p = 0; p < 27; p++)
        {
          const int u = x - 1 + p % 3, v = y - 1 + p / 3 % 3, c = p / 9;

          if (u >= 0 && u < noise_plane->width && v >= 0 && v < noise_plane->height)
            plane_get_pixel (noise_plane, u, v)[c] += amount[c > 0] * noise_fraction[c > 0]
                                                      * patch->band[c][i][j] * dct[i][p / 3 % 3]
                                                      * dct[j][p % 3] / (9 * norms[i] * norms[j]);
        }
    }
}

Plane
denoise_shrink_level (GPtrArray *owner, const Plane *plane, const Plane *variances,
                      const NoiseProfile *noise, int level_index, const Plane *coarser_noise)
{
  const Plane noise_plane = plane_new (owner, plane->width, plane->height);
  const Level level = make_level (plane, variances, noise, level_index);
  const int pitch = plane->width + 4;
  g_autofree Patch *patches = g_new0 (Patch, (size_t) pitch * (plane->height + 4));

  for (int i = 0; i < noise_plane.width * noise_plane.height * 3; i++)
    noise_plane.pixels[i / 3][i % 3] =
        plane_expand (coarser_noise, i / 3 % noise_plane.width, i / 3 / noise_plane.width, i % 3);
  for (int i = 0; i < pitch * (plane->height + 4); i++)
    patches[i] = analyze_patch (&level, i % pitch - 2, i / pitch - 2);
  for (int y = -1; y <= plane->height; y++)
    for (int x = -1; x <= plane->width; x++)
      accumulate_patch_noise (
          &level, &patches[(y + 2) * pitch + x + 2], pitch, x, y,
          (double[]){ noise->amount[0][level_index], noise->amount[1][level_index] }, &noise_plane);
  return noise_plane;
}

/* Returns the bilateral guide for channel `c`. With photon noise, luma becomes the integral of 1 /
 * σ, and chroma is divided by σ. */
static double
compute_guide (const NoiseProfile *noise, const double *pixel, const double *pixel_noise, int c)
{
  const MrNoiseModel *model = &noise->noise_model;
  const double value = pixel[c] - pixel_noise[c],
               sigma = sqrt (denoise_get_variance_scale (noise, pixel[0] - pixel_noise[0]));

  if (c > 0 || model->slope == 0 || value < model->start_luma)
    return (value - (c ? 0 : model->start_luma)) / sigma;
  return 2 * (sigma - sqrt ((double) model->min_variance)) / model->slope;
}

static Plane
apply_bilateral (GPtrArray *owner, const Plane *plane, const NoiseProfile *noise, int level_index,
                 const Plane *noise_plane)
{
  const double range_scale = compute_white_noise_gain (level_index, (double[]){ 1, 0, 0 }) / 255;
  const double ranges[2] = { range_scale * noise->sigma[0][level_index + 1]
                                 * (level_index ? blend_by_noise_type (noise, 1, 0.4)
                                                : blend_by_noise_type (noise, 0.9, 0.3)),
                             range_scale * noise->sigma[1][level_index + 1]
                                 * (level_index ? blend_by_noise_type (noise, 2.5, 2)
                                                : blend_by_noise_type (noise, 1.5, 1)) };
  const double retained_noise = blend_by_noise_type (noise, level_index ? 0.2 : 0.15, 0);
  const Plane result = plane_new (owner, plane->width, plane->height);

  for (int i = 0; i < plane->width * plane->height; i++)
    {
      double sums[3] = { 0 }, weight_sum = 0;

      for (int t = 0; t < 49; t++)
        {
          const int dx = t % 7 - 3, dy = t / 7 - 3;
          const double *neighbor =
                           plane_get_pixel (plane, i % plane->width + dx, i / plane->width + dy),
                       *neighbor_noise = plane_get_pixel (noise_plane, i % plane->width + dx,
                                                          i / plane->width + dy);
          double distance = 0;

          for (int c = 0; c < 3; c++)
            distance += pow ((compute_guide (noise, neighbor, neighbor_noise, c)
                              - compute_guide (noise, plane->pixels[i], noise_plane->pixels[i], c))
                                 / ranges[c > 0],
                             2);
          const double weight =
              dx * dx + dy * dy > 10 || distance > 1
                  ? 0
                  : pow (1 - distance, 2) * exp (-(dx * dx + dy * dy) / (2 * 2.5 * 2.5));
          weight_sum += weight;
          for (int c = 0; c < 3; c++)
            sums[c] += weight * (neighbor[c] - (1 - retained_noise) * neighbor_noise[c]);
        }
      for (int c = 0; c < 3; c++)
        result.pixels[i][c] =
            noise_plane->pixels[i][c]
            + noise->amount[c > 0][level_index]
                  * (plane->pixels[i][c] - sums[c] / weight_sum - noise_plane->pixels[i][c]);
    }
  return result;
}

NoiseProfile
denoise_make_noise_profile (const MrDenoiseSettings *settings, const MrNoiseEstimate *estimate)
{
  static const double luma_factors[] = { 1.5, 1.1, 0.85, 0.85, 1, 1 },
                      luma_floors[] = { 12, 5, 2, 2, 2, 2 };
  const bool is_gray = estimate->is_gray;
  double sigmas[2][LEVEL_COUNT + 1], declip_strength = estimate->is_clipped ? 1 : 0;
  const MrNoiseModel model = estimate->model;
  const bool is_signal_dependent = settings->sigma == 0 && model.slope > 0;
  NoiseProfile noise = { .noise_model = is_signal_dependent ? model : (MrNoiseModel){ 0 } };

  for (int i = 0; i < 12; i++)
    sigmas[i / 6][i % 6] = settings->sigma > 0 ? settings->sigma / (is_gray ? 1 : sqrt (3))
                                               : estimate->knots[i / 6][i % 6];
  noise.camera_weight = CLAMP ((sigmas[0][0] - 1.15 * sigmas[0][2] - 1) / 1.5, 0, 1);
  for (int i = 0; i < 12; i++)
    {
      const int c = i / 6, k = i % 6, level = MAX (k - 1, 0);
      const double strength =
          sigmas[0][1] == 0 && !is_signal_dependent
              ? 0
              : (c ? settings->chroma : settings->luma) * settings->scales[(level + 1) / 2];

      sigmas[c][k] = blend_by_noise_type (
          &noise, sigmas[c][k],
          c ? 1.3 * sigmas[c][k] : hypot (sigmas[c][k] * luma_factors[k], luma_floors[k]));
      noise.measured_sigma[c][k] = MAX (sigmas[c][k], 1.0 / 64);
      noise.sigma[c][k] =
          MAX ((is_signal_dependent ? 1 : sigmas[c][k]) * MAX (strength, 1), 1.0 / 64);
      noise.amount[c][level] = MIN (strength, 1);
      declip_strength = c && is_gray ? declip_strength : MIN (declip_strength, strength);
    }
  noise.declip_offset =
      declip_strength * 0.7 / 255 * hypot (sigmas[0][1], is_gray ? 0 : sqrt (2) * sigmas[1][1]);
  noise.camera_weight = is_signal_dependent ? 0 : noise.camera_weight;
  if (is_signal_dependent)
    {
      const double black_variance =
          pow (sqrt ((double) model.min_variance)
                   + 255 * noise.declip_offset / (is_gray ? 2 : sqrt (12)),
               2);

      noise.noise_model.start_luma += (float) ((black_variance - model.min_variance) / model.slope);
      noise.noise_model.min_variance = (float) black_variance;
    }
  return noise;
}

static double
get_opponent_coefficient (int component, int channel)
{
  const double rows[3][3] = { { 1, 1, 1 },
                              { sqrt (1.5), 0, -sqrt (1.5) },
                              { sqrt (0.5), -sqrt (2), sqrt (0.5) } };

  return rows[component][channel];
}

static double
declip_sample (double value, double declip_offset)
{
  return value + declip_offset * ((value >= 1 - CLIP_TOLERANCE) - (value <= CLIP_TOLERANCE));
}

void
denoise_build_pyramid (GPtrArray *owner, const TestImage *image, double declip_offset,
                       Plane levels[LEVEL_COUNT + 2])
{
  levels[0] = plane_new (owner, image->width, image->height);
  for (int i = 0; i < image->width * image->height; i++)
    {
      const float *pixel = image_get_pixel (image, i, 0);

      levels[0].pixels[i][3] = pixel[3] > 1e-6f;
      for (int t = 0; t < 9; t++)
        levels[0].pixels[i][t / 3] += levels[0].pixels[i][3]
                                      * get_opponent_coefficient (t / 3, t % 3) / 3
                                      * declip_sample (pixel[t % 3], declip_offset);
    }
  for (int l = 1; l < LEVEL_COUNT + 2; l++)
    levels[l] = plane_reduce (owner, &levels[l - 1]);
  for (int l = LEVEL_COUNT + 1; l >= 0; l--)
    for (int i = 0; i < levels[l].width * levels[l].height; i++)
      for (int c = 0; c < 3; c++)
        {
          double *pixel = levels[l].pixels[i];
          pixel[c] = pixel[3] > 0       ? pixel[c] / pixel[3]
                     : l <= LEVEL_COUNT ? plane_expand (&levels[l + 1], i % levels[l].width,
                                                        i / levels[l].width, c)
                                        : 0;
        }
}

TestImage *
denoise_subtract_noise (const TestImage *image, const Plane *noise_plane, double declip_offset,
                        bool show_noise)
{
  TestImage *result = image_convert (image, image->format);

  for (int i = 0; i < image->width * image->height; i++)
    for (int c = 0; c < 3 && image_get_pixel (image, i, 0)[3] > 1e-6f; c++)
      {
        float *sample = image_get_pixel (result, i, 0) + c;
        double clean = declip_sample (*sample, declip_offset);

        for (int k = 0; k < 3; k++)
          clean -= get_opponent_coefficient (k, c) * noise_plane->pixels[i][k];
        clean += CLAMP (-clean, 0, declip_offset) - CLAMP (clean - 1, 0, declip_offset);
        *sample = (float) (show_noise ? 0.5 + 4 * (*sample - clean) : clean);
      }
  return result;
}

static TestImage *
denoise_image (const TestImage *image, const MrDenoiseSettings *settings,
               const MrEstimates *estimates, bool uses_bilateral)
{
  const NoiseProfile noise =
      denoise_make_noise_profile (settings, MR_GET_ESTIMATES (MrNoiseEstimate, estimates));
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  Plane levels[LEVEL_COUNT + 2], noise_plane = plane_new (owner, 1, 1);

  denoise_build_pyramid (owner, image, noise.declip_offset, levels);
  for (int l = LEVEL_COUNT - 1; l >= 0; l--)
    {
      noise_plane = denoise_shrink_level (owner, &levels[l], NULL, &noise, l, &noise_plane);
      if (uses_bilateral)
        noise_plane = apply_bilateral (owner, &levels[l], &noise, l, &noise_plane);
    }
  return denoise_subtract_noise (image, &noise_plane, noise.declip_offset, settings->show_noise);
}

TestImage *
reference_wavelet_denoise (const TestImage *image, const void *settings,
                           const MrEstimates *estimates)
{
  return denoise_image (image, settings, estimates, false);
}

TestImage *
reference_bilateral_denoise (const TestImage *image, const void *settings,
                             const MrEstimates *estimates)
{
  return denoise_image (image, settings, estimates, true);
}
