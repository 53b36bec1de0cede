/* Burt and Adelson's spline in its published form, with a Laplacian pyramid for each image. It
 * requires a mask, and the same alpha in both images. */
#include "filters/blend/blend.h"
#include "filters/common/tonal-range.h"
#include "tests/reference/pyramid.h"
#include "tests/reference/rolloff.h"

/* `inputs` stacks the input, the aux and the mask. */
TestImage *
reference_blend (const TestImage *inputs, const void *data, const MrEstimates *estimates)
{
  const MrBlendSettings *settings = data;
  const double peak = MR_GET_ESTIMATES (MrTonalRange, estimates)->peak;
  const int width = inputs->width, height = inputs->height / 3;
  const int level_count = settings->levels
                              ? MIN (settings->levels, plane_count_levels (width, height, 1))
                              : plane_count_levels (width, height, 16);
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  TestImage *result = image_crop (inputs, (MrRect){ 0, 0, width, height });
  Plane pyramids[3][PLANE_MAX_LEVEL_COUNT], sum = { 0 };

  for (int image_index = 0; image_index < 3; image_index++)
    {
      pyramids[image_index][0] = plane_new (owner, width, height);
      for (int i = 0; i < width * height; i++)
        for (int c = 0; c < 4; c++)
          pyramids[image_index][0].pixels[i][c] =
              (double) image_get_pixel (inputs, i, image_index * height)[3]
              * (c < 3 ? compress_above_white (image_get_pixel (inputs, i, image_index * height)[c])
                       : 1);
      plane_build_pyramid (owner, pyramids[image_index], level_count);
    }
  for (int level = level_count - 1; level >= 0; level--)
    {
      const Plane coarser = sum, *mask = &pyramids[2][level];

      sum = plane_new (owner, mask->width, mask->height);
      for (int i = 0; i < 3 * sum.width * sum.height; i++)
        {
          const int index = i / 3, c = i % 3, x = index % sum.width, y = index / sum.width;

          for (int image_index = 0; image_index < 2; image_index++)
            sum.pixels[index][c] +=
                (image_index ? mask->pixels[index][0] : 1 - mask->pixels[index][0])
                * (pyramids[image_index][level].pixels[index][c]
                   - (coarser.pixels ? plane_expand (&pyramids[image_index][level + 1], x, y, c)
                                     : 0));
          sum.pixels[index][c] += coarser.pixels ? plane_expand (&coarser, x, y, c) : 0;
        }
    }
  for (int i = 0; i < width * height; i++)
    {
      const double weight = pyramids[2][0].pixels[i][0];
      double mixed[3], range[2];

      for (int c = 0; c < 3; c++)
        mixed[c] =
            (1 - weight) * pyramids[0][0].pixels[i][c] + weight * pyramids[1][0].pixels[i][c];
      reference_get_range (mixed, range);
      reference_roll_off_blended (sum.pixels[i], range,
                                  (ReferenceCeiling){ 1, 4 * MAX (peak - 1, 0) });
      for (int c = 0; c < 3 && image_get_pixel (result, i, 0)[3] > 0; c++)
        image_get_pixel (result, i, 0)[c] = (float) decompress_above_white (sum.pixels[i][c]);
    }
  return result;
}
