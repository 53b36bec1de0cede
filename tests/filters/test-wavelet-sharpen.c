/* Tests of the wavelet sharpener's documented behavior. */
#include <math.h>

#include "tests/support/noise.h"
#include "tests/support/suite.h"

#define SCALE_COUNT 6

/* Settings that follow in an operation string override these. */
#define FROM_NEUTRAL "multires:wavelet-sharpen scale-1=1 scale-2=1 "

static TestImage *G_GNUC_PRINTF (3, 4)
    run_sharpen (const TestVariant *variant, const TestImage *image, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *settings = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *operation_string = g_strconcat (FROM_NEUTRAL, settings, NULL);
  return filter_image (variant, operation_string, image);
}

static double
get_scale_period (int scale)
{
  return 1.25 * (1 << scale);
}

/* The test image is a sine on middle gray. The measured area is outside the filter's radius from
 * the borders, and contains a whole number of periods. */
#define AMPLITUDE 0.02
#define MARGIN 144
#define MEASURED_SIDE 160

typedef struct
{
  double period;
  bool is_diagonal;
} Sinusoid;

static double
get_phase (Sinusoid wave, int x, int y)
{
  /* The direction (3/5, 4/5) gives a whole number of periods along both axes. */
  return 2 * G_PI * (wave.is_diagonal ? 0.6 * x + 0.8 * y : x) / wave.period + 1;
}

static TestImage *
generate_sine_image (Sinusoid wave)
{
  const int side = 2 * MARGIN + MEASURED_SIDE;
  TestImage *image = image_new_flat (side, wave.is_diagonal ? side : 1, 0);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < side; x++)
      image_set_gray (image, x, y, (float) (0.5 + AMPLITUDE * sin (get_phase (wave, x, y))));
  return image;
}

typedef struct
{
  double gain;
  double max_residual; /* the largest deviation from the fitted sine, over AMPLITUDE */
} Response;

static Response
measure_response (const TestVariant *variant, Sinusoid wave, const char *settings)
{
  g_autoptr (TestImage) image = generate_sine_image (wave);
  g_autoptr (TestImage) result = run_sharpen (variant, image, "%s", settings);
  const int top = wave.is_diagonal ? MARGIN : 0, count = MEASURED_SIDE * (top ? MEASURED_SIDE : 1);
  double product = 0, square = 0;
  Response response = { 0 };

  for (int i = 0; i < count; i++)
    {
      const int x = MARGIN + i % MEASURED_SIDE, y = top + i / MEASURED_SIDE;
      const double input_value = image_get_pixel (image, x, y)[1] - 0.5;

      product += input_value * (image_get_pixel (result, x, y)[1] - 0.5);
      square += input_value * input_value;
    }
  response.gain = product / square;
  for (int i = 0; i < count; i++)
    {
      const int x = MARGIN + i % MEASURED_SIDE, y = top + i / MEASURED_SIDE;
      const double fitted = 0.5 + response.gain * (image_get_pixel (image, x, y)[1] - 0.5);

      response.max_residual = MAX (response.max_residual,
                                   fabs (image_get_pixel (result, x, y)[1] - fitted) / AMPLITUDE);
    }
  return response;
}

static void
test_one_gain (const TestVariant *variant)
{
  static const int gains[] = { 0, 2, 10 };

  for (int scale = 1; scale <= SCALE_COUNT; scale++)
    for (size_t i = 0; i < G_N_ELEMENTS (gains); i++)
      {
        g_autofree char *settings = g_strdup_printf ("scale-%d=%d", scale, gains[i]);
        const double excess = fabs (gains[i] - 1.0);
        const Sinusoid wave = { get_scale_period (scale), false }, diagonal = { wave.period, true };

        g_test_message ("%s", settings);
        g_assert_cmpfloat_with_epsilon (measure_response (variant, wave, settings).gain, gains[i],
                                        0.002 * excess);
        if (gains[i] == 2)
          g_assert_cmpfloat_with_epsilon (measure_response (variant, diagonal, settings).gain, 2,
                                          0.08);
        for (int other_scale = 1; other_scale <= SCALE_COUNT; other_scale++)
          if (other_scale < scale - 1 || other_scale > scale + 2)
            g_assert_cmpfloat_with_epsilon (
                measure_response (variant, (Sinusoid){ get_scale_period (other_scale), false },
                                  settings)
                    .gain,
                1, 0.06 * excess);
      }
}

/* A scale with a gain of 1 still receives part of the gain of adjacent scales. */
static void
test_several_gains (const TestVariant *variant)
{
  static const int cases[][SCALE_COUNT] = { { 3, 3, 3, 3, 3, 3 }, { 12, 8, 5, 3, 2, 1 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const int *gains = cases[i];
      g_autofree char *settings =
          g_strdup_printf ("scale-1=%d scale-2=%d scale-3=%d scale-4=%d scale-5=%d scale-6=%d",
                           gains[0], gains[1], gains[2], gains[3], gains[4], gains[5]);

      for (int scale = 1; scale <= SCALE_COUNT; scale++)
        {
          const double gain =
              measure_response (variant, (Sinusoid){ get_scale_period (scale), false }, settings)
                  .gain;

          g_test_message ("%s: scale %d has a gain of %.3f", settings, scale, gain);
          if (gains[scale - 1] != 1)
            g_assert_cmpfloat_with_epsilon (gain / gains[scale - 1], 1, 0.1);
          else
            g_assert_cmpfloat_with_epsilon (gain, 1, 0.6 * (gains[scale - 2] - 1));
        }
    }
}

/* Aliasing would appear as additional frequencies, or as a gain that depends on the position. */
static void
test_no_aliasing (const TestVariant *variant)
{
  for (int scale = 1; scale <= SCALE_COUNT; scale++)
    {
      g_autofree char *settings = g_strdup_printf ("scale-%d=11", scale);
      double max_residual = 0;

      for (int step = 0; step < 32; step++)
        max_residual =
            MAX (max_residual,
                 measure_response (variant, (Sinusoid){ 2.1 * exp2 (step / 5.0), false }, settings)
                     .max_residual);
      g_test_message ("%s has a residual of %.2f%% of the added signal", settings,
                      10 * max_residual);
      g_assert_cmpfloat (max_residual / 10, <, 0.025);
    }
}

/* Each side of a step has one overshoot without a change of sign. It is at most half of the step
 * times the excess gain. */
static void
test_no_ringing (const TestVariant *variant)
{
  const int edge = 203;
  const double step = 0.1;
  g_autoptr (TestImage) image = image_new_flat (400, 1, 0.45f);

  for (int x = edge; x < image->width; x++)
    image_set_gray (image, x, 0, (float) (0.45 + step));
  for (int scale = 1; scale <= SCALE_COUNT; scale++)
    {
      g_autoptr (TestImage) result = run_sharpen (variant, image, "scale-%d=5", scale);

      for (int x = 0; x < image->width; x++)
        {
          const double overshoot =
              (image_get_pixel (result, x, 0)[1] - image_get_pixel (image, x, 0)[1])
              * (x < edge ? -1.0 : 1.0);

          g_assert_cmpfloat (overshoot, >, -0.004 * step);
          g_assert_cmpfloat (overshoot, <, (5 - 1) * step / 2);
        }
    }
}

static void
test_amount (const TestVariant *variant)
{
  const Sinusoid wave = { get_scale_period (2), false };

  g_assert_cmpfloat_with_epsilon (measure_response (variant, wave, "scale-2=3 amount=0.5").gain, 2,
                                  0.01);
  g_assert_cmpfloat_with_epsilon (measure_response (variant, wave, "scale-2=3 amount=2").gain, 5,
                                  0.01);
}

/* The edge is a ramp of four pixels from 0.3 to 0.7. */
static void
test_overshoot_limit (const TestVariant *variant)
{
  g_autoptr (TestImage) edge = image_new_flat (64, 8, 0);

  for (int i = 0; i < 64 * 8; i++)
    image_set_gray (edge, i, 0, 0.3f + 0.1f * (float) CLAMP (i % 64 - 30, 0, 4));
  g_autoptr (TestImage) unlimited = run_sharpen (variant, edge, "scale-2=4 scale-3=3");
  g_autoptr (TestImage) limited = run_sharpen (variant, edge, "scale-2=4 scale-3=3 overshoot=0.02");

  g_assert_cmpfloat (image_get_pixel (unlimited, 34, 4)[1], >, 0.8);
  for (int x = 0; x < 64; x++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (limited, x, 4)[1], 0.5, 0.2 + 0.02);
  g_assert_cmpfloat (image_get_pixel (limited, 33, 4)[1] - image_get_pixel (limited, 31, 4)[1], >,
                     0.35);
}

/* The rolloff towards black must not limit a gain below 1. */
static void
test_removed_scales (const TestVariant *variant)
{
  g_autoptr (TestImage) star = image_new_flat (64, 64, 0.02f);

  image_set_gray (star, 32, 32, 1);
  g_autoptr (TestImage) result = run_sharpen (variant, star, "scale-1=0 scale-2=0 scale-3=0");

  g_assert_cmpfloat (image_get_pixel (result, 32, 32)[1], <, 0.15);
}

static void
test_view (const TestVariant *variant)
{
  g_autoptr (TestImage) flat = image_new_flat (40, 30, 0.8f);
  g_autoptr (TestImage) gray = image_new_flat (40, 30, 0.5f);

  for (int scale = 1; scale <= SCALE_COUNT; scale++)
    {
      g_autofree char *settings = g_strdup_printf ("scale-%d=3 view=%d", scale, scale);
      g_autoptr (TestImage) blank = run_sharpen (variant, flat, "view=%d", scale);
      const Sinusoid same_scale = { get_scale_period (scale), false },
                     distant_scale = { get_scale_period (scale > 3 ? scale - 3 : scale + 3),
                                       false };

      assert_images_close (blank, gray, 1e-5);
      g_assert_cmpfloat_with_epsilon (measure_response (variant, same_scale, settings).gain, 3,
                                      0.01);
      g_assert_cmpfloat_with_epsilon (measure_response (variant, distant_scale, settings).gain, 0,
                                      0.2);
    }
}

static void
test_denoise (const TestVariant *variant)
{
  static const char *const gains = "scale-1=3 scale-2=3 scale-3=2";
  g_autoptr (TestImage) clean = image_generate_artwork (256, 1);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 4, 1);

  for (int color = 0; color < 2; color++)
    {
      const char *mode = color ? "true" : "false";
      g_autoptr (TestImage) expected = run_sharpen (variant, clean, "%s color=%s", gains, mode);
      g_autoptr (TestImage) without_denoise =
          run_sharpen (variant, noisy, "%s color=%s", gains, mode);
      g_autoptr (TestImage) with_denoise =
          run_sharpen (variant, noisy, "%s color=%s denoise=1", gains, mode);

      g_test_message ("PSNR is %.1f dB without denoise, and %.1f dB with it",
                      image_compute_psnr (without_denoise, expected),
                      image_compute_psnr (with_denoise, expected));
      g_assert_cmpfloat (image_compute_psnr (with_denoise, expected), >,
                         image_compute_psnr (without_denoise, expected) + 4);
    }
}

/* In the view of one scale, that scale's `denoise` removes its noise, and the `denoise` of another
 * scale has no effect. */
static void
test_denoise_one_scale (const TestVariant *variant)
{
  g_autoptr (TestImage) gray = image_new_flat (256, 256, 0.5f);
  g_autoptr (TestImage) noisy = image_add_white_noise (gray, 10, 1);

  for (int scale = 1; scale <= SCALE_COUNT; scale++)
    {
      g_autoptr (TestImage) baseline = run_sharpen (variant, noisy, "view=%d", scale);
      g_autoptr (TestImage) same_scale =
          run_sharpen (variant, noisy, "view=%d denoise-%d=2", scale, scale);
      g_autoptr (TestImage) other_scale =
          run_sharpen (variant, noisy, "view=%d denoise-%d=2", scale, scale % SCALE_COUNT + 1);

      g_assert_cmpfloat (image_compute_psnr (same_scale, gray), >,
                         image_compute_psnr (baseline, gray) + 12);
      g_assert_true (image_equal (other_scale, baseline));
    }
}

static void
test_color (const TestVariant *variant)
{
  const Sinusoid wave = { get_scale_period (2), false };
  g_autoptr (TestImage) image = generate_sine_image (wave);

  for (int x = 0; x < image->width; x++)
    image_get_pixel (image, x, 0)[0] = image_get_pixel (image, x, 0)[2] = 0.5f;
  g_autoptr (TestImage) brightness = run_sharpen (variant, image, "scale-2=3");
  g_autoptr (TestImage) color = run_sharpen (variant, image, "scale-2=3 color=true");

  for (int x = MARGIN; x < MARGIN + MEASURED_SIDE; x++)
    {
      const double green = image_get_pixel (image, x, 0)[1] - 0.5;
      const float *luma_pixel = image_get_pixel (brightness, x, 0),
                  *color_pixel = image_get_pixel (color, x, 0);

      g_assert_cmpfloat_with_epsilon (luma_pixel[1] - luma_pixel[0], green, 1e-5);
      g_assert_cmpfloat_with_epsilon (color_pixel[1] - color_pixel[0], 3 * green, 1e-5);
    }
}

/* Compares the full render with regions that extend from each border to every distance from the
 * center. */
static void
assert_regions_match_full_render (const TestVariant *variant, const char *operation_string,
                                  const TestImage *image)
{
  g_autoptr (TestJob) full_job = test_job_new (operation_string, image);
  const int side = image->width;

  run_test_job (variant, full_job);
  for (int extent = 1; extent <= side / 2; extent++)
    {
      const MrRect regions[] = { { 0, 0, extent, side },
                                 { 0, 0, side, extent },
                                 { side - extent, 0, extent, side },
                                 { 0, side - extent, side, extent } };

      for (size_t i = 0; i < G_N_ELEMENTS (regions); i++)
        {
          g_autoptr (TestJob) region_job = test_job_new (operation_string, image);

          region_job->job.region = regions[i];
          run_test_job (variant, region_job);
          g_autoptr (TestImage) actual = image_crop (region_job->output, regions[i]);
          g_autoptr (TestImage) expected = image_crop (full_job->output, regions[i]);
          g_assert_true (image_equal (actual, expected));
        }
    }
}

/* The CPU omits the weights where no invalid pixel is within the radius. The result must be
 * bit-identical. */
static void
test_one_invalid_pixel (const TestVariant *variant)
{
  const int side = 64;
  g_autoptr (TestImage) scene = image_generate_scene (side, side, g_test_rand_int ());
  g_autoptr (TestImage) linear = image_convert_encoding (scene, "RGB float");

  ((float *) linear->pixels)[3 * (side + 1) * side / 2] = NAN;
  image_get_pixel (scene, side / 2, side / 2)[3] = 0;
  assert_regions_match_full_render (variant, FROM_NEUTRAL "scale-1=2 scale-3=3 scale-4=2", linear);
  assert_regions_match_full_render (variant, FROM_NEUTRAL "scale-3=3 color=true", scene);
  assert_regions_match_full_render (variant, FROM_NEUTRAL "scale-2=3", scene);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add_single ("single-gain-matches-response", test_one_gain);
  suite_add_single ("combined-gains-match-response", test_several_gains);
  suite_add_single ("no-aliasing", test_no_aliasing);
  suite_add_single ("no-ringing", test_no_ringing);
  suite_add_single ("amount-scales-the-gains", test_amount);
  suite_add_single ("overshoot-is-limited", test_overshoot_limit);
  suite_add_single ("removed-scales-are-not-rolled-off", test_removed_scales);
  suite_add_single ("view-shows-one-scale", test_view);
  suite_add_single ("denoise-improves-psnr", test_denoise);
  suite_add_single ("denoise-is-independent-per-scale", test_denoise_one_scale);
  suite_add_single ("color-mode-sharpens-each-channel", test_color);
  suite_add_single ("regions-are-exact-near-invalid-pixel", test_one_invalid_pixel);
  return suite_run ();
}
