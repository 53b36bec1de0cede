/* Measures the time and memory of runs. */
#include <gio/gio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "cpu/cpu.h"
#include "cuda/timing.h"
#include "ops/bridge/alpha.h"

#define RUN_COUNT 15
#define GPU_RUN_COUNT 201
#define WARM_UP_COUNT 4

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

double
compute_median (double *values, int count)
{
  qsort (values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

MrReport
bench_run_job (TestJob *test_job)
{
  const MrReport report = mr_run_job (&test_job->job);

  if (report.status != MR_STATUS_DONE
      || report.on_gpu != (test_job->job.preferences.device == MR_DEVICE_CUDA))
    g_error ("The run did not complete on the requested device: %s", report.reason);
  return report;
}

double
time_in_memory (const char *operation_string, const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  double seconds[RUN_COUNT];

  bench_run_job (test_job);
  if (image_equal (test_job->output, test_job->input))
    g_error ("%s left the image unchanged", operation_string);
  for (int i = 0; i < RUN_COUNT; i++)
    seconds[i] = bench_run_job (test_job).seconds;
  return compute_median (seconds, RUN_COUNT) * 1e3;
}

double
time_gpu_kernels (const char *operation_string, const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  MrTimingConfig config = { MR_LAUNCH_SCHEDULED, { 0 }, 0 };

  test_job->job.preferences.device = MR_DEVICE_CUDA;
  test_job->job.profiler =
      mr_gpu_timing_get_profiler (&(MrGpuTiming){ GPU_RUN_COUNT, 1, &config, NULL });
  bench_run_job (test_job);
  return config.seconds * 1e3;
}

/* Times one blit, in milliseconds. Creates `*output` if it is NULL. */
static double
time_blit (const char *operation_string, const BenchInputs *inputs, GeglBuffer **output,
           const char *device)
{
  const bool converts = g_str_has_suffix (operation_string, CONVERT_SUFFIX);
  g_autofree char *node_string = g_strndup (
      operation_string, strlen (operation_string) - (converts ? strlen (CONVERT_SUFFIX) : 0));
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_inputs (graph, node_string, inputs), *output_node = node;
  const Babl *input_format = gegl_buffer_get_format (inputs->pads[MR_PAD_INPUT]);
  const Babl *format = g_str_has_prefix (operation_string, "multires:align")
                           ? mr_derive_format_with_alpha (input_format, TRUE)
                           : input_format;

  if (converts)
    {
      g_object_set_data (G_OBJECT (node), MR_RESULT_FORMAT_KEY, (void *) format);
      output_node =
          gegl_node_new_child (graph, "operation", "gegl:convert-format", "format", format, NULL);
      gegl_node_link (node, output_node);
    }

  const GeglRectangle bounds = gegl_node_get_bounding_box (node);
  if (!*output)
    *output = gegl_buffer_new (&bounds, format);

  const gint64 start = g_get_monotonic_time ();
  gegl_node_blit_buffer (output_node, *output, NULL, 0, GEGL_ABYSS_NONE);
  const double milliseconds = (double) (g_get_monotonic_time () - start) / 1e3;
  if (g_str_has_prefix (operation_string, "multires:")
      && (g_strcmp0 (node_get_report_string (node, "status"), "done") != 0
          || (!g_str_equal (device, "auto")
              && g_strcmp0 (node_get_report_string (node, "backend"), device) != 0)))
    g_error ("The run did not complete on %s: %s", device, node_get_report_string (node, "why"));
  return milliseconds;
}

double
time_blits (const char *operation_string, const BenchInputs *inputs, const char *device,
            int warm_up_count, int run_count)
{
  g_autoptr (GeglBuffer) output = NULL;
  g_autofree double *times = g_new (double, warm_up_count + run_count);

  g_setenv ("MULTIRES_DEVICE", device, TRUE);
  for (int run = 0; run < warm_up_count + run_count; run++)
    times[run] = time_blit (operation_string, inputs, &output, device);
  return compute_median (times + warm_up_count, run_count);
}

void
time_through_gegl (const char *const *operation_strings, const TestImage *image, const char *device,
                   double *times)
{
  for (int i = 0; operation_strings[i]; i++)
    {
      g_auto (BenchInputs) inputs =
          bench_create_inputs (operation_strings[i], image, image->height);
      times[i] = time_blits (operation_strings[i], &inputs, device, WARM_UP_COUNT, RUN_COUNT);
    }
}

/* Runs `arguments` with `input`, which may be NULL, on its standard input. Returns the number that
 * it prints, or NAN if it prints nothing. */
static double
read_number_from_program (const char *const *arguments, GBytes *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) output = NULL;
  g_autoptr (GSubprocess) child = g_subprocess_newv (
      arguments, G_SUBPROCESS_FLAGS_STDOUT_PIPE | (input ? G_SUBPROCESS_FLAGS_STDIN_PIPE : 0),
      &error);

  if (!child || !g_subprocess_communicate (child, input, NULL, &output, NULL, &error)
      || !g_subprocess_wait_check (child, NULL, &error))
    g_error ("%s: %s", arguments[0], error->message);
  g_autofree char *text = g_strndup (g_bytes_get_data (output, NULL), g_bytes_get_size (output));
  return text ? g_ascii_strtod (text, NULL) : NAN;
}

double
time_peer (const char *filter, const char *device, const TestImage *image)
{
  g_autofree char *width_string = g_strdup_printf ("%d", image->width),
                  *height_string = g_strdup_printf ("%d", image->height);
  const char *run_count_string =
      g_str_equal (device, "cpu") ? G_STRINGIFY (RUN_COUNT) : G_STRINGIFY (GPU_RUN_COUNT);
  g_autoptr (GBytes) pixels = g_bytes_new_static (image->pixels, image_get_byte_count (image));

  return bench_options.peer ? read_number_from_program (
             (const char *[]){ bench_options.peer, filter, device, width_string, height_string,
                               run_count_string, NULL },
             pixels)
                            : NAN;
}

static double
measure_in_child_process (const char *operation_string, const char *device, int width, int height,
                          const char *metric)
{
  g_autofree char *width_string = g_strdup_printf ("%d", width),
                  *height_string = g_strdup_printf ("%d", height);

  return read_number_from_program ((const char *[]){ bench_options.program, "--peak-memory",
                                                     operation_string, device, width_string,
                                                     height_string, metric, NULL },
                                   NULL);
}

double
measure_peak_memory (const char *operation_string, const char *device, int width, int height)
{
  return measure_in_child_process (operation_string, device, width, height, "memory");
}

double
time_first_run (const char *operation_string, const char *device, int width, int height)
{
  double times[5];

  for (size_t i = 0; i < G_N_ELEMENTS (times); i++)
    times[i] = measure_in_child_process (operation_string, device, width, height, "time");
  return compute_median (times, G_N_ELEMENTS (times));
}

double
time_analysis (const char *operation_string, const TestImage *image)
{
  g_autoptr (TestJob) test_job = test_job_new (operation_string, image);
  const MrJob *job = &test_job->job;
  const MrEstimator *estimator =
      mr_filter_choose_estimator (job->filter, job->settings, &job->image.format);
  double times[RUN_COUNT] = { 0 };

  for (int i = 0; estimator && i < RUN_COUNT; i++)
    {
      g_autoptr (MrBlockStatisticsCache) cache = mr_statistics_cache_new ();
      const gint64 start = g_get_monotonic_time ();

      mr_statistics_cache_estimate (cache, estimator, &job->image, &job->context,
                                    mr_cpu_list_isas ()[0]);
      times[i] = (double) (g_get_monotonic_time () - start) / 1e3;
    }
  return compute_median (times, RUN_COUNT);
}
