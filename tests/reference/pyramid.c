#include "tests/reference/pyramid.h"

#include <math.h>

Plane
plane_new (GPtrArray *owner, int width, int height)
{
  g_ptr_array_add (owner, g_new0 (double, 4 * (size_t) width * height));
  return (Plane){ width, height, owner->pdata[owner->len - 1] };
}

double *
plane_get_pixel (const Plane *plane, int x, int y)
{
  return plane->pixels[reference_mirror_index (y, plane->height) * plane->width
                       + reference_mirror_index (x, plane->width)];
}

Plane
plane_reduce (GPtrArray *owner, const Plane *fine)
{
  static const double taps[] = { 0.125, 0.375, 0.375, 0.125 };
  const Plane coarse = plane_new (owner, (fine->width + 1) / 2, (fine->height + 1) / 2);

  for (int i = 0; i < coarse.width * coarse.height; i++)
    for (int t = 0; t < 16; t++)
      for (int c = 0; c < 4; c++)
        coarse.pixels[i][c] += taps[t % 4] * taps[t / 4]
                               * plane_get_pixel (fine, i % coarse.width * 2 - 1 + t % 4,
                                                  i / coarse.width * 2 - 1 + t / 4)[c];
  return coarse;
}

double
plane_expand (const Plane *coarse, int x, int y, int channel)
{
  const int far_x = x / 2 + (x % 2 ? 1 : -1), far_y = y / 2 + (y % 2 ? 1 : -1);

  return (9 * plane_get_pixel (coarse, x / 2, y / 2)[channel]
          + 3 * plane_get_pixel (coarse, far_x, y / 2)[channel]
          + 3 * plane_get_pixel (coarse, x / 2, far_y)[channel]
          + plane_get_pixel (coarse, far_x, far_y)[channel])
         / 16;
}

void
plane_build_pyramid (GPtrArray *owner, Plane levels[PLANE_MAX_LEVEL_COUNT], int level_count)
{
  const int top_level = level_count + 1;

  for (int level = 1; level <= top_level; level++)
    levels[level] = plane_reduce (owner, &levels[level - 1]);
  for (int level = top_level; level >= 0; level--)
    for (int i = 0; i < levels[level].width * levels[level].height; i++)
      for (int c = 0; c < 3; c++)
        {
          double *pixel = levels[level].pixels[i];

          pixel[c] = pixel[3] > 0        ? pixel[c] / pixel[3]
                     : level < top_level ? plane_expand (
                           &levels[level + 1], i % levels[level].width, i / levels[level].width, c)
                                         : 0;
        }
}

int
plane_count_levels (int width, int height, int max_top_side)
{
  int level_count = 1;

  while (MAX (width, height) > max_top_side << (level_count - 1))
    level_count++;
  return level_count;
}

double
compress_above_white (double value)
{
  return value > 1 ? 1 + log (value) : value;
}

double
decompress_above_white (double value)
{
  return value > 1 ? exp (value - 1) : value;
}
