/* Tests of the denoisers on signal-dependent noise. It uses separate kernels, which the images of
 * the shared tests never select. */
#include <math.h>

#include "cpu/cpu.h"
#include "filters/denoise/kernels.h"
#include "filters/noise/estimate.h"
#include "filters/stack-denoise/analysis.h"
#include "filters/stack-denoise/kernels.h"
#include "tests/reference/reference.h"
#include "tests/support/noise.h"
#include "tests/support/sequence.h"
#include "tests/support/suite.h"

#define SIDE 191
#define WHITE_COUNT 400.0

enum
{
  WAVELET,
  BILATERAL,
  STACK,
  FILTER_COUNT
};

static const struct
{
  const char *operation_string;
  int frame_count;
  TestImage *(*reference) (const TestImage *image, const void *settings,
                           const MrEstimates *estimates);
  const MrKernel *kernel;
} filters[FILTER_COUNT] = {
  { "multires:wavelet-denoise", 1, reference_wavelet_denoise, &mr_kernel_shrink_photons },
  { "multires:bilateral-denoise", 1, reference_bilateral_denoise, &mr_kernel_bilateral_photons },
  { "multires:stack-denoise frames=4 frame=2", 4, reference_stack_denoise,
    &mr_kernel_compare_photons },
};

static TestImage *
generate_noisy_frames (int filter, const TestImage *clean)
{
  g_autoptr (TestImage) sequence = sequence_new_static (clean, filters[filter].frame_count);

  return image_add_photon_noise (sequence, WHITE_COUNT, 1);
}

static TestImage *
run_denoiser (const TestVariant *variant, int filter, const TestImage *noisy)
{
  g_autoptr (TestJob) test_job =
      test_job_new_with_inputs (filters[filter].operation_string, noisy, NULL);

  run_test_job (variant, test_job);
  return image_convert_encoding (test_job->output, WORKING_FORMAT);
}

/* Returns the PSNR of the denoised image minus that of a noisy frame, in dB. */
static double
measure_psnr_gain (const TestVariant *variant, int filter, const TestImage *clean)
{
  g_autoptr (TestImage) noisy = generate_noisy_frames (filter, clean);
  g_autoptr (TestImage) first_frame = sequence_get_frame (noisy, 0);
  g_autoptr (TestImage) result = run_denoiser (variant, filter, noisy);
  const double gain = image_compute_psnr (result, clean) - image_compute_psnr (first_frame, clean);

  g_test_message ("%s: %.2f dB", filters[filter].operation_string, gain);
  return gain;
}

static void
add_spot (TestImage *image, int center_x, int center_y, double width, double peak_count)
{
  for (int y = center_y - 8; y <= center_y + 8; y++)
    for (int x = center_x - 8; x <= center_x + 8; x++)
      image_set_gray (
          image, x, y,
          image_get_pixel (image, x, y)[0]
              + (float) (peak_count / WHITE_COUNT
                         * exp (-pow (hypot (x - center_x, y - center_y) / width, 2) / 2)));
}

static TestImage *
generate_spot_field (int side, double width, double peak_count, double background)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  TestImage *image = image_new_flat (side, side, (float) (background / WHITE_COUNT));

  for (int i = 0; i < side * side / 500; i++)
    {
      const int x = g_rand_int_range (random, 8, side - 8),
                y = g_rand_int_range (random, 8, side - 8);

      add_spot (image, x, y, width, peak_count * g_rand_double_range (random, 0.1, 1));
    }
  return image;
}

static void
test_bright_object (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_disk (SIDE, 35, 20 / WHITE_COUNT, 0.1 / WHITE_COUNT);

  for (int filter = 0; filter < FILTER_COUNT; filter++)
    g_assert_cmpfloat (measure_psnr_gain (variant, filter, clean), >, filter == STACK ? 14 : 10);
}

/* The image has no flat bright area that shows only noise. */
static void
test_spots (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = generate_spot_field (256, 2, 150, 3);

  for (int filter = 0; filter < FILTER_COUNT; filter++)
    g_assert_cmpfloat (measure_psnr_gain (variant, filter, clean), >, filter == STACK ? 7.5 : 3.5);
}

/* The finest-scale energy of sharp stars also rises with brightness. */
static void
test_stars_are_not_photon_noise (void)
{
  g_autoptr (TestImage) clean = generate_spot_field (384, 0.6, 280, 4);

  for (int sigma = 3; sigma <= 12; sigma++)
    {
      g_autoptr (TestImage) noisy = image_add_white_noise (clean, sigma, sigma);
      g_autoptr (TestJob) test_job = test_job_new (filters[WAVELET].operation_string, noisy);

      test_job->job.region = (MrRect){ 0, 0, 1, 1 };
      const MrReport report = mr_run_job (&test_job->job);
      const MrNoiseEstimate *estimate = MR_GET_ESTIMATES (MrNoiseEstimate, &report.estimates);
      g_assert_cmpfloat (estimate->model.slope, ==, 0);
    }
}

/* The spots are well above the background's noise, but weaker than the noise of the disk. */
static void
test_spots_in_one_frame (const TestVariant *variant)
{
  const double peak_count = 12, background = 1;
  g_autoptr (TestImage) disk =
      image_generate_disk (SIDE, 40, 150 / WHITE_COUNT, background / WHITE_COUNT);
  g_autoptr (TestImage) sequence = sequence_new_static (disk, filters[STACK].frame_count);
  double retained_fraction = 0;

  for (int i = 0; i < 8; i++)
    add_spot (sequence, 20 + 20 * i, SIDE + 20, 1.3, peak_count);

  g_autoptr (TestImage) noisy = image_add_photon_noise (sequence, WHITE_COUNT, 1);
  g_autoptr (TestImage) result = run_denoiser (variant, STACK, noisy);
  for (int i = 0; i < 8; i++)
    retained_fraction +=
        (WHITE_COUNT * image_get_pixel (result, 20 + 20 * i, 20)[0] - background) / peak_count / 8;
  g_test_message ("retained fraction %.2f", retained_fraction);
  g_assert_cmpfloat (retained_fraction, >, 0.65);
}

static double
sum_green_channel (const TestImage *image)
{
  double sum = 0;

  for (int i = 0; i < image->width * image->height; i++)
    sum += image_get_pixel (image, i, 0)[1];
  return sum;
}

static void
test_total_intensity (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = generate_spot_field (256, 2, 15, 0.2);

  for (int filter = 0; filter < FILTER_COUNT; filter++)
    {
      g_autoptr (TestImage) noisy = generate_noisy_frames (filter, clean);
      g_autoptr (TestImage) input_frame = sequence_get_frame (noisy, filter == STACK);
      g_autoptr (TestImage) result = run_denoiser (variant, filter, noisy);

      g_assert_cmpfloat_with_epsilon (sum_green_channel (result) / sum_green_channel (input_frame),
                                      1, 0.02);
    }
}

/* Returns noisy frames of a tinted disk that moves, multiplied by `gain`. If `encoding` has alpha,
 * they include a transparent square. */
static TestImage *
generate_drifting_disk (int filter, int side, const char *encoding, float gain)
{
  g_autoptr (TestImage) disk = image_generate_disk (side + 16, side / 3.0, 0.2, 0.005);
  g_autoptr (TestImage) sequence =
      sequence_new_translating (disk, side, filters[filter].frame_count, 0.6);

  for (int i = 0; encoding[0] == 'R' && i < sequence->width * sequence->height; i++)
    image_get_pixel (sequence, i, 0)[2] *= 0.4f;

  g_autoptr (TestImage) noisy = image_add_photon_noise (sequence, WHITE_COUNT, 1);
  for (int i = 0; i < noisy->width * noisy->height; i++)
    for (int c = 0; c < 3; c++)
      image_get_pixel (noisy, i, 0)[c] *= gain;
  for (int i = 0; babl_format_has_alpha (babl_format (encoding)) && i < 9 * 9; i++)
    image_get_pixel (noisy, side / 2 + i % 9, sequence->height / 2 - 40 + i / 9)[3] = 0;
  return image_convert_encoding (noisy, encoding);
}

static void
assert_uses_photon_kernel (int filter, const TestJob *test_job, const MrEstimates *estimates)
{
  g_autoptr (MrPlan) plan = test_job_build_plan (test_job, estimates);
  int count = 0;

  for (guint i = 0; i < plan->passes->len; i++)
    count += mr_plan_get_pass (plan, (int) i)->kernel->index == filters[filter].kernel->index;
  g_assert_cmpint (count, >, 0);
}

static void
check_against_reference (const TestVariant *variant, int filter, const char *settings,
                         const char *encoding, float gain)
{
  g_autofree char *operation_string =
      g_strjoin (" ", filters[filter].operation_string, settings, NULL);
  g_autoptr (TestImage) encoded = generate_drifting_disk (filter, 157, encoding, gain);
  g_autoptr (TestImage) working = image_convert_encoding (encoded, WORKING_FORMAT);
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, encoded, NULL);
  const MrReport report = run_test_job (variant, test_job);
  g_autoptr (TestImage) reference_result =
      filters[filter].reference (working, test_job->job.settings, &report.estimates);
  g_autoptr (TestImage) expected = image_convert (reference_result, test_job->output->format);

  assert_uses_photon_kernel (filter, test_job, &report.estimates);
  assert_images_close (test_job->output, expected, gain / 2048);
  for (const MrIsa *const *isa = mr_cpu_list_isas (); *isa; isa++)
    {
      run_test_job (&(TestVariant){ .device = MR_DEVICE_CPU, .isa = *isa }, test_job);
      assert_images_close (test_job->output, expected, gain / 2048);
    }
}

static void
test_reference (const TestVariant *variant)
{
  for (int filter = 0; filter < FILTER_COUNT; filter++)
    {
      check_against_reference (variant, filter, "luma=1", "Y' u16", 1);
      check_against_reference (variant, filter, "luma=0.7 chroma=1.5", "R'G'B'A float", 1);
      /* The noise model also applies above white. */
      check_against_reference (variant, filter, "luma=1", "Y' float", 16);
    }
}

/* Read noise is clipped at black, and only the frame differences reveal the photon noise under the
 * texture. */
static void
test_black_beside_texture (const TestVariant *variant)
{
  const MrRect corner = { 0, 0, 40, 40 };
  g_autoptr (TestImage) disk = image_generate_disk (256, 100, 0.4, 0);
  g_autoptr (TestImage) texture = image_add_chroma_noise (disk, 25, 1);
  g_autoptr (TestImage) black = image_new_flat (corner.width, corner.height, 0);

  for (int i = 0; i < disk->width * disk->height; i++)
    image_set_gray (disk, i, 0,
                    2.5f * image_get_pixel (disk, i, 0)[0] * image_get_pixel (texture, i, 0)[0]);

  g_autoptr (TestImage) sequence = sequence_new_static (disk, filters[STACK].frame_count);
  g_autoptr (TestImage) counts = image_add_photon_noise (sequence, 60, 1);
  g_autoptr (TestImage) noisy = image_add_white_noise (counts, 6, 2);
  g_autoptr (TestImage) encoded = image_convert_encoding (noisy, "R'G'B' u16");
  g_autoptr (TestJob) test_job =
      test_job_new_with_inputs (filters[STACK].operation_string, encoded, NULL);
  const MrReport report = run_test_job (variant, test_job);
  g_autoptr (TestImage) reference_result =
      filters[STACK].reference (noisy, test_job->job.settings, &report.estimates);
  g_autoptr (TestImage) expected = image_convert (reference_result, test_job->output->format);
  g_autoptr (TestImage) result = image_convert_encoding (test_job->output, WORKING_FORMAT);
  g_autoptr (TestImage) background = image_crop (result, corner);

  g_test_message ("%.1f dB", image_compute_psnr (background, black));
  const MrNoiseEstimate *estimate =
      &MR_GET_ESTIMATES (MrStackAnalysis, &report.estimates)->reported_noise;
  g_assert_true (estimate->is_clipped);
  g_assert_cmpfloat (estimate->model.slope, >, 0);
  g_assert_cmpfloat (image_compute_psnr (background, black), >, 65);
  assert_images_close (test_job->output, expected, 1.0 / 2048);
}

static void
check_regions_and_budgets (const TestVariant *variant, int filter, const char *encoding)
{
  const MrRect region = { 67, 45, 203, 131 };
  g_autoptr (TestImage) encoded = generate_drifting_disk (filter, 333, encoding, 1);
  g_autoptr (TestJob) full_job =
      test_job_new_with_inputs (filters[filter].operation_string, encoded, NULL);
  g_autoptr (TestJob) low_budget_job =
      test_job_new_with_inputs (filters[filter].operation_string, encoded, NULL);
  g_autoptr (TestJob) region_job =
      test_job_new_with_inputs (filters[filter].operation_string, encoded, NULL);
  const MrReport report = run_test_job (variant, full_job);

  assert_uses_photon_kernel (filter, full_job, &report.estimates);
  low_budget_job->job.preferences.budget_bytes = (size_t) (filter == STACK ? 4 : 2) << 20;
  run_test_job (variant, low_budget_job);
  g_assert_true (image_equal (low_budget_job->output, full_job->output));

  region_job->job.region = region;
  run_test_job (variant, region_job);
  g_autoptr (TestImage) actual = image_crop (region_job->output, region);
  g_autoptr (TestImage) expected = image_crop (full_job->output, region);
  g_assert_true (image_equal (actual, expected));
}

static void
test_regions_and_budgets (const TestVariant *variant)
{
  for (int filter = 0; filter < FILTER_COUNT; filter++)
    {
      check_regions_and_budgets (variant, filter, "Y'A float");
      check_regions_and_budgets (variant, filter, "R'G'B' float");
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/sharp-stars-are-not-photon-noise", test_stars_are_not_photon_noise);
  suite_add_single ("denoises-bright-object", test_bright_object);
  suite_add_single ("denoises-spots", test_spots);
  suite_add_single ("preserves-faint-single-frame-spots", test_spots_in_one_frame);
  suite_add_single ("preserves-total-intensity", test_total_intensity);
  suite_add_single ("denoises-clipped-black-beside-texture", test_black_beside_texture);
  suite_add_single ("reference", test_reference);
  suite_add_single ("regions-and-budgets-are-bit-exact", test_regions_and_budgets);
  return suite_run ();
}
