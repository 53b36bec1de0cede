/* Tests the CUDA back end's host code against a mock driver with fault injection. */
#include <stdlib.h>

#include "cpu/cost-model.h"
#include "cuda/driver.h"
#include "cuda/gpu.h"
#include "cuda/scheduler/tiling.h"
#include "tests/engine/tile-check.h"
#include "tests/mock-driver/mock-driver.h"
#include "tests/support/memory.h"
#include "tests/support/suite.h"

static const TestVariant cpu_variant = { .device = MR_DEVICE_CPU },
                         gpu_variant = { .device = MR_DEVICE_CUDA };

static int warning_count;

static void
count_warning (const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
               const char *message, void *data G_GNUC_UNUSED)
{
  g_assert_true (g_str_has_prefix (message, "Using the CPU instead of the GPU: "));
  warning_count++;
}

static gboolean
is_fatal_message (const char *domain, GLogLevelFlags level, const char *message G_GNUC_UNUSED,
                  void *data G_GNUC_UNUSED)
{
  return g_strcmp0 (domain, G_LOG_DOMAIN) != 0 || !(level & G_LOG_LEVEL_WARNING);
}

/* Also asserts that closing the devices leaks nothing, and that all freed memory was zeroed. */
static void
reset_mock_driver (void)
{
  mr_gpu_close_all ();
  g_assert_cmpint (mock_driver.live_object_count, ==, 0);
  g_assert_cmpint (mock_driver.unzeroed_free_count, ==, 0);
  mock_driver = (MockDriver){ .version = CUDA_VERSION };
  mr_gpu_set_retry_interval (G_TIME_SPAN_MINUTE);
  warning_count = 0;
  g_test_log_set_fatal_handler (is_fatal_message, NULL);
}

/* The image is wide enough to be transferred in several chunks. */
static TestJob *
create_wide_job (const char *operation_string)
{
  g_autoptr (TestImage) image = image_generate_scene (1100, 6, 4);

  return test_job_new (operation_string, image);
}

/* Asserts that the output equals `expected`, whether or not the run falls back to the CPU. */
static MrReport
run_job_with_cuda_preference (TestJob *test_job, const TestImage *expected)
{
  image_clear (test_job->output);
  test_job->job.preferences.device = MR_DEVICE_CUDA;
  const MrReport report = mr_run_job (&test_job->job);
  g_assert_cmpint (report.status, ==, MR_STATUS_DONE);
  g_assert_true (image_equal (test_job->output, expected));
  return report;
}

static MrReport
run_with_cuda_preference (const char *operation_string, const TestImage *expected)
{
  g_autoptr (TestJob) test_job = create_wide_job (operation_string);

  return run_job_with_cuda_preference (test_job, expected);
}

static void
test_no_driver_calls (void)
{
  g_autoptr (TestImage) image = image_generate_scene (40, 30, 1);
  guint operation_count = 0;

  reset_mock_driver ();
  g_free (gegl_list_operations (&operation_count));
  g_setenv ("MULTIRES_DEVICE", "cpu", TRUE);
  image_free (filter_image (&cpu_variant, filter_specs[0].typical_operation, image));
  g_assert_cmpint (mock_driver.call_count, ==, 0);
}

/* Returns the number of driver calls that open a device. They are the same for every filter. */
static int
count_opening_calls (void)
{
  MrGpuInfo info;

  reset_mock_driver ();
  g_assert_true (mr_gpu_open (mr_gpu_get (0), &info, NULL));
  return mock_driver.call_count;
}

static void
test_each_call_failing (const void *data)
{
  const FilterSpec *spec = data;

  if (is_sanitized () && spec != filter_specs)
    {
      g_test_skip ("the sanitizer checks the driver's error paths with one filter");
      return;
    }

  const int first_call_number = spec == filter_specs ? 1 : count_opening_calls ();
  g_autoptr (TestJob) expected = create_wide_job (spec->typical_operation);
  g_autoptr (TestJob) test_job = create_wide_job (spec->typical_operation);

  run_test_job (&cpu_variant, expected);
  for (int is_persistent = 0; is_persistent < 2; is_persistent++)
    for (int call_number = first_call_number;
         call_number == first_call_number || mock_driver.has_injected_failure; call_number++)
      {
        reset_mock_driver ();
        mock_driver.failing_call_number = call_number;
        mock_driver.is_failure_persistent = is_persistent;
        /* The three runs launch directly, build a graph, and update that graph. */
        for (int run = 0; run < 3 && !mock_driver.has_injected_failure; run++)
          {
            const MrReport report = run_job_with_cuda_preference (test_job, expected->output);

            g_assert_cmpint (report.on_gpu, ==, !mock_driver.has_injected_failure);
          }
        g_assert_cmpint (warning_count, ==, mock_driver.has_injected_failure);
      }
  reset_mock_driver ();
}

static void
test_lost_context (void)
{
  g_autoptr (TestJob) expected = create_wide_job (filter_specs[0].typical_operation);

  reset_mock_driver ();
  run_test_job (&gpu_variant, expected);
  mock_driver.failing_call_number = mock_driver.call_count + 1;
  mock_driver.is_failure_persistent = true;
  g_assert_false (
      run_with_cuda_preference (filter_specs[0].typical_operation, expected->output).on_gpu);

  const int call_count = mock_driver.call_count;
  g_assert_false (
      run_with_cuda_preference (filter_specs[0].typical_operation, expected->output).on_gpu);
  g_assert_cmpint (mock_driver.call_count, ==, call_count);
  g_assert_cmpint (warning_count, ==, 1);
  reset_mock_driver ();
}

static void
test_independent_devices (void)
{
  g_autoptr (TestJob) test_job = create_wide_job (filter_specs[0].typical_operation);

  reset_mock_driver ();
  test_job->job.preferences.device = MR_DEVICE_CUDA;
  /* The last ordinal does not exist. */
  for (int ordinal = 0; ordinal <= MOCK_DEVICE_COUNT; ordinal++)
    {
      test_job->job.preferences.gpu_ordinal = ordinal;
      g_assert_cmpint (mr_run_job (&test_job->job).on_gpu, ==, ordinal < MOCK_DEVICE_COUNT);
    }
  g_assert_cmpint (warning_count, ==, 1);
  g_assert_cmpint (mr_gpu_get_state (mr_gpu_get (MOCK_DEVICE_COUNT)), ==, MR_BACKEND_FAILED);
  for (int ordinal = 0; ordinal < MOCK_DEVICE_COUNT; ordinal++)
    {
      const MrBackendState state = mr_gpu_get_state (mr_gpu_get (ordinal));

      g_assert_true (state == MR_BACKEND_READY || state == MR_BACKEND_IDLE);
    }
  reset_mock_driver ();
}

/* Asserts that the mock's present fault gives one warning that contains `remedy`, and no retry. */
static void
assert_permanent_failure (const char *remedy)
{
  const char *operation_string = filter_specs[0].typical_operation;
  g_autoptr (TestJob) expected = create_wide_job (operation_string);

  run_test_job (&cpu_variant, expected);
  mr_gpu_set_retry_interval (-1);
  g_assert_false (run_with_cuda_preference (operation_string, expected->output).on_gpu);

  const int call_count = mock_driver.call_count;
  const MrReport report = run_with_cuda_preference (operation_string, expected->output);
  g_assert_false (report.on_gpu);
  g_assert_nonnull (g_strrstr (report.reason, remedy));
  g_assert_cmpint (mock_driver.call_count, ==, call_count);
  g_assert_cmpint (warning_count, ==, 1);
}

static void
test_old_driver (void)
{
  reset_mock_driver ();
  mock_driver.version = 10020;
  assert_permanent_failure ("too old: install version 5");
}

static void
test_old_gpu (void)
{
  reset_mock_driver ();
  mock_driver.has_no_kernel_image = true;
  assert_permanent_failure (
      "Mock GPU (sm_90): cuModuleLoadData: injected failure; select the CPU in "
      "the preferences of Multires, or build it for this GPU");
}

/* Opens the device, and makes only the next driver call fail with `result`. */
static void
inject_single_failure (CUresult result)
{
  MrGpuInfo info;

  reset_mock_driver ();
  g_assert_true (mr_gpu_open (mr_gpu_get (0), &info, NULL));
  mock_driver.failing_call_number = mock_driver.call_count + 1;
  mock_driver.failure_result = result;
}

static void
test_sticky_errors (void)
{
  inject_single_failure (CUDA_ERROR_LAUNCH_TIMEOUT);
  assert_permanent_failure ("restart this program");
  inject_single_failure (CUDA_ERROR_ILLEGAL_ADDRESS);
  assert_permanent_failure ("restart this program");
}

static void
test_transient_error (void)
{
  const char *operation_string = filter_specs[0].typical_operation;
  g_autoptr (TestJob) expected = create_wide_job (operation_string);

  run_test_job (&cpu_variant, expected);
  inject_single_failure (CUDA_ERROR_OUT_OF_MEMORY);
  mr_gpu_set_retry_interval (-1);
  g_assert_false (run_with_cuda_preference (operation_string, expected->output).on_gpu);
  g_assert_true (run_with_cuda_preference (operation_string, expected->output).on_gpu);
}

static void
test_optional_entry_point (void)
{
#if MR_HAS_DEPENDENT_LAUNCH
  const char *operation_string = "multires:local-laplacian";
  g_autoptr (TestJob) expected = create_wide_job (operation_string);

  run_test_job (&cpu_variant, expected);
  reset_mock_driver ();
  g_assert_true (mr_driver_open (NULL));
  for (int is_available = 0; is_available < 2; is_available++)
    {
      reset_mock_driver ();
      mr_driver.cuGraphAddDependencies_v2 = is_available ? cuGraphAddDependencies_v2 : NULL;
      for (int run = 0; run < 2; run++)
        g_assert_true (run_with_cuda_preference (operation_string, expected->output).on_gpu);
      g_assert_cmpint (mock_driver.graph_launch_count, ==, 1);
      g_assert_cmpint (mock_driver.programmatic_edge_count > 0, ==, is_available);
    }
#else
  g_test_skip ("the toolkit is older than CUDA 12.3");
#endif
}

static void
test_transfer_bandwidth (void)
{
  MrGpuInfo info;

  reset_mock_driver ();
  g_assert_true (mr_gpu_open (mr_gpu_get (0), &info, NULL));
  g_assert_cmpfloat_with_epsilon (info.properties.transfer_bandwidth / MOCK_TRANSFER_BANDWIDTH, 1,
                                  1e-4);
  g_assert_cmpint (mock_driver.live_allocation_count, ==, 0);
}

static gboolean
record_longest_tile (const void *device G_GNUC_UNUSED, const GArray *calls,
                     const MrTuning *tuning G_GNUC_UNUSED, void *data, GError **error G_GNUC_UNUSED)
{
  const MrGpuProperties gpu = mr_gpu_get_properties (mr_gpu_get (0));
  double *max_seconds = data;

  *max_seconds = MAX (*max_seconds, mr_predict_serial_seconds (calls, &gpu));
  return TRUE;
}

static void
test_watchdog (const void *data)
{
  const FilterSpec *spec = data;
  g_autoptr (TestImage) image = image_generate_scene (1000, 600, 4);
  g_autoptr (TestJob) expected = test_job_new (spec->typical_operation, image);
  g_autoptr (TestJob) test_job = test_job_new (spec->typical_operation, image);
  double max_seconds = 0;

  reset_mock_driver ();
  mock_driver.is_slow_display_gpu = true;
  test_job->job.profiler = (MrProfiler){ record_longest_tile, &max_seconds };
  const MrReport report = run_test_job (&cpu_variant, expected);
  run_test_job (&gpu_variant, test_job);
  g_assert_true (image_equal (test_job->output, expected->output));

  const MrGpuProperties gpu = mr_gpu_get_properties (mr_gpu_get (0));
  g_autoptr (MrPlan) plan = test_job_build_plan (test_job, &report.estimates);
  g_autoptr (MrCommandList) untiled =
      mr_command_list_new_for_prediction (plan, test_job->job.region);
  /* The tile size disregards halos and the fixed cost of each call. */
  const double limit_seconds = 2 * MR_GPU_MAX_TILE_SECONDS;

  g_assert_cmpfloat (mr_predict_serial_seconds (untiled->calls, &gpu), >, limit_seconds);
  g_assert_cmpfloat (max_seconds, <, limit_seconds);
}

static void
test_graph_reuse (void)
{
  reset_mock_driver ();
  for (int step = 1; step <= 5; step++)
    {
      g_autofree char *operation_string =
          g_strdup_printf ("multires:local-laplacian detail=0.%d", step);
      g_autoptr (TestJob) expected = create_wide_job (operation_string);

      run_test_job (&cpu_variant, expected);
      g_assert_true (run_with_cuda_preference (operation_string, expected->output).on_gpu);
    }
  g_assert_cmpint (mock_driver.graph_build_count, ==, 1);
  g_assert_cmpint (mock_driver.graph_launch_count, ==, 4);
}

static void
render_nested_filter (GeglNode *node G_GNUC_UNUSED, double progress, void *data)
{
  g_autoptr (TestImage) image = image_generate_scene (40, 30, 1);

  if (progress > 0 && progress < 1)
    {
      image_free (filter_image (&cpu_variant, filter_specs[0].typical_operation, image));
      ++*(int *) data;
    }
}

/* GIMP may redraw its canvas, and so run another filter, from a progress handler. */
static void
test_nested_run (void)
{
  /* The GEGL module has its own sessions, which are closed only at process exit. */
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  g_autoptr (TestImage) image = image_generate_scene (1100, 700, 4);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node =
      node_new_with_image (graph, filter_specs[0].typical_operation, image, image->format, 0, 0);

  int nested_run_count = 0;

  reset_mock_driver ();
  g_setenv ("MULTIRES_DEVICE", "cuda", TRUE);
  g_object_set (gegl_config (), "threads", 1, NULL);
  g_signal_connect (node, "progress", G_CALLBACK (render_nested_filter), &nested_run_count);
  image_free (render_node_checked (&gpu_variant, node));

  g_assert_cmpint (nested_run_count, >, 0);
}

static void
test_max_frame_count (void)
{
  g_autoptr (TestImage) image = image_generate_scene (20, 12, 4);
  g_autoptr (TestJob) expected = test_job_new ("multires:fuse frames=1000 mode=focus", image);
  g_autoptr (TestJob) test_job = test_job_new ("multires:fuse frames=1000 mode=focus", image);

  reset_mock_driver ();
  run_test_job (&cpu_variant, expected);
  run_test_job (&gpu_variant, test_job);
  g_assert_true (image_equal (test_job->output, expected->output));
}

static void
test_small_budget_tiling (const void *data)
{
  const size_t budget_bytes = 8 << 20;
  const FilterSpec *spec = data;
  g_autoptr (TestImage) image = image_generate_scene (1300, 700, 4);
  g_autoptr (TestJob) expected = test_job_new (spec->typical_operation, image);
  g_autoptr (TestJob) test_job = test_job_new (spec->typical_operation, image);

  reset_mock_driver ();
  test_job->job.preferences.budget_bytes = budget_bytes;
  run_test_job (&cpu_variant, expected);
  run_test_job (&gpu_variant, test_job);
  g_assert_true (image_equal (test_job->output, expected->output));

  g_autoptr (MrPlan) plan = test_job_build_plan (test_job, &(MrEstimates){ 0 });
  g_autoptr (MrTiling) untiled = mr_tiling_new_unaliased (plan, test_job->job.region);

  /* Strips also write parts of the sink, but they need the memory of the untiled run. */
  g_assert_cmpuint (mr_tiling_get_bytes (untiled), >, budget_bytes);
  g_assert_cmpuint (mock_driver.last_allocation_bytes, <=, budget_bytes);
  g_assert_true (is_partial_write (&mock_driver.last_kernel_call));
}

static void
test_idle_release (void)
{
  g_autoptr (TestJob) test_job = create_wide_job (filter_specs[0].typical_operation);

  reset_mock_driver ();
  run_test_job (&gpu_variant, test_job);
  for (int poll_count = 0;
       poll_count < 600 && g_atomic_int_get (&mock_driver.live_allocation_count) > 0; poll_count++)
    g_usleep (G_USEC_PER_SEC / 10);
  g_assert_cmpint (g_atomic_int_get (&mock_driver.live_allocation_count), ==, 0);
  g_assert_true (
      run_with_cuda_preference (filter_specs[0].typical_operation, test_job->output).on_gpu);
  reset_mock_driver ();
}

static void
test_graph_matches_schedule (const void *data)
{
  const FilterSpec *spec = data;
  g_autoptr (TestImage) image = image_generate_scene (300, 200, 4);
  MrGpuInfo info;
  int max_stream_count = 0;

  reset_mock_driver ();
  g_assert_true (mr_gpu_open (mr_gpu_get (0), &info, NULL));
  for (const char *const *operation_string = spec->exact_operations; *operation_string;
       operation_string++)
    {
      g_autoptr (TestJob) expected = test_job_new (*operation_string, image);
      g_autoptr (TestJob) test_job = test_job_new (*operation_string, image);
      const MrReport report = run_test_job (&cpu_variant, expected);
      g_autoptr (MrPlan) plan = test_job_build_plan (test_job, &report.estimates);

      test_job->job.tuning = &MR_DEFAULT_TUNING;

      g_autoptr (MrCommandList) command_list =
          mr_command_list_new_for_prediction (plan, test_job->job.region);
      g_autofree MrSchedule *schedule =
          mr_schedule_new (command_list->calls, &info.properties, test_job->job.tuning);
      MockGraph expected_graph = { .node_count = schedule->launch_count };

      for (int i = 0; i < schedule->launch_count; i++)
        {
          expected_graph.passes[i] = g_array_index (command_list->calls, MrKernelArguments,
                                                    schedule->launches[i].call_index)
                                         .pass;
          expected_graph.priorities[i] = -(schedule->launches[i].stream == 0);
          for (int w = 0; w < schedule->launches[i].dependency_count; w++)
            expected_graph.depends_on[i][schedule->launches[i].dependencies[w]] = true;
        }
      /* The first run uses another image, so that it leaves no correct planes in memory. */
      g_autoptr (TestImage) blank =
          image_new (test_job->input->width, test_job->input->height, test_job->input->format);
      test_job->job.context.sources[0] = image_make_source_accessor (blank);
      g_assert_true (mr_gpu_run (mr_gpu_get (0), plan, test_job->job.region, &test_job->job.context,
                                 &(MrRunOptions){ .tuning = MR_DEFAULT_TUNING }, &info, NULL));
      test_job->job.context.sources[0] = image_make_source_accessor (test_job->input);

      run_test_job (&gpu_variant, test_job);
      g_assert_true (image_equal (test_job->output, expected->output));
      g_assert_cmpmem (&mock_driver.last_graph, sizeof expected_graph, &expected_graph,
                       sizeof expected_graph);
      g_assert_false (is_partial_write (&mock_driver.last_kernel_call));
      max_stream_count = MAX (max_stream_count, schedule->stream_count);
    }
  /* The plans of these filters have no independent passes. */
  g_assert_true (
      max_stream_count > 1
      || g_strv_contains ((const char *const[]){ "align", "blend", "wavelet-sharpen", NULL },
                          spec->name));
}

static void
test_strips (void)
{
  g_autoptr (TestImage) small = image_generate_scene (400, 300, 4);
  g_autoptr (TestImage) gray = image_convert_encoding (small, "Y' u8");
  g_autoptr (TestImage) image = image_tile_mirrored (gray, 3001, 4100);
  static const char *const operation_strings[] = { "multires:bilateral-denoise sigma=20",
                                                   "multires:local-laplacian levels=5 samples=16" };

  for (size_t i = 0; i < G_N_ELEMENTS (operation_strings); i++)
    {
      g_autoptr (TestJob) expected = test_job_new (operation_strings[i], image);
      g_autoptr (TestJob) test_job = test_job_new (operation_strings[i], image);

      reset_mock_driver ();
      run_test_job (&cpu_variant, expected);
      /* The first run launches directly, and the second launches a graph for each strip. */
      for (int run = 0; run < 2; run++)
        {
          run_test_job (&gpu_variant, test_job);
          g_assert_true (image_equal (test_job->output, expected->output));
        }
      g_assert_cmpint (mock_driver.graph_launch_count, >, 1);
    }
}

static TestJob *
create_auto_device_job (void)
{
  g_autoptr (TestImage) image = image_generate_scene (600, 400, 4);
  TestJob *test_job = test_job_new ("multires:wavelet-denoise sigma=5", image);

  test_job->job.preferences.device = MR_DEVICE_AUTO;
  return test_job;
}

/* Calibrates the CPU's estimate for `test_job` to 30 ms, and runs it. On a loaded machine the
 * measured time could exceed the GPU's startup time, and the job would wait for the GPU. */
static MrReport
run_with_fixed_cpu_estimate (const TestJob *test_job)
{
  g_autoptr (MrPlan) plan = test_job_build_plan (test_job, &(MrEstimates){ 0 });

  /* Each call halves the logarithm of the estimate's error. */
  for (int i = 0; i < 10; i++)
    mr_cpu_calibrate_cost_model (plan, test_job->job.region, test_job->job.context.threads.count,
                                 0.03);
  return mr_run_job (&test_job->job);
}

/* Blocks cuInit, and repeats the job until the `auto` policy starts the GPU. */
static void
run_until_gpu_starts (const TestJob *test_job)
{
  g_atomic_int_set (&mock_driver.is_init_blocked, 1);
  for (int run = 0; run < 2000 && mr_gpu_get_state (mr_gpu_get (0)) == MR_BACKEND_UNINITIALIZED;
       run++)
    g_assert_false (run_with_fixed_cpu_estimate (test_job).on_gpu);
  g_assert_cmpint (mr_gpu_get_state (mr_gpu_get (0)), ==, MR_BACKEND_STARTING);
}

static void
test_auto_device (void)
{
  g_autoptr (TestJob) test_job = create_auto_device_job ();

  reset_mock_driver ();
  g_assert_false (run_with_fixed_cpu_estimate (test_job).on_gpu);
  g_assert_cmpint (g_atomic_int_get (&mock_driver.call_count), ==, 0);
  run_until_gpu_starts (test_job);
  g_assert_false (run_with_fixed_cpu_estimate (test_job).on_gpu);

  g_atomic_int_set (&mock_driver.is_init_blocked, 0);
  while (mr_gpu_get_state (mr_gpu_get (0)) == MR_BACKEND_STARTING)
    g_usleep (1000);
  g_assert_true (run_with_fixed_cpu_estimate (test_job).on_gpu);
  test_job->job.region = (MrRect){ 0, 0, 1, 1 };
  test_job->job.image.width = test_job->job.image.height = 8;
  g_assert_false (run_with_fixed_cpu_estimate (test_job).on_gpu);
}

static void *
unblock_init_after_delay (void *data G_GNUC_UNUSED)
{
  g_usleep (G_USEC_PER_SEC / 5);
  g_atomic_int_set (&mock_driver.is_init_blocked, 0);
  return NULL;
}

static void
report_leaks (void)
{
  g_print ("%d live driver objects\n", mock_driver.live_object_count);
}

static void
test_exit_while_starting (void)
{
  if (g_test_subprocess ())
    {
      g_autoptr (TestJob) test_job = create_auto_device_job ();

      g_assert_cmpint (atexit (report_leaks), ==, 0);
      run_until_gpu_starts (test_job);
      g_thread_unref (g_thread_new ("release", unblock_init_after_delay, NULL));
      return;
    }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stdout ("0 live driver objects\n");
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING | G_LOG_FLAG_FATAL, count_warning, NULL);
  g_test_add_func ("/cpu-run-makes-no-driver-call", test_no_driver_calls);
  g_test_add_func ("/auto-starts-gpu-asynchronously", test_auto_device);
  g_test_add_func ("/exit-during-initialization-releases-resources", test_exit_while_starting);
  g_test_add_func ("/strips-match-cpu-output", test_strips);
  g_test_add_func ("/lost-context-is-not-retried-immediately", test_lost_context);
  g_test_add_func ("/devices-have-independent-sessions", test_independent_devices);
  g_test_add_func ("/old-driver-is-reported", test_old_driver);
  g_test_add_func ("/old-gpu-is-reported", test_old_gpu);
  g_test_add_func ("/sticky-error-is-never-retried", test_sticky_errors);
  g_test_add_func ("/transient-error-is-retried", test_transient_error);
  g_test_add_func ("/dependent-launch-is-optional", test_optional_entry_point);
  g_test_add_func ("/transfer-bandwidth-is-measured", test_transfer_bandwidth);
  g_test_add_func ("/nested-run-uses-cpu", test_nested_run);
  g_test_add_func ("/max-frame-count-matches-cpu-output", test_max_frame_count);
  g_test_add_func ("/parameter-change-reuses-graph", test_graph_reuse);
  g_test_add_func ("/idle-memory-is-zeroed-and-freed", test_idle_release);
  for (size_t i = 0; i < filter_spec_count; i++)
    {
      g_autofree char *failure_path =
          g_strdup_printf ("/%s/each-driver-failure-falls-back-to-cpu", filter_specs[i].name);
      g_autofree char *schedule_path =
          g_strdup_printf ("/%s/graph-matches-schedule", filter_specs[i].name);
      g_autofree char *tiling_path =
          g_strdup_printf ("/%s/small-budget-runs-in-tiles", filter_specs[i].name);
      g_autofree char *watchdog_path =
          g_strdup_printf ("/%s/watchdog-limits-tile-duration", filter_specs[i].name);

      g_test_add_data_func (watchdog_path, &filter_specs[i], test_watchdog);
      g_test_add_data_func (schedule_path, &filter_specs[i], test_graph_matches_schedule);
      g_test_add_data_func (failure_path, &filter_specs[i], test_each_call_failing);
      g_test_add_data_func (tiling_path, &filter_specs[i], test_small_budget_tiling);
    }
  return suite_run ();
}
