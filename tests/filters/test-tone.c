/* The local Laplacian filter's exposure, HDR compression, highlight recovery and colour. */
#include <math.h>

#include "tests/support/scenes.h"
#include "tests/support/suite.h"

#define LAPLACIAN "multires:local-laplacian "
#define WIDTH 256
#define HEIGHT 96
#define PIXEL_COUNT (WIDTH * HEIGHT)

static const float neutral_tint[] = { 1, 1, 1 };

/* Linear light that rises by equal stops from `darkest` on the left to `brightest`, which the last
 * eighth of the columns has. Odd groups of four rows are 10% darker. */
static TestImage *
generate_ramp (double darkest, double brightest, const float tint[3])
{
  TestImage *ramp = image_new (WIDTH, HEIGHT, babl_format ("RGBA float"));

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      {
        const double light = darkest * pow (brightest / darkest, fmin (x / (0.875 * WIDTH), 1));

        image_set_gray (ramp, x, y, (float) (light * (y / 4 % 2 ? 0.9 : 1)));
        for (int c = 0; c < 3; c++)
          image_get_pixel (ramp, x, y)[c] *= tint[c];
      }
  return ramp;
}

static float
get_max_channel (const float *rgb)
{
  return fmaxf (rgb[0], fmaxf (rgb[1], rgb[2]));
}

static float
get_saturation (const float *rgb)
{
  return 1 - fminf (rgb[0], fminf (rgb[1], rgb[2])) / get_max_channel (rgb);
}

static void
test_exposure_scales_scene_linear_light (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = generate_ramp (1e-5, 20, (float[]){ 1, 0.4f, 0.02f });

  for (int stops = -5; stops <= 5; stops += 2)
    {
      g_autofree char *operation = g_strdup_printf (LAPLACIAN "detail=0 exposure=%d", stops);
      g_autoptr (TestImage) result = filter_image (variant, operation, ramp);

      for (int x = 0; x < WIDTH; x++)
        for (int c = 0; c < 3; c++)
          {
            const double expected = ldexp (image_get_pixel (ramp, x, 0)[c], stops);

            g_assert_cmpfloat_with_epsilon (image_get_pixel (result, x, 0)[c], expected,
                                            1e-3 * expected + 1e-7);
          }
    }
}

static void
test_exposure_keeps_display_range (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = generate_ramp (1e-3, 1, neutral_tint);
  g_autoptr (TestImage) result = filter_image (variant, LAPLACIAN "detail=0 exposure=1", ramp);

  for (int x = 1; x <= 7 * WIDTH / 8; x++)
    {
      const float before = image_get_pixel (ramp, x, 0)[1],
                  after = image_get_pixel (result, x, 0)[1];

      if (before <= 0.18)
        g_assert_cmpfloat_with_epsilon (after / before, 2, 0.002);
      g_assert_cmpfloat (after, >, image_get_pixel (result, x - 1, 0)[1]);
    }
  g_assert_cmpfloat_with_epsilon (image_get_pixel (result, WIDTH - 1, 0)[1], 1, 1e-3);
}

static void
test_compression_fits_every_channel (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = generate_ramp (0.002, 40, (float[]){ 0.3f, 0.5f, 1 });

  for (int quarters = 1; quarters <= 4; quarters++)
    {
      g_autofree char *operation =
          g_strdup_printf (LAPLACIAN "detail=1 compression=%g", quarters / 4.0);
      g_autoptr (TestImage) result = filter_image (variant, operation, ramp);

      for (int i = 0; i < PIXEL_COUNT; i++)
        {
          const float *pixel = image_get_pixel (result, i, 0);

          g_assert_cmpfloat (get_max_channel (pixel), <, 0.995);
          g_assert_cmpfloat (get_saturation (pixel), >, 0.3);
          g_assert_cmpfloat (get_saturation (pixel), <, 0.72);
        }
    }
}

static void
test_night_stays_dark (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = generate_ramp (5e-4, 0.03, (float[]){ 1, 0.45f, 0.1f });

  for (int i = 0; i < PIXEL_COUNT; i++)
    if (i % WIDTH >= WIDTH - 8)
      image_set_gray (ramp, i, 0, 5);
  g_autoptr (TestImage) result =
      filter_image (variant, LAPLACIAN "detail=0.4 compression=0.6", ramp);
  const float *before = image_get_pixel (ramp, WIDTH / 2, 0),
              *after = image_get_pixel (result, WIDTH / 2, 0);

  g_assert_cmpfloat (after[1], >, 2 * before[1]);
  g_assert_cmpfloat (after[1], <, 0.18 / 4);
  g_assert_cmpfloat (get_saturation (after), <, get_saturation (before));
}

static void
test_highlights_recover_one_stop (const TestVariant *variant)
{
  static const double peaks[] = { 1.5, 2, 30 };

  for (size_t i = 0; i < G_N_ELEMENTS (peaks); i++)
    {
      g_autoptr (TestImage) ramp = generate_ramp (0.01, peaks[i], neutral_tint);
      g_autoptr (TestImage) result =
          filter_image (variant, LAPLACIAN "detail=0 highlights=-1", ramp);

      for (int x = 0; x < WIDTH; x++)
        {
          const float before = image_get_pixel (ramp, x, 42)[1],
                      after = image_get_pixel (result, x, 42)[1];

          if (before < 0.1)
            g_assert_cmpfloat_with_epsilon (after / before, 1, 0.15);
          if (before <= 2)
            g_assert_cmpfloat (after, <=, 1.001);
          else
            g_assert_cmpfloat (after / before, >, 0.35);
          /* At least half of the rows' contrast is left. */
          g_assert_cmpfloat (image_get_pixel (result, x, 46)[1] / after, <, 0.95);
        }
    }
}

/* Returns the scene with `row_count` rows of 48 pixels at the perceptual `value`. */
static TestImage *
generate_scene_with_patch (int row_count, float value)
{
  TestImage *scene = generate_full_range_scene (4 * WIDTH, 2 * HEIGHT);

  for (int i = 0; i < 48 * row_count; i++)
    image_set_gray (scene, 320 + i % 48, 32 + i / 48, value);
  return scene;
}

static void
test_highlights_recover_small_light (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = generate_scene_with_patch (1, 1.3f);
  g_autoptr (TestImage) result = filter_image (variant, LAPLACIAN "detail=0 highlights=-1", scene);

  g_assert_cmpfloat (image_get_pixel (result, 340, 32)[1], <=, 1.001);
}

static void
test_patch_outside_range_keeps_rolloff (const TestVariant *variant)
{
  static const float values[] = { 1.1f, -0.05f };

  for (size_t v = 0; v < G_N_ELEMENTS (values); v++)
    {
      g_autoptr (TestImage) scene = generate_scene_with_patch (32, values[v]);
      g_autoptr (TestImage) result =
          filter_image (variant, LAPLACIAN "detail=2 shadows=0.5", scene);

      for (int i = 0; i < scene->width * scene->height; i++)
        if (image_get_pixel (scene, i, 0)[1] != values[v])
          g_assert_cmpfloat_with_epsilon (image_get_pixel (result, i, 0)[1], 0.5, 0.495);
    }
}

static void
test_compression_is_continuous_at_zero (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = generate_ramp (1e-3, 1, neutral_tint);
  g_autoptr (TestImage) expected = filter_image (variant, LAPLACIAN "exposure=4", ramp);
  g_autoptr (TestImage) result =
      filter_image (variant, LAPLACIAN "exposure=4 compression=0.001", ramp);

  assert_images_close (result, expected, 0.01);
}

static void
test_detail_keeps_hue_and_saturation (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = generate_full_range_scene (WIDTH, HEIGHT);
  g_autoptr (TestImage) result = filter_image (variant, LAPLACIAN "detail=2", scene);

  for (int i = 0; i < PIXEL_COUNT; i++)
    {
      const float *before = image_get_pixel (scene, i, 0), *after = image_get_pixel (result, i, 0);

      for (int c = 0; c < 3; c += 2)
        g_assert_cmpfloat_with_epsilon (after[c] / after[1], before[c] / before[1], 1e-3);
    }
}

static void
test_saturation (const TestVariant *variant)
{
  g_autoptr (TestImage) input = image_new_flat (2, 1, 0.5f);

  image_get_pixel (input, 0, 0)[0] = 0.55f;
  image_get_pixel (input, 1, 0)[0] = 0.95f;
  g_autoptr (TestImage) gray = filter_image (variant, LAPLACIAN "detail=0 saturation=-1", input);
  g_autoptr (TestImage) vivid = filter_image (variant, LAPLACIAN "detail=0 saturation=1", input);

  for (int x = 0; x < 2; x++)
    g_assert_cmpfloat (get_saturation (image_get_pixel (gray, x, 0)), <, 1e-5);
  g_assert_cmpfloat_with_epsilon (
      image_get_pixel (vivid, 0, 0)[0] - image_get_pixel (vivid, 0, 0)[1], 0.1, 1e-4);
  g_assert_cmpfloat (image_get_pixel (vivid, 1, 0)[0], >, 0.97);
  g_assert_cmpfloat (image_get_pixel (vivid, 1, 0)[0], <, 0.995);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add_single ("exposure-scales-scene-linear-light", test_exposure_scales_scene_linear_light);
  suite_add_single ("exposure-keeps-the-display-range", test_exposure_keeps_display_range);
  suite_add_single ("compression-fits-every-channel", test_compression_fits_every_channel);
  suite_add_single ("night-stays-dark", test_night_stays_dark);
  suite_add_single ("highlights-recover-one-stop", test_highlights_recover_one_stop);
  suite_add_single ("highlights-recover-a-small-light", test_highlights_recover_small_light);
  suite_add_single ("a-patch-outside-the-range-keeps-the-rolloff",
                    test_patch_outside_range_keeps_rolloff);
  suite_add_single ("compression-is-continuous-at-zero", test_compression_is_continuous_at_zero);
  suite_add_single ("detail-keeps-hue-and-saturation", test_detail_keeps_hue_and_saturation);
  suite_add_single ("saturation-scales-chroma-without-clipping", test_saturation);
  return suite_run ();
}
