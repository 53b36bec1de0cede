/* The reference implementation of the gradient-adaptive filter. It processes whole planes, and uses
 * explicit angles instead of quadratic forms. */
#include <math.h>

#include "filters/gradient-adaptive/gradient-adaptive.h"
#include "filters/noise/curve.h"
#include "tests/reference/blur.h"

#define BAND_COUNT 3

static double
evaluate_variance (const MrAdaptiveSettings *settings, const MrNoiseCurve *noise_curve,
                   double brightness)
{
  const float *knot_brightness = noise_curve->knot_brightness;
  double variances[MR_CURVE_KNOT_COUNT];

  for (int k = 0; k < MR_CURVE_KNOT_COUNT; k++)
    {
      const double sigma = settings->sigma > 0 ? settings->sigma : noise_curve->knot_sigmas[k];

      variances[k] = pow (MAX (sigma * MAX (settings->strength, 1), 0.001) / 255, 2);
    }
  if (255 * brightness <= knot_brightness[0])
    return variances[0];
  for (int k = 1; k < MR_CURVE_KNOT_COUNT; k++)
    if (255 * brightness <= knot_brightness[k])
      return variances[k]
             + (variances[k - 1] - variances[k]) * (knot_brightness[k] - 255 * brightness)
                   / (knot_brightness[k] - knot_brightness[k - 1]);
  return variances[MR_CURVE_KNOT_COUNT - 1];
}

/* Returns a plane with the orientation in components 0 and 1, and the inverse noise variance in
 * 2. */
static Plane
compute_guide (GPtrArray *owner, const Plane *level, const MrAdaptiveSettings *settings,
               const MrNoiseCurve *noise_curve, double gradient_variance)
{
  const Plane guide = plane_new (owner, level->width, level->height);

  for (int i = 0; i < level->width * level->height; i++)
    {
      const double *pixel = level->pixels[i];
      const double variance =
          evaluate_variance (settings, noise_curve, (pixel[0] + pixel[1] + pixel[2]) / 3);
      double xx = 0, xy = 0, yy = 0;

      for (int t = 0; t < 12; t++)
        {
          const int x = i % level->width - t % 2, y = i / level->width - t / 2 % 2, c = t / 4;
          const double p = plane_get_pixel (level, x, y)[c],
                       q = plane_get_pixel (level, x + 1, y)[c],
                       r = plane_get_pixel (level, x, y + 1)[c],
                       s = plane_get_pixel (level, x + 1, y + 1)[c];
          const double gx = (q - p + s - r) / 2, gy = (r - p + s - q) / 2;

          xx += gx * gx / 12;
          xy += gx * gy / 12;
          yy += gy * gy / 12;
        }
      const double normalizer = gradient_variance * variance + (xx + yy) / 64;
      guide.pixels[i][0] = (xx - yy) / normalizer;
      guide.pixels[i][1] = 2 * xy / normalizer;
      guide.pixels[i][2] = 1 / variance;
    }
  return guide;
}

static Plane
compute_band (GPtrArray *owner, const Plane *level)
{
  const Plane band = plane_new (owner, level->width, level->height);

  for (int i = 0; i < band.width * band.height; i++)
    for (int c = 0; c < 3; c++)
      band.pixels[i][c] =
          level->pixels[i][c] - plane_expand (level + 1, i % band.width, i / band.width, c);
  return band;
}

/* Writes the weighted mean around (x, y) to `mean`, for an edge whose normal has `angle`
 * radians. */
static void
smooth_pixel (const Plane *band, int x, int y, double angle, double narrowness, double range,
              double mean[3])
{
  const double *center = plane_get_pixel (band, x, y);
  const double cosine = cos (angle), sine = sin (angle);
  double sums[3] = { 0 }, weight_sum = 0;

  for (int t = 0; t < 25; t++)
    {
      const int dx = t % 5 - 2, dy = t / 5 - 2;
      const double *tap = plane_get_pixel (band, x + dx, y + dy),
                   *opposite = plane_get_pixel (band, x - dx, y - dy);
      double cost = narrowness * pow (dx * cosine + dy * sine, 2);

      for (int c = 0; c < 3; c++)
        cost += pow ((2 * center[c] - tap[c] - opposite[c]) / range, 2) / 3;
      const double weight = dx * dx + dy * dy > 5 || cost > 1
                                ? 0
                                : pow (1 - cost, 2) * exp (-(dx * dx + dy * dy) / (2 * 1.5 * 1.5));
      weight_sum += weight;
      for (int c = 0; c < 3; c++)
        sums[c] += weight * tap[c];
    }
  for (int c = 0; c < 3; c++)
    mean[c] = sums[c] / weight_sum;
}

TestImage *
reference_gradient_adaptive (const TestImage *image, const void *data, const MrEstimates *estimates)
{
  const MrNoiseCurve *noise_curve = MR_GET_ESTIMATES (MrNoiseCurve, estimates);
  static const double band_variances[] = { 0.858, 0.0694, 0.0134 },
                      gradient_variances[] = { 0.0888 / 16, 0.0173, 0.00408 };
  const double background = noise_curve->background;
  const double low_count_weight =
      background > 0 ? (noise_curve->sigma / background - 0.3) / 0.7 : 0;
  const double thresholds[] = { 9 + 18 * CLAMP (low_count_weight, 0, 1), 1, 1.25 };
  const MrAdaptiveSettings *settings = data;
  const double amount =
      settings->sigma > 0 || noise_curve->sigma > 0 ? MIN (settings->strength, 1) : 0;
  const double coarse_ratio = settings->sigma > 0 ? 1 : MAX (noise_curve->coarse_ratio, 1);
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  TestImage *result = image_convert (image, image->format);
  Plane levels[PLANE_MAX_LEVEL_COUNT], change = plane_new (owner, 1, 1);

  levels[0] = plane_new (owner, image->width, image->height);
  for (int i = 0; i < image->width * image->height; i++)
    for (int c = 0; c < 4 && image_get_pixel (image, i, 0)[3] > 1e-6f; c++)
      levels[0].pixels[i][c] = c < 3 ? image_get_pixel (image, i, 0)[c] : 1;
  plane_build_pyramid (owner, levels, BAND_COUNT + 1);
  for (int l = BAND_COUNT - 1; l >= 0; l--)
    {
      const Plane band = compute_band (owner, &levels[l]), coarser = change;
      const Plane guide = compute_guide (owner, &levels[l + 1], settings, noise_curve,
                                         gradient_variances[l] * coarse_ratio * coarse_ratio);
      const Plane blurred = plane_blur (owner, &guide, 2), pooled = plane_blur (owner, &blurred, 2);

      change = plane_new (owner, band.width, band.height);
      for (int i = 0; i < band.width * band.height; i++)
        {
          const int x = i % band.width, y = i / band.width;
          const double u = plane_expand (&pooled, x, y, 0), v = plane_expand (&pooled, x, y, 1);
          const double excess = 4 * MAX (hypot (u, v) - thresholds[l], 0);
          double mean[3];

          smooth_pixel (&band, x, y, atan2 (v, u) / 2, excess / (1 + excess / 2.5),
                        (l ? 14 * coarse_ratio : 12)
                            * sqrt (band_variances[l] / plane_expand (&guide, x, y, 2)),
                        mean);
          for (int c = 0; c < 3; c++)
            change.pixels[i][c] =
                amount * (mean[c] - band.pixels[i][c]) + plane_expand (&coarser, x, y, c);
        }
    }
  for (int i = 0; i < image->width * image->height; i++)
    for (int c = 0; c < 3 && levels[0].pixels[i][3] > 0; c++)
      {
        float *sample = image_get_pixel (result, i, 0) + c;

        *sample =
            (float) CLAMP (*sample + change.pixels[i][c], MIN (*sample, 0), MAX (*sample, 256));
      }
  return result;
}
