#include "tests/support/noise.h"

#include <math.h>

static double
sample_gaussian (GRand *random)
{
  const double radius = sqrt (-2 * log (1 - g_rand_double (random)));

  return radius * cos (2 * G_PI * g_rand_double (random));
}

TestImage *
image_quantize_to_8_bits (const TestImage *image)
{
  TestImage *rounded = image_convert_encoding (image, WORKING_FORMAT);
  float *samples = image_get_pixel (rounded, 0, 0);

  for (size_t i = 0; i < image_get_byte_count (rounded) / sizeof (float); i++)
    samples[i] = roundf (CLAMP (samples[i], 0, 1) * 255) / 255;
  return rounded;
}

TestImage *
image_add_white_noise (const TestImage *clean, double sigma, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (TestImage) noisy = image_convert_encoding (clean, WORKING_FORMAT);

  for (int i = 0; i < clean->width * clean->height; i++)
    for (int c = 0; c < 3; c++)
      image_get_pixel (noisy, i, 0)[c] += (float) (sigma / 255 * sample_gaussian (random));
  return image_quantize_to_8_bits (noisy);
}

/* The noise is correlated by a Gaussian of σ 2 pixels, and does not change the sum of the
 * channels. */
TestImage *
image_add_chroma_noise (const TestImage *clean, double sigma, guint32 seed)
{
  const int radius = 6;
  const double scale = sigma / 255 / sqrt (4 * G_PI * 2 / 3);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (TestImage) noisy = image_convert_encoding (clean, WORKING_FORMAT);

  for (int i = 0; i < clean->width * clean->height; i++)
    {
      const MrRect area = mr_rect_intersect (
          mr_rect_grow ((MrRect){ i % clean->width, i / clean->width, 1, 1 }, radius),
          (MrRect){ 0, 0, clean->width, clean->height });
      double color[3];

      for (int c = 0; c < 3; c++)
        color[c] = sample_gaussian (random);
      for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
          {
            const int dx = x - i % clean->width, dy = y - i / clean->width;
            const double weight = scale * exp (-(dx * dx + dy * dy) / 8.0);

            for (int c = 0; c < 3; c++)
              image_get_pixel (noisy, x, y)[c] +=
                  (float) (weight * (color[c] - (color[0] + color[1] + color[2]) / 3));
          }
    }
  return image_add_white_noise (noisy, sigma / 2, seed + 1);
}

static int
sample_poisson (GRand *random, double mean)
{
  const double limit = exp (-mean);
  double product = g_rand_double (random);
  int count = 0;

  if (mean > 30)
    return (int) lround (mean + sqrt (mean) * sample_gaussian (random));
  for (; product > limit; count++)
    product *= g_rand_double (random);
  return count;
}

TestImage *
image_add_photon_noise (const TestImage *clean, double white_count, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  TestImage *noisy = image_convert_encoding (clean, WORKING_FORMAT);

  for (int i = 0; i < clean->width * clean->height; i++)
    {
      float *pixel = image_get_pixel (noisy, i, 0);
      const bool is_gray = pixel[0] == pixel[1] && pixel[1] == pixel[2];

      for (int c = 0; c < 3; c++)
        pixel[c] = c && is_gray
                       ? pixel[0]
                       : (float) (sample_poisson (random, pixel[c] * white_count) / white_count);
    }
  return noisy;
}

TestImage *
image_generate_disk (int side, double radius, double brightness, double background)
{
  TestImage *image = image_new_flat (side, side, 0);

  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      {
        const double coverage = (radius - hypot (x - side / 2.0, y - side / 2.0)) / 4;

        image_set_gray (image, x, y,
                        (float) (background + (brightness - background) * CLAMP (coverage, 0, 1)));
      }
  return image;
}

TestImage *
image_generate_artwork (int side, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (TestImage) image = image_new_flat (side, side, 0.6f);

  for (int shape = 0; shape < 16; shape++)
    {
      double random_values[7];

      for (int i = 0; i < 7; i++)
        random_values[i] = g_rand_double (random);
      for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
          {
            const double dx = x - random_values[0] * side, dy = y - random_values[1] * side;
            const double coverage =
                shape % 4 == 3
                    ? 1 + 3 * random_values[2]
                          - fabs (dx * cos (7 * random_values[3]) + dy * sin (7 * random_values[3]))
                    : side * (0.04 + 0.25 * random_values[2]) - hypot (dx, dy);

            for (int c = 0; c < 3; c++)
              image_get_pixel (image, x, y)[c] +=
                  (float) (CLAMP (coverage, 0, 1)
                           * (0.1 + 0.8 * random_values[4 + c] - image_get_pixel (image, x, y)[c]));
          }
    }
  return image_quantize_to_8_bits (image);
}
