/* Reference fusion, with a complete Laplacian pyramid and a complete weight pyramid for each
 * frame. */
#include <math.h>

#include "filters/fuse/fuse.h"
#include "tests/reference/pyramid.h"
#include "tests/reference/rolloff.h"

static double
compute_pixel_weight (const MrFuseSettings *settings, const double *pixel)
{
  const double distance = (pixel[0] + pixel[1] + pixel[2]) / 3 - settings->brightness;
  double channel_variance = 0;

  if (settings->is_focus)
    return pixel[3];
  for (int c = 0; c < 3; c++)
    channel_variance += pow (pixel[c] - pixel[(c + 1) % 3], 2);
  return pixel[3]
         * fmax (exp (-0.5 * pow (distance / 0.2, 2))
                     * pow (sqrt (fmin (channel_variance, 2) + 1e-3), settings->saturation),
                 0x1p-24);
}

/* Adds a level's band times its weight, and that weight, to `sums`, and the level's channel range
 * times the weight to `ranges`. `coarser` and `ranges` may be NULL. */
static void
add_band (GPtrArray *owner, const Plane *level, const Plane *coarser, const Plane *weights,
          double power, bool penalizes_invalid_pixels, const Plane *sums, const Plane *ranges)
{
  const int width = level->width, pixel_count = width * level->height;
  const Plane band = plane_new (owner, width, level->height);

  for (int i = 0; i < pixel_count; i++)
    for (int c = 0; c < 3; c++)
      {
        band.pixels[i][c] =
            level->pixels[i][c] - (coarser ? plane_expand (coarser, i % width, i / width, c) : 0);
        band.pixels[i][3] += pow (band.pixels[i][c], 2) / 3;
      }

  const Plane averaged = plane_reduce (owner, &band);
  for (int i = 0; i < pixel_count; i++)
    {
      const double energy =
          coarser ? fmin (plane_expand (&averaged, i % width, i / width, 3), 1) + 1e-11 : 1;
      const double weight =
          weights->pixels[i][0] * pow (energy, power)
          * (penalizes_invalid_pixels ? pow (weights->pixels[i][0], 7) + 1e-4 : 1);

      for (int c = 0; c < 4; c++)
        sums->pixels[i][c] += weight * (c < 3 ? band.pixels[i][c] : 1);
      double range[2];
      reference_get_range (level->pixels[i], range);
      for (int end = 0; ranges && end < 2; end++)
        ranges->pixels[i][end] += weight * range[end];
    }
}

static void
add_frame (const TestImage *stack, int frame, const MrFuseSettings *settings, int level_count,
           const Plane *sums, const Plane *ranges, TestImage *result)
{
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  const Plane decoded = plane_new (owner, result->width, result->height);
  const Plane finest = plane_new (owner, result->width, result->height);
  Plane levels[PLANE_MAX_LEVEL_COUNT] = { finest };
  Plane weights = plane_new (owner, result->width, result->height);
  const double ceiling = settings->is_focus ? INFINITY : 1;

  for (int i = 0; i < result->width * result->height; i++)
    {
      const float *pixel = image_get_pixel (stack, i, frame * result->height);

      for (int c = 0; c < 4; c++)
        {
          decoded.pixels[i][c] = c < 3 ? compress_above_white (pixel[c]) : pixel[3];
          finest.pixels[i][c] = (c < 3 ? fmin (decoded.pixels[i][c], ceiling) : 1) * pixel[3];
        }
      weights.pixels[i][0] = compute_pixel_weight (settings, decoded.pixels[i]);
      image_get_pixel (result, i, 0)[3] = fmaxf (image_get_pixel (result, i, 0)[3], pixel[3]);
    }
  plane_build_pyramid (owner, levels, level_count);
  for (int i = 0; i < result->width * result->height; i++)
    for (int c = 0; c < 3 && decoded.pixels[i][3] > 0; c++)
      finest.pixels[i][c] = decoded.pixels[i][c];
  for (int l = 0; l < level_count; l++)
    {
      add_band (owner, &levels[l], l + 1 < level_count ? &levels[l + 1] : NULL, &weights,
                settings->is_focus ? 4 : settings->contrast / 2, settings->is_focus && l > 0,
                &sums[l], l == 0 ? ranges : NULL);
      weights = plane_reduce (owner, &weights);
    }
}

TestImage *
reference_fuse (const TestImage *stack, const void *data,
                const MrEstimates *estimates G_GNUC_UNUSED)
{
  const MrFuseSettings *settings = data;
  const int width = stack->width, height = stack->height / settings->frames;
  const int automatic_level_count = settings->is_focus ? 7 : plane_count_levels (width, height, 8);
  const int level_count = MIN (settings->levels ? settings->levels : automatic_level_count,
                               plane_count_levels (width, height, 1));
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  TestImage *result = image_crop (stack, (MrRect){ 0, 0, width, height });
  Plane sums[PLANE_MAX_LEVEL_COUNT] = { plane_new (owner, width, height) };
  const Plane ranges = plane_new (owner, width, height);

  for (int l = 1; l < PLANE_MAX_LEVEL_COUNT; l++)
    sums[l] = plane_reduce (owner, &sums[l - 1]);
  for (int frame = 0; frame < settings->frames; frame++)
    add_frame (stack, frame, settings, level_count, sums, &ranges, result);
  for (int l = level_count - 1; l >= 0; l--)
    for (int i = 0; i < sums[l].width * sums[l].height; i++)
      for (int c = 0; c < 3; c++)
        {
          double *sum = sums[l].pixels[i];

          sum[c] = (sum[3] > 0 ? sum[c] / sum[3] : 0)
                   + (l + 1 < level_count
                          ? plane_expand (&sums[l + 1], i % sums[l].width, i / sums[l].width, c)
                          : 0);
        }
  for (int i = 0; i < width * height; i++)
    {
      double *sum = sums[0].pixels[i];

      if (sum[3] == 0)
        continue;
      reference_roll_off_blended (
          sum, (double[]){ ranges.pixels[i][0] / sum[3], ranges.pixels[i][1] / sum[3] },
          REFERENCE_DISPLAY_CEILING);
      for (int c = 0; c < 3; c++)
        image_get_pixel (result, i, 0)[c] = (float) decompress_above_white (sum[c]);
    }
  return result;
}
