/* Tests behavior at the limits of image size and memory. The benchmarks measure the time. */
#define _DEFAULT_SOURCE /* for setrlimit */

#include <sys/resource.h>

#include "ops/bridge/accessors.h"
#include "tests/support/memory.h"
#include "tests/support/suite.h"

static bool
can_measure_memory (void)
{
  if (is_sanitized ())
    g_test_skip ("the sanitizer's allocator retains freed memory");
  return !is_sanitized ();
}

/* Asserts that the operation rejects a `width` × `height` input with a warning that matches
 * `warning_pattern`, and passes it through. Only the rendered corner of the buffer has data, so
 * the buffer can have any size. */
static void
assert_rejected (const char *operation_string, int width, int height, const char *warning_pattern)
{
  g_autoptr (TestImage) corner = image_generate_scene (MIN (width, 64), MIN (height, 64), 1);
  const GeglRectangle corner_rect = { 0, 0, corner->width, corner->height };
  g_autoptr (GeglBuffer) input = gegl_buffer_new (
      GEGL_RECTANGLE (0, 0, width, height * count_input_frames (operation_string)), corner->format);
  g_autoptr (GeglNode) graph = gegl_node_new ();

  gegl_buffer_set (input, &corner_rect, 0, corner->format, corner->pixels, GEGL_AUTO_ROWSTRIDE);
  GeglNode *node = node_new_without_variants (graph, operation_string, input);
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, warning_pattern);
  g_autoptr (TestImage) result = node_render (node, &corner_rect);

  g_test_assert_expected_messages ();
  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "refused");
  g_assert_true (image_equal (result, corner));
}

static void
test_max_side (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = image_generate_scene (64, 64, 1);
  g_autoptr (TestImage) small = image_convert_encoding (scene, "Y' u16");

  for (int is_vertical = 0; is_vertical < 2; is_vertical++)
    {
      const int width = is_vertical ? 1 : MR_MAX_IMAGE_SIDE,
                height = is_vertical ? MR_MAX_IMAGE_SIDE : 1;
      g_autoptr (TestImage) line = image_tile_mirrored (small, width, height);
      g_autoptr (TestJob) test_job = test_job_new (variant->spec->typical_operation, line);

      run_test_job (variant, test_job);
      if (!variant->spec->moves_pixels)
        assert_images_close (test_job->output, line, 0.25);
      assert_rejected (variant->spec->typical_operation, width + !is_vertical, height + is_vertical,
                       "*side over*");
    }
}

static void
test_budget_too_small (const TestVariant *variant)
{
  g_autoptr (TestImage) small = image_generate_scene (64, 64, 1);
  g_autoptr (TestJob) test_job = test_job_new (variant->spec->typical_operation, small);
  g_autoptr (TestImage) blank_image = image_new (64, 64, test_job->output->format);

  test_job->job.preferences = (MrPreferences){ .device = variant->device, .budget_bytes = 1024 };
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*unchanged*budget*too small*");
  g_assert_cmpint (mr_run_job (&test_job->job).status, ==, MR_STATUS_REJECTED);
  g_test_assert_expected_messages ();
  g_assert_true (image_equal (test_job->output, blank_image));
}

static void
test_image_over_budget (void)
{
  const size_t original_cache_bytes = mr_get_gegl_cache_size ();

  g_setenv ("MULTIRES_DEVICE", "cpu", TRUE);
  g_object_set (gegl_config (), "tile-cache-size", (guint64) 1 << 30, NULL);
  assert_rejected ("multires:local-laplacian", MR_MAX_IMAGE_SIDE, MR_MAX_IMAGE_SIDE,
                   "*budget of 256 MiB is too small*");
  g_object_set (gegl_config (), "tile-cache-size", (guint64) original_cache_bytes, NULL);
}

/* RLIMIT_DATA allows less memory than the budget, and less than the preferred tiling needs. */
static void
test_allocation_fails (const void *data)
{
  const FilterSpec *spec = data;
  const TestVariant cpu = { .device = MR_DEVICE_CPU };

  if (!can_measure_memory ())
    return;
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  g_autoptr (TestImage) scene = image_generate_scene (300, 200, 1);
  g_autoptr (TestImage) image = image_tile_mirrored (scene, 1500, 1000);
  g_autoptr (TestJob) limited_job = test_job_new (spec->typical_operation, image);
  g_autoptr (TestJob) expected = test_job_new (spec->typical_operation, image);
  struct rlimit limit;

  g_assert_cmpint (getrlimit (RLIMIT_DATA, &limit), ==, 0);
  const struct rlimit reduced_limit = { (rlim_t) read_process_status_bytes ("VmData") + (4 << 20),
                                        limit.rlim_max };

  g_assert_cmpint (setrlimit (RLIMIT_DATA, &reduced_limit), ==, 0);
  run_test_job (&cpu, limited_job);
  g_assert_cmpint (setrlimit (RLIMIT_DATA, &limit), ==, 0);
  run_test_job (&cpu, expected);
  g_assert_true (image_equal (limited_job->output, expected->output));
}

/* Returns the first property of type double. If there is none, returns the first property, which
 * must accept integers from 0 to 4. */
static const GParamSpec *
find_numeric_property (GeglNode *node)
{
  guint count = 0;
  g_autofree GParamSpec **specs =
      gegl_operation_list_properties (gegl_node_get_operation (node), &count);

  for (guint i = 0; i < count; i++)
    if (G_IS_PARAM_SPEC_DOUBLE (specs[i]))
      return specs[i];
  return specs[0];
}

static void
change_property_repeatedly (GeglNode *node, int change_count)
{
  const GParamSpec *property = find_numeric_property (node);

  for (int i = 0; i < change_count; i++)
    {
      if (G_IS_PARAM_SPEC_DOUBLE (property))
        gegl_node_set (node, property->name,
                       g_test_rand_double_range (G_PARAM_SPEC_DOUBLE (property)->minimum,
                                                 G_PARAM_SPEC_DOUBLE (property)->maximum),
                       NULL);
      else
        gegl_node_set (node, property->name, i % 5, NULL);
      image_free (node_render (node, NULL));
      g_assert_cmpstr (node_get_report_string (node, "status"), ==, "done");
    }
}

static void
test_property_changes_keep_memory_flat (const TestVariant *variant)
{
  g_autoptr (TestImage) image = variant->spec->mock_analyze_inputs
                                    ? image_generate_scene (96, 80, 1)
                                    : image_generate_scene (48, 32, 1);
  g_autoptr (GeglBuffer) input = image_to_buffer (image, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_buffer (graph, variant->spec->typical_operation, input);

  if (!can_measure_memory ())
    return;
  change_property_repeatedly (node, 200);
  const double initial_rss_bytes = read_process_status_bytes ("VmRSS");

  /* This detects a leak of 256 bytes per change. LeakSanitizer detects smaller ones. */
  change_property_repeatedly (node, 2000);
  g_assert_cmpfloat (read_process_status_bytes ("VmRSS") - initial_rss_bytes, <, 2000 * 256);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add ("max-side-is-accepted-and-longer-is-rejected", EACH_BACKEND, test_max_side);
  suite_add ("insufficient-budget-is-rejected", EACH_BACKEND, test_budget_too_small);
  g_test_add_func ("/image-over-default-budget-passes-through", test_image_over_budget);
  suite_add ("property-changes-do-not-leak-memory", EACH_BACKEND,
             test_property_changes_keep_memory_flat);
  for (size_t i = 0; i < filter_spec_count; i++)
    {
      g_autofree char *path = g_strdup_printf ("/%s/allocation-fails", filter_specs[i].name);

      g_test_add_data_func (path, &filter_specs[i], test_allocation_fails);
    }
  return suite_run ();
}
