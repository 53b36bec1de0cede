/* Property-based tests: random values over each property's hard range, as the operation declares
 * it, on random sizes, formats and pixels. The build passes a fixed seed; a manual run uses a new
 * one. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/quantile.h"
#include "ops/names.h"
#include "tests/support/suite.h"
#include "tests/support/synthetic-frames.h"

#define ITERATION_COUNT (g_test_thorough () ? 5000 : 200)
#define CHOOSE_RANDOM(array) ((array)[g_test_rand_int_range (0, G_N_ELEMENTS (array))])

/* Returns a value from `minimum` to `maximum`. It favors the limits and values near zero, where
 * faults are most likely. */
static double
choose_random_number (double minimum, double maximum, double default_value)
{
  const double tiny = pow (10, g_test_rand_double_range (-50, -1));
  const double choices[] = {
    minimum,
    maximum,
    default_value,
    g_test_rand_bit () ? tiny : -tiny,
    g_test_rand_double_range (minimum, maximum),
    g_test_rand_double_range (minimum, maximum),
  };
  const double value = CHOOSE_RANDOM (choices);

  return CLAMP (value, minimum, maximum);
}

static char *
choose_random_value (const GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    return g_strdup (g_test_rand_bit () ? "true" : "false");
  if (G_IS_PARAM_SPEC_ENUM (spec))
    {
      const GEnumClass *enum_class = G_PARAM_SPEC_ENUM (spec)->enum_class;

      return g_strdup (
          enum_class->values[g_test_rand_int_range (0, (int) enum_class->n_values)].value_nick);
    }
  /* Keep the frame count small, because each frame must be generated. */
  if (g_str_equal (spec->name, "frames"))
    return g_strdup_printf ("%d", g_test_rand_int_range (1, 10));
  /* A frame number beyond the stack would be rejected. */
  if (g_str_equal (spec->name, "frame"))
    return g_strdup (g_test_rand_bit () ? "0" : "1");
  if (G_IS_PARAM_SPEC_INT (spec))
    {
      const GParamSpecInt *range = G_PARAM_SPEC_INT (spec);

      return g_strdup_printf (
          "%.0f", choose_random_number (range->minimum, range->maximum, range->default_value));
    }
  g_assert_true (G_IS_PARAM_SPEC_DOUBLE (spec));

  const GParamSpecDouble *range = G_PARAM_SPEC_DOUBLE (spec);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (
      g_ascii_dtostr (text, sizeof text,
                      choose_random_number (range->minimum, range->maximum, range->default_value)));
}

static char *
generate_random_operation (const char *name)
{
  GString *operation_string = g_string_append (g_string_new ("multires:"), name);
  guint property_count = 0;
  g_autofree GParamSpec **specs =
      gegl_operation_list_properties (operation_string->str, &property_count);

  for (guint i = 0; i < property_count; i++)
    {
      g_autofree char *value = choose_random_value (specs[i]);

      g_string_append_printf (operation_string, " %s=%s", specs[i]->name, value);
    }
  return g_string_free (operation_string, FALSE);
}

static const Babl *
choose_random_format (void)
{
  static const char *const models[] = {
    "Y", "Y'", "YA", "Y'A", "RGB", "R'G'B'", "RGBA", "R'G'B'A"
  };
  static const char *const types[] = { "u8", "u16", "half", "float", "float" };
  /* These include the maximum and minimum gamma that the kernels decode themselves. */
  const Babl *spaces[] = {
    babl_space ("sRGB"),
    babl_space ("sRGB"),
    babl_space ("Adobish"),
    babl_space ("ACES2065-1"),
    babl_space_with_trc (babl_space ("Rec2020"), babl_trc_gamma (2.9)),
    babl_space_with_trc (babl_space ("Rec2020"), babl_trc_gamma (0.6)),
  };
  g_autofree char *encoding = g_strjoin (" ", CHOOSE_RANDOM (models), CHOOSE_RANDOM (types), NULL);

  return babl_format_with_space (encoding, CHOOSE_RANDOM (spaces));
}

/* Describes how many of an image's samples are outliers, and their magnitudes as powers of 10. */
typedef struct
{
  double min_exponent, max_exponent;
  double outlier_fraction, negative_fraction, noise_amplitude;
} SampleDistribution;

static SampleDistribution
choose_random_distribution (void)
{
  static const double exponents[] = { -45, -20, -6, 0, 1, 4, 8, 11.5, 12, 20, 38.5 };
  static const double fractions[] = { 0, 0.001, 0.05, 0.5, 1 };
  const double a = CHOOSE_RANDOM (exponents), b = CHOOSE_RANDOM (exponents);

  return (SampleDistribution){ MIN (a, b), MAX (a, b), CHOOSE_RANDOM (fractions),
                               CHOOSE_RANDOM (fractions), CHOOSE_RANDOM (fractions) };
}

static float *
copy_samples_as_floats (const TestImage *image)
{
  const int sample_count = image_count_samples (image);
  float *samples = g_new (float, sample_count);

  babl_process (babl_fish (image_get_sample_format (image), "Y float"), image->pixels, samples,
                sample_count);
  return samples;
}

static float
generate_outlier (const SampleDistribution *distribution, GRand *random)
{
  const double magnitude = pow (
      10, g_rand_double_range (random, distribution->min_exponent, distribution->max_exponent));
  return (float) (g_rand_double (random) < distribution->negative_fraction ? -magnitude
                                                                           : magnitude);
}

/* Returns sample `index` of the opaque `scene` in the channel layout of `format`. This omits color
 * management, because babl takes a third of a second to find each such conversion. */
static float
get_scene_sample (const TestImage *scene, const Babl *format, int index)
{
  const int channel_count = babl_format_get_n_components (format), channel = index % channel_count;
  const bool is_alpha = babl_format_has_alpha (format) && channel == channel_count - 1;

  return is_alpha ? 1 : image_get_pixel (scene, index / channel_count, 0)[channel];
}

/* Returns `scene`, or uniform noise around 0.5 if `scene` is NULL, with some samples replaced by
 * outliers. */
static TestImage *
generate_image_with_outliers (int width, int height, const Babl *format, const TestImage *scene)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_rand_int ());
  const SampleDistribution distribution = choose_random_distribution ();
  const float max_magnitude =
      babl_format_get_type (format, 0) == babl_type ("float") ? FLT_MAX : 65504;
  TestImage *image = image_new (width, height, format);
  const int sample_count = image_count_samples (image);
  g_autofree float *samples = g_new (float, sample_count);

  for (int i = 0; i < sample_count; i++)
    if (g_rand_double (random) < distribution.outlier_fraction)
      samples[i] =
          fmaxf (fminf (generate_outlier (&distribution, random), max_magnitude), -max_magnitude);
    else if (scene)
      samples[i] = get_scene_sample (scene, format, i);
    else
      samples[i] =
          (float) (0.5 + distribution.noise_amplitude * g_rand_double_range (random, -0.5, 0.5));
  babl_process (babl_fish ("Y float", image_get_sample_format (image)), samples, image->pixels,
                sample_count);
  return image;
}

static TestImage *
generate_random_image (void)
{
  static const int side_limits[] = { 4, 40, 100, 200 };
  const int width = g_test_rand_int_range (1, CHOOSE_RANDOM (side_limits));
  const int height = g_test_rand_int_range (1, CHOOSE_RANDOM (side_limits));

  return generate_image_with_outliers (width, height, choose_random_format (), NULL);
}

static bool
is_finite (const TestImage *image)
{
  const int sample_count = image_count_samples (image);
  g_autofree float *samples = copy_samples_as_floats (image);

  for (int i = 0; i < sample_count; i++)
    if (!isfinite (samples[i]))
      return false;
  return true;
}

static void
test_finite (const TestVariant *variant)
{
  for (int iteration = 0; iteration < ITERATION_COUNT && !g_test_failed (); iteration++)
    {
      g_autofree char *operation_string = generate_random_operation (variant->spec->name);
      g_autoptr (TestImage) image = generate_random_image ();
      g_autoptr (TestJob) test_job = test_job_new (operation_string, image);

      g_assert_true (is_finite (test_job->input));
      if (mr_filter_is_neutral (test_job->job.filter, test_job->job.settings))
        continue;
      run_test_job (variant, test_job);
      if (!is_finite (test_job->output))
        g_test_fail_printf ("%s, %d×%d %s", operation_string, image->width, image->height,
                            babl_get_name (image->format));
    }
}

static gboolean
is_unexpected_warning (const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                       const char *message, void *data G_GNUC_UNUSED)
{
  return !strstr (message, "too little in common") && !strstr (message, "is blank");
}

/* Replaces GLib's handler, which ends the test program's output at any warning, even a non-fatal
 * one. */
static void
log_warning (const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
             const char *message, void *data G_GNUC_UNUSED)
{
  g_test_message ("%s", message);
}

/* The FilterSpec of align mocks the registration, which needs frames of a minimum size. This test
 * runs the real one. */
static void
test_alignment_with_outliers (const TestVariant *variant)
{
  const guint handler =
      g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING | G_LOG_FLAG_FATAL, log_warning, NULL);
  int aligned_count = 0;

  g_test_log_set_fatal_handler (is_unexpected_warning, NULL);
  for (int iteration = 0; iteration < ITERATION_COUNT / 4; iteration++)
    {
      const int width = g_test_rand_int_range (48, 200), height = g_test_rand_int_range (48, 200);
      const MrHomography transform = make_handheld_transform (iteration % (MR_ALIGN_HOMOGRAPHY + 1),
                                                              width, height, g_test_rand_int ());
      g_autoptr (TestImage) first =
          generate_synthetic_frame ((SyntheticFrame){ width, height, iteration, .sigma = 2 });
      g_autoptr (TestImage) second = generate_synthetic_frame (
          (SyntheticFrame){ width, height, iteration, .view = &transform });
      g_autoptr (TestImage) moving =
          generate_image_with_outliers (width, height, choose_random_format (), first);
      g_autoptr (TestImage) reference =
          generate_image_with_outliers (width, height, moving->format, second);
      g_autofree char *operation_string = generate_random_operation ("align");
      g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, moving, reference);

      test_job->job.preferences.device = variant->device;
      const MrReport report = mr_run_job (&test_job->job);

      aligned_count +=
          report.status == MR_STATUS_DONE && report.on_gpu == (variant->device == MR_DEVICE_CUDA);
      g_assert_true (is_finite (test_job->output));
    }
  g_log_remove_handler (G_LOG_DOMAIN, handler);
  g_assert_cmpint (aligned_count, >, 0);
}

/* A small number of distinct values produces many ties. */
static void
test_select_rank (void)
{
  for (int iteration = 0; iteration < ITERATION_COUNT; iteration++)
    {
      const int count = g_test_rand_int_range (1, 300), rank = g_test_rand_int_range (0, count);
      const int distinct_count = 1 << g_test_rand_int_range (0, 12);
      g_autofree float *values = g_new (float, count);
      float sum = 0;

      for (int i = 0; i < count; i++)
        sum += values[i] = (float) g_test_rand_int_range (0, distinct_count);
      const float selected = mr_select_rank (values, count, rank);

      g_assert_cmpfloat (values[rank], ==, selected);
      for (int i = 0; i < count; i++)
        {
          g_assert_true (i < rank ? values[i] <= selected : values[i] >= selected);
          sum -= values[i];
        }
      g_assert_cmpfloat (sum, ==, 0);
    }
}

static void
test_filter_specs_are_complete (void)
{
  guint operation_count = 0, filter_count = 0;
  g_autofree char **names = gegl_list_operations (&operation_count);

  for (guint i = 0; i < operation_count; i++)
    filter_count += mr_is_filter (names[i]);
  g_assert_cmpuint (filter_count, ==, filter_spec_count);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/every-filter-has-a-spec", test_filter_specs_are_complete);
  g_test_add_func ("/select-rank-partitions-values", test_select_rank);
  suite_add ("finite-input-gives-finite-output", EACH_VARIANT, test_finite);
  suite_add_single ("alignment-tolerates-outliers", test_alignment_with_outliers);
  return suite_run ();
}
