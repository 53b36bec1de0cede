#include "cuda/timing.h"

#include "core/quantile.h"
#include "cuda/graph-cache.h"
#include "cuda/graph.h"

/* An isolated call is timed as this many serial copies, which amortizes the launch overhead. */
#define COPY_COUNT 16

/* Measures the time from a launch to the end of the synchronization. If `graph` is NULL, the
 * kernels are launched directly. */
static gboolean
time_launches (const MrCudaDevice *device, const MrGraph *graph, const GArray *calls,
               const MrSchedule *schedule, int repeat_count, double *median_seconds, GError **error)
{
  g_autofree float *seconds = g_new (float, repeat_count);
  float sum = 0;

  for (int i = 0; i < repeat_count; i++)
    {
      const gint64 start = g_get_monotonic_time ();

      if (!(graph ? mr_graph_launch (graph, error)
                  : mr_launch_kernels_directly (device, calls, schedule, error))
          || !mr_cuda_device_synchronize (device, error))
        return FALSE;
      seconds[i] = (float) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
    }
  /* The clock's resolution is one microsecond, so the middle fifth of the times is averaged. */
  const int first_rank = 2 * repeat_count / 5,
            end_rank = MAX (3 * repeat_count / 5, first_rank + 1);
  for (int rank = first_rank; rank < end_rank; rank++)
    sum += mr_select_rank (seconds, repeat_count, rank);
  *median_seconds = sum / (float) (end_rank - first_rank);
  return TRUE;
}

static gboolean
time_launch_mode (const MrCudaDevice *device, const GArray *calls, MrTuning tuning,
                  MrLaunchMode mode, int repeat_count, double *seconds, GError **error)
{
  tuning.max_stream_count = mode == MR_LAUNCH_SCHEDULED ? tuning.max_stream_count : 1;
  g_autofree MrSchedule *schedule = mr_schedule_new (calls, &device->properties, &tuning);
  g_autoptr (MrGraph) graph = NULL;

  if (mode != MR_LAUNCH_DIRECT
      && !(graph = mr_graph_new (device, calls, schedule,
                                 mode == MR_LAUNCH_SCHEDULED
                                     && device->properties.uses_dependent_launch,
                                 NULL, error)))
    return FALSE;
  return time_launches (device, graph, calls, schedule, repeat_count, seconds, error);
}

static gboolean
time_isolated_call (const MrCudaDevice *device, const MrKernelArguments *call,
                    const MrTuning *tuning, MrCallTimes *call_times, GError **error)
{
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (MrKernelArguments));
  double times[2];

  for (int round = 0; round < 2; round++)
    {
      for (int i = 0; i < (round ? COPY_COUNT : 2); i++)
        g_array_append_vals (copies, call, 1);
      if (!time_launch_mode (device, copies, *tuning, MR_LAUNCH_SCHEDULED, 9, &times[round], error))
        return FALSE;
    }
  call_times->isolated_seconds = (times[1] - times[0]) / COPY_COUNT;
  call_times->launch_overhead = times[0] - 2 * call_times->isolated_seconds;
  return TRUE;
}

/* Stores each call's start and end in one run of the schedule. The timing events rule out
 * dependent launch. */
static gboolean
record_timeline (const MrCudaDevice *device, const GArray *calls, const MrTuning *tuning,
                 MrCallTimes *times, GError **error)
{
  g_autofree MrSchedule *schedule = mr_schedule_new (calls, &device->properties, tuning);
  const int event_count = 2 * schedule->launch_count;
  g_autofree CUevent *timing_events = g_new0 (CUevent, event_count);
  MrGraph *graph = NULL;
  gboolean ok = TRUE;
  double seconds = 0;

  for (int i = 0; ok && i < event_count; i++)
    ok = MR_CU (error, cuEventCreate, &timing_events[i], CU_EVENT_DEFAULT);
  ok = ok && (graph = mr_graph_new (device, calls, schedule, false, timing_events, error))
       && time_launches (device, graph, calls, schedule, 3, &seconds, error);
  for (int i = 0; ok && i < event_count; i++)
    {
      MrCallTimes *call_times = &times[schedule->launches[i / 2].call_index];
      float milliseconds = 0;

      ok = MR_CU (error, cuEventElapsedTime, &milliseconds, timing_events[0], timing_events[i]);
      *(i % 2 ? &call_times->end : &call_times->start) = milliseconds / 1e3;
    }
  g_clear_pointer (&graph, mr_graph_free);
  for (int i = 0; i < event_count; i++)
    g_clear_pointer (&timing_events[i], mr_driver.cuEventDestroy);
  return ok;
}

static gboolean
time_tile (const void *device, const GArray *calls, const MrTuning *tuning, void *user_data,
           GError **error)
{
  MrGpuTiming *timing = user_data;

  for (int t = 0; t < timing->config_count; t++)
    {
      MrTimingConfig *config = &timing->configs[t];
      double seconds = 0;

      if (!time_launch_mode (device, calls,
                             config->tuning.max_stream_count ? config->tuning : *tuning,
                             config->mode, timing->repeat_count, &seconds, error))
        return FALSE;
      config->seconds += seconds;
    }
  if (!timing->call_times)
    return TRUE;

  g_array_set_size (timing->call_times, calls->len);
  MrCallTimes *times = (MrCallTimes *) timing->call_times->data;
  for (guint i = 0; i < calls->len; i++)
    if (!time_isolated_call (device, &g_array_index (calls, MrKernelArguments, i), tuning,
                             &times[i], error))
      return FALSE;
  return record_timeline (device, calls, tuning, times, error);
}

MrProfiler
mr_gpu_timing_get_profiler (MrGpuTiming *timing)
{
  return (MrProfiler){ timing ? time_tile : NULL, timing };
}
