/* Tests of the wavelet and bilateral denoisers and of their noise estimator. */
#include <math.h>
#include <string.h>

#include "filters/denoise/shrink.h"
#include "filters/noise/estimate.h"
#include "tests/support/noise.h"
#include "tests/support/suite.h"

#define WAVELET "multires:wavelet-denoise "
#define BILATERAL "multires:bilateral-denoise "

static TestImage *
run_denoiser (const TestVariant *variant, const char *operation, const char *settings,
              const TestImage *image)
{
  g_autofree char *operation_string = g_strconcat (operation, settings, NULL);

  return filter_image (variant, operation_string, image);
}

static MrNoiseEstimate
estimate_noise (const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (WAVELET, image);

  test_job->job.region = (MrRect){ 0, 0, 1, 1 };
  const MrReport report = mr_run_job (&test_job->job);
  return *MR_GET_ESTIMATES (MrNoiseEstimate, &report.estimates);
}

/* Analysis followed by synthesis of all nine bands must reconstruct a 3×3 patch. */
static void
test_reconstruction (void)
{
  static const float norms[] = { 3, 2, 6 };
  MrFloatVector patch[3][3], rows[3][3][3], columns[3][3];
  MrDctBands bands;

  for (int i = 0; i < 9; i++)
    for (int lane = 0; lane < MR_LANE_COUNT; lane++)
      patch[i / 3][i % 3][lane] = (float) g_test_rand_double_range (-1, 1);
  for (int y = 0; y < 3; y++)
    mr_apply_dct3 (patch[y][0], patch[y][1], patch[y][2], &rows[y][0][0], &rows[y][0][1],
                   &rows[y][0][2]);
  mr_apply_vertical_dct (1, rows, &bands);
  for (int j = 0; j < 3; j++)
    mr_apply_dct3_adjoint (bands.band[0][0][j] / norms[0], bands.band[0][1][j] / norms[1],
                           bands.band[0][2][j] / norms[2], columns[j]);
  for (int y = 0; y < 3; y++)
    {
      MrFloatVector row[3];

      mr_apply_dct3_adjoint (columns[0][y] / norms[0], columns[1][y] / norms[1],
                             columns[2][y] / norms[2], row);
      for (int i = 0; i < 3 * MR_LANE_COUNT; i++)
        g_assert_cmpfloat_with_epsilon (row[i % 3][i / 3], patch[y][i % 3][i / 3], 1e-6);
    }
}

static void
test_white_noise_estimate (void)
{
  static const double sigmas[] = { 5, 10, 25, 50 };

  for (size_t i = 0; i < G_N_ELEMENTS (sigmas); i++)
    for (int is_large = 0; is_large < 2; is_large++)
      {
        g_autoptr (TestImage) clean =
            image_generate_scene (is_large ? 1500 : 300, is_large ? 1100 : 200, i);
        g_autoptr (TestImage) noisy = image_add_white_noise (clean, sigmas[i], i);

        g_assert_cmpfloat_with_epsilon (estimate_noise (noisy).sigma / sigmas[i], 1, 0.2);
      }
}

static void
test_chroma_noise_estimate (void)
{
  g_autoptr (TestImage) clean = image_generate_scene (256, 256, 1);
  g_autoptr (TestImage) noisy = image_add_chroma_noise (clean, 6, 1);
  const MrNoiseEstimate estimate = estimate_noise (noisy);
  const float *luma = estimate.knots[0], *chroma = estimate.knots[1];

  g_assert_cmpfloat (chroma[3], >, 3 * luma[3]);
}

static void
test_psnr_gain (const TestVariant *variant)
{
  static const char *const operations[] = { WAVELET, BILATERAL };
  g_autoptr (TestImage) clean = image_generate_scene (300, 200, 6);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 25, 1);

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (TestImage) with_given_sigma =
          run_denoiser (variant, operations[i], "sigma=25", noisy);
      g_autoptr (TestImage) with_estimated_sigma = run_denoiser (variant, operations[i], "", noisy);
      g_autoptr (TestImage) from_clean = run_denoiser (variant, operations[i], "", clean);

      g_assert_cmpfloat (image_compute_psnr (with_given_sigma, clean), >,
                         image_compute_psnr (noisy, clean) + 12);
      g_assert_cmpfloat (image_compute_psnr (with_estimated_sigma, clean), >,
                         image_compute_psnr (with_given_sigma, clean) - 0.3);
      g_assert_cmpfloat (image_compute_psnr (from_clean, clean), >, 44);
    }
}

/* Returns the mean of the green channel over the top eighth of `image`. */
static double
compute_top_green_mean (const TestImage *image)
{
  const int count = image->width * image->height / 8;
  double sum = 0;

  for (int i = 0; i < count; i++)
    sum += image_get_pixel (image, i, 0)[1];
  return sum / count;
}

/* Photon counts of zero must not be declipped, with or without a bright object in the image. */
static void
test_low_count_mean (const TestVariant *variant)
{
  static const double backgrounds[] = { 0.05, 0.2, 1, 2 }, white_count = 60;

  for (size_t i = 0; i < 4 * G_N_ELEMENTS (backgrounds); i++)
    {
      g_autoptr (TestImage) clean =
          image_generate_disk (192, i % 2 ? 50 : 0, 0.5, backgrounds[i / 4] / white_count);
      g_autoptr (TestImage) noisy = image_add_photon_noise (clean, white_count, i);
      g_autoptr (TestImage) result = filter_image (variant, i & 2 ? BILATERAL : WAVELET, noisy);

      g_assert_cmpfloat_with_epsilon (
          compute_top_green_mean (result) / compute_top_green_mean (noisy), 1, 0.1);
    }
}

static void
test_declipping (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_disk (192, 50, 0.5, 10.0 / 255);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 25, 1);
  g_autoptr (TestImage) result = filter_image (variant, WAVELET, noisy);

  g_assert_cmpfloat (255 * compute_top_green_mean (noisy), >, 15);
  g_assert_cmpfloat_with_epsilon (255 * compute_top_green_mean (result), 10, 1.5);
}

/* The cases are a gray image, one that uses only the low bits of its range, and one that has only a
 * green channel. */
static void
test_photon_noise (const TestVariant *variant)
{
  for (int case_index = 0; case_index < 3; case_index++)
    {
      const double white_count = case_index == 1 ? 6400 : 400;
      g_autoptr (TestImage) clean =
          image_generate_disk (192, 85, 200 / white_count, 5 / white_count);

      for (int i = 0; case_index == 2 && i < 192 * 192; i++)
        image_get_pixel (clean, i, 0)[0] = image_get_pixel (clean, i, 0)[2] = 0;
      g_autoptr (TestImage) noisy = image_add_photon_noise (clean, white_count, 1);
      g_autoptr (TestImage) result = filter_image (variant, WAVELET, noisy);

      g_assert_cmpfloat (image_compute_psnr (result, clean), >,
                         image_compute_psnr (noisy, clean) + 6);
    }
}

static void
test_artwork (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_artwork (256, 1);
  g_autoptr (TestImage) encoded = image_convert_encoding (clean, "R'G'B' u16");
  g_autoptr (TestImage) from_clean = filter_image (variant, BILATERAL, encoded);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 20, 1);
  g_autoptr (TestImage) wavelet = filter_image (variant, WAVELET, noisy);
  g_autoptr (TestImage) bilateral = filter_image (variant, BILATERAL, noisy);

  g_assert_true (image_equal (from_clean, encoded));
  g_assert_cmpfloat (image_compute_psnr (bilateral, clean), >,
                     image_compute_psnr (wavelet, clean) + 0.5);
}

static void
test_luma_and_chroma_strengths (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_scene (128, 96, 2);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 15, 2);

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (TestImage) chroma_denoised =
          run_denoiser (variant, i ? BILATERAL : WAVELET, "luma=0", noisy);
      g_autoptr (TestImage) luma_denoised =
          run_denoiser (variant, i ? BILATERAL : WAVELET, "chroma=0", noisy);

      for (int p = 0; p < 128 * 96; p++)
        {
          const float *in = image_get_pixel (noisy, p, 0),
                      *a = image_get_pixel (chroma_denoised, p, 0),
                      *b = image_get_pixel (luma_denoised, p, 0);

          g_assert_cmpfloat_with_epsilon (a[0] + a[1] + a[2], in[0] + in[1] + in[2], 1e-5);
          g_assert_cmpfloat_with_epsilon (b[0] - b[1], in[0] - in[1], 1e-5);
          g_assert_cmpfloat_with_epsilon (b[2] - b[1], in[2] - in[1], 1e-5);
        }
      g_assert_cmpfloat (image_compute_psnr (chroma_denoised, clean), >,
                         image_compute_psnr (noisy, clean) + 3);
      g_assert_cmpfloat (image_compute_psnr (luma_denoised, clean), >,
                         image_compute_psnr (noisy, clean) + 1);
    }
}

/* At a large σ, low-contrast stripes are treated as noise. Each scale's strength must remove only
 * the stripes of its own period. */
static void
test_scale_strengths (const TestVariant *variant)
{
  static const char *const single_scale_settings[] = { "sigma=50 medium=0 coarse=0",
                                                       "sigma=50 fine=0 coarse=0",
                                                       "sigma=50 fine=0 medium=0" };
  static const int periods[] = { 2, 16, 80 };

  for (int period_index = 0; period_index < 3; period_index++)
    {
      g_autoptr (TestImage) image = image_new_flat (320, 32, 0);
      double removed_fractions[3];

      for (int i = 0; i < 320 * 32; i++)
        image_set_gray (image, i, 0,
                        (float) (0.5 + 0.002 * cos (2 * G_PI * i / periods[period_index])));
      for (int scale_index = 0; scale_index < 3; scale_index++)
        {
          g_autoptr (TestImage) result =
              run_denoiser (variant, WAVELET, single_scale_settings[scale_index], image);
          removed_fractions[scale_index] =
              (image_get_pixel (image, 160, 16)[0] - image_get_pixel (result, 160, 16)[0]) / 0.002;
        }
      for (int scale_index = 0; scale_index < 3; scale_index++)
        g_assert_true (scale_index == period_index ? removed_fractions[scale_index] > 0.5
                                                   : removed_fractions[scale_index] < 0.3);
    }
}

static void
test_noise_view (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_scene (96, 64, 3);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 8, 3);
  g_autoptr (TestImage) result = filter_image (variant, WAVELET, noisy);
  g_autoptr (TestImage) view = filter_image (variant, WAVELET "show-noise=true", noisy);

  for (int p = 0; p < 96 * 64; p++)
    for (int c = 0; c < 3; c++)
      g_assert_cmpfloat_with_epsilon (image_get_pixel (result, p, 0)[c]
                                          + (image_get_pixel (view, p, 0)[c] - 0.5) / 4,
                                      image_get_pixel (noisy, p, 0)[c], 1e-5);
}

static void
test_shift_invariance (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_scene (257, 257, 4);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 25, 4);
  g_autoptr (TestImage) shifted = image_crop (noisy, (MrRect){ 1, 1, 256, 256 });
  g_autoptr (TestImage) a = filter_image (variant, WAVELET "sigma=25", noisy);
  g_autoptr (TestImage) b = filter_image (variant, WAVELET "sigma=25", shifted);
  g_autoptr (TestImage) aligned = image_crop (a, (MrRect){ 1, 1, 256, 256 });

  g_assert_cmpfloat (image_compute_psnr (aligned, b), >, image_compute_psnr (a, clean) + 9);
}

static void
accumulate_invalidated_rect (GeglNode *node G_GNUC_UNUSED, const GeglRectangle *rect,
                             GeglRectangle *bounds)
{
  gegl_rectangle_bounding_box (bounds, bounds, rect);
}

/* A small edit invalidates only its neighborhood. An edit that changes the noise estimate
 * invalidates the whole image. */
static void
test_invalidation (const TestVariant *variant)
{
  const GeglRectangle small_edit = { 1700, 700, 20, 20 }, large_edit = { 0, 0, 3500, 1200 };
  g_autoptr (TestImage) clean = image_generate_scene (512, 512, 5);
  g_autoptr (TestImage) low_noise = image_add_white_noise (clean, 6, 5);
  g_autoptr (TestImage) high_noise = image_add_white_noise (clean, 30, 5);
  g_autoptr (TestImage) image = image_tile_mirrored (low_noise, 4000, 1200);
  g_autoptr (TestImage) replacement =
      image_tile_mirrored (high_noise, large_edit.width, large_edit.height);
  g_autoptr (GeglBuffer) input = image_to_buffer (image, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_buffer (graph, WAVELET, input);

  image_free (node_render (node, NULL));
  for (int is_large_edit = 0; is_large_edit < 2; is_large_edit++)
    {
      GeglRectangle invalidated = { 0 };
      const gulong handler = g_signal_connect (
          node, "invalidated", G_CALLBACK (accumulate_invalidated_rect), &invalidated);

      gegl_buffer_set (input, is_large_edit ? &large_edit : &small_edit, 0, replacement->format,
                       replacement->pixels, GEGL_AUTO_ROWSTRIDE);
      image_free (node_render (node, &small_edit));
      g_signal_handler_disconnect (node, handler);
      g_assert_true (is_large_edit ? invalidated.width == image->width : invalidated.width < 1024);

      g_autoptr (TestImage) incremental = node_render (node, NULL);
      g_autoptr (TestImage) layer = image_from_buffer (input, gegl_buffer_get_extent (input));
      g_autoptr (TestImage) expected = filter_image (variant, WAVELET, layer);
      g_assert_true (image_equal (incremental, expected));
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/dct-reconstructs-patch", test_reconstruction);
  g_test_add_func ("/estimates-white-noise", test_white_noise_estimate);
  g_test_add_func ("/estimates-correlated-chroma-noise", test_chroma_noise_estimate);
  suite_add_single ("improves-psnr-and-preserves-clean-image", test_psnr_gain);
  suite_add_single ("preserves-mean-at-low-photon-counts", test_low_count_mean);
  suite_add_single ("removes-clipping-bias", test_declipping);
  suite_add_single ("removes-photon-noise", test_photon_noise);
  suite_add_single ("bilateral-has-higher-psnr-on-artwork", test_artwork);
  suite_add_single ("luma-and-chroma-strengths-are-independent", test_luma_and_chroma_strengths);
  suite_add_single ("scale-strengths-are-independent", test_scale_strengths);
  suite_add_single ("noise-view-equals-removed-noise", test_noise_view);
  suite_add_single ("result-is-nearly-shift-invariant", test_shift_invariance);
  suite_add_single ("edit-invalidates-affected-region", test_invalidation);
  return suite_run ();
}
