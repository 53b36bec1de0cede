/* Tests each ISA's conversions between a power law and the sRGB curve against a double-precision
 * reference. */
#include <math.h>

#include "cpu/cpu.h"
#include "tests/support/suite.h"

#define BLOCK_PIXEL_COUNT (MR_PIXEL_BLOCK_SIZE * MR_PIXEL_BLOCK_SIZE)
#define U16_STEP (1.0 / 65535)

/* The gammas of linear light, ProPhoto RGB, Adobe RGB and DCI-P3, and the limits of the range
 * that ops/ accepts. */
static const float gammas[] = { 1, 1.8f, 2.19921875f, 2.6f, 0.501f, 2.999f };

static double
reference_to_perceptual (double value, double gamma)
{
  const double light = pow (fabs (value), gamma);

  return value < 0 || light <= 0.04045 / 12.92 ? copysign (12.92 * light, value)
                                               : 1.055 * pow (light, 1 / 2.4) - 0.055;
}

/* Returns element `index` of `count` increasing values, which are spaced logarithmically, with
 * random jitter, from 2^`min_exponent` to 2^`max_exponent`. */
static float
generate_log_spaced_value (int index, int count, int min_exponent, int max_exponent)
{
  return (float) exp2 (min_exponent
                       + (max_exponent - min_exponent) * (index + g_test_rand_double ()) / count);
}

static void
decode_values (const MrIsa *isa, float gamma, const float values[BLOCK_PIXEL_COUNT],
               MrPixelBlock *block)
{
  const MrFormat format = { MR_FLOAT, .colors = 1, .gamma = gamma };
  const MrView view = { .data = (char *) values,
                        .row_stride = MR_PIXEL_BLOCK_SIZE * sizeof (float),
                        .rect = { 0, 0, MR_PIXEL_BLOCK_SIZE, MR_PIXEL_BLOCK_SIZE },
                        .width = MR_PIXEL_BLOCK_SIZE,
                        .height = MR_PIXEL_BLOCK_SIZE,
                        .pixel_bytes = sizeof (float),
                        .channels = 1 };

  isa->decode_block (&view, &format, block);
  block->format = NULL;
}

static float
get_gray (const MrPixelBlock *block, int index)
{
  return block->color[2][index / MR_PIXEL_BLOCK_SIZE][index % MR_PIXEL_BLOCK_SIZE];
}

/* `tolerance` is relative to white, or to the expected value where that is larger. */
static void
check_octaves (const MrIsa *isa, float gamma, float sign, int min_exponent, int max_exponent,
               double tolerance)
{
  const int count = 64 * BLOCK_PIXEL_COUNT;
  double max_error = 0;

  for (int start = 0; start < count; start += BLOCK_PIXEL_COUNT)
    {
      float values[BLOCK_PIXEL_COUNT];
      MrPixelBlock block;

      for (int i = 0; i < BLOCK_PIXEL_COUNT; i++)
        values[i] = sign * generate_log_spaced_value (start + i, count, min_exponent, max_exponent);
      decode_values (isa, gamma, values, &block);
      for (int i = 0; i < BLOCK_PIXEL_COUNT; i++)
        {
          const double expected = reference_to_perceptual (values[i], gamma);

          g_assert_true (isfinite (get_gray (&block, i)));
          max_error =
              fmax (max_error, fabs (get_gray (&block, i) - expected) / fmax (fabs (expected), 1));
        }
    }
  g_test_message ("%s, gamma %g, %g × 2^%d…%d: %.2g", isa->name, gamma, sign, min_exponent,
                  max_exponent, max_error);
  g_assert_cmpfloat (max_error, <=, tolerance);
}

static void
test_to_perceptual (const MrIsa *isa, float gamma)
{
  check_octaves (isa, gamma, 1, -140, -20, 1e-8);
  check_octaves (isa, gamma, 1, -20, 0, U16_STEP / 16);
  check_octaves (isa, gamma, 1, 0, 38, 1e-5);
  check_octaves (isa, gamma, -1, -140, 38, 1e-5);
}

/* A value's result must not depend on the other lanes of its vector, or the output would depend
 * on the tiling. Zero must also map to zero. */
static void
test_lane_independence (const MrIsa *isa, float gamma)
{
  float sorted[BLOCK_PIXEL_COUNT], shuffled[BLOCK_PIXEL_COUNT];
  MrPixelBlock sorted_block, shuffled_block;
  const int stride = 389; /* odd, so that it generates a permutation */

  for (int i = 0; i < BLOCK_PIXEL_COUNT; i++)
    shuffled[i * stride % BLOCK_PIXEL_COUNT] = sorted[i] =
        i < BLOCK_PIXEL_COUNT / 4 ? -generate_log_spaced_value (i, BLOCK_PIXEL_COUNT / 4, -30, 20)
        : i == BLOCK_PIXEL_COUNT / 4
            ? 0
            : generate_log_spaced_value (i - BLOCK_PIXEL_COUNT / 4, BLOCK_PIXEL_COUNT, -30, 36);
  decode_values (isa, gamma, sorted, &sorted_block);
  decode_values (isa, gamma, shuffled, &shuffled_block);
  for (int i = 0; i < BLOCK_PIXEL_COUNT; i++)
    g_assert_cmpfloat (get_gray (&sorted_block, i), ==,
                       get_gray (&shuffled_block, i * stride % BLOCK_PIXEL_COUNT));
  g_assert_cmpfloat (get_gray (&sorted_block, BLOCK_PIXEL_COUNT / 4), ==, 0);
}

/* Converts `row` to the perceptual encoding and back. A nearly neutral sharpener leaves a smooth
 * row unchanged except for those two conversions. */
static TestJob *
run_round_trip (const MrIsa *isa, float gamma, const TestImage *row)
{
  TestJob *test_job = test_job_new ("multires:wavelet-sharpen scale-1=1.000001 scale-2=1", row);

  test_job->job.image.format.gamma = gamma;
  run_test_job (&(TestVariant){ .device = MR_DEVICE_CPU, .isa = isa }, test_job);
  return test_job;
}

static void
test_u16_round_trip (const MrIsa *isa, float gamma)
{
  g_autoptr (TestImage) ramp = image_new (65536, 1, babl_format ("RGB u16"));

  for (int i = 0; i < 3 * ramp->width; i++)
    ((guint16 *) ramp->pixels)[i] = (guint16) (i / 3);
  g_autoptr (TestJob) test_job = run_round_trip (isa, gamma, ramp);
  g_assert_true (image_equal (test_job->output, ramp));
}

/* test_to_perceptual verifies the forward conversion, so this verifies the inverse. */
static void
test_float_round_trip (const MrIsa *isa, float gamma)
{
  g_autoptr (TestImage) ramp = image_new (16384, 1, babl_format ("RGB float"));
  float *values = (float *) ramp->pixels;
  const int count = 3 * ramp->width;

  for (int sign = -1; sign <= 1; sign += 2)
    {
      double max_error = 0, max_error_in_range = 0;

      /* Linear light below 2^-60 becomes 0, and values below 1e-30 are not distinguished. */
      for (int i = 0; i < count; i++)
        values[i] =
            (float) sign * generate_log_spaced_value (i, count, MAX ((int) (-59 / gamma), -99), 37);
      g_autoptr (TestJob) test_job = run_round_trip (isa, gamma, ramp);
      for (int i = 0; i < count; i++)
        {
          const double error = fabs (((float *) test_job->output->pixels)[i] / values[i] - 1.0);

          g_assert_true (isfinite (error));
          max_error = fmax (max_error, error);
          if (values[i] >= U16_STEP && values[i] <= 1)
            max_error_in_range = fmax (max_error_in_range, error);
        }
      g_test_message ("%s, gamma %g: maximum error %.2g in range, %.2g overall", isa->name, gamma,
                      max_error_in_range, max_error);
      g_assert_cmpfloat (max_error_in_range, <=, U16_STEP / 4);
      g_assert_cmpfloat (max_error, <=, 2e-5);
    }
}

typedef struct
{
  const char *path;
  void (*check) (const MrIsa *isa, float gamma);
} TestCase;

static void
run_case (const void *data)
{
  for (const MrIsa *const *isa = mr_cpu_list_isas (); *isa; isa++)
    for (size_t i = 0; i < G_N_ELEMENTS (gammas); i++)
      ((const TestCase *) data)->check (*isa, gammas[i]);
}

int
main (int argc, char **argv)
{
  static const TestCase cases[] = {
    { "/to-perceptual-matches-reference", test_to_perceptual },
    { "/result-is-lane-independent", test_lane_independence },
    { "/u16-round-trip-is-exact", test_u16_round_trip },
    { "/float-round-trip-is-accurate", test_float_round_trip },
  };

  suite_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], run_case);
  return suite_run ();
}
