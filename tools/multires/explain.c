#include "core/error.h"
#include "cpu/cost-model.h"
#include "engine/run.h"
#include "engine/tuning.h"
#include "tools/multires/commands.h"
#include "tools/multires/workload.h"

#define MICROSECONDS_PER_SECOND 1e6

typedef struct
{
  const GArray *calls;
  const MrSchedule *schedule;
  const MrCallTimes *measured; /* for each call; NULL without a GPU */
} ScheduleReport;

static const MrKernelArguments *
get_launch_call (const ScheduleReport *report, int launch_index)
{
  return &g_array_index (report->calls, MrKernelArguments,
                         report->schedule->launches[launch_index].call_index);
}

static void
print_launches (const ScheduleReport *report)
{
  g_print (
      "step kernel                     level stream waits    blocks    start      end    alone%s\n",
      report->measured ? " measured" : "");
  for (int i = 0; i < report->schedule->launch_count; i++)
    {
      const MrScheduledLaunch *launch = &report->schedule->launches[i];
      g_autoptr (GString) dependencies = g_string_new (NULL);

      for (int w = 0; w < launch->dependency_count; w++)
        g_string_append_printf (dependencies, "%s%d", w ? "," : "", launch->dependencies[w]);
      g_print ("%4d %-26s %5d %6d %-8s %6d %8.1f %8.1f %8.1f", i,
               mr_kernels[get_launch_call (report, i)->kernel_index]->name,
               get_launch_call (report, i)->level, launch->stream, dependencies->str,
               launch->grid_size.column_count * launch->grid_size.row_count,
               launch->start * MICROSECONDS_PER_SECOND, launch->end * MICROSECONDS_PER_SECOND,
               launch->cost.isolated_seconds * MICROSECONDS_PER_SECOND);
      if (report->measured)
        g_print (" %8.1f",
                 report->measured[launch->call_index].isolated_seconds * MICROSECONDS_PER_SECOND);
      g_print ("\n");
    }
}

/* Writes `path` in the Trace Event format, with one process for the prediction and one for the
 * measurement. */
static gboolean
write_timeline (const ScheduleReport *report, const char *path, GError **error)
{
  g_autoptr (GString) json = g_string_new ("[");

  for (int is_measured = 0; is_measured <= (report->measured != NULL); is_measured++)
    {
      g_string_append_printf (json,
                              "%s\n{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, "
                              "\"args\": {\"name\": \"%s\"}}",
                              is_measured ? "," : "", is_measured + 1,
                              is_measured ? "measured" : "predicted");
      for (int i = 0; i < report->schedule->launch_count; i++)
        {
          const MrScheduledLaunch *launch = &report->schedule->launches[i];
          const MrCallTimes times =
              is_measured ? report->measured[launch->call_index]
                          : (MrCallTimes){ .start = launch->start, .end = launch->end };

          g_string_append_printf (json,
                                  ",\n{\"ph\": \"X\", \"name\": \"%s %d\", \"pid\": %d, \"tid\": "
                                  "%d, \"ts\": %.2f, \"dur\": %.2f}",
                                  mr_kernels[get_launch_call (report, i)->kernel_index]->name,
                                  get_launch_call (report, i)->level, is_measured + 1,
                                  launch->stream + 1, times.start * MICROSECONDS_PER_SECOND,
                                  (times.end - times.start) * MICROSECONDS_PER_SECOND);
        }
    }
  g_string_append (json, "\n]\n");
  return g_file_set_contents (path, json->str, (gssize) json->len, error);
}

/* Prints the schedule of `workload`. If `gpu_description` is NULL and a GPU is available, it
 * also measures the schedule. `timeline_path` may be NULL. */
static gboolean
explain_workload (const MrWorkload *workload, const char *filter, const char *gpu_description,
                  const char *timeline_path, GError **error)
{
  MrGpuInfo gpu = { .properties = mr_gpu_properties_get_default () };
  const gboolean has_gpu = !gpu_description && mr_open_preferred_gpu (&gpu, NULL);
  const MrTuning tuning = mr_tuning_load (filter, has_gpu ? &gpu.device : NULL);
  g_autoptr (GArray) times = g_array_new (FALSE, TRUE, sizeof (MrCallTimes));
  MrTimingConfig timing_config = { MR_LAUNCH_SCHEDULED, tuning, 0 };

  if ((gpu_description && !mr_gpu_properties_parse (&gpu.properties, gpu_description, error))
      || (has_gpu
          && !mr_workload_run_on_gpu (workload, &tuning,
                                      &(MrGpuTiming){ 51, 1, &timing_config, times }, error)))
    return FALSE;

  g_autofree MrSchedule *schedule =
      mr_schedule_new (workload->command_list->calls, &gpu.properties, &tuning);
  /* If the GPU had to tile the image, it ran different calls, and their times do not apply. */
  const ScheduleReport report = { workload->command_list->calls, schedule,
                                  times->len == workload->command_list->calls->len
                                      ? (MrCallTimes *) times->data
                                      : NULL };

  g_print ("%s, %dx%d 16-bit RGB, on %s%s. Times are in microseconds.\n\n", filter,
           workload->region.width, workload->region.height, gpu.properties.name,
           has_gpu ? "" : " (not measured)");
  print_launches (&report);
  g_print ("\nWith the data on the GPU, on %d stream(s): predicted %.0f", schedule->stream_count,
           schedule->seconds * MICROSECONDS_PER_SECOND);
  if (has_gpu)
    g_print (", measured %.0f", timing_config.seconds * MICROSECONDS_PER_SECOND);
  g_print (
      "\nWith transfers: predicted %.0f\nOn this machine's CPU: predicted %.0f\n",
      mr_predict_gpu_time (workload->plan, workload->command_list, &gpu.properties, &tuning)
          * MICROSECONDS_PER_SECOND,
      mr_cpu_estimate_seconds (workload->plan, workload->region, workload->context.threads.count)
          * MICROSECONDS_PER_SECOND);
  return !timeline_path || write_timeline (&report, timeline_path, error);
}

gboolean
mr_command_explain (int argc, char **argv, GError **error)
{
  g_autofree char *size = NULL, *gpu_description = NULL, *timeline_path = NULL;
  const GOptionEntry entries[] = {
    { "size", 0, 0, G_OPTION_ARG_STRING, &size, "The image's size (6000x4000)", "WxH" },
    { "card", 0, 0, G_OPTION_ARG_STRING, &gpu_description,
      "Predict for an H100 with these changes: multiprocessors=N, clock=MHZ, bandwidth=GB/S, "
      "cache=MIB, link=GB/S, launch=MICROSECONDS",
      "KEY=VALUE,..." },
    { "timeline", 0, 0, G_OPTION_ARG_FILENAME, &timeline_path,
      "Write a timeline that Perfetto opens", "FILE.json" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("FILTER");
  guint64 dimensions[2];

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;
  g_auto (GStrv) size_fields = g_strsplit (size ? size : "6000x4000", "x", -1);
  if (argc != 2 || g_strv_length (size_fields) != 2)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING, "expected FILTER [--size WxH]");
      return FALSE;
    }
  for (int i = 0; i < 2; i++)
    if (!g_ascii_string_to_unsigned (size_fields[i], 10, 1, MR_MAX_IMAGE_SIDE, &dimensions[i],
                                     error))
      return FALSE;

  g_autoptr (MrWorkload) workload =
      mr_workload_new (argv[1], (int) dimensions[0], (int) dimensions[1], error);
  return workload && explain_workload (workload, argv[1], gpu_description, timeline_path, error);
}
