#include "bench/bench.h"
#include "cuda/timing.h"
#include "ops/bridge/accessors.h"
#include "tests/reference/reference.h"
#include "tests/support/synthetic-frames.h"

#define ALIGN "multires:align"
#define RUN_COUNT 9
#define MAX_CORNER_ERROR 0.05

static double
measure_corner_error (const MrReport *report, const MrHomography *true_transform,
                      const TestImage *image)
{
  const MrHomography estimated = mr_align_get_homography (&report->estimates);

  return mr_homography_get_corner_distance (&estimated, true_transform,
                                            (MrRect){ 0, 0, image->width, image->height });
}

static double
measure_photograph_error (const TestImage *photograph, MrAlignModel model, double ev, guint32 seed)
{
  const MrHomography true_transform =
      make_handheld_transform (model, photograph->width, photograph->height, seed);
  const MrEstimates estimates = make_align_estimates (&true_transform);
  g_autoptr (TestImage) transformed = reference_resample (photograph, &estimates);
  g_autoptr (TestImage) moving = simulate_exposure (photograph, ev, 10, 2 * seed);
  g_autoptr (TestImage) reference = simulate_exposure (transformed, 0, 10, 2 * seed + 1);
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, moving, reference);
  const MrReport report = bench_run_job (test_job);

  return measure_corner_error (&report, &true_transform, photograph);
}

void
bench_align_accuracy (void)
{
  static const char *const names[] = { "translation", "rigid", "similarity", "affine",
                                       "homography" };
  g_autoptr (GPtrArray) files = bench_list_data_files ("kodak", "*.png");

  for (int model = 0; model <= MR_ALIGN_HOMOGRAPHY && files->len > 0; model++)
    {
      double sum = 0, max_error = 0;

      for (guint i = 0; i < 2 * files->len; i++)
        {
          g_autoptr (TestImage) loaded = image_load (files->pdata[i / 2]);
          g_autoptr (TestImage) photograph = image_convert_encoding (loaded, WORKING_FORMAT);
          const double error =
              measure_photograph_error (photograph, model, i % 2 ? 2 : -2, i + model);

          sum += error;
          max_error = MAX (max_error, error);
        }
      report_metric (sum / (2 * files->len), "px", AT_MOST, MAX_CORNER_ERROR,
                     "Kodak, sigma 10, 2 EV, %s: mean corner error", names[model]);
      report_metric (max_error, "px", NO_TARGET, 0, "  the worst pair's");
    }
}

/* Returns a job on two 16-bit frames of 24 MP, 2 EV apart, with noise of σ 10, and stores their
 * transform in `true_transform`. */
static TestJob *
create_benchmark_job (MrHomography *true_transform)
{
  TestImage *frames[2];

  *true_transform = make_handheld_transform (MR_ALIGN_HOMOGRAPHY, 6000, 4000, 1);
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (TestImage) frame = generate_synthetic_frame ((SyntheticFrame){
          6000, 4000, .view = i ? true_transform : NULL, .ev = i ? 0 : 2, .sigma = 10 });

      frames[i] = image_convert_encoding (frame, "R'G'B' u16");
    }
  TestJob *test_job = test_job_new_with_inputs (ALIGN, frames[0], frames[1]);

  image_free (frames[0]);
  image_free (frames[1]);
  return test_job;
}

/* The state of analyze_timed, which times the reduction plan separately from the registration on
 * the CPU. */
static struct
{
  const MrFilter *filter;
  const MrAnalysisContext *analysis_context;
  double reduction_ms, registration_ms;
} analysis_timer;

static double
get_elapsed_milliseconds (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / 1e3;
}

static void
forward_read (const MrAnalysisContext *analysis_context G_GNUC_UNUSED, MrPad pad, int frame,
              MrRect block, MrPixelBlock *pixels)
{
  analysis_timer.analysis_context->read_block (analysis_timer.analysis_context, pad, frame, block,
                                               pixels);
}

static gboolean
run_plan_timed (const MrAnalysisContext *analysis_context G_GNUC_UNUSED, const MrPlan *plan,
                void *pixels, GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  const gboolean succeeded = analysis_timer.analysis_context->run_plan (
      analysis_timer.analysis_context, plan, pixels, error);

  analysis_timer.reduction_ms = get_elapsed_milliseconds (start);
  return succeeded;
}

static gboolean
analyze_timed (const MrAnalysisContext *analysis_context, const void *settings,
               MrEstimates *estimates, GError **error)
{
  const MrAnalysisContext timed = { .image = analysis_context->image,
                                    .threads = analysis_context->threads,
                                    .read_block = forward_read,
                                    .run_plan = run_plan_timed };
  const gint64 start = g_get_monotonic_time ();

  analysis_timer.analysis_context = analysis_context;
  const gboolean succeeded =
      analysis_timer.filter->analyze_inputs (&timed, settings, estimates, error);
  analysis_timer.registration_ms = get_elapsed_milliseconds (start) - analysis_timer.reduction_ms;
  return succeeded;
}

typedef struct
{
  double total_ms, reduction_ms, registration_ms, error;
} Timings;

static Timings
time_phases (TestJob *test_job, const MrHomography *true_transform)
{
  MrFilter timed = *test_job->job.filter;
  double total_ms[RUN_COUNT], reduction_ms[RUN_COUNT], registration_ms[RUN_COUNT];
  MrReport report = bench_run_job (test_job);

  analysis_timer.filter = test_job->job.filter;
  timed.analyze_inputs = analyze_timed;
  test_job->job.filter = &timed;
  for (int i = 0; i < RUN_COUNT; i++)
    {
      report = bench_run_job (test_job);
      total_ms[i] = report.seconds * 1e3;
      reduction_ms[i] = analysis_timer.reduction_ms;
      registration_ms[i] = analysis_timer.registration_ms;
    }
  test_job->job.filter = analysis_timer.filter;
  return (Timings){ compute_median (total_ms, RUN_COUNT), compute_median (reduction_ms, RUN_COUNT),
                    compute_median (registration_ms, RUN_COUNT),
                    measure_corner_error (&report, true_transform, test_job->input) };
}

/* Returns the time from GeglBuffer to GeglBuffer, in milliseconds. The inputs have alpha, so that
 * the result needs no conversion. */
static double
time_buffers (const TestJob *test_job, const char *device)
{
  g_autoptr (TestImage) input = image_convert_encoding (test_job->input, "R'G'B'A u16");
  g_autoptr (TestImage) aux = image_convert_encoding (test_job->aux, "R'G'B'A u16");
  g_auto (BenchInputs) inputs = { { image_to_buffer (input, 0, 0), image_to_buffer (aux, 0, 0) } };

  return time_blits (ALIGN, &inputs, device, 2, RUN_COUNT);
}

void
bench_align_cpu (void)
{
  MrHomography true_transform;
  g_autoptr (TestJob) test_job = create_benchmark_job (&true_transform);
  const Timings timings = time_phases (test_job, &true_transform);

  report_metric (timings.error, "px", AT_MOST, MAX_CORNER_ERROR,
                 "align, 24 MP, sigma 10, 2 EV: mean corner error");
  report_metric (timings.total_ms, "ms", NO_TARGET, 0, "  memory to memory, %d threads",
                 mr_get_gegl_threads ().count);
  report_metric (timings.reduction_ms, "ms", NO_TARGET, 0, "    reducing both frames");
  report_metric (timings.registration_ms, "ms", NO_TARGET, 0, "    the search and the patches");
  report_metric (time_buffers (test_job, "cpu"), "ms", NO_TARGET, 0,
                 "  GeglBuffer to GeglBuffer, with alpha");
}

void
bench_align_gpu (void)
{
  MrHomography true_transform;
  g_autoptr (TestJob) test_job = create_benchmark_job (&true_transform);
  const Timings cpu = time_phases (test_job, &true_transform);
  MrTimingConfig kernel_timing = { MR_LAUNCH_SCHEDULED, { 0 }, 0 };

  test_job->job.preferences.device = MR_DEVICE_CUDA;
  const Timings gpu = time_phases (test_job, &true_transform);

  /* The kernel time accumulates over the reduction plan and the resampling plan. */
  test_job->job.profiler =
      mr_gpu_timing_get_profiler (&(MrGpuTiming){ 101, 1, &kernel_timing, NULL });
  bench_run_job (test_job);
  report_metric (gpu.error, "px", AT_MOST, MAX_CORNER_ERROR,
                 "align, 24 MP, sigma 10, 2 EV: mean corner error");
  report_metric (kernel_timing.seconds * 1e3, "ms", NO_TARGET, 0,
                 "  reducing and resampling, data on the GPU");
  report_metric (gpu.registration_ms, "ms", NO_TARGET, 0,
                 "  the search and the patches, on %d threads", mr_get_gegl_threads ().count);
  report_metric (cpu.total_ms / (kernel_timing.seconds * 1e3 + gpu.registration_ms), "x", AT_LEAST,
                 5, "  speed of both over the CPU's %.1f ms", cpu.total_ms);

  const double cpu_buffer_ms = time_buffers (test_job, "cpu");
  report_metric (cpu_buffer_ms / time_buffers (test_job, "cuda"), "x", AT_LEAST, 1,
                 "  GeglBuffer to GeglBuffer, speed over the CPU's %.1f ms", cpu_buffer_ms);
}
