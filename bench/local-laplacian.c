/* Quality and speed of the local Laplacian filter. */
#include <math.h>

#include "bench/bench.h"
#include "ops/bridge/accessors.h"
#include "tests/reference/reference.h"

#define DEFAULTS "multires:local-laplacian detail=1"
/* These two give the same amount of work as Halide's local Laplacian example. */
#define HALIDE_THRESHOLD DEFAULTS " threshold=0.142857"
#define HALIDE_SETTINGS HALIDE_THRESHOLD " samples=8 levels=8"
#define ALL_CONTROLS DEFAULTS " texture=0.3 exposure=0.5 shadows=0.5 highlights=-0.5 saturation=0.2"
#define WITHOUT_NOISE_GUARD HALIDE_SETTINGS " noise-guard=0"

void
bench_local_laplacian_quality (void)
{
  static const char *const operation_strings[] = { (HALIDE_THRESHOLD), DEFAULTS,
                                                   (WITHOUT_NOISE_GUARD) };
  g_autoptr (GPtrArray) files = bench_list_data_files ("kodak", "*.png");

  for (size_t r = 0; files->len > 0 && r < G_N_ELEMENTS (operation_strings); r++)
    {
      double min_psnr = INFINITY;

      for (guint i = 0; i < files->len; i++)
        {
          g_autoptr (TestImage) loaded = image_load (files->pdata[i]);
          g_autoptr (TestImage) image = image_convert_encoding (loaded, WORKING_FORMAT);
          g_autoptr (TestJob) test_job = test_job_new (operation_strings[r], image);
          const MrReport report = mr_run_job (&test_job->job);
          g_autoptr (TestImage) expected =
              reference_local_laplacian (image, test_job->job.settings, &report.estimates);

          min_psnr = fmin (min_psnr, image_compute_psnr (test_job->output, expected));
        }
      report_metric (min_psnr, "dB", AT_LEAST, 48, "worst Kodak,%s",
                     operation_strings[r] + sizeof "multires:local-laplacian" - 1);
    }
}

static void
measure_through_gegl (const char *device, const char *encoding, TargetKind ratio_target_kind,
                      TargetKind time_target_kind)
{
  g_autoptr (TestImage) image = bench_create_image (6000, 4000, encoding);
  const char *converted = time_target_kind ? HALIDE_SETTINGS CONVERT_SUFFIX : NULL;
  double times[4];

  time_through_gegl ((const char *[]){ PASS_THROUGH, (HALIDE_SETTINGS), DEFAULTS, converted, NULL },
                     image, device, times);
  report_metric (times[0], "ms", NO_TARGET, 0, "GeglBuffer to GeglBuffer, 24 MP %s: pass-through",
                 encoding);
  report_metric (times[1], "ms", time_target_kind, 50, "  Halide's settings");
  if (time_target_kind)
    report_metric (times[3], "ms", NO_TARGET, 0,
                   "  with 8-bit output requested, as the plug-in does");
  report_metric (times[1] / times[0], "x", ratio_target_kind, 1.3, "  over the pass-through");
  report_metric (times[2] / times[1], "x", AT_MOST, 1.6,
                 "  default quality over Halide's settings");
}

void
bench_local_laplacian_cpu (void)
{
  g_autoptr (TestImage) image = bench_create_image (6000, 4000, "R'G'B' u16");
  const double halide_settings_time = time_in_memory (HALIDE_SETTINGS, image);
  const double default_time = time_in_memory (DEFAULTS, image);
  const double peer_time = time_peer ("local-laplacian", "cpu", image);

  report_metric (halide_settings_time, "ms", NO_TARGET, 0,
                 "memory to memory, 24 MP, %d threads: Halide's settings",
                 mr_get_gegl_threads ().count);
  report_metric (peer_time, "ms", NO_TARGET, 0, "  peer");
  report_metric (peer_time / halide_settings_time, "x", AT_LEAST, 2.5, "  speed over the peer");
  report_metric (default_time / halide_settings_time, "x", AT_MOST, 1.6,
                 "  default quality over Halide's settings");
  report_metric (peer_time / default_time, "x", AT_LEAST, 3,
                 "  speed of default quality over the peer");
  report_metric (time_in_memory (ALL_CONTROLS, image), "ms", NO_TARGET, 0, "  with all controls");
  measure_through_gegl ("cpu", "R'G'B' u16", NO_TARGET, NO_TARGET);
  measure_through_gegl ("cpu", "R'G'B'A u8", NO_TARGET, NO_TARGET);
  report_metric (measure_peak_memory (DEFAULTS, "cpu", 6000, 4000), "MB", AT_MOST, 300,
                 "peak memory beyond GEGL's buffers, 24 MP");
}

void
bench_local_laplacian_gpu (void)
{
  static const struct
  {
    int width, height;
    double speedup, milliseconds;
  } sizes[] = { { 6000, 4000, 4, 0.39 }, { 1536, 2560, 4, 0.370 / 4 }, { 512, 512, 3, 0.163 / 3 } };

  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (TestImage) image =
          bench_create_image (sizes[i].width, sizes[i].height, "R'G'B' u16");
      const double halide_settings_time = time_gpu_kernels (HALIDE_SETTINGS, image);
      const double default_time = time_gpu_kernels (DEFAULTS, image);
      const double peer_time = time_peer ("local-laplacian", "cuda", image);

      report_metric (halide_settings_time, "ms", AT_MOST, sizes[i].milliseconds,
                     "data on the GPU, %dx%d: Halide's settings", image->width, image->height);
      report_metric (peer_time, "ms", NO_TARGET, 0, "  peer");
      report_metric (peer_time / halide_settings_time, "x", AT_LEAST, sizes[i].speedup,
                     "  speed over the peer");
      report_metric (default_time / halide_settings_time, "x", AT_MOST, 1.6,
                     "  default quality over Halide's settings");
      report_metric (peer_time / default_time, "x", i == 0 ? AT_LEAST : NO_TARGET, 4,
                     "  speed of default quality over the peer");
      report_metric (time_gpu_kernels (ALL_CONTROLS, image), "ms", NO_TARGET, 0,
                     "  with all controls");
    }
  measure_through_gegl ("cuda", "R'G'B' u16", AT_MOST, NO_TARGET);
  measure_through_gegl ("cuda", "R'G'B'A u8", NO_TARGET, AT_MOST);
  measure_through_gegl ("cuda", "R'G'B' u8", NO_TARGET, AT_MOST);
  report_metric (measure_peak_memory (DEFAULTS, "cuda", 6000, 4000), "MB", AT_MOST, 300,
                 "peak host memory beyond GEGL's buffers, 24 MP");
}
