#include "model/layer-distance.h"

#include <math.h>

#define GRID_SIZE 24 /* samples per axis */
#define SAMPLE_COUNT (GRID_SIZE * GRID_SIZE)
#define INDEX_DISTANCE_EV 0.1 /* the distance added per layer index */
#define MIN_LUMINANCE 1e-4    /* linear */
#define TIE_TOLERANCE 1e-3    /* keeps rounding errors from breaking ties */
#define MAX_DISTANCE 1e3      /* replaces a non-overlapping pair's infinity */

/* Returns the alpha-weighted mean of log2 luminance over a grid of samples. */
static double
measure_mean_ev (GeglBuffer *pixels)
{
  const GeglRectangle *rect = gegl_buffer_get_extent (pixels);
  const Babl *format = gegl_buffer_get_format (pixels);
  const int bytes_per_pixel = babl_format_get_bytes_per_pixel (format);
  g_autofree guint8 *samples = g_malloc_n (SAMPLE_COUNT, bytes_per_pixel);
  double luminance_alpha[SAMPLE_COUNT][2], sum = 0, weight_sum = 0;

  for (int i = 0; i < SAMPLE_COUNT; i++)
    gegl_buffer_get (
        pixels,
        GEGL_RECTANGLE (
            rect->x + (int) ((i % GRID_SIZE + 0.5) / GRID_SIZE * rect->width),
            rect->y + (int) ((floor ((double) i / GRID_SIZE) + 0.5) / GRID_SIZE * rect->height), 1,
            1),
        1, format, samples + i * bytes_per_pixel, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  /* For doubles, babl skips its search for a fast path, which takes longer than the conversion. */
  babl_process (babl_fish (format, babl_format_with_space ("YA double", format)), samples,
                luminance_alpha, SAMPLE_COUNT);
  for (int i = 0; i < SAMPLE_COUNT; i++)
    if (isfinite (luminance_alpha[i][0] * luminance_alpha[i][1]))
      {
        sum += luminance_alpha[i][1] * log2 (fmax (luminance_alpha[i][0], MIN_LUMINANCE));
        weight_sum += luminance_alpha[i][1];
      }
  return weight_sum > 0 ? sum / weight_sum : log2 (MIN_LUMINANCE);
}

double *
mr_compute_layer_distances (const MrLayers *layers)
{
  const int layer_count = layers->layer_count;
  g_autofree double *mean_ev = g_new (double, layer_count);
  double *distances = g_new (double, layer_count *layer_count);

  for (int i = 0; i < layer_count; i++)
    mean_ev[i] = measure_mean_ev (layers->items[i].pixels);
  for (int i = 0; i < layer_count; i++)
    for (int j = 0; j < layer_count; j++)
      distances[i * layer_count + j] =
          gegl_rectangle_intersect (NULL, gegl_buffer_get_extent (layers->items[i].pixels),
                                    gegl_buffer_get_extent (layers->items[j].pixels))
              ? fabs (mean_ev[i] - mean_ev[j]) + INDEX_DISTANCE_EV * ABS (i - j)
              : INFINITY;
  return distances;
}

int
mr_find_medoid_layer (const double *distances, int layer_count)
{
  double min_sum = INFINITY;
  int medoid_index = 0;

  for (int i = 0; i < layer_count; i++)
    {
      double sum = 0;

      for (int j = 0; j < layer_count; j++)
        sum += fmin (distances[i * layer_count + j], MAX_DISTANCE);
      if (sum < min_sum + TIE_TOLERANCE)
        {
          min_sum = sum;
          medoid_index = i;
        }
    }
  return medoid_index;
}
