/* Benchmarks of the GPU scheduler, and samples for its cost model. All launch modes run the same
 * kernels on the same data, one after another. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "tests/support/noise.h"
#include "tests/support/sequence.h"
#include "tools/multires/tuner.h"

static const int sizes[][2] = { { 512, 512 }, { 1920, 1080 }, { 6000, 4000 }, { 12000, 8400 } };
#define SMALL_SIZE_COUNT 2

static MrGpuInfo
open_gpu (void)
{
  MrGpuInfo gpu;

  mr_open_preferred_gpu (&gpu, NULL);
  return gpu;
}

static void
abort_on_error (gboolean ok, GError *const *error)
{
  if (!ok)
    g_error ("%s", (*error)->message);
}

typedef struct
{
  double log_sum;
  int count;
} GeometricMean;

static void
geometric_mean_add (GeometricMean *mean, double ratio)
{
  mean->log_sum += log (ratio);
  mean->count++;
}

static double
geometric_mean_get (GeometricMean mean)
{
  return exp (mean.log_sum / mean.count);
}

typedef struct
{
  GeometricMean speedup_over_direct, speedup_over_serial_graph;
  double min_efficiency, max_slowdown;
  GArray *schedule_errors, *call_errors;
} Summary;

/* Returns a lower bound in seconds for any schedule of `calls`, including one launch overhead. Each
 * measured time is divided into work and latency in the model's proportions. Also appends the
 * model's relative error for each call to `summary`. */
static double
compute_measured_lower_bound (const GArray *calls, const MrCallTimes *times,
                              const MrGpuProperties *properties, Summary *summary)
{
  g_autofree MrKernelCost *costs = g_new (MrKernelCost, calls->len);
  g_autofree double *launch_overheads = g_new (double, calls->len);

  for (guint i = 0; i < calls->len; i++)
    {
      const MrKernelArguments *call = &g_array_index (calls, MrKernelArguments, i);
      const MrKernelCost predicted =
          mr_predict_kernel_cost (properties, call, mr_compute_grid_size (properties, call, 1, 1));
      const double error = fabs (predicted.isolated_seconds / times[i].isolated_seconds - 1);

      costs[i] = (MrKernelCost){ .work_seconds = times[i].isolated_seconds * predicted.work_seconds
                                                 / predicted.isolated_seconds,
                                 .isolated_seconds = times[i].isolated_seconds };
      launch_overheads[i] = times[i].launch_overhead;
      g_array_append_val (summary->call_errors, error);
    }
  return mr_compute_schedule_lower_bound (calls, costs)
         + compute_median (launch_overheads, (int) calls->len);
}

static void
time_size (const char *filter, int size_index, const MrGpuProperties *properties, Summary *summary)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrWorkload) workload =
      mr_workload_new (filter, sizes[size_index][0], sizes[size_index][1], &error);
  g_autoptr (GArray) times = g_array_new (FALSE, TRUE, sizeof (MrCallTimes));
  MrTimingConfig configs[] = { { .mode = MR_LAUNCH_DIRECT },
                               { .mode = MR_LAUNCH_SERIAL_GRAPH },
                               { .mode = MR_LAUNCH_SCHEDULED } };

  abort_on_error (
      workload
          && mr_workload_run_on_gpu (
              workload, &MR_DEFAULT_TUNING,
              &(MrGpuTiming){ size_index < SMALL_SIZE_COUNT ? 301 : 21, 3, configs, times },
              &error),
      &error);
  g_autofree MrSchedule *schedule =
      mr_schedule_new (workload->command_list->calls, properties, &MR_DEFAULT_TUNING);
  const double scheduled_seconds = configs[2].seconds,
               lower_bound = compute_measured_lower_bound (
                   workload->command_list->calls, (MrCallTimes *) times->data, properties, summary);
  const double model_error = fabs (schedule->seconds / scheduled_seconds - 1);

  printf ("%-18s %5dx%-5d %9.1f %9.1f %9.1f %9.1f %9.1f %7d\n", filter, sizes[size_index][0],
          sizes[size_index][1], configs[0].seconds * 1e6, configs[1].seconds * 1e6,
          scheduled_seconds * 1e6, lower_bound * 1e6, schedule->seconds * 1e6,
          schedule->stream_count);
  if (size_index < SMALL_SIZE_COUNT)
    geometric_mean_add (&summary->speedup_over_direct, configs[0].seconds / scheduled_seconds);
  if (size_index < SMALL_SIZE_COUNT
      && (g_str_has_suffix (filter, "denoise") || schedule->stream_count > 1))
    geometric_mean_add (&summary->speedup_over_serial_graph,
                        configs[1].seconds / scheduled_seconds);
  summary->min_efficiency = fmin (summary->min_efficiency, lower_bound / scheduled_seconds);
  summary->max_slowdown = fmax (summary->max_slowdown,
                                scheduled_seconds / fmin (configs[0].seconds, configs[1].seconds));
  g_array_append_val (summary->schedule_errors, model_error);
}

static void
compare_searches (const char *filter, const MrGpuProperties *properties)
{
  g_autoptr (GError) error = NULL;
  MrTuning tunings[2] = { MR_DEFAULT_TUNING, MR_DEFAULT_TUNING };
  MrTuningResult results[2] = { 0 };

  for (int exhaustive = 0; exhaustive < 2; exhaustive++)
    abort_on_error (mr_tune_kernels (filter, properties, exhaustive, &tunings[exhaustive],
                                     &results[exhaustive], &error),
                    &error);
  report_metric (results[1].speedup / results[0].speedup, "x", AT_MOST, 1.05,
                 "%s: tuned in %d trials, over the best of %d", filter, results[0].timed_count,
                 results[1].timed_count);
}

void
bench_scheduler (void)
{
  const MrGpuInfo gpu = open_gpu ();
  g_auto (GStrv) filters = bench_list_filters ();
  g_autoptr (GArray) schedule_errors = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GArray) call_errors = g_array_new (FALSE, FALSE, sizeof (double));
  Summary summary = { .min_efficiency = INFINITY,
                      .schedule_errors = schedule_errors,
                      .call_errors = call_errors };

  printf (
      "microseconds, data on the GPU     direct     graph scheduled     bound predicted streams\n");
  for (char **filter = filters; *filter; filter++)
    for (int size_index = 0; size_index < (int) G_N_ELEMENTS (sizes); size_index++)
      time_size (*filter, size_index, &gpu.properties, &summary);
  report_metric (geometric_mean_get (summary.speedup_over_direct), "x", AT_LEAST, 1.5,
                 "up to 2 MP, speed over direct launches");
  report_metric (geometric_mean_get (summary.speedup_over_serial_graph), "x", AT_LEAST, 1.3,
                 "  plans with branches, over a single-stream graph");
  report_metric (100 * summary.min_efficiency, "%", AT_LEAST, 85,
                 "minimum ratio of lower bound to time");
  report_metric (summary.max_slowdown, "x", AT_MOST, 1.03,
                 "maximum slowdown over the faster baseline");
  report_metric (
      100 * compute_median ((double *) schedule_errors->data, (int) schedule_errors->len), "%",
      AT_MOST, 15, "the model's median error on schedules");
  report_metric (100 * compute_median ((double *) call_errors->data, (int) call_errors->len), "%",
                 AT_MOST, 15, "  on single calls");
  for (char **filter = filters; *filter; filter++)
    compare_searches (*filter, &gpu.properties);
}

static void
print_samples (const char *operation_string, const MrEstimates *estimates, const char *encoding,
               int width, int height, int block_height, const MrGpuProperties *properties)
{
  g_autoptr (TestImage) image = bench_create_image (width, height, encoding);
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  g_autoptr (MrPlan) plan = test_job_build_plan (test_job, estimates);
  g_autoptr (GArray) times = g_array_new (FALSE, TRUE, sizeof (MrCallTimes));
  g_autoptr (GError) error = NULL;
  MrRunOptions options = { .tuning = MR_DEFAULT_TUNING,
                           .profiler =
                               mr_gpu_timing_get_profiler (&(MrGpuTiming){ .call_times = times }) };
  MrGpuInfo gpu;

  options.tuning.block_height_eighths = block_height;

  abort_on_error (mr_gpu_run (mr_gpu_get (0), plan, test_job->job.region, &test_job->job.context,
                              &options, &gpu, &error),
                  &error);

  g_autoptr (MrCommandList) batch = mr_command_list_new_for_prediction (plan, test_job->job.region);
  for (guint i = 0; i < times->len; i++)
    {
      const MrKernelArguments *call = &g_array_index (batch->calls, MrKernelArguments, i);
      const MrKernelLoad load = mr_compute_kernel_load (
          properties, call, mr_compute_grid_size (properties, call, block_height / 8.0, 1));

      printf ("sample %s %g %g %g %g %g\n", mr_kernels[call->kernel_index]->name, load.row_count,
              load.warp_count, load.wave_count, load.memory_seconds * properties->clock_hz,
              g_array_index (times, MrCallTimes, i).isolated_seconds * properties->clock_hz);
    }
}

/* Returns estimates that make a denoiser plan its Poisson-Gaussian kernels, on an image of any
 * size. */
static MrEstimates
estimate_photon_noise (const char *operation_string)
{
  g_autoptr (TestImage) frame = image_generate_disk (256, 80, 0.2, 0.005);
  g_autoptr (TestImage) sequence =
      sequence_new_static (frame, strstr (operation_string, "frames=3") ? 3 : 1);
  g_autoptr (TestImage) noisy = image_add_photon_noise (sequence, 400, 1);
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, noisy, NULL);

  return bench_run_job (test_job).estimates;
}

static void
print_samples_for_all_sizes (const char *operation_string, const MrEstimates *estimates,
                             const char *encoding, const MrGpuProperties *properties)
{
  /* Width, height, and block height in eighths of the default. */
  static const int cases[][3] = { { 300, 200, 8 },   { 800, 600, 8 },   { 1400, 1000, 8 },
                                  { 2400, 1600, 2 }, { 2800, 2100, 8 }, { 4400, 3300, 4 },
                                  { 6400, 4100, 8 } };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    print_samples (operation_string, estimates, encoding, cases[i][0], cases[i][1], cases[i][2],
                   properties);
}

/* Prints the input of tools/fit/kernels.py. Its sizes differ from those on which bench_scheduler
 * evaluates the model. */
void
bench_model_samples (void)
{
  static const char *const operation_strings[] = { "multires:local-laplacian",
                                                   "multires:bilateral-denoise",
                                                   "multires:wavelet-sharpen",
                                                   "multires:wavelet-sharpen scale-3=2 scale-6=2",
                                                   "multires:gradient-adaptive",
                                                   "multires:align",
                                                   "multires:blend",
                                                   "multires:fuse frames=3",
                                                   "multires:fuse frames=2 mode=focus",
                                                   "multires:stack-denoise frames=3 frame=2" };
  const MrGpuInfo gpu = open_gpu ();

  for (size_t r = 0; r < G_N_ELEMENTS (operation_strings); r++)
    {
      print_samples_for_all_sizes (operation_strings[r], &(MrEstimates){ 0 }, "R'G'B' u16",
                                   &gpu.properties);
      print_samples_for_all_sizes (operation_strings[r], &(MrEstimates){ 0 }, "R'G'B'A u16",
                                   &gpu.properties);
      if (strstr (operation_strings[r], "denoise"))
        {
          const MrEstimates photon_estimates = estimate_photon_noise (operation_strings[r]);

          print_samples_for_all_sizes (operation_strings[r], &photon_estimates, "R'G'B' u16",
                                       &gpu.properties);
        }
    }
}
