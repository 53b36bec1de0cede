/* Times the filters on 24 MP frames: the CPU against the peer program, and the GPU against the
 * CPU. */
#include <string.h>

#include "bench/bench.h"
#include "ops/bridge/accessors.h"
#include "tests/support/scenes.h"

#define WIDTH 6000
#define HEIGHT 4000

static const struct
{
  const char *name, *operation_string;
  bool has_peer, has_one_input;
} filters[] = {
  { "wavelet-sharpen", "multires:wavelet-sharpen scale-1=2 scale-2=1.5 scale-3=1.2 denoise=1",
    false, true },
  { "gradient-adaptive", "multires:gradient-adaptive", false, true },
  { "blend", "multires:blend", true, false },
  { "fuse", "multires:fuse frames=3", true, false },
  { "fuse-focus", "multires:fuse frames=3 mode=focus", false, false },
  { "stack-denoise", "multires:stack-denoise frames=4", false, false },
};

static void
compare_with_peer (const char *name, const char *operation_string, const TestImage *image,
                   double cpu_time)
{
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  g_autoptr (TestImage) inputs = bench_options.peer ? test_job_stack_inputs (test_job) : NULL;
  g_autoptr (TestImage) encoded = inputs ? image_convert (inputs, image->format) : NULL;
  const double peer_time = time_peer (name, "cpu", encoded ? encoded : image);

  report_metric (peer_time / cpu_time, "x", AT_LEAST, 2, "  speed over the peer's %.0f ms",
                 peer_time);
}

void
bench_family_cpu (void)
{
  g_autoptr (TestImage) image = bench_create_noisy_image (WIDTH, HEIGHT);

  for (size_t f = 0; f < G_N_ELEMENTS (filters); f++)
    {
      if (!bench_is_filter_selected (filters[f].name))
        continue;

      const double cpu_time = time_in_memory (filters[f].operation_string, image);

      report_metric (cpu_time, "ms", NO_TARGET, 0, "%s, memory to memory, %d threads",
                     filters[f].name, mr_get_gegl_threads ().count);
      if (filters[f].has_peer)
        compare_with_peer (filters[f].name, filters[f].operation_string, image, cpu_time);
    }
  report_metric (measure_peak_memory ("multires:fuse frames=20", "cpu", WIDTH, HEIGHT) * 1e6
                     / (1 << 20),
                 "MiB", AT_MOST, 768, "fusing 20 frames, peak memory beyond GEGL's buffers");
}

void
bench_family_gpu (void)
{
  g_autoptr (TestImage) image = bench_create_noisy_image (WIDTH, HEIGHT);
  double pass_through_time = 0;

  time_through_gegl ((const char *[]){ PASS_THROUGH, NULL }, image, "cpu", &pass_through_time);
  for (size_t f = 0; f < G_N_ELEMENTS (filters); f++)
    {
      if (!bench_is_filter_selected (filters[f].name))
        continue;

      const char *const operation_strings[] = { filters[f].operation_string, NULL };
      const double cpu_time = time_in_memory (*operation_strings, image);
      const double kernel_time = time_gpu_kernels (*operation_strings, image),
                   analysis_time = time_analysis (*operation_strings, image);
      double gegl_times[2];

      report_metric (cpu_time / (kernel_time + analysis_time), "x", AT_LEAST, 5,
                     "%s: %.2f ms on the GPU + %.2f analysis, over the CPU's %.1f", filters[f].name,
                     kernel_time, analysis_time, cpu_time);
      time_through_gegl (operation_strings, image, "cpu", &gegl_times[0]);
      time_through_gegl (operation_strings, image, "cuda", &gegl_times[1]);
      report_metric (gegl_times[0] / gegl_times[1], "x", AT_LEAST, 1,
                     "  GeglBuffer to GeglBuffer: %.1f ms, over the CPU's %.1f", gegl_times[1],
                     gegl_times[0]);
      if (filters[f].has_one_input)
        report_metric (gegl_times[1] / pass_through_time, "x", AT_MOST, 1.5,
                       "  over the pass-through's %.1f ms", pass_through_time);
    }
}

void
bench_focus_quality (void)
{
  g_autoptr (GPtrArray) files = bench_list_data_files ("kodak", "*.png");

  for (int frame_count = 3; frame_count <= 9 && files->len > 0; frame_count += 6)
    {
      g_autofree char *operation_string =
          g_strdup_printf ("multires:fuse mode=focus frames=%d", frame_count);
      double min_psnr = G_MAXDOUBLE;

      for (guint i = 0; i < files->len; i++)
        {
          g_autoptr (TestImage) loaded = image_load (files->pdata[i]);
          g_autoptr (TestImage) sharp = image_convert_encoding (loaded, WORKING_FORMAT);
          g_autoptr (TestImage) stack =
              generate_focus_stack (sharp, frame_count, 9.0 / frame_count);
          g_autoptr (TestImage) encoded = image_convert_encoding (stack, "R'G'B' u8");
          g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, encoded, NULL);

          bench_run_job (test_job);
          min_psnr = MIN (min_psnr, image_compute_psnr (test_job->output, sharp));
        }
      report_metric (min_psnr, "dB", AT_LEAST, 35,
                     "the worst Kodak image, from a focus stack of %d", frame_count);
    }
}
