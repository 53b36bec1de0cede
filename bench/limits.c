/* Measures time and memory on very large images, and the time taken to reject an image that exceeds
 * a limit. */
#include "bench/bench.h"
#include "tests/support/suite.h"

#define RUN_COUNT 3
#define LARGEST_PLAN "multires:local-laplacian samples=128 levels=16"

typedef struct
{
  int width, height;
} Size;

static const Size size_24_mp = { 6000, 4000 }, size_100_mp = { 12250, 8165 },
                  size_240_mp = { 18974, 12649 };

/* Returns the milliseconds from GeglBuffer to GeglBuffer. `budget` is a value of
 * MULTIRES_MEMORY. */
static double
time_with_budget (const char *operation_string, Size size, const char *device, const char *budget)
{
  g_auto (BenchInputs) inputs =
      bench_create_noisy_inputs (operation_string, size.width, size.height);

  g_setenv ("MULTIRES_MEMORY", budget, TRUE);
  const double milliseconds = time_blits (operation_string, &inputs, device, 1, RUN_COUNT);
  g_unsetenv ("MULTIRES_MEMORY");
  return milliseconds;
}

static void
measure_scaling (const char *operation_string, const char *device)
{
  const double time_24_mp = time_with_budget (operation_string, size_24_mp, device, "0");
  const double time_240_mp = time_with_budget (operation_string, size_240_mp, device, "0");

  report_metric (time_24_mp, "ms", NO_TARGET, 0, "%s, GeglBuffer to GeglBuffer: 24 MP",
                 operation_string);
  report_metric (time_240_mp, "ms", NO_TARGET, 0, "  240 MP");
  report_metric (time_240_mp / time_24_mp, "x", AT_MOST, 11, "  240 MP over 24 MP");
  report_metric (
      measure_peak_memory (operation_string, device, size_240_mp.width, size_240_mp.height) * 1e6
          / (1 << 20),
      "MiB", AT_MOST, 1024, "  peak host memory beyond GEGL's buffers, 240 MP");
}

static void
measure_tiling_overhead (const char *operation_string)
{
  const double untiled_time = time_with_budget (operation_string, size_100_mp, "cuda", "8192");
  const double tiled_time = time_with_budget (operation_string, size_100_mp, "cuda", "512");

  report_metric (untiled_time, "ms", NO_TARGET, 0, "  100 MP in 8 GiB of GPU memory");
  report_metric (tiled_time / untiled_time, "x", AT_MOST, 2, "  in 512 MiB, relative to 8 GiB");
}

static void
ignore_warning (const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
                const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

/* Returns the milliseconds until the operation rejects an empty buffer of `size`. Aborts if it
 * accepts it. */
static double
time_rejection (const char *operation_string, Size size, const char *budget)
{
  g_autoptr (GeglBuffer) input =
      gegl_buffer_new (GEGL_RECTANGLE (0, 0, size.width, size.height), babl_format ("RGBA float"));
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_buffer (graph, operation_string, input);
  const gint64 start = g_get_monotonic_time ();

  g_setenv ("MULTIRES_MEMORY", budget, TRUE);
  image_free (node_render (node, GEGL_RECTANGLE (0, 0, 8, 8)));
  g_unsetenv ("MULTIRES_MEMORY");
  if (!g_str_equal (node_get_report_string (node, "status"), "refused"))
    g_error ("%s was not rejected", operation_string);
  return (double) (g_get_monotonic_time () - start) / 1e3;
}

static void
measure_rejections (const char *device)
{
  const struct
  {
    const char *name;
    Size size;
    const char *budget;
  } cases[] = {
    { "width above the maximum", { MR_MAX_IMAGE_SIDE + 1, 1000 }, "0" },
    { "240 MP in 1 MiB", size_240_mp, "1" },
    { "the largest square in 256 MiB", { MR_MAX_IMAGE_SIDE, MR_MAX_IMAGE_SIDE }, "256" },
  };
  const guint handler = g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, ignore_warning, NULL);

  g_setenv ("MULTIRES_DEVICE", device, TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    report_metric (time_rejection (LARGEST_PLAN, cases[i].size, cases[i].budget), "ms", AT_MOST,
                   1000, "rejecting the largest plan: %s", cases[i].name);
  g_log_remove_handler (G_LOG_DOMAIN, handler);
}

static void
measure_sizes (const char *device)
{
  for (size_t i = 0; i < filter_spec_count; i++)
    {
      const char *operation_string = filter_specs[i].typical_operation;

      if (!bench_is_filter_selected (filter_specs[i].name))
        continue;
      measure_scaling (operation_string, device);
      if (g_str_equal (device, "cuda"))
        measure_tiling_overhead (operation_string);
    }
}

void
bench_limits_cpu (void)
{
  measure_sizes ("cpu");
}

void
bench_limits_gpu (void)
{
  measure_sizes ("cuda");
}

void
bench_rejections_cpu (void)
{
  measure_rejections ("cpu");
}

void
bench_rejections_gpu (void)
{
  measure_rejections ("cuda");
}
