#include "tests/support/scenes.h"

#include <math.h>

#include "core/view.h"

static void
draw_random_disc (TestImage *image, GRand *random)
{
  const double size = MAX (image->width, image->height);
  const double center_x = g_rand_double (random) * image->width,
               center_y = g_rand_double (random) * image->height;
  const double radius = size * g_rand_double_range (random, 0.03, 0.2);
  const double period = exp (g_rand_double_range (random, 0, 2.5)),
               contrast = g_rand_double_range (random, 0, 0.08);
  const double brightness = g_rand_double_range (random, 0.2, 0.8);
  double color[3];

  for (int c = 0; c < 3; c++)
    color[c] = brightness + g_rand_double_range (random, -0.1, 0.1);
  for (int y = (int) MAX (center_y - radius, 0); y < MIN (center_y + radius, image->height); y++)
    for (int x = (int) MAX (center_x - radius, 0); x < MIN (center_x + radius, image->width); x++)
      for (int c = 0; c < 3 && hypot (x - center_x, y - center_y) < radius; c++)
        image_get_pixel (image, x, y)[c] =
            (float) (color[c]
                     + contrast * sin (x / period + sin (y / (3 * period))) * cos (y / period));
}

TestImage *
image_generate_scene (int width, int height, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  TestImage *image = image_new_flat (width, height, 0);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      for (int c = 0; c < 3; c++)
        image_get_pixel (image, x, y)[c] = (float) (0.45 + 0.12 * c + 0.2 * y / height);
  for (int i = 0; i < 14; i++)
    draw_random_disc (image, random);
  return image;
}

TestImage *
generate_tone_variant (const TestImage *image, int index)
{
  const int sample_count = index > 0 ? image_count_samples (image) : 0;
  const int channel_count = babl_format_get_n_components (image->format),
            color_count = channel_count - !!babl_format_has_alpha (image->format);
  const float amount = 0.3f * (float) index / (float) (index + 1) * (index % 2 ? 1.0f : -1.0f);
  TestImage *variant = image_crop (image, (MrRect){ 0, 0, image->width, image->height });
  g_autofree float *samples = g_new (float, sample_count);

  if (sample_count == 0)
    return variant;
  babl_process (babl_fish (image_get_sample_format (image), "Y float"), image->pixels, samples,
                sample_count);
  for (float *pixel = samples; pixel < samples + sample_count; pixel += channel_count)
    for (int c = 0; c < color_count; c++)
      {
        const float value = CLAMP (pixel[c], 0, 1);
        pixel[c] += amount * value * (1 - value) * (2 * value - 1);
      }
  babl_process (babl_fish ("Y float", image_get_sample_format (image)), samples, variant->pixels,
                sample_count);
  return variant;
}

TestImage *
generate_tone_variant_stack (const TestImage *image, int frame_count)
{
  TestImage *stack = image_new (image->width, image->height * frame_count, image->format);

  for (int i = 0; i < frame_count; i++)
    {
      g_autoptr (TestImage) variant = generate_tone_variant (image, i);
      image_paste (stack, variant, 0, i * image->height);
    }
  return stack;
}

TestImage *
image_apply_exposure (const TestImage *image, double stops)
{
  g_autoptr (TestImage) linear = image_convert_encoding (image, "RGBA float");

  for (int i = 0; i < linear->width * linear->height; i++)
    for (int c = 0; c < 3; c++)
      image_get_pixel (linear, i, 0)[c] =
          (float) fmin (image_get_pixel (linear, i, 0)[c] * exp2 (stops), 1);
  return image_convert (linear, image->format);
}

TestImage *
generate_full_range_scene (int width, int height)
{
  static const float sky_color[] = { 0.945f, 0.93f, 0.84f };
  TestImage *scene = image_generate_scene (width, height, 11);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const float texture =
            (float) (sin (x / 1.3) * sin (y / 2.1) + sin (x / 11.0 + y / 17.0)) / 2;
        const bool is_sky = x > 3 * width / 4 || y % 16 == 0;
        const bool is_shadow = x < width / 4 || y % 16 == 8;

        for (int c = 0; c < 3 && (is_sky || is_shadow); c++)
          image_get_pixel (scene, x, y)[c] =
              is_shadow ? 0.08f + 0.035f * texture : sky_color[c] + 0.015f * texture;
      }
  return scene;
}

/* Applies a Gaussian of `sigma` pixels along the rows and transposes the result, so that two calls
 * make a two-dimensional blur. */
static TestImage *
blur_rows_and_transpose (const TestImage *image, double sigma)
{
  const int radius = (int) ceil (3 * sigma);
  g_autofree double *taps = g_new (double, radius + 1);
  TestImage *result = image_new (image->height, image->width, image->format);
  double tap_sum = -1;

  for (int t = 0; t <= radius; t++)
    tap_sum += 2 * (taps[t] = t ? exp (-0.5 * t * t / (sigma * sigma)) : 1);
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      for (int t = -radius; t <= radius; t++)
        for (int c = 0; c < 4; c++)
          image_get_pixel (result, y, x)[c] +=
              (float) (taps[ABS (t)] / tap_sum)
              * image_get_pixel (image, mr_mirror_index (x + t, image->width), y)[c];
  return result;
}

TestImage *
generate_focus_stack (const TestImage *sharp, int frame_count, double blur_sigma)
{
  TestImage *stack = image_new (sharp->width, sharp->height * frame_count, sharp->format);

  for (int distance = 0; distance < frame_count; distance++)
    {
      g_autoptr (TestImage) transposed = blur_rows_and_transpose (sharp, distance * blur_sigma);
      g_autoptr (TestImage) blurred = blur_rows_and_transpose (transposed, distance * blur_sigma);

      for (int y = 0; y < stack->height; y++)
        for (int x = 0; x < stack->width; x++)
          {
            const int frame = y / sharp->height, row = y % sharp->height;
            const double depth =
                0.7 * x / sharp->width + 0.3 * row / sharp->height + 0.04 * sin (row / 17.0);

            for (int c = 0; c < 4
                            && ABS (CLAMP ((int) (depth * frame_count), 0, frame_count - 1) - frame)
                                   == distance;
                 c++)
              image_get_pixel (stack, x, y)[c] = c < 3 ? image_get_pixel (blurred, x, row)[c] : 1;
          }
    }
  return stack;
}
