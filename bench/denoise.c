#include "bench/bench.h"
#include "ops/bridge/accessors.h"

#define REPEAT_COUNT 7

static const struct
{
  const char *operation_string;
  double max_gpu_ms, max_pass_through_ratio, min_speedup, max_region_ms;
} filters[] = {
  { "multires:wavelet-denoise", 4, 1.5, 20, 150 },
  { "multires:bilateral-denoise", 8, 1.7, 8, 300 },
};

static double
time_render (GeglNode *node, const GeglRectangle *area)
{
  const gint64 start = g_get_monotonic_time ();

  gegl_node_blit_buffer (node, NULL, area, 0, GEGL_ABYSS_NONE);
  return (double) (g_get_monotonic_time () - start) / 1e3;
}

/* Returns the median time in milliseconds for one slider change: the node keeps its cached
 * statistics, and renders the visible area again. */
static double
time_region (const char *operation_string, GeglBuffer *input)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_buffer (graph, operation_string, input);
  double times[1 + REPEAT_COUNT];

  for (int i = 0; i <= REPEAT_COUNT; i++)
    {
      gegl_node_set (node, "luma", 1 + 0.01 * i, NULL);
      times[i] = time_render (node, GEGL_RECTANGLE (2040, 1460, 1920, 1080));
    }
  return compute_median (times + 1, REPEAT_COUNT);
}

void
bench_denoise_cpu (void)
{
  g_autoptr (TestImage) image = bench_create_noisy_image (6000, 4000);
  g_autoptr (GeglBuffer) input = image_to_buffer (image, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  /* This is timed only once, because it takes many seconds. */
  const double baseline_ms = time_render (node_new_with_buffer (graph, "gegl:denoise-dct", input),
                                          gegl_buffer_get_extent (input));

  report_metric (baseline_ms, "ms", NO_TARGET, 0, "gegl:denoise-dct, 24 MP, %d threads",
                 mr_get_gegl_threads ().count);
  for (size_t f = 0; f < G_N_ELEMENTS (filters); f++)
    {
      double filter_ms = 0;

      time_through_gegl ((const char *[]){ filters[f].operation_string, NULL }, image, "cpu",
                         &filter_ms);
      report_metric (filter_ms, "ms", NO_TARGET, 0, "%s, GeglBuffer to GeglBuffer",
                     filters[f].operation_string);
      report_metric (baseline_ms / filter_ms, "x", AT_LEAST, filters[f].min_speedup,
                     "  speed over gegl:denoise-dct");
      report_metric (time_region (filters[f].operation_string, input), "ms", AT_MOST,
                     filters[f].max_region_ms, "  a 1920x1080 region, statistics cached");
      report_metric (measure_peak_memory (filters[f].operation_string, "cpu", 6000, 4000), "MB",
                     AT_MOST, 300, "  peak memory beyond GEGL's buffers");
    }
}

void
bench_denoise_gpu (void)
{
  g_autoptr (TestImage) image = bench_create_noisy_image (6000, 4000);
  const double analysis_ms = time_analysis (filters[0].operation_string, image);

  report_metric (analysis_ms, "ms", NO_TARGET, 0, "the noise estimate, 24 MP, on %d threads",
                 mr_get_gegl_threads ().count);
  for (size_t f = 0; f < G_N_ELEMENTS (filters); f++)
    {
      const double kernel_ms = time_gpu_kernels (filters[f].operation_string, image);
      double times[2];

      report_metric (kernel_ms, "ms", NO_TARGET, 0, "%s, data on the GPU",
                     filters[f].operation_string);
      report_metric (kernel_ms + analysis_ms, "ms", AT_MOST, filters[f].max_gpu_ms,
                     "  with the noise estimate");
      time_through_gegl ((const char *[]){ PASS_THROUGH, filters[f].operation_string, NULL }, image,
                         "cuda", times);
      report_metric (times[1], "ms", NO_TARGET, 0, "  GeglBuffer to GeglBuffer, 16-bit");
      report_metric (times[1] / times[0], "x", AT_MOST, filters[f].max_pass_through_ratio,
                     "  over the pass-through's %.1f ms", times[0]);
      report_metric (measure_peak_memory (filters[f].operation_string, "cuda", 6000, 4000), "MB",
                     AT_MOST, 300, "  peak host memory beyond GEGL's buffers");
    }
}
