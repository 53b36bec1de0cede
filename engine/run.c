#include "engine/run.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "cpu/backend.h"
#include "cpu/cpu.h"
#include "cuda/backend.h"
#include "engine/analysis.h"
#include "engine/device-selection.h"
#include "engine/tuning.h"

static MrEstimates
compute_estimates (const MrJob *job, const MrIsa *isa)
{
  const MrEstimator *estimator =
      mr_filter_choose_estimator (job->filter, job->settings, &job->image.format);
  g_autoptr (MrBlockStatisticsCache) temporary_cache = NULL;

  if (!estimator)
    return (MrEstimates){ 0 };
  temporary_cache = job->statistics_cache ? NULL : mr_statistics_cache_new ();
  return mr_statistics_cache_estimate (temporary_cache ? temporary_cache : job->statistics_cache,
                                       estimator, &job->image, &job->context, isa);
}

/* `gpu_info` selects the cached tuning, and is NULL for the CPU. */
static MrRunOptions
get_run_options (const MrJob *job, const MrDeviceInfo *gpu_info)
{
  return (MrRunOptions){ job->preferences.budget_bytes,
                         job->tuning ? *job->tuning : mr_tuning_load (job->filter->name, gpu_info),
                         job->profiler };
}

/* Returns whether the GPU completed the plan. In either case, stores the reason in `report`. */
static gboolean
try_run_on_gpu (const MrJob *job, const MrPlan *plan, MrBackend cpu, MrReport *report)
{
  const MrPreferences *preferences = &job->preferences;
  const MrBackend gpu = mr_cuda_get_backend (preferences->gpu_ordinal);
  MrDeviceSelection selection = { preferences->device == MR_DEVICE_CUDA, _ ("as requested") };
  g_autoptr (GError) error = NULL;
  MrDeviceInfo info;
  /* A GPU run holds its device's lock, and a progress handler may render another filter on the same
   * thread during the run. */
  static _Thread_local bool is_in_gpu_run;

  if (is_in_gpu_run)
    {
      g_strlcpy (report->reason, _ ("the GPU is busy"), sizeof report->reason);
      return FALSE;
    }
  if (preferences->device == MR_DEVICE_AUTO)
    selection =
        mr_select_device (cpu, gpu, plan, job->region, job->context.threads.count, job->run_count);
  g_strlcpy (report->reason, selection.reason, sizeof report->reason);
  if (!selection.should_try_gpu)
    return FALSE;

  if (gpu.table->open_device (gpu.instance, &info, &error))
    {
      const MrRunOptions options = get_run_options (job, &info);

      is_in_gpu_run = true;
      const gboolean ok = gpu.table->run_plan (gpu.instance, plan, job->region, &job->context,
                                               &options, &info, &error);
      is_in_gpu_run = false;
      if (ok)
        {
          g_strlcpy (report->device, info.name, sizeof report->device);
          return TRUE;
        }
    }
  g_strlcpy (report->reason, error->message, sizeof report->reason);
  /* Most machines have no GPU, so its absence is a warning only if the user requested CUDA. */
  if (info.is_unreported
      && (error->code == MR_ERROR_GPU_FAULT || error->code == MR_ERROR_GPU_UNUSABLE
          || (error->code == MR_ERROR_NO_GPU && preferences->device == MR_DEVICE_CUDA)))
    g_warning (_ ("Using the CPU instead of the GPU: %s"), error->message);
  return FALSE;
}

/* Runs the plan on the GPU if that is selected and succeeds, and otherwise on the CPU. */
static gboolean
run_with_fallback (const MrJob *job, const MrPlan *plan, const MrIsa *isa, MrReport *report,
                   GError **error)
{
  const MrBackend cpu = mr_cpu_get_backend (isa);

  report->on_gpu = try_run_on_gpu (job, plan, cpu, report);
  if (report->on_gpu)
    return TRUE;

  const MrRunOptions options = get_run_options (job, NULL);
  MrDeviceInfo info;
  const gboolean ok =
      cpu.table->run_plan (cpu.instance, plan, job->region, &job->context, &options, &info, error);

  g_strlcpy (report->device, info.name, sizeof report->device);
  return ok;
}

typedef struct
{
  const MrJob *job;
  const MrIsa *isa;
  MrReport *report;
} RunState;

/* The MrRunPlanFunc through which a filter's analysis runs its own plans. */
static gboolean
run_analysis_plan (const MrPlan *plan, MrRect region, MrPixelAccessor sink, void *user_data,
                   GError **error)
{
  const RunState *run = user_data;
  MrJob job = *run->job;

  job.region = region;
  job.context.sink = sink;
  return run_with_fallback (&job, plan, run->isa, run->report, error);
}

gboolean
mr_job_get_frame (const MrJob *job, MrImage *frame, GError **error)
{
  const int frame_count = mr_filter_count_frames (job->filter, job->settings).input;

  *frame = job->image;
  frame->height /= frame_count;
  if (frame->width > MR_MAX_IMAGE_SIDE || frame->height > MR_MAX_IMAGE_SIDE
      || job->image.height > G_MAXINT / 2)
    g_set_error (error, MR_ERROR, MR_ERROR_LIMIT,
                 _ ("The image is unbounded or has a side over %d pixels: crop it first"),
                 MR_MAX_IMAGE_SIDE);
  else if (job->image.height % frame_count != 0)
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                 _ ("Input height (%d pixels) is not a multiple of the frame count (%d frames)"),
                 job->image.height, frame_count);
  else if ((job->filter->inputs == MR_INPUTS_PAIR || job->filter->inputs == MR_INPUTS_MASKED_PAIR)
           && !job->context.sources[MR_PAD_AUX].copy)
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                 _ ("A second image is required on the “aux” pad"));
  else
    return TRUE;
  return FALSE;
}

static gboolean
analyze_and_filter (const MrJob *job, MrReport *report, GError **error)
{
  const MrFilter *filter = job->filter;
  const MrFrameCounts frame_counts = mr_filter_count_frames (filter, job->settings);
  MrImage frame;
  RunState run = { job, job->isa ? job->isa : mr_cpu_list_isas ()[0], report };
  MrAnalyzer analyzer;

  if (!mr_job_get_frame (job, &frame, error))
    return FALSE;

  mr_analyzer_init (&analyzer, &frame, &job->context, run.isa, run_analysis_plan, &run);
  report->estimates = compute_estimates (job, run.isa);
  for (int first_frame = 0; first_frame < frame_counts.output; first_frame += frame_counts.per_plan)
    {
      analyzer.context.first_frame = first_frame;
      if (filter->analyze_inputs
          && !filter->analyze_inputs (&analyzer.context, job->settings, &report->estimates, error))
        return FALSE;

      g_autoptr (MrPlan) plan =
          mr_filter_build_plan (filter, job->settings, &frame, &report->estimates, first_frame);
      if (!run_with_fallback (job, plan, run.isa, report, error))
        return FALSE;
    }
  return TRUE;
}

MrReport
mr_run_job (const MrJob *job)
{
  const gint64 start_time = g_get_monotonic_time ();
  MrReport report = { .status = MR_STATUS_DONE };
  g_autoptr (GError) error = NULL;

  if (mr_filter_is_neutral (job->filter, job->settings))
    report.status = MR_STATUS_NEUTRAL;
  else if (!analyze_and_filter (job, &report, &error))
    {
      report.status = MR_STATUS_REJECTED;
      report.error_code = error->code;
      g_strlcpy (report.reason, error->message, sizeof report.reason);
    }
  report.seconds = (double) (g_get_monotonic_time () - start_time) / G_USEC_PER_SEC;
  mr_report_log (&report, job->filter->name, job->region);
  return report;
}
