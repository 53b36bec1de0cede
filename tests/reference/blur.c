#include "tests/reference/blur.h"

Plane
plane_blur (GPtrArray *owner, const Plane *plane, int radius)
{
  static const double binomials[2][5] = { { 0, 4, 8, 4, 0 }, { 1, 4, 6, 4, 1 } };
  const double *taps = binomials[radius - 1];
  const Plane blurred = plane_new (owner, plane->width, plane->height);

  for (int i = 0; i < plane->width * plane->height; i++)
    for (int t = 0; t < 25; t++)
      {
        const double *pixel =
            plane_get_pixel (plane, i % plane->width + t % 5 - 2, i / plane->width + t / 5 - 2);

        for (int c = 0; c < 4; c++)
          blurred.pixels[i][c] += taps[t % 5] * taps[t / 5] / 256 * pixel[c];
      }
  return blurred;
}
