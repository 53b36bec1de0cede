/* Compares every kernel variant (each ISA, and CUDA) with the reference, and with itself under a
 * different tiling. The inputs are random: GLib prints the seed, and --seed reproduces a run. */
#include <math.h>

#include "tests/support/memory.h"
#include "tests/support/suite.h"

static const char *const encodings[] = {
  "Y' u8",      "Y'A u8",      "R'G'B' u8",    "R'G'B'A u8",    "Y' u16",      "Y'A u16",
  "R'G'B' u16", "R'G'B'A u16", "Y' half",      "Y'A half",      "R'G'B' half", "R'G'B'A half",
  "Y' float",   "Y'A float",   "R'G'B' float", "R'G'B'A float", "Y u16",       "RGB u16",
  "RGBA half",  "YA float",    "RGB float",
};

/* Returns a noisy scene. If `encoding` has alpha, it includes transparent and semi-transparent
 * areas. */
static TestImage *
generate_random_image (int width, int height, const char *encoding)
{
  g_autoptr (TestImage) scene = image_generate_scene (width, height, g_test_rand_int ());
  const bool has_alpha = babl_format_has_alpha (babl_format (encoding));

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        float *pixel = image_get_pixel (scene, x, y);

        for (int c = 0; c < 3; c++)
          pixel[c] += (float) g_test_rand_double_range (-0.04, 0.04);
        if (has_alpha)
          pixel[3] = (float) CLAMP (0.7 + sin (x / 7.0) * cos (y / 5.0), 0, 1);
      }
  return image_convert_encoding (scene, encoding);
}

static const char *
choose_random_encoding (void)
{
  return encodings[g_test_rand_int_range (0, G_N_ELEMENTS (encodings))];
}

static const char *
choose_random_operation (const char *const *operation_strings)
{
  return operation_strings[g_test_rand_int_range (
      0, (int) g_strv_length ((char **) operation_strings))];
}

/* Returns the extra tolerance for the component type of `image`: for half floats, one quantization
 * step near white. */
static double
get_rounding_tolerance (const TestImage *image)
{
  return babl_format_get_type (image->format, 0) == babl_type ("half") ? 1.0 / 1024 : 0;
}

static void
check_against_reference (const TestVariant *variant, const char *operation_string, int width,
                         int height, const char *encoding)
{
  g_autoptr (TestImage) image = generate_random_image (width, height, encoding);
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  g_autoptr (TestImage) inputs = test_job_stack_inputs (test_job);
  const MrReport report = run_test_job (variant, test_job);
  g_autoptr (TestImage) reference_output =
      variant->spec->reference (inputs, test_job->job.settings, &report.estimates);
  g_autoptr (TestImage) expected = image_convert (reference_output, test_job->output->format);
  const double error = get_visible_difference (variant, test_job->output, expected);

  if (!(error <= 1.0 / 2048 + get_rounding_tolerance (expected)))
    g_test_fail_printf ("%s, %d×%d %s: differs from the reference by %g", operation_string, width,
                        height, encoding, error);
}

static void
test_formats (const TestVariant *variant)
{
  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    check_against_reference (variant, choose_random_operation (variant->spec->exact_operations),
                             g_test_rand_int_range (30, 70), g_test_rand_int_range (20, 50),
                             encodings[i]);
}

/* Tests sizes around the boundaries of strips, warps and blocks. */
static void
test_sizes (const TestVariant *variant)
{
  static const int sizes[] = { 1,   2,   3,   4,   5,   7,   8,   16,  17,  31,  32,
                               33,  58,  59,  60,  61,  64,  65,  118, 119, 120, 121,
                               122, 123, 124, 125, 127, 128, 129, 241, 256, 257, 263 };

  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      check_against_reference (variant, choose_random_operation (variant->spec->exact_operations),
                               sizes[i], g_test_rand_int_range (1, 9), choose_random_encoding ());
      check_against_reference (variant, choose_random_operation (variant->spec->exact_operations),
                               g_test_rand_int_range (1, 9), sizes[i], choose_random_encoding ());
    }
}

static MrRect
choose_random_region (const TestImage *image)
{
  const int x = g_test_rand_int_range (0, image->width),
            y = g_test_rand_int_range (0, image->height);

  return mr_rect_from_edges (x, y, g_test_rand_int_range (x, image->width) + 1,
                             g_test_rand_int_range (y, image->height) + 1);
}

static void
test_regions (const TestVariant *variant)
{
  for (int iteration = 0; iteration < 6; iteration++)
    {
      g_autoptr (TestImage) image =
          generate_random_image (g_test_rand_int_range (200, 700), g_test_rand_int_range (100, 300),
                                 choose_random_encoding ());
      const char *operation_string = choose_random_operation (variant->spec->exact_operations);
      g_autoptr (TestJob) full_job = test_job_new (operation_string, image);
      g_autoptr (TestJob) region_job = test_job_new (operation_string, image);

      run_test_job (variant, full_job);
      for (int i = 0; i < 4; i++)
        {
          g_autoptr (TestImage) expected =
              image_new (image->width, image->height, full_job->output->format);
          const MrRect region = region_job->job.region = choose_random_region (image);
          g_autoptr (TestImage) crop = image_crop (full_job->output, region);
          const MrPixelAccessor sink = image_make_sink_accessor (expected);

          /* `expected` is zero outside the region, so this also detects writes outside it. */
          sink.copy (expected, region, crop->pixels,
                     (int64_t) image_get_byte_count (crop) / crop->height);
          image_clear (region_job->output);
          run_test_job (variant, region_job);
          if (!image_equal (region_job->output, expected))
            g_test_fail_printf ("%s, %d×%d %s: %d×%d at %d,%d differs by %g", operation_string,
                                image->width, image->height, babl_get_name (image->format),
                                region.width, region.height, region.x, region.y,
                                image_compute_max_difference (region_job->output, expected));
        }
    }
}

/* A budget affects only the tiling, which is the same for every ISA. A sanitizer cannot see the
 * boundaries between a tile's planes, so it checks only the first settings. */
static void
test_budgets (const TestVariant *variant)
{
  g_autoptr (TestImage) image =
      generate_random_image (1103, 757, g_test_rand_bit () ? "R'G'B' u16" : "R'G'B'A u8");

  for (const char *const *operation_string = variant->spec->exact_operations; *operation_string;
       operation_string++)
    {
      g_autoptr (TestJob) unlimited = test_job_new (*operation_string, image);
      g_autoptr (TestJob) limited = test_job_new (*operation_string, image);

      run_test_job (variant, unlimited);
      for (size_t mebibytes = 2; mebibytes <= 8; mebibytes *= 2)
        {
          image_clear (limited->output);
          limited->job.preferences.budget_bytes =
              (mebibytes << 20) * count_input_frames (*operation_string);
          limited->job.context.threads.count = g_test_rand_int_range (1, 9);
          run_test_job (variant, limited);
          g_assert_true (image_equal (limited->output, unlimited->output));
        }
      if (is_sanitized ())
        break;
    }
}

static void
test_extreme_settings (const TestVariant *variant)
{
  static const char *const formats[] = { "R'G'B' u8", "RGBA float", "Y'A u16" };
  const TestVariant reference_variant = { variant->spec, "", MR_DEVICE_CPU,
                                          variant->isa == &mr_isa_baseline ? NULL
                                                                           : &mr_isa_baseline };

  for (const char *const *operation_string = variant->spec->extreme_operations; *operation_string;
       operation_string++)
    for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
      {
        g_autoptr (TestImage) image = generate_random_image (397, 211, formats[i]);
        g_autoptr (TestJob) test_job = test_job_new (*operation_string, image);
        g_autoptr (TestJob) expected = test_job_new (*operation_string, image);

        run_test_job (variant, test_job);
        run_test_job (&reference_variant, expected);
        g_assert_cmpfloat (get_visible_difference (variant, test_job->output, expected->output), <=,
                           1.0 / 1024);
      }
}

/* The image is large enough for a GPU to use its maximum block height and several waves. */
static void
test_large_image (const TestVariant *variant)
{
  g_autoptr (TestImage) tile = generate_random_image (701, 503, "R'G'B'A u16");
  const int cpu_height = is_sanitized () ? 67 : 301;
  g_autoptr (TestImage) image =
      image_tile_mirrored (tile, 4099, variant->device == MR_DEVICE_CUDA ? 3001 : cpu_height);

  for (int has_alpha = 0; has_alpha < 2; has_alpha++)
    {
      g_autoptr (TestImage) input =
          image_convert_encoding (image, has_alpha ? "R'G'B'A u16" : "R'G'B' u16");
      g_autoptr (TestJob) test_job = test_job_new (variant->spec->typical_operation, input);
      g_autoptr (TestJob) expected = test_job_new (variant->spec->typical_operation, input);

      run_test_job (variant, test_job);
      run_test_job (&(TestVariant){ .device = MR_DEVICE_CPU, .isa = &mr_isa_baseline }, expected);
      g_assert_cmpfloat (get_visible_difference (variant, test_job->output, expected->output), <=,
                         1.0 / 1024);
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add ("matches-reference-in-every-format", EACH_VARIANT, test_formats);
  suite_add ("matches-reference-at-boundary-sizes", EACH_VARIANT, test_sizes);
  suite_add ("region-equals-crop-of-full-render", EACH_VARIANT, test_regions);
  suite_add ("result-is-budget-and-thread-independent", EACH_BACKEND, test_budgets);
  suite_add ("matches-baseline-at-extreme-settings", EACH_VARIANT, test_extreme_settings);
  suite_add ("matches-baseline-on-large-image", EACH_BACKEND, test_large_image);
  return suite_run ();
}
