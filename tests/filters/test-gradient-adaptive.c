/* Tests the gradient-adaptive filter and its noise curve, mostly on a phantom with photon noise. */
#include <math.h>

#include "filters/noise/curve.h"
#include "tests/support/noise.h"
#include "tests/support/suite.h"

#define OPERATION "multires:gradient-adaptive"

/* The phantom is a step wedge of three adjacent steps, each with rings of wire in its upper
 * part. */
#define STEP_COUNT 3
#define STEP_WIDTH 250
#define HEIGHT 400
#define RING_SPACING 36
#define RING_COUNT 3

/* The wire's full width at half depth is 1.9 pixels, and its depth is twice the noise's σ. */
#define WIRE_SIGMA 0.8
#define THIN_WIRE_SIGMA 0.425 /* one pixel wide */
#define WIRE_DEPTH 2.0

static const double photon_counts[STEP_COUNT] = { 60, 400, 2500 };

static double
compute_wire_distance (int x, int y)
{
  const double radius = hypot (x % STEP_WIDTH - 124.7, y - 125.2);

  return fabs (radius - RING_SPACING * CLAMP (round (radius / RING_SPACING), 1, RING_COUNT));
}

static double
compute_expected_count (int x, int y, double wire_sigma)
{
  const double count = photon_counts[x / STEP_WIDTH];

  return count
         - WIRE_DEPTH * sqrt (count)
               * exp (-pow (compute_wire_distance (x, y) / wire_sigma, 2) / 2);
}

/* Samples a Poisson distribution by inversion, searching outwards from the mode. */
static int
sample_poisson (GRand *random, double mean)
{
  int low = (int) mean, high = low;
  double low_probability = exp (low * log (mean) - mean - lgamma (low + 1)),
         high_probability = low_probability;
  double remaining = g_rand_double (random) - low_probability;

  while (remaining > 0 && high_probability > 1e-12)
    {
      high_probability *= mean / ++high;
      remaining -= high_probability;
      if (remaining > 0 && low > 0)
        {
          low_probability *= low-- / mean;
          remaining -= low_probability;
          if (remaining <= 0)
            return low;
        }
    }
  return high;
}

/* A mapping from a detector's photon counts to 16-bit pixel values. */
typedef struct
{
  const char *name, *encoding;
  double (*encode) (double count);
} CountEncoding;

static double
encode_raw (double count)
{
  return count;
}

static double
encode_scaled (double count)
{
  return 20 * count;
}

static double
encode_inverted_log (double count)
{
  return 11000 * log (4000 / MAX (count, 11));
}

static const CountEncoding count_encodings[] = {
  { "raw 12-bit counts", "Y' u16", encode_raw },
  { "scaled counts", "Y' u16", encode_scaled },
  { "linear light", "Y u16", encode_scaled },
  { "inverted logarithm", "Y' u16", encode_inverted_log },
};

static guint16 *
get_sample (const TestImage *image, int x, int y)
{
  return (guint16 *) image->pixels + (ptrdiff_t) y * image->width + x;
}

static TestImage *
generate_phantom_with_wire (const CountEncoding *count_encoding, double wire_sigma)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  TestImage *image =
      image_new (STEP_COUNT * STEP_WIDTH, HEIGHT, babl_format (count_encoding->encoding));

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < image->width; x++)
      *get_sample (image, x, y) = (guint16) lround (count_encoding->encode (
          sample_poisson (random, compute_expected_count (x, y, wire_sigma))));
  return image;
}

static TestImage *
generate_phantom (const CountEncoding *count_encoding)
{
  return generate_phantom_with_wire (count_encoding, WIRE_SIGMA);
}

typedef struct
{
  double mean, noise; /* the mean and σ of the flat area */
  double contrast;    /* along the center line of the wire */
} StepMeasurement;

static StepMeasurement
measure_step (const TestImage *image, int step)
{
  const MrRect flat = { step * STEP_WIDTH + 20, 260, STEP_WIDTH - 40, HEIGHT - 260 };
  const int area = flat.width * flat.height;
  double sum = 0, square_sum = 0, wire_sum = 0, wire_pixel_count = 0;

  for (int i = 0; i < area; i++)
    {
      const int x = flat.x + i % flat.width, y = flat.y + i / flat.width;
      const double value = *get_sample (image, x, y);

      sum += value;
      square_sum += value * value;
    }
  for (int y = 0; y < flat.y; y++)
    for (int x = step * STEP_WIDTH; x < (step + 1) * STEP_WIDTH; x++)
      if (compute_wire_distance (x, y) < 0.5)
        {
          wire_sum += *get_sample (image, x, y);
          wire_pixel_count++;
        }
  return (StepMeasurement){ sum / area, sqrt (square_sum / area - pow (sum / area, 2)),
                            wire_sum / wire_pixel_count - sum / area };
}

static void
test_phantom (const TestVariant *variant)
{
  for (const CountEncoding *count_encoding = count_encodings;
       count_encoding < count_encodings + G_N_ELEMENTS (count_encodings); count_encoding++)
    {
      g_autoptr (TestImage) noisy = generate_phantom (count_encoding);
      g_autoptr (TestImage) result = filter_image (variant, OPERATION, noisy);

      g_assert_true (result->format == noisy->format);
      for (int step = 0; step < STEP_COUNT; step++)
        {
          const StepMeasurement before = measure_step (noisy, step),
                                after = measure_step (result, step);

          g_test_message ("%s, %.0f photons: noise falls %.2f times, the wire keeps %.1f%%",
                          count_encoding->name, photon_counts[step], before.noise / after.noise,
                          100 * after.contrast / before.contrast);
          g_assert_cmpfloat (before.noise / after.noise, >=, 3);
          g_assert_cmpfloat (after.contrast / before.contrast, >=, 0.85);
          g_assert_cmpfloat_with_epsilon (after.mean, before.mean, 0.1 * before.noise);
        }
    }
}

static void
test_thin_wire (const TestVariant *variant)
{
  g_autoptr (TestImage) noisy = generate_phantom_with_wire (&count_encodings[1], THIN_WIRE_SIGMA);
  g_autoptr (TestImage) result = filter_image (variant, OPERATION, noisy);

  for (int step = 0; step < STEP_COUNT; step++)
    {
      const double contrast_ratio =
          measure_step (result, step).contrast / measure_step (noisy, step).contrast;

      g_test_message ("%.0f photons: the wire keeps %.1f%%", photon_counts[step],
                      100 * contrast_ratio);
      g_assert_cmpfloat (contrast_ratio, >=, 0.72);
    }
}

#define DOT_SPACING 64
#define BACKGROUND_COUNT 0.3

static double
compute_dot_distance (int x, int y)
{
  /* Alternate dots are points, and the others are ten pixels long. */
  const double half_length = 5.0 * ((x / DOT_SPACING + y / DOT_SPACING) % 2);

  return hypot (MAX (fabs (x % DOT_SPACING - 31.7) - half_length, 0), y % DOT_SPACING - 32.2);
}

/* Returns bright dots on a background where most pixels have no photon, as in fluorescence
 * images. */
static TestImage *
generate_low_count_dots (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  TestImage *image = image_new (6 * DOT_SPACING, 6 * DOT_SPACING, babl_format ("Y' u16"));

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      *get_sample (image, x, y) = (guint16) encode_scaled (sample_poisson (
          random, BACKGROUND_COUNT + 20 * exp (-pow (compute_dot_distance (x, y) / 1.3, 2) / 2)));
  return image;
}

/* Returns the RMS error of the pixels from min_distance to max_distance from a dot, divided by the
 * noise's σ. */
static double
measure_error_around_dots (const TestImage *image, double min_distance, double max_distance)
{
  double square_sum = 0, area = 0;

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      if (compute_dot_distance (x, y) >= min_distance && compute_dot_distance (x, y) < max_distance)
        {
          square_sum += pow (*get_sample (image, x, y) / encode_scaled (1) - BACKGROUND_COUNT, 2);
          area++;
        }
  return sqrt (square_sum / area / BACKGROUND_COUNT);
}

static void
test_dots (const TestVariant *variant)
{
  g_autoptr (TestImage) noisy = generate_low_count_dots ();
  g_autoptr (TestImage) result = filter_image (variant, OPERATION, noisy);
  const double near_error = measure_error_around_dots (result, 5, 9),
               far_error = measure_error_around_dots (result, 16, 32);

  g_test_message ("the error is %.2f σ around the dots, and %.2f σ far from them", near_error,
                  far_error);
  g_assert_cmpfloat (far_error, <, 1.0 / 3);
  g_assert_cmpfloat (near_error, <, 1.0 / 3);
}

static void
test_strength (const TestVariant *variant)
{
  g_autoptr (TestImage) noisy = generate_phantom (&count_encodings[1]);
  g_autoptr (TestImage) half_result = filter_image (variant, OPERATION " strength=0.5", noisy);
  g_autoptr (TestImage) default_result = filter_image (variant, OPERATION, noisy);
  g_autoptr (TestImage) double_result = filter_image (variant, OPERATION " strength=2", noisy);

  for (int i = 0; i < noisy->width * noisy->height; i++)
    g_assert_cmpfloat_with_epsilon (
        *get_sample (half_result, i, 0),
        (*get_sample (noisy, i, 0) + *get_sample (default_result, i, 0)) / 2.0, 1.01);
  g_assert_cmpfloat (measure_step (double_result, 1).noise, <,
                     0.9 * measure_step (default_result, 1).noise);
}

static MrNoiseCurve
estimate_noise_curve (const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (OPERATION, image);

  test_job->job.region = (MrRect){ 0, 0, 1, 1 };
  const MrReport report = mr_run_job (&test_job->job);
  return *MR_GET_ESTIMATES (MrNoiseCurve, &report.estimates);
}

/* Blocks that straddle two steps have an intermediate brightness, and must not create knots
 * there. */
static void
test_noise_curve (void)
{
  const double levels_per_photon = encode_scaled (1) / 257;
  g_autoptr (TestImage) noisy = generate_phantom (&count_encodings[1]);

  for (int is_masked = 0; is_masked < 2; is_masked++)
    {
      /* A collimator leaves much of the image constant. */
      for (int i = 0; is_masked && i < noisy->width * 130; i++)
        *get_sample (noisy, i, 0) = 300;

      const MrNoiseCurve curve = estimate_noise_curve (noisy);
      const float *brightness = curve.knot_brightness;

      g_assert_cmpfloat_with_epsilon (brightness[0] / levels_per_photon / photon_counts[0], 1,
                                      0.05);
      g_assert_cmpfloat_with_epsilon (brightness[MR_CURVE_KNOT_COUNT - 1] / levels_per_photon
                                          / photon_counts[STEP_COUNT - 1],
                                      1, 0.05);
      for (int k = 0; k < MR_CURVE_KNOT_COUNT; k++)
        g_assert_cmpfloat_with_epsilon (
            curve.knot_sigmas[k] / sqrt (brightness[k] * levels_per_photon), 1, 0.1);
    }
}

/* Blocks that contain wire are slightly darker, and must not raise the σ at that brightness. */
static void
test_wires_are_not_noise (void)
{
  g_autoptr (TestImage) noisy = generate_phantom (&count_encodings[1]);
  g_autoptr (TestImage) rings = image_crop (noisy, (MrRect){ STEP_WIDTH, 0, STEP_WIDTH, 260 });
  const MrNoiseCurve curve = estimate_noise_curve (rings);
  const double sigma = encode_scaled (sqrt (photon_counts[1])) / 257;

  for (int k = 0; k < MR_CURVE_KNOT_COUNT; k++)
    g_assert_cmpfloat_with_epsilon (curve.knot_sigmas[k] * curve.coarse_ratio / sigma, 1, 0.15);
}

static void
test_blurred_noise (void)
{
  g_autoptr (TestImage) flat = image_new_flat (256, 256, 0.5f);
  g_autoptr (TestImage) white = image_add_white_noise (flat, 10, 1);
  g_autoptr (TestImage) blurred = image_new_flat (254, 254, 0);

  for (int y = 0; y < blurred->height; y++)
    for (int x = 0; x < blurred->width; x++)
      {
        float sum = 0;

        for (int t = 0; t < 9; t++)
          sum += image_get_pixel (white, x + t % 3, y + t / 3)[0];
        image_set_gray (blurred, x, y, sum / 9);
      }
  g_assert_cmpfloat (estimate_noise_curve (white).coarse_ratio, <, 1.05);
  g_assert_cmpfloat (estimate_noise_curve (blurred).coarse_ratio, >, 1.15);
}

/* Returns a texture like foliage, with the spectrum of blurred noise and a spatially varying
 * amplitude. The first sky_row_count rows are smooth and brighter instead. */
static TestImage *
generate_foliage (int sky_row_count)
{
  g_autoptr (TestImage) flat = image_new_flat (257, 257, 0.5f);
  g_autoptr (TestImage) white = image_add_white_noise (flat, 30, 2);
  TestImage *image = image_new_flat (256, 256, 0);

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      {
        const float amplitude = 1 + 0.6f * sinf (0.3f * (float) x) * sinf (0.37f * (float) y);
        float sum = 0;

        for (int t = 0; t < 4; t++)
          sum += image_get_pixel (white, x + t % 2, y + t / 2)[0] - 0.5f;
        image_set_gray (image, x, y,
                        y < sky_row_count ? 0.8f + sum / 100 : 0.4f + amplitude * sum / 4);
      }
  return image;
}

static void
test_texture (const TestVariant *variant)
{
  for (int sky_row_count = 0; sky_row_count <= 64; sky_row_count += 64)
    {
      g_autoptr (TestImage) clean = generate_foliage (sky_row_count);
      g_autoptr (TestImage) result = filter_image (variant, OPERATION, clean);

      g_assert_cmpfloat (image_compute_psnr (result, clean), >, 45);
    }
}

/* Every pixel is black or white, and is therefore clipped as in a low-count image. */
static void
test_bilevel (const TestVariant *variant)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (TestImage) clean = image_new_flat (128, 128, 0);

  for (int i = 0; i < clean->width * clean->height; i++)
    image_set_gray (clean, i % clean->width, i / clean->width,
                    g_rand_double (random) < 0.25 ? 1.0f : 0.0f);

  g_autoptr (TestImage) result = filter_image (variant, OPERATION, clean);
  assert_images_close (result, clean, 1e-6);
}

static void
test_noise_over_texture (void)
{
  g_autoptr (TestImage) clean = generate_foliage (0);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 20, 1);

  g_assert_cmpfloat_with_epsilon (estimate_noise_curve (noisy).sigma / 20, 1, 0.3);
}

static void
test_noise_between_texture (void)
{
  g_autoptr (TestImage) clean = generate_foliage (0);
  g_autoptr (TestImage) flat_block = image_new_flat (16, 16, 0.4f);

  for (int block = 0; block < 256; block += 13)
    image_paste (clean, flat_block, block % 16 * 16, block / 16 * 16);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 5, 1);

  g_assert_cmpfloat_with_epsilon (estimate_noise_curve (noisy).sigma, 5, 0.5);
}

static void
test_color (const TestVariant *variant)
{
  g_autoptr (TestImage) clean = image_generate_artwork (256, 1);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 10, 1);
  g_autoptr (TestImage) result = filter_image (variant, OPERATION, noisy);

  g_assert_cmpfloat_with_epsilon (estimate_noise_curve (noisy).sigma, 10, 1);
  g_assert_cmpfloat (image_compute_psnr (result, clean), >, image_compute_psnr (noisy, clean) + 8);
}

static void
test_noiseless_image (const TestVariant *variant)
{
  g_autoptr (TestImage) artwork = image_generate_artwork (256, 2);
  g_autoptr (TestImage) result = filter_image (variant, OPERATION, artwork);

  assert_images_close (result, artwork, 1e-6);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/noise-curve-matches-photon-noise", test_noise_curve);
  g_test_add_func ("/noise-curve-ignores-wires", test_wires_are_not_noise);
  g_test_add_func ("/blurred-noise-raises-coarse-ratio", test_blurred_noise);
  g_test_add_func ("/noise-is-estimated-over-texture", test_noise_over_texture);
  g_test_add_func ("/noise-is-estimated-in-flat-blocks", test_noise_between_texture);
  suite_add_single ("noise-is-reduced-and-wire-is-preserved", test_phantom);
  suite_add_single ("thin-wire-keeps-most-contrast", test_thin_wire);
  suite_add_single ("low-count-dots-cause-no-ring-artifacts", test_dots);
  suite_add_single ("texture-is-preserved", test_texture);
  suite_add_single ("bilevel-image-is-unchanged", test_bilevel);
  suite_add_single ("strength-scales-change-or-sigma", test_strength);
  suite_add_single ("color-image-is-denoised", test_color);
  suite_add_single ("noiseless-image-is-unchanged", test_noiseless_image);
  return suite_run ();
}
