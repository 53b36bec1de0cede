/* Tests the stack denoiser's quality, and its agreement with the reference. */
#include <math.h>
#include <string.h>

#include "filters/stack-denoise/params.h"
#include "tests/reference/reference.h"
#include "tests/support/noise.h"
#include "tests/support/sequence.h"
#include "tests/support/suite.h"

#define FRAME_SIZE 128
#define MAX_FRAME_COUNT 32

static TestJob *
create_stack_job (const char *settings, const TestImage *sequence)
{
  g_autofree char *operation_string = g_strdup_printf ("multires:stack-denoise frames=%d %s",
                                                       sequence_count_frames (sequence), settings);

  return test_job_new_with_inputs (operation_string, sequence, NULL);
}

static TestImage *
denoise_stack (const TestVariant *variant, const char *settings, const TestImage *sequence)
{
  g_autoptr (TestJob) test_job = create_stack_job (settings, sequence);

  run_test_job (variant, test_job);
  return image_convert_encoding (test_job->output, WORKING_FORMAT);
}

/* Returns `sequence` with each frame filtered separately by wavelet-denoise. */
static TestImage *
denoise_each_frame (const TestVariant *variant, const char *settings, const TestImage *sequence)
{
  g_autofree char *operation_string = g_strconcat ("multires:wavelet-denoise ", settings, NULL);
  TestImage *result = image_convert_encoding (sequence, WORKING_FORMAT);

  for (int i = 0; i < sequence_count_frames (sequence); i++)
    {
      g_autoptr (TestImage) frame = sequence_get_frame (sequence, i);
      g_autoptr (TestJob) test_job = test_job_new (operation_string, frame);

      run_test_job (variant, test_job);
      sequence_set_frame (result, i, test_job->output);
    }
  return result;
}

/* The gains in PSNR over wavelet-denoise, in dB. */
typedef struct
{
  double mean, min, frames[MAX_FRAME_COUNT];
} PsnrGains;

static PsnrGains
measure_gains (const TestVariant *variant, const char *settings, const TestImage *clean,
               const TestImage *noisy)
{
  g_autoptr (TestImage) stack_result = denoise_stack (variant, settings, noisy);
  g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, settings, noisy);
  PsnrGains gains = { .min = INFINITY };

  for (int i = 0; i < sequence_count_frames (clean); i++)
    {
      g_autoptr (TestImage) clean_frame = sequence_get_frame (clean, i);
      g_autoptr (TestImage) stack_frame = sequence_get_frame (stack_result, i);
      g_autoptr (TestImage) wavelet_frame = sequence_get_frame (per_frame_result, i);

      gains.frames[i] = image_compute_psnr (stack_frame, clean_frame)
                        - image_compute_psnr (wavelet_frame, clean_frame);
      gains.mean += gains.frames[i] / sequence_count_frames (clean);
      gains.min = fmin (gains.min, gains.frames[i]);
    }
  g_test_message ("%s: mean %.2f dB, worst %.2f dB", settings, gains.mean, gains.min);
  return gains;
}

/* Asserts a mean gain of at least min_mean_gain dB at low and high σ, both given and estimated. */
static void
assert_gains (const TestVariant *variant, const TestImage *clean, double min_mean_gain)
{
  static const struct
  {
    double sigma;
    const char *settings;
  } cases[] = { { 8, "sigma=8" }, { 15, "sigma=0" }, { 50, "sigma=50" } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (TestImage) noisy = image_add_white_noise (clean, cases[i].sigma, i);
      const PsnrGains gains = measure_gains (variant, cases[i].settings, clean, noisy);

      g_assert_cmpfloat (gains.mean, >=, min_mean_gain);
      g_assert_cmpfloat (gains.min, >, -0.3);
    }
}

static void
test_slow_changes (const TestVariant *variant)
{
  g_autoptr (TestImage) first_scene = image_generate_scene (FRAME_SIZE, FRAME_SIZE, 1);
  g_autoptr (TestImage) last_scene = image_generate_scene (FRAME_SIZE, FRAME_SIZE, 2);
  TestImage *sequences[] = { sequence_new_scene (FRAME_SIZE, 16, 0.25, 1),
                             sequence_new_scene (FRAME_SIZE, 16, 1, 2),
                             sequence_new_dissolve (first_scene, last_scene, 16),
                             sequence_new_slices (FRAME_SIZE, 16, 0.4, 1) };

  for (size_t i = 0; i < G_N_ELEMENTS (sequences); i++)
    {
      assert_gains (variant, sequences[i], 2);
      image_free (sequences[i]);
    }
}

/* The strength of spatially correlated noise cannot be estimated well from one frame, but it can
 * from a static scene. */
static void
test_correlated_noise (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = sequence_new_scene (FRAME_SIZE, 7, 0, 1);
  g_autoptr (TestImage) noisy = image_add_chroma_noise (clean, 6, 1);

  g_assert_cmpfloat (measure_gains (variant, "sigma=0", clean, noisy).min, >, 1);
}

#define WHITE_COUNT 400.0

/* Returns a static sequence of a biological cell with `count` photons per pixel. Its texture, of
 * relative texture_amplitude, resembles noise in any single frame. */
static TestImage *
generate_cell_sequence (double radius, double count, double background, double texture_amplitude)
{
  g_autoptr (TestImage) cell =
      image_generate_disk (192, radius, count / WHITE_COUNT, background / WHITE_COUNT);

  for (int y = 0; y < cell->height; y++)
    for (int x = 0; x < cell->width; x++)
      if (image_get_pixel (cell, x, y)[0] > 2 * background / WHITE_COUNT)
        image_set_gray (cell, x, y,
                        (float) (image_get_pixel (cell, x, y)[0]
                                 * (1 + texture_amplitude * sin (x * 0.9) * sin (y * 0.7))));
  return sequence_new_static (cell, 5);
}

/* For comparison, the unweighted mean of five frames gains 7 dB. */
static void
test_photon_noise (const TestVariant *variant)
{
  static const struct
  {
    double radius, count, background, texture_amplitude, min_gain;
  } cases[] = { { 85, 200, 5, 0, 12 }, { 40, 150, 0.5, 0, 6.5 }, { 75, 200, 3, 0.4, 6 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (TestImage) clean = generate_cell_sequence (
          cases[i].radius, cases[i].count, cases[i].background, cases[i].texture_amplitude);
      g_autoptr (TestImage) noisy = image_add_photon_noise (clean, WHITE_COUNT, i);
      g_autoptr (TestImage) result = denoise_stack (variant, "sigma=0", noisy);

      g_assert_cmpfloat (image_compute_psnr (result, clean), >,
                         image_compute_psnr (noisy, clean) + cases[i].min_gain);
    }
}

static void
test_low_count_mean (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = generate_cell_sequence (50, 20, 0.3, 0);
  g_autoptr (TestImage) noisy = image_add_photon_noise (clean, WHITE_COUNT, 1);
  g_autoptr (TestImage) result = denoise_stack (variant, "frame=3", noisy);
  const int count = 32 * clean->width;
  double sum = 0;

  for (int i = 0; i < count; i++)
    sum += image_get_pixel (result, i, 0)[1];
  g_assert_cmpfloat_with_epsilon (WHITE_COUNT * sum / count, 0.3, 0.03);
}

/* The spots are clearly visible against the background, but fainter than the noise inside the
 * cell. */
static void
test_faint_spot_ghosting (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = generate_cell_sequence (40, 150, 1, 0);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int spot = 0; spot < 1000; spot++)
    {
      const int left = g_rand_int_range (random, 0, clean->width - 3),
                top = g_rand_int_range (random, 0, clean->height - 3);

      for (int i = 0; i < 9; i++)
        image_set_gray (clean, left + i % 3, top + i / 3,
                        image_get_pixel (clean, left + i % 3, top + i / 3)[0]
                            + (float) (30 / WHITE_COUNT));
    }

  g_autoptr (TestImage) noisy = image_add_photon_noise (clean, WHITE_COUNT, 1);
  g_assert_cmpfloat (measure_gains (variant, "sigma=0", clean, noisy).min, >, -0.3);
}

static void
test_scene_cuts (const TestVariant *variant)
{
  g_autoptr (TestImage) sequence = sequence_new_scene (96, 10, 0.3, 1);
  g_autoptr (TestImage) next = sequence_new_scene (96, 10, -0.5, 2);

  for (int cut = 9; cut > 0; cut--)
    {
      g_autoptr (TestImage) frame = sequence_get_frame (next, cut);

      sequence_set_frame (sequence, cut, frame);
      assert_gains (variant, sequence, 1);
    }
}

/* The scenes also differ in their noise, and one is noiseless. */
static void
test_unrelated_frames (const TestVariant *variant)
{
  static const double sigmas[] = { 5, 30, 12, 0, 50, 12, 12 };
  g_autoptr (TestImage) clean = image_new_flat (FRAME_SIZE, FRAME_SIZE * G_N_ELEMENTS (sigmas), 0);
  g_autoptr (TestImage) noisy = image_convert_encoding (clean, WORKING_FORMAT);

  for (int i = 0; i < sequence_count_frames (clean); i++)
    {
      g_autoptr (TestImage) frame = image_generate_scene (FRAME_SIZE, FRAME_SIZE, i);
      g_autoptr (TestImage) noisy_frame = image_add_white_noise (frame, sigmas[i], i);

      sequence_set_frame (clean, i, frame);
      sequence_set_frame (noisy, i, noisy_frame);
    }
  assert_gains (variant, clean, -0.1);
  g_assert_cmpfloat (measure_gains (variant, "sigma=0", clean, noisy).min, >, -0.3);
}

/* Ghosting is an error that correlates with the difference to the next frame. */
static void
test_moving_object_ghosting (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = sequence_new_scene (FRAME_SIZE, 7, 0, 1);
  g_autoptr (TestImage) object = image_generate_scene (FRAME_SIZE, FRAME_SIZE, 5);
  double dot_product = 0, squared_norm = 0;

  sequence_add_moving_disk (clean, object, 13);
  assert_gains (variant, clean, 1);

  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 15, 1);
  g_autoptr (TestImage) stack_result = denoise_stack (variant, "sigma=15", noisy);
  g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, "sigma=15", noisy);
  for (int i = 0; i < FRAME_SIZE * FRAME_SIZE * 6; i++)
    {
      const double change =
          image_get_pixel (clean, i, FRAME_SIZE)[1] - image_get_pixel (clean, i, 0)[1];

      dot_product +=
          change
          * (image_get_pixel (stack_result, i, 0)[1] - image_get_pixel (per_frame_result, i, 0)[1]);
      squared_norm += change * change;
    }
  g_assert_cmpfloat (fabs (dot_product / squared_norm), <, 0.01);
}

static void
test_outlier_pixel (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_new_flat (64, 64 * 7, 0.3f);

  image_set_gray (clean, 30, 3 * 64 + 33, 0.3f + 80.0f / 255);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 10, 1);
  g_autoptr (TestImage) stack_result = denoise_stack (variant, "sigma=10", noisy);
  g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, "sigma=10", noisy);

  for (int i = 0; i < 7; i++)
    g_assert_cmpfloat_with_epsilon (
        image_get_pixel (stack_result, 30, i * 64 + 33)[1],
        i == 3 ? image_get_pixel (per_frame_result, 30, 3 * 64 + 33)[1] : 0.3, 4.0 / 255);
}

/* Repeated frames of an animation have identical noise, so averaging them does not reduce it. */
static void
test_duplicate_frames (const TestVariant *variant)
{
  g_autoptr (TestImage) frame = sequence_new_noisy_scene (FRAME_SIZE, 1, 0);
  g_autoptr (TestImage) sequence = sequence_new_static (frame, 5);
  g_autoptr (TestImage) stack_result = denoise_stack (variant, "sigma=0", sequence);
  g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, "sigma=0", sequence);

  assert_images_close (stack_result, per_frame_result, 1e-4);
}

static void
test_single_frame (const TestVariant *variant)
{
  static const char *const settings[] = { "sigma=0", "sigma=20 luma=0.5 chroma=2",
                                          "show-noise=true" };
  g_autoptr (TestImage) frame = sequence_new_noisy_scene (FRAME_SIZE, 1, 0);

  for (size_t i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      g_autoptr (TestImage) stack_result = denoise_stack (variant, settings[i], frame);
      g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, settings[i], frame);

      g_assert_true (image_equal (stack_result, per_frame_result));
    }
}

/* This also shows that the boundaries between successive plans do not affect the result. */
static void
test_selected_frame (const TestVariant *variant)
{
  g_autoptr (TestImage) sequence = sequence_new_noisy_scene (64, 29, 0.4);

  for (int radius = 1; radius <= MR_STACK_MAX_RADIUS; radius += MR_STACK_MAX_RADIUS - 1)
    {
      g_autofree char *stack_settings = g_strdup_printf ("radius=%d", radius);
      g_autoptr (TestImage) stack_result = denoise_stack (variant, stack_settings, sequence);

      for (int i = 0; i < sequence_count_frames (sequence); i++)
        {
          g_autofree char *frame_settings = g_strdup_printf ("%s frame=%d", stack_settings, i + 1);
          g_autoptr (TestImage) frame_result = denoise_stack (variant, frame_settings, sequence);
          g_autoptr (TestImage) expected = sequence_get_frame (stack_result, i);

          g_assert_true (image_equal (frame_result, expected));
        }
    }
}

static void
test_uniform_gains (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = sequence_new_scene (FRAME_SIZE, 24, 0, 1);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 20, 1);
  const PsnrGains gains = measure_gains (variant, "sigma=0", clean, noisy);

  for (int i = 0; i < sequence_count_frames (clean); i++)
    g_assert_cmpfloat_with_epsilon (gains.frames[i], gains.mean, 0.5);
}

static void
add_transparent_regions (TestImage *sequence)
{
  for (int y = 0; y < sequence->height; y++)
    for (int x = 0; x < sequence->width; x++)
      image_get_pixel (sequence, x, y)[3] = sin (x / 9.0) * cos (y / 11.0) > 0.8 ? 0 : 1;
}

static void
assert_matches_reference (const TestVariant *variant, const char *settings, const TestImage *stored)
{
  g_autoptr (TestImage) working = image_convert_encoding (stored, WORKING_FORMAT);
  g_autoptr (TestJob) test_job = create_stack_job (settings, stored);
  const MrReport report = run_test_job (variant, test_job);
  g_autoptr (TestImage) reference =
      reference_stack_denoise (working, test_job->job.settings, &report.estimates);
  g_autoptr (TestImage) expected = image_convert (reference, test_job->output->format);

  assert_images_close (test_job->output, expected, 1.0 / 2048);
}

static void
test_reference_with_photons (const TestVariant *variant)
{
  for (int is_textured = 0; is_textured < 2; is_textured++)
    {
      g_autoptr (TestImage) clean = generate_cell_sequence (75, 200, 3, 0.4 * is_textured);
      g_autoptr (TestImage) noisy = image_add_photon_noise (clean, WHITE_COUNT, 1);

      assert_matches_reference (variant, "frame=2 radius=1", noisy);
    }
}

/* The frames of the tests that all filters share have no global shift. */
static void
test_reference (const TestVariant *variant)
{
  static const struct
  {
    int size, frame_count;
    double speed;
    const char *encoding, *settings;
  } cases[] = {
    { 67, 2, 1.3, "R'G'B' u16", "sigma=10" },
    { 65, 3, -2.6, "Y' u8", "sigma=0" },
    { 70, 7, 0.4, "R'G'B'A float", "sigma=12 luma=0.7 chroma=1.5" },
    { 66, 10, 0.7, "Y'A u16", "radius=2 show-noise=true" },
    { 141, 15, -0.6, "R'G'B' u8", "radius=6 frame=3" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (TestImage) sequence =
          sequence_new_noisy_scene (cases[i].size, cases[i].frame_count, cases[i].speed);

      if (babl_format_has_alpha (babl_format (cases[i].encoding)))
        add_transparent_regions (sequence);
      g_autoptr (TestImage) stored = image_convert_encoding (sequence, cases[i].encoding);
      assert_matches_reference (variant, cases[i].settings, stored);
    }
}

static void
test_tiling_with_global_shift (const TestVariant *variant)
{
  g_autoptr (TestImage) sequence = sequence_new_noisy_scene (301, 9, 1.7);
  g_autoptr (TestJob) default_job = create_stack_job ("sigma=0", sequence);
  g_autoptr (TestJob) small_budget_job = create_stack_job ("sigma=0", sequence);

  small_budget_job->job.preferences.budget_bytes = 4 << 20;
  run_test_job (variant, default_job);
  run_test_job (variant, small_budget_job);
  g_assert_true (image_equal (small_budget_job->output, default_job->output));
}

static void
test_invalid_pixels (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = sequence_new_scene (FRAME_SIZE, 7, 0.4, 1);
  g_autoptr (TestImage) sequence = image_add_white_noise (clean, 15, 1);

  add_transparent_regions (sequence);
  g_autoptr (TestImage) per_frame_result = denoise_each_frame (variant, "sigma=15", sequence);
  g_autoptr (TestImage) expected = denoise_stack (variant, "sigma=15", sequence);
  for (int i = 0; i < sequence->width * sequence->height; i++)
    if (image_get_pixel (sequence, i, 0)[3] == 0)
      memcpy (image_get_pixel (sequence, i, 0), (float[]){ i % 2 ? NAN : 1, 0, 1, (float) (i % 2) },
              4 * sizeof (float));

  g_autoptr (TestImage) result = denoise_stack (variant, "sigma=15", sequence);
  for (int i = 0; i < sequence->width * sequence->height; i++)
    if (image_get_pixel (expected, i, 0)[3] == 0)
      {
        memcpy (image_get_pixel (result, i, 0), image_get_pixel (clean, i, 0), 4 * sizeof (float));
        memcpy (image_get_pixel (per_frame_result, i, 0), image_get_pixel (clean, i, 0),
                4 * sizeof (float));
      }
    else
      g_assert_cmpmem (image_get_pixel (result, i, 0), 16, image_get_pixel (expected, i, 0), 16);
  g_assert_cmpfloat (image_compute_psnr (result, clean), >,
                     image_compute_psnr (per_frame_result, clean) + 1);
}

static void
test_out_of_range_frame (void)
{
  g_autoptr (TestImage) sequence = image_new_flat (8, 24, 0.5f);
  g_autoptr (TestJob) test_job = create_stack_job ("frame=4", sequence);

  g_test_expect_message ("multires", G_LOG_LEVEL_WARNING, "*frame*(4) exceeds *frames*(3)*");
  g_assert_cmpint (mr_run_job (&test_job->job).status, ==, MR_STATUS_REJECTED);
  g_test_assert_expected_messages ();
}

static void
test_zero_strength (const TestVariant *variant)
{
  g_autoptr (TestImage) sequence = sequence_new_noisy_scene (40, 3, 0);
  g_autoptr (TestImage) result = denoise_stack (variant, "frame=2 luma=0 chroma=0", sequence);
  g_autoptr (TestImage) expected = sequence_get_frame (sequence, 1);

  g_assert_true (image_equal (result, expected));
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/out-of-range-frame-is-rejected", test_out_of_range_frame);
  suite_add_single ("slow-changes-gain-2-dB", test_slow_changes);
  suite_add_single ("correlated-noise-is-reduced", test_correlated_noise);
  suite_add_single ("photon-noise-is-reduced", test_photon_noise);
  suite_add_single ("low-count-mean-is-preserved", test_low_count_mean);
  suite_add_single ("faint-spots-cause-no-ghosting", test_faint_spot_ghosting);
  suite_add_single ("scene-cut-does-not-lower-psnr", test_scene_cuts);
  suite_add_single ("unrelated-frames-do-not-lower-psnr", test_unrelated_frames);
  suite_add_single ("fast-object-causes-no-ghosting", test_moving_object_ghosting);
  suite_add_single ("outlier-pixel-affects-only-its-frame", test_outlier_pixel);
  suite_add_single ("duplicate-frames-are-ignored", test_duplicate_frames);
  suite_add_single ("single-frame-equals-wavelet-denoise", test_single_frame);
  suite_add_single ("selected-frame-equals-frame-of-stack", test_selected_frame);
  suite_add_single ("psnr-gain-is-uniform-across-frames", test_uniform_gains);
  suite_add_single ("matches-reference-with-global-shift", test_reference);
  suite_add_single ("matches-reference-with-photon-noise", test_reference_with_photons);
  suite_add_single ("result-is-budget-independent-with-global-shift",
                    test_tiling_with_global_shift);
  suite_add_single ("invalid-pixels-have-no-effect", test_invalid_pixels);
  suite_add_single ("zero-strength-selects-frame", test_zero_strength);
  return suite_run ();
}
