/* The exact filter: every coefficient comes from a remapping around its own Gaussian value. */
#include <math.h>

#include "tests/reference/reference.h"
#include "tests/reference/tone.h"

/* The weights of the full-size pixels in one coarse pixel, along one axis. */
typedef struct
{
  int first, last;
  double *taps; /* one for every full-size pixel */
} Footprint;

typedef struct
{
  int size[MR_MAX_LEVELS];
  Footprint *pixels[MR_MAX_LEVELS];
} Axis;

typedef struct
{
  const MrLaplacianSettings *settings;
  int width, level_count;
  Axis x_axis, y_axis;
  ReferenceTone tone;
  double *intensity, *weight, *remapped;
} ReferenceFilter;

static void
axis_init (Axis *axis, int size, int level_count)
{
  static const double taps[] = { 0.125, 0.375, 0.375, 0.125 };

  for (int level = 0; level < level_count; level++)
    {
      axis->size[level] = level ? (axis->size[level - 1] + 1) / 2 : size;
      axis->pixels[level] = g_new0 (Footprint, axis->size[level]);
      for (int i = 0; i < axis->size[level]; i++)
        {
          Footprint *footprint = &axis->pixels[level][i];

          *footprint = (Footprint){ level ? size : i, level ? 0 : i, g_new0 (double, size) };
          footprint->taps[i] = level == 0;
          for (int t = 0; level > 0 && t < 4; t++)
            {
              const Footprint *child =
                  &axis->pixels[level - 1]
                               [reference_mirror_index (2 * i - 1 + t, axis->size[level - 1])];

              g_assert (child->taps);
              footprint->first = MIN (footprint->first, child->first);
              footprint->last = MAX (footprint->last, child->last);
              for (int x = child->first; x <= child->last; x++)
                footprint->taps[x] += taps[t] * child->taps[x];
            }
        }
    }
}

static void
axis_clear (Axis *axis, int level_count)
{
  for (int level = 0; level < level_count; level++)
    {
      for (int i = 0; i < axis->size[level]; i++)
        g_free (axis->pixels[level][i].taps);
      g_free (axis->pixels[level]);
    }
}

/* Returns the alpha-weighted Gaussian pyramid of `values` at pixel (`x`, `y`) of `level`. */
static double
get_gaussian_value (const ReferenceFilter *filter, const double *values, int level, int x, int y)
{
  const Footprint *x_footprint = &filter->x_axis.pixels[level][x],
                  *y_footprint = &filter->y_axis.pixels[level][y];
  double sum = 0, total_weight = 0;

  for (int v = y_footprint->first; v <= y_footprint->last; v++)
    for (int u = x_footprint->first; u <= x_footprint->last; u++)
      {
        const double weight =
            x_footprint->taps[u] * y_footprint->taps[v] * filter->weight[v * filter->width + u];
        sum += weight * values[v * filter->width + u];
        total_weight += weight;
      }
  return total_weight > 0 ? sum / total_weight : 0;
}

/* In an expansion, parent 0 has the weight 3/4 and parent 1 has 1/4. */
static int
get_parent_index (const Axis *axis, int level, int index, int parent_number)
{
  return reference_mirror_index (index / 2 + parent_number * (index % 2 ? 1 : -1),
                                 axis->size[level + 1]);
}

static double
get_parent_weight (int parent_number)
{
  return (parent_number % 2 ? 0.25 : 0.75) * (parent_number / 2 ? 0.25 : 0.75);
}

static void
remap_around (ReferenceFilter *filter, double center, int level, int x, int y)
{
  const Footprint *x_footprint[2], *y_footprint[2];

  for (int parent_number = 0; parent_number < 2; parent_number++)
    {
      x_footprint[parent_number] =
          &filter->x_axis
               .pixels[level + 1][get_parent_index (&filter->x_axis, level, x, parent_number)];
      y_footprint[parent_number] =
          &filter->y_axis
               .pixels[level + 1][get_parent_index (&filter->y_axis, level, y, parent_number)];
    }
  for (int v = MIN (y_footprint[0]->first, y_footprint[1]->first);
       v <= MAX (y_footprint[0]->last, y_footprint[1]->last); v++)
    for (int u = MIN (x_footprint[0]->first, x_footprint[1]->first);
         u <= MAX (x_footprint[0]->last, x_footprint[1]->last); u++)
      {
        const double contrast = filter->intensity[v * filter->width + u] - center;
        const double contrast_in_sigmas = contrast / filter->settings->threshold;

        filter->remapped[v * filter->width + u] =
            contrast * exp (-contrast_in_sigmas * contrast_in_sigmas / 2);
      }
}

static double
compute_coefficient (ReferenceFilter *filter, int level, int x, int y)
{
  const double center = get_gaussian_value (filter, filter->intensity, level, x, y),
               gain = reference_get_gain (&filter->tone, level, center);
  const double noise = filter->settings->noise_guard / 255 * (level ? pow (2, -level - 1) : 1);

  remap_around (filter, center, level, x, y);
  double detail = get_gaussian_value (filter, filter->remapped, level, x, y);
  for (int p = 0; p < 4; p++)
    detail -= get_parent_weight (p)
              * get_gaussian_value (filter, filter->remapped, level + 1,
                                    get_parent_index (&filter->x_axis, level, x, p % 2),
                                    get_parent_index (&filter->y_axis, level, y, p / 2));
  return gain * detail
         * (gain > 0 && noise > 0 ? detail * detail / (detail * detail + noise * noise) : 1);
}

static double *
collapse_pyramid (ReferenceFilter *filter)
{
  const int top = filter->level_count - 1;
  double *coarse = g_new0 (double, (size_t) filter->x_axis.size[top] * filter->y_axis.size[top]);

  for (int level = top - 1; level >= 0; level--)
    {
      const int width = filter->x_axis.size[level], height = filter->y_axis.size[level];
      double *fine = g_new0 (double, (size_t) width *height);

      for (int i = 0; i < width * height; i++)
        {
          fine[i] = compute_coefficient (filter, level, i % width, i / width);
          for (int p = 0; p < 4; p++)
            fine[i] += get_parent_weight (p)
                       * coarse[get_parent_index (&filter->y_axis, level, i / width, p / 2)
                                    * filter->x_axis.size[level + 1]
                                + get_parent_index (&filter->x_axis, level, i % width, p % 2)];
        }
      g_free (coarse);
      coarse = fine;
    }
  return coarse;
}

static int
count_levels (int requested, int longer_side)
{
  int level_count = 2;

  for (int size = (longer_side + 1) / 2;
       level_count < (requested ? requested : 16) && size > (requested ? 1 : 4);
       size = (size + 1) / 2)
    level_count++;
  return level_count;
}

TestImage *
reference_local_laplacian (const TestImage *image, const void *settings,
                           const MrEstimates *estimates)
{
  const int pixel_count = image->width * image->height;
  g_autofree double *planes = g_new0 (double, 3 * (size_t) pixel_count);
  ReferenceFilter filter = { .settings = settings,
                             .width = image->width,
                             .intensity = planes,
                             .weight = planes + pixel_count,
                             .remapped = planes + 2 * (size_t) pixel_count };
  TestImage *result = image_convert (image, image->format);
  double red, green, blue;

  babl_space_get_rgb_luminance (babl_format_get_space (image->format), &red, &green, &blue);
  filter.tone = reference_tone_new (settings, estimates, (double[]){ red, 1 - red - blue, blue });
  filter.level_count = count_levels (filter.settings->levels, MAX (image->width, image->height));
  axis_init (&filter.x_axis, image->width, filter.level_count);
  axis_init (&filter.y_axis, image->height, filter.level_count);
  for (int i = 0; i < pixel_count; i++)
    {
      filter.intensity[i] = reference_get_intensity (&filter.tone, image_get_pixel (image, i, 0));
      filter.weight[i] = image_get_pixel (image, i, 0)[3];
    }

  g_autofree double *change = collapse_pyramid (&filter);
  for (int i = 0; i < pixel_count; i++)
    if (filter.weight[i] > 0)
      reference_finish_pixel (&filter.tone, change[i], image_get_pixel (result, i, 0));
  axis_clear (&filter.x_axis, filter.level_count);
  axis_clear (&filter.y_axis, filter.level_count);
  return result;
}
