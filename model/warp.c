#include "model/warp.h"

#include <math.h>

/* Starting a thread costs about as much as resampling this many pixels. */
#define THREAD_COST 4096

typedef struct
{
  GeglMatrix3 inverse;
  GeglBuffer *source, *destination;
  GeglAbyssPolicy abyss;
} WarpContext;

static void
get_corner (const GeglRectangle *rect, int index, double corner[2])
{
  corner[0] = rect->x + (index & 1 ? rect->width : 0);
  corner[1] = rect->y + (index & 2 ? rect->height : 0);
}

GeglRectangle
mr_warp_get_bounds (const GeglMatrix3 *matrix, const GeglRectangle *rect,
                    const GeglRectangle *limit)
{
  double low[2] = { INFINITY, INFINITY }, high[2] = { -INFINITY, -INFINITY }, limit_min[2],
         limit_max[2];

  get_corner (limit, 0, limit_min);
  get_corner (limit, 3, limit_max);
  for (int i = 0; i < 4; i++)
    {
      double transformed[2];

      get_corner (rect, i, transformed);
      gegl_matrix3_transform_point (matrix, &transformed[0], &transformed[1]);
      for (int axis = 0; axis < 2; axis++)
        {
          const double position = fmin (fmax (transformed[axis], limit_min[axis]), limit_max[axis]);

          low[axis] = fmin (low[axis], floor (position));
          high[axis] = fmax (high[axis], ceil (position));
        }
    }
  return (GeglRectangle){ (int) low[0], (int) low[1], (int) (high[0] - low[0]),
                          (int) (high[1] - low[1]) };
}

double
mr_warp_get_max_displacement (const GeglMatrix3 *matrix, const GeglRectangle *rect)
{
  double max_displacement = 0;

  for (int i = 0; i < 4; i++)
    {
      double corner[2], transformed[2];

      get_corner (rect, i, corner);
      get_corner (rect, i, transformed);
      gegl_matrix3_transform_point (matrix, &transformed[0], &transformed[1]);
      max_displacement =
          fmax (max_displacement, hypot (transformed[0] - corner[0], transformed[1] - corner[1]));
    }
  return max_displacement;
}

static float
lerp (float a, float b, float weight)
{
  return a + weight * (b - a);
}

/* Fills `output`, which covers `output_rect`, from `block`, which holds the source pixels in
 * `block_rect`. GEGL's samplers take ten times as long. */
static void
interpolate_bilinear (const WarpContext *warp, const float *block, const GeglRectangle *block_rect,
                      int channel_count, float *output, const GeglRectangle *output_rect)
{
  const int stride = block_rect->width * channel_count;

  for (int y = output_rect->y; y < output_rect->y + output_rect->height; y++)
    for (int x = output_rect->x; x < output_rect->x + output_rect->width; x++)
      {
        double position[] = { x + 0.5, y + 0.5 };

        gegl_matrix3_transform_point (&warp->inverse, &position[0], &position[1]);

        const double u = position[0] - 0.5 - block_rect->x, v = position[1] - 0.5 - block_rect->y;
        /* These comparisons map a NaN coordinate to 0. */
        const float source_x = u > 0 ? (float) MIN (u, block_rect->width - 1) : 0;
        const float source_y = v > 0 ? (float) MIN (v, block_rect->height - 1) : 0;
        const int column = MIN ((int) source_x, block_rect->width - 2);
        const int row = MIN ((int) source_y, block_rect->height - 2);
        const float *upper = block + (size_t) row * stride + column * channel_count,
                    *lower = upper + stride;

        for (int c = 0; c < channel_count; c++)
          *output++ = lerp (lerp (upper[c], upper[c + channel_count], source_x - (float) column),
                            lerp (lower[c], lower[c + channel_count], source_x - (float) column),
                            source_y - (float) row);
      }
}

static GeglRectangle
expand_rect (GeglRectangle rect, int margin)
{
  return (GeglRectangle){ rect.x - margin, rect.y - margin, rect.width + 2 * margin,
                          rect.height + 2 * margin };
}

static const Babl *
get_working_format (const Babl *format)
{
  if (!(babl_get_model_flags (format) & BABL_MODEL_FLAG_GRAY))
    return babl_format_with_space ("RaGaBaA float", format);
  return babl_format_with_space (babl_format_has_alpha (format) ? "YaA float" : "Y float", format);
}

static void
warp_area (const GeglRectangle *area, void *data)
{
  const WarpContext *warp = data;
  const Babl *format = get_working_format (gegl_buffer_get_format (warp->destination));
  const int channel_count = babl_format_get_n_components (format);
  const GeglRectangle source_limit = expand_rect (*gegl_buffer_get_extent (warp->source), 1);
  GeglBufferIterator *iterator = gegl_buffer_iterator_new (warp->destination, area, 0, format,
                                                           GEGL_ACCESS_WRITE, GEGL_ABYSS_NONE, 1);

  while (gegl_buffer_iterator_next (iterator))
    {
      const GeglRectangle *tile = &iterator->items[0].roi;
      const GeglRectangle block_rect =
          expand_rect (mr_warp_get_bounds (&warp->inverse, tile, &source_limit), 1);
      g_autofree float *block =
          g_new (float, (size_t) block_rect.width *block_rect.height *channel_count);

      gegl_buffer_get (warp->source, &block_rect, 1, format, block, GEGL_AUTO_ROWSTRIDE,
                       warp->abyss);
      interpolate_bilinear (warp, block, &block_rect, channel_count, iterator->items[0].data, tile);
    }
}

void
mr_warp_pixels (const GeglMatrix3 *matrix, GeglBuffer *source, GeglAbyssPolicy abyss,
                GeglBuffer *destination, const GeglRectangle *rect)
{
  WarpContext warp = { *matrix, source, destination, abyss };

  gegl_matrix3_invert (&warp.inverse);
  gegl_parallel_distribute_area (rect, THREAD_COST, GEGL_SPLIT_STRATEGY_AUTO, warp_area, &warp);
}
