/* Benchmarks of complete runs: the overlap of transfers with kernels, and automatic device
 * selection. */
#include <math.h>

#include "bench/bench.h"
#include "tools/multires/workload.h"

#define RUN_COUNT 11

static void
copy_nothing (void *image G_GNUC_UNUSED, MrRect rect G_GNUC_UNUSED, void *pixels G_GNUC_UNUSED,
              int64_t row_stride G_GNUC_UNUSED)
{
}

/* Times the upload, kernels and download in sequence, without the copies from and to the image. */
static double
time_transfers_and_kernels (const char *filter)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrWorkload) workload = mr_workload_new (filter, 6000, 4000, &error);
  MrTuning tuning = MR_DEFAULT_TUNING;
  double times[RUN_COUNT];

  tuning.max_strip_count = 1;
  workload->context.sources[MR_PAD_INPUT].copy = workload->context.sources[MR_PAD_AUX].copy =
      workload->context.sink.copy = copy_nothing;
  for (int i = 0; i < RUN_COUNT; i++)
    {
      const gint64 start = g_get_monotonic_time ();

      if (!mr_workload_run_on_gpu (workload, &tuning, NULL, &error))
        g_error ("%s", error->message);
      times[i] = (double) (g_get_monotonic_time () - start) / 1e3;
    }
  return compute_median (times, RUN_COUNT);
}

static void
measure_overlap (const char *filter, const char *operation_string)
{
  g_autoptr (TestImage) image = bench_create_noisy_image (6000, 4000);
  double times[2];

  time_through_gegl ((const char *[]){ PASS_THROUGH, operation_string, NULL }, image, "cuda",
                     times);
  const double serial_time =
      times[0] + time_transfers_and_kernels (filter) + time_analysis (operation_string, image);
  report_metric (serial_time / times[1], "x", AT_LEAST, 1.3,
                 "%s, 24 MP: %.1f ms, over %.1f ms without overlap", filter, times[1], serial_time);
}

static void
compare_devices (const char *filter, const char *operation_string, int width, int height)
{
  static const char *const devices[] = { "cpu", "cuda", "auto" };
  g_autoptr (TestImage) image = bench_create_noisy_image (width, height);
  double first_run_times[3], warm_times[3];

  for (int d = 0; d < 3; d++)
    first_run_times[d] = time_first_run (operation_string, devices[d], width, height);
  for (int d = 0; d < 3; d++)
    time_through_gegl ((const char *[]){ operation_string, NULL }, image, devices[d],
                       &warm_times[d]);
  report_metric (first_run_times[2] / fmin (first_run_times[0], first_run_times[1]), "x", AT_MOST,
                 1.15, "%s %dx%d, auto, cold (cpu %.1f, cuda %.0f ms)", filter, width, height,
                 first_run_times[0], first_run_times[1]);
  report_metric (warm_times[2] / fmin (warm_times[0], warm_times[1]), "x", AT_MOST, 1.15,
                 "  warm (cpu %.2f, cuda %.2f ms)", warm_times[0], warm_times[1]);
}

void
bench_overlap (void)
{
  g_auto (GStrv) filters = bench_list_filters ();

  for (char **filter = filters; *filter; filter++)
    {
      g_autofree char *operation_string = g_strconcat ("multires:", *filter, NULL);

      /* The pass-through measures the cost of reading and writing one image, so skip filters with
       * several inputs. */
      if (!gegl_operation_get_key (operation_string, "multires:inputs"))
        measure_overlap (*filter, operation_string);
    }
}

void
bench_auto_device (void)
{
  static const int sizes[][2] = { { 512, 512 }, { 1920, 1080 }, { 6000, 4000 }, { 12000, 8400 } };
  g_auto (GStrv) filters = bench_list_filters ();

  for (char **filter = filters; *filter; filter++)
    for (size_t s = 0; s < G_N_ELEMENTS (sizes); s++)
      {
        g_autofree char *operation_string = g_strconcat ("multires:", *filter, NULL);
        compare_devices (*filter, operation_string, sizes[s][0], sizes[s][1]);
      }
}
