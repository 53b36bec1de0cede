/* Tests every operation, through GEGL, for the kinds of fault that users have reported in similar
 * tools. test-kernels.c covers regions, memory budgets and agreement between back ends. */
#include <math.h>
#include <string.h>

#include "tests/support/suite.h"

/* Filters `image` in its own format, and returns the result in WORKING_FORMAT. */
static TestImage *
filter_to_working_format (const TestVariant *variant, const char *operation_string,
                          const TestImage *image)
{
  g_autoptr (TestImage) result = filter_image (variant, operation_string, image);

  return image_convert_encoding (result, WORKING_FORMAT);
}

/* Filters `image` in `encoding` with the typical settings, and returns the result in
 * WORKING_FORMAT. */
static TestImage *
filter_in_encoding (const TestVariant *variant, const TestImage *image, const char *encoding)
{
  g_autoptr (TestImage) result =
      filter_image_as (variant, variant->spec->typical_operation, image,
                       babl_format_with_space (encoding, babl_format_get_space (image->format)));

  return image_convert_encoding (result, WORKING_FORMAT);
}

/* Returns a scene in WORKING_FORMAT whose samples are exactly representable in 8 bits. */
static TestImage *
generate_quantized_scene (int width, int height)
{
  g_autoptr (TestImage) scene = image_generate_scene (width, height, 7);
  g_autoptr (TestImage) rounded = image_convert_encoding (scene, "R'G'B' u8");

  return image_convert_encoding (rounded, WORKING_FORMAT);
}

static void
assert_finite (const TestImage *image)
{
  for (int i = 0; i < image->width * image->height * 4; i++)
    g_assert_true (isfinite (image_get_pixel (image, 0, 0)[i]));
}

static void
test_invalid_pixel (const TestVariant *variant)
{
  static const float bad_values[] = { NAN, INFINITY, -INFINITY, -5, 1e30f, 3e38f };
  const MrRect distant_rect = { 100, 0, 100, 150 };
  g_autoptr (TestImage) clean = generate_quantized_scene (200, 150);
  g_autoptr (TestImage) expected =
      filter_to_working_format (variant, variant->spec->typical_operation, clean);
  g_autoptr (TestImage) expected_crop = image_crop (expected, distant_rect);

  for (size_t i = 0; i < G_N_ELEMENTS (bad_values) * 2; i++)
    {
      g_autoptr (TestImage) image = image_convert_encoding (clean, WORKING_FORMAT);

      image_get_pixel (image, 12, 18)[i % 2 ? 3 : 1] = bad_values[i / 2];
      g_autoptr (TestImage) result =
          filter_to_working_format (variant, variant->spec->typical_operation, image);
      g_autoptr (TestImage) crop = image_crop (result, distant_rect);

      if (!isfinite (bad_values[i / 2]))
        image_set_gray (result, 12, 18, 0);
      assert_finite (result);
      assert_images_close (crop, expected_crop, 1.0 / 255);
    }
}

static void
test_panorama (const TestVariant *variant)
{
  g_autoptr (TestImage) tile = generate_quantized_scene (301, 301);

  g_setenv ("MULTIRES_MEMORY", "8", TRUE);
  for (int is_vertical = 0; is_vertical < 2; is_vertical++)
    {
      g_autoptr (TestImage) strip =
          image_tile_mirrored (tile, is_vertical ? 3 : 70000, is_vertical ? 70000 : 3);
      g_autoptr (TestImage) result = filter_in_encoding (variant, strip, "R'G'B' u8");

      assert_images_close (result, strip, 0.25);
    }
  g_unsetenv ("MULTIRES_MEMORY");
}

static void
test_ramp (const TestVariant *variant)
{
  const int width = 4096, margin = 256;
  g_autoptr (TestImage) ramp = image_new_flat (width, 64, 0);

  for (int y = 0; y < ramp->height; y++)
    for (int x = 0; x < width; x++)
      image_set_gray (ramp, x, y, (float) (16384 + 8 * x) / 65535);
  g_autoptr (TestImage) result = filter_in_encoding (variant, ramp, "R'G'B' u16");
  const float *row = image_get_pixel (result, 0, 32) + 1;

  for (ptrdiff_t x = 1; x < width; x++)
    g_assert_cmpfloat (row[4 * x], >=, row[4 * (x - 1)]);
  /* Banding would appear as curvature. The tolerance is 1/40 of an 8-bit step. */
  for (ptrdiff_t x = margin; x < width - margin; x++)
    g_assert_cmpfloat (fabsf (row[4 * x] - (row[4 * (x - 16)] + row[4 * (x + 16)]) / 2), <, 1e-4);
}

static void
test_step_edge (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_new_flat (256, 64, 0.15f);

  for (int y = 0; y < 64; y++)
    for (int x = 101; x < 256; x++)
      image_set_gray (image, x, y, 0.85f);
  g_autoptr (TestImage) result =
      filter_to_working_format (variant, variant->spec->typical_operation, image);

  /* Each side of the edge must remain flat. An unsharp mask of this strength would deviate by
   * 0.35. */
  for (int x = 0; x < 256; x++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (result, x, 32)[1],
                                    image_get_pixel (result, x < 101 ? 0 : 255, 32)[1],
                                    0.04 + variant->spec->max_overshoot);
}

static void
test_impulse (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_new_flat (129, 129, 0.1f);

  image_set_gray (image, 60, 61, 1);
  g_autoptr (TestImage) result =
      filter_to_working_format (variant, variant->spec->typical_operation, image);

  for (int i = 0; i < 129 * 129; i++)
    g_assert_cmpfloat (image_get_pixel (result, i, 0)[1], >, 0.1 - variant->spec->max_ringing);
  g_assert_cmpfloat (image_get_pixel (result, 60, 61)[1], >, 0.85);
}

/* Asserts that the output for `operation_string` matches the reference and stays within 0 to 1. */
static void
check_extreme_settings (const TestVariant *variant, const char *operation_string,
                        const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  g_autoptr (TestImage) inputs = test_job_stack_inputs (test_job);
  const MrReport report = run_test_job (variant, test_job);
  g_autoptr (TestImage) result = image_convert_encoding (test_job->output, WORKING_FORMAT);
  g_autoptr (TestImage) expected =
      variant->spec->reference (inputs, test_job->job.settings, &report.estimates);

  g_assert_cmpfloat (get_visible_difference (variant, result, expected), <=,
                     1.0 / 1024 + variant->spec->max_approximation_error);
  /* The `view` property shows one amplified band, which may exceed 1. */
  if (strstr (operation_string, " view="))
    return;
  for (int i = 0; i < result->width * result->height * 4; i++)
    {
      g_assert_cmpfloat (image_get_pixel (result, 0, 0)[i], >=, 0);
      g_assert_cmpfloat (image_get_pixel (result, 0, 0)[i], <=, 1);
    }
}

/* Tests every size up to 33×33. Every seventh size uses extreme instead of typical settings. */
static void
test_tiny_sizes (const TestVariant *variant)
{
  g_autoptr (TestImage) source = generate_quantized_scene (33, 33);
  const char *const *extremes = variant->spec->extreme_operations;

  for (int i = 0; i < 33 * 33; i++)
    {
      g_autoptr (TestImage) image = image_crop (source, (MrRect){ 0, 0, i % 33 + 1, i / 33 + 1 });

      if (i % 7 == 0)
        check_extreme_settings (variant, extremes[i / 7 % g_strv_length ((char **) extremes)],
                                image);
      else
        {
          g_autoptr (TestJob) test_job = test_job_new (variant->spec->typical_operation, image);

          run_test_job (variant, test_job);
          assert_images_close (test_job->output, image, 0.25);
        }
    }
}

static void
test_flat_images (const TestVariant *variant)
{
  for (int step = 0; step <= 2; step++)
    {
      g_autoptr (TestImage) flat = image_new_flat (70, 45, (float) step / 2);
      g_autoptr (TestImage) encoded = image_convert_encoding (flat, "R'G'B' u16");
      g_autoptr (TestImage) result =
          filter_image (variant, variant->spec->typical_operation, encoded);
      g_autoptr (TestImage) from_float = filter_in_encoding (variant, flat, "RGBA float");

      g_assert_true (image_equal (result, encoded));
      assert_images_close (from_float, flat, 1e-5);
    }
}

static void
test_neutral (const TestVariant *variant)
{
  if (!variant->spec->neutral_operation)
    {
      g_test_skip ("the filter has no neutral settings");
      return;
    }

  g_autoptr (TestImage) image = image_generate_scene (50, 40, 1);

  image_get_pixel (image, 3, 4)[0] = NAN;
  g_autoptr (GeglBuffer) input = image_to_buffer (image, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_buffer (graph, variant->spec->neutral_operation, input);
  g_autoptr (TestImage) result = node_render (node, NULL);

  g_assert_true (image_equal (result, image));
  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "neutral");
}

static void
test_out_of_range (const TestVariant *variant)
{
  static const float linear_values[] = { -0.1f, 0.2f, 4, 1000 };
  g_autoptr (TestImage) image = image_new (256, 64, babl_format ("RGBA float"));

  for (int i = 0; i < 256 * 64; i++)
    image_set_gray (image, i, 0, linear_values[i % 256 / 64]);
  g_autoptr (TestImage) result = filter_image (variant, variant->spec->typical_operation, image);

  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (result, 32 + 64 * i, 32)[1] / linear_values[i],
                                    1, 0.25);
}

static void
test_bit_depths (const TestVariant *variant)
{
  static const struct
  {
    const char *encoding;
    double tolerance;
  } formats[] = {
    { "R'G'B' u8", 1.0 / 8192 },
    { "R'G'B'A u8", 1.0 / 8192 },
    { "R'G'B' u16", 1.0 / 8192 },
    { "R~G~B~ u16", 1.0 / 8192 },
    { "R'G'B' u32", 1.0 / 8192 },
    { "RGB float", 1.0 / 4096 },
    { "RaGaBaA float", 1.0 / 4096 },
    { "RGBA double", 1.0 / 4096 },
    /* These encodings quantize the input itself, and the filter may amplify that error. */
    { "RGB u16", 1.0 / 1024 },
    { "R'G'B' half", 1.0 / 512 },
    { "RGBA half", 1.0 / 512 },
  };
  g_autoptr (TestImage) scene = generate_quantized_scene (150, 100);
  g_autoptr (TestImage) image = image_convert_encoding (scene, "R'G'B' u8");
  g_autoptr (TestImage) expected = filter_in_encoding (variant, image, WORKING_FORMAT);

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autoptr (TestImage) result = filter_in_encoding (variant, image, formats[i].encoding);

      g_test_message ("%s: %.2f of the tolerance", formats[i].encoding,
                      image_compute_max_difference (result, expected) / formats[i].tolerance);
      assert_images_close (result, expected, formats[i].tolerance);
    }
}

/* The result must be the same whether the input is linear or encoded with a transfer curve, and
 * whether or not that curve is a pure power law. */
static void
test_transfer_curves (const TestVariant *variant)
{
  const Babl *adobe = babl_space ("Adobish");
  const Babl *spaces[] = { adobe, babl_space ("ProPhoto"),
                           babl_space_with_trc (adobe, babl_trc ("sRGB")),
                           babl_space_with_trc (adobe, babl_trc_gamma (3.4)) };
  g_autoptr (TestImage) image = generate_quantized_scene (150, 100);

  for (size_t i = 0; i < G_N_ELEMENTS (spaces); i++)
    {
      g_autoptr (TestImage) encoded =
          image_convert (image, babl_format_with_space ("R'G'B' u16", spaces[i]));
      g_autoptr (TestImage) result =
          filter_image (variant, variant->spec->typical_operation, encoded);
      g_autoptr (TestImage) expected = filter_in_encoding (variant, encoded, "RGB double");

      g_assert_true (babl_format_get_space (result->format) == spaces[i]);
      assert_images_close (result, expected, 1.0 / 1024);
    }
}

static void
test_transparent_color (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = generate_quantized_scene (120, 90);

  for (int i = 0; i < 120 * 90; i++)
    image_get_pixel (scene, i, 0)[3] =
        (float) CLAMP (1 + 2 * sin (i % 120 / 9.0) * cos (i / 1300.0), 0, 1);
  g_autoptr (TestImage) rounded = image_convert_encoding (scene, "R'G'B'A u8");
  g_autoptr (TestImage) encoded = image_convert_encoding (rounded, "R'G'B'A u16");
  g_autoptr (TestImage) expected =
      filter_image (variant, variant->spec->typical_operation, encoded);
  guint16 (*input_samples)[4] = (void *) encoded->pixels;

  for (int i = 0; i < 120 * 90; i++)
    for (int c = 0; c < 3 && input_samples[i][3] == 0; c++)
      input_samples[i][c] = (guint16) g_test_rand_int ();
  g_autoptr (TestImage) result = filter_image (variant, variant->spec->typical_operation, encoded);
  guint16 (*output_samples)[4] = (void *) result->pixels,
          (*expected_samples)[4] = (void *) expected->pixels;

  for (int i = 0; i < 120 * 90; i++)
    {
      g_assert_cmpuint (output_samples[i][3], ==, input_samples[i][3]);
      g_assert_cmpmem (output_samples[i], sizeof output_samples[i],
                       input_samples[i][3] ? expected_samples[i] : input_samples[i],
                       sizeof output_samples[i]);
    }
}

static void
test_gray (const TestVariant *variant)
{
  g_autoptr (TestImage) color = generate_quantized_scene (100, 80);
  g_autoptr (TestImage) gray = image_convert_encoding (color, "Y' u8");
  g_autoptr (TestImage) expected = filter_in_encoding (variant, gray, "R'G'B' u8");
  const Babl *palette = NULL;
  guint8 grays[256];

  for (int i = 0; i < 100 * 80; i++)
    for (int c = 1; c < 3; c++)
      g_assert_cmpfloat (image_get_pixel (expected, i, 0)[c], ==,
                         image_get_pixel (expected, i, 0)[0]);
  for (int has_alpha = 0; has_alpha < 2; has_alpha++)
    {
      g_autoptr (TestImage) encoded = image_convert_encoding (gray, has_alpha ? "Y'A u8" : "Y' u8");
      g_autoptr (TestImage) result =
          filter_image (variant, variant->spec->typical_operation, encoded);

      g_assert_cmpint (babl_format_get_n_components (result->format), ==, 1 + has_alpha);
      assert_images_close (result, expected, 1.0 / 1024);
    }

  for (int i = 0; i < 256; i++)
    grays[i] = (guint8) i;
  babl_new_palette (NULL, &palette, NULL);
  babl_palette_set_palette (palette, babl_format ("Y' u8"), grays, 256);
  gray->format = palette;
  g_autoptr (TestImage) indexed =
      filter_to_working_format (variant, variant->spec->typical_operation, gray);
  assert_images_close (indexed, expected, 1.0 / 1024);
}

/* The texture is symmetric about the borders, so mirroring continues it exactly. The filter must
 * then change it as much at the borders as in the interior. */
static void
test_borders (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_new_flat (128, 128, 0);
  double change_sums[2] = { 0, 0 }, pixel_counts[2] = { 0, 0 };

  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 128; x++)
      image_set_gray (
          image, x, y,
          (float) (0.6 + 0.03 * cos ((x + 0.5) * G_PI / 4) * cos ((y + 0.5) * G_PI / 4)));
  g_autoptr (TestImage) result =
      filter_to_working_format (variant, variant->spec->typical_operation, image);

  for (int y = 0; y < 128; y++)
    for (int x = 0; x < 128; x++)
      {
        const bool is_border = MIN (MIN (x, y), MIN (127 - x, 127 - y)) < 8;

        change_sums[is_border] +=
            fabsf (image_get_pixel (result, x, y)[1] - image_get_pixel (image, x, y)[1]);
        pixel_counts[is_border]++;
      }
  g_assert_cmpfloat_with_epsilon (change_sums[1] / pixel_counts[1],
                                  change_sums[0] / pixel_counts[0],
                                  0.1 * change_sums[0] / pixel_counts[0] + 1e-5);
}

static void
test_origins (const TestVariant *variant)
{
  static const int origins[][2] = { { 37, 1001 }, { -13, -250 }, { -1000001, 3 } };
  g_autoptr (TestImage) image = generate_quantized_scene (150, 140);
  g_autoptr (TestImage) expected = filter_image (variant, variant->spec->typical_operation, image);

  for (size_t i = 0; i < G_N_ELEMENTS (origins); i++)
    {
      g_autoptr (GeglBuffer) input = image_to_buffer (image, origins[i][0], origins[i][1]);
      g_autoptr (GeglNode) graph = gegl_node_new ();
      g_autoptr (TestImage) result =
          node_render (node_new_with_buffer (graph, variant->spec->typical_operation, input),
                       gegl_buffer_get_extent (input));

      g_assert_true (image_equal (result, expected));
    }
}

int
main (int argc, char **argv)
{
  static const SuiteCase cases[] = {
    { "invalid-pixel-does-not-propagate", test_invalid_pixel },
    { "panorama-fits-small-budget", test_panorama },
    { "ramp-has-no-banding", test_ramp },
    { "step-edge-has-no-halo", test_step_edge },
    { "impulse-has-no-ringing", test_impulse },
    { "all-tiny-sizes", test_tiny_sizes },
    { "flat-image-is-unchanged", test_flat_images },
    { "neutral-settings-are-exact", test_neutral },
    { "out-of-range-values-are-preserved", test_out_of_range },
    { "result-is-bit-depth-independent", test_bit_depths },
    { "result-is-transfer-curve-independent", test_transfer_curves },
    { "transparent-color-has-no-effect", test_transparent_color },
    { "gray-input-gives-gray-output", test_gray },
    { "border-matches-interior", test_borders },
    { "result-is-origin-independent", test_origins },
  };

  suite_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    suite_add (cases[i].name, EACH_BACKEND, cases[i].func);
  return suite_run ();
}
