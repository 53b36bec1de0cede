/* Tests of the documented effect of each local Laplacian setting. */
#include <math.h>

#include "tests/reference/reference.h"
#include "tests/support/memory.h"
#include "tests/support/suite.h"

#define LAPLACIAN "multires:local-laplacian "

/* Returns the factor by which the filter scales the perceptual contrast of sinusoidal stripes
 * around `mean`. `period` is in pixels. */
static double
measure_stripe_gain (const TestVariant *variant, const char *operation_string, double mean,
                     double amplitude, int period)
{
  g_autoptr (TestImage) image = image_new_flat (256, 32, 0);
  double input_response = 0, output_response = 0;

  for (int i = 0; i < 256 * 32; i++)
    image_set_gray (image, i, 0, (float) (mean + amplitude * cos ((i + 0.5) * 2 * G_PI / period)));
  g_autoptr (TestImage) result = filter_image (variant, operation_string, image);

  for (int x = 0; x < 256; x++)
    {
      const double wave = cos ((x + 0.5) * 2 * G_PI / period);

      input_response += wave * image_get_pixel (image, x, 16)[1];
      output_response += wave * image_get_pixel (result, x, 16)[1];
    }
  return output_response / input_response;
}

static void
test_detail (const TestVariant *variant)
{
  static const double means[] = { 0.05, 0.3, 0.62, 0.95, 2.5 };

  for (size_t i = 0; i < G_N_ELEMENTS (means); i++)
    for (int period = 4; period <= 64; period *= 4)
      {
        g_assert_cmpfloat_with_epsilon (measure_stripe_gain (variant,
                                                             LAPLACIAN "detail=1 noise-guard=0",
                                                             means[i], 0.01, period),
                                        2, 0.02);
        /* Near black and white, the rolloff begins below this amplitude. */
        g_assert_cmpfloat_with_epsilon (
            measure_stripe_gain (variant, LAPLACIAN "detail=1", means[i], 0.02, period), 2,
            means[i] < 0.1 || fabs (means[i] - 1) < 0.1 ? 0.3 : 0.15);
        g_assert_cmpfloat_with_epsilon (
            measure_stripe_gain (variant, LAPLACIAN "detail=-0.5", means[i], 0.01, period), 0.5,
            0.02);
      }
}

static void
test_texture (const TestVariant *variant)
{
  const char *reduced_texture = LAPLACIAN "detail=0 texture=-0.75 noise-guard=0",
             *coarse_detail_only = LAPLACIAN "detail=1 texture=-0.5 noise-guard=0";

  g_assert_cmpfloat_with_epsilon (measure_stripe_gain (variant, reduced_texture, 0.5, 0.01, 4),
                                  0.25, 0.02);
  g_assert_cmpfloat_with_epsilon (measure_stripe_gain (variant, reduced_texture, 0.5, 0.01, 128), 1,
                                  0.03);
  g_assert_cmpfloat_with_epsilon (measure_stripe_gain (variant, coarse_detail_only, 0.5, 0.01, 4),
                                  1, 0.02);
  g_assert_cmpfloat_with_epsilon (measure_stripe_gain (variant, coarse_detail_only, 0.5, 0.01, 128),
                                  2, 0.05);
}

static void
test_threshold (const TestVariant *variant)
{
  g_assert_cmpfloat (measure_stripe_gain (variant, LAPLACIAN "detail=1 threshold=0.4", 0.5, 0.1, 8),
                     >, 1.8);
  g_assert_cmpfloat (
      measure_stripe_gain (variant, LAPLACIAN "detail=1 threshold=0.03", 0.5, 0.1, 8), <, 1.1);
}

static void
test_noise_guard (const TestVariant *variant)
{
  const char *operation_string = LAPLACIAN "detail=2 noise-guard=4";

  g_assert_cmpfloat (measure_stripe_gain (variant, operation_string, 0.5, 1.0 / 255, 4), <, 1.1);
  g_assert_cmpfloat (measure_stripe_gain (variant, operation_string, 0.5, 10.0 / 255, 32), >, 2.5);
}

static double
filter_flat_value (const TestVariant *variant, const char *operation_string, float value)
{
  g_autoptr (TestImage) image = image_new_flat (16, 16, value);
  g_autoptr (TestImage) result = filter_image (variant, operation_string, image);

  return image_get_pixel (result, 8, 8)[1];
}

static void
test_shadows_and_highlights (const TestVariant *variant)
{
  const char *lift_shadows = LAPLACIAN "detail=0 shadows=1",
             *recover_highlights = LAPLACIAN "detail=0 highlights=-1";

  g_assert_cmpfloat (filter_flat_value (variant, lift_shadows, 0.2f), >, 0.32);
  g_assert_cmpfloat (filter_flat_value (variant, recover_highlights, 0.8f), <, 0.68);
  g_assert_cmpfloat_with_epsilon (filter_flat_value (variant, lift_shadows, 0.85f), 0.85, 0.002);
  g_assert_cmpfloat_with_epsilon (filter_flat_value (variant, lift_shadows, 0), 0, 1e-5);
  g_assert_cmpfloat_with_epsilon (filter_flat_value (variant, recover_highlights, 1), 1, 1e-5);
  /* A global tone curve alone would reduce the midtone gain to 0.6. */
  g_assert_cmpfloat (measure_stripe_gain (variant, lift_shadows, 0.4, 0.02, 8), >, 1);
  g_assert_cmpfloat (measure_stripe_gain (variant, recover_highlights, 0.6, 0.02, 8), >, 1);
}

/* The image spans 14 stops from left to right, modulated by a texture of ±15%. */
static void
test_compression (const TestVariant *variant)
{
  for (int exposure = -2; exposure <= 10; exposure += 6)
    {
      g_autoptr (TestImage) image = image_new (448, 64, babl_format ("RGBA float"));

      for (int y = 0; y < 64; y++)
        for (int x = 0; x < 448; x++)
          image_set_gray (image, x, y,
                          (float) (exp2 (exposure - 6 + x / 32.0) * (y / 4 % 2 ? 1.15 : 0.85)));
      g_autoptr (TestImage) mapped =
          filter_image (variant, LAPLACIAN "detail=0 compression=1", image);
      g_autoptr (TestImage) result = image_convert_encoding (mapped, WORKING_FORMAT);

      for (int x = 16; x < 416; x++)
        {
          const float light = image_get_pixel (result, x, 30)[1],
                      dark = image_get_pixel (result, x, 34)[1];

          g_assert_true (dark > 0 && light < 1);
          /* Detail is rolled off just below white. */
          g_assert_cmpfloat (light / dark, >, light < 0.9 ? 1.06 : 1.04);
        }
      g_assert_cmpfloat_with_epsilon (image_get_pixel (result, 224, 32)[1], 0.5, 0.1);
    }
}

static double
compute_hue (const float *rgb)
{
  return atan2 (sqrt (3) * (rgb[1] - rgb[2]), 2 * rgb[0] - rgb[1] - rgb[2]);
}

static void
test_hue (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_generate_scene (160, 120, 3);

  /* Saturates the colors up to the gamut boundary, where clipping a channel would shift the hue. */
  for (int i = 0; i < 160 * 120; i++)
    for (int c = 0; c < 3; c += 2)
      image_get_pixel (image, i, 0)[c] =
          CLAMP (5 * image_get_pixel (image, i, 0)[c] - 4 * image_get_pixel (image, i, 0)[1], 0, 1);
  g_autoptr (TestImage) stored = image_convert_encoding (image, "R'G'B' u16");
  g_autoptr (TestImage) output =
      filter_image (variant, LAPLACIAN "detail=2 shadows=1 highlights=0.5", stored);
  g_autoptr (TestImage) result = image_convert_encoding (output, WORKING_FORMAT);

  for (int i = 0; i < 160 * 120; i++)
    {
      const float *filtered = image_get_pixel (result, i, 0);

      if (fabsf (filtered[0] - filtered[1]) + fabsf (filtered[1] - filtered[2]) > 0.02)
        g_assert_cmpfloat (
            fabs (remainder (compute_hue (filtered) - compute_hue (image_get_pixel (image, i, 0)),
                             2 * G_PI)),
            <, 0.01);
    }
}

static void
test_default_quality (const TestVariant *variant)
{
  static const char *const operation_strings[] = { LAPLACIAN "detail=1",
                                                   LAPLACIAN "detail=1 threshold=0.142857",
                                                   LAPLACIAN "detail=1 threshold=0.05",
                                                   LAPLACIAN "detail=1 threshold=0.4" };
  g_autoptr (TestImage) image = image_generate_scene (120, 90, 5);

  for (size_t i = 0; i < G_N_ELEMENTS (operation_strings); i++)
    {
      g_autoptr (TestJob) test_job = test_job_new (operation_strings[i], image);
      const MrReport report = run_test_job (variant, test_job);
      g_autoptr (TestImage) expected =
          reference_local_laplacian (image, test_job->job.settings, &report.estimates);

      g_assert_cmpfloat (image_compute_psnr (test_job->output, expected), >, 55);
    }
}

static void
test_every_level_count (const TestVariant *variant)
{
  g_autoptr (TestImage) small = image_generate_scene (67, 37, 9);
  g_autoptr (TestImage) large = image_generate_scene (911, 613, 9);

  for (int levels = 1; levels <= MR_MAX_LEVELS; levels++)
    {
      g_autofree char *operation_string =
          g_strdup_printf (LAPLACIAN "detail=1 samples=16 levels=%d", levels);
      g_autoptr (TestJob) test_job = test_job_new (operation_string, small);
      g_autoptr (TestJob) default_budget_job = test_job_new (operation_string, large);
      g_autoptr (TestJob) small_budget_job = test_job_new (operation_string, large);
      const MrReport report = run_test_job (variant, test_job);
      g_autoptr (TestImage) expected =
          reference_local_laplacian (small, test_job->job.settings, &report.estimates);

      assert_images_close (test_job->output, expected, 1.0 / 2048);
      /* Sanitized kernels take a second for the large image. */
      if (is_sanitized () && levels % 5 != 1)
        continue;
      small_budget_job->job.preferences.budget_bytes = 2 << 20;
      run_test_job (variant, default_budget_job);
      run_test_job (variant, small_budget_job);
      g_assert_true (image_equal (default_budget_job->output, small_budget_job->output));
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add_single ("detail-scales-small-contrasts", test_detail);
  suite_add_single ("texture-scales-only-the-finest-detail", test_texture);
  suite_add_single ("threshold-separates-detail-from-edges", test_threshold);
  suite_add_single ("noise-is-not-boosted", test_noise_guard);
  suite_add_single ("shadows-and-highlights-keep-detail", test_shadows_and_highlights);
  suite_add_single ("compression-fits-any-exposure", test_compression);
  suite_add_single ("hue-is-preserved", test_hue);
  suite_add_single ("default-samples-are-near-exact", test_default_quality);
  suite_add_single ("every-level-count-matches-reference", test_every_level_count);
  return suite_run ();
}
