/* Tests a real GPU whose memory is almost entirely allocated, so a run must tile or fall back. */
#include "cuda/driver.h"
#include "cuda/gpu.h"
#include "tests/engine/tile-check.h"
#include "tests/support/suite.h"

#define MIN_ALLOCATION_BYTES ((size_t) 64 << 10)

static int warning_count;

static gboolean
count_multires_warnings (const char *domain, GLogLevelFlags level,
                         const char *message G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
  const bool is_multires_warning =
      g_strcmp0 (domain, G_LOG_DOMAIN) == 0 && (level & G_LOG_LEVEL_WARNING);

  warning_count += is_multires_warning;
  return !is_multires_warning;
}

static void
free_allocation (void *allocation)
{
  mr_driver.cuMemFree (*(CUdeviceptr *) allocation);
}

/* Allocates all device memory except `free_bytes`. Unreferencing the result frees it. */
static GArray *
fill_device_memory (size_t free_bytes)
{
  GArray *allocations = g_array_new (FALSE, FALSE, sizeof (CUdeviceptr));
  CUdeviceptr reserved = 0, allocation = 0;

  g_array_set_clear_func (allocations, free_allocation);
  g_assert_true (free_bytes == 0 || MR_CU (NULL, cuMemAlloc, &reserved, free_bytes));
  for (size_t bytes = (size_t) 16 << 30; bytes >= MIN_ALLOCATION_BYTES; bytes /= 2)
    while (MR_CU (NULL, cuMemAlloc, &allocation, bytes))
      g_array_append_val (allocations, allocation);
  if (reserved)
    free_allocation (&reserved);
  return allocations;
}

/* After the run, `is_tiled` describes the last tile, which writes the sink. */
static gboolean
detect_tiling (const void *device G_GNUC_UNUSED, const GArray *calls,
               const MrTuning *tuning G_GNUC_UNUSED, void *is_tiled, GError **error G_GNUC_UNUSED)
{
  if (calls->len > 0)
    *(bool *) is_tiled =
        is_partial_write (&g_array_index (calls, MrKernelArguments, calls->len - 1));
  return TRUE;
}

static void
check_with_free_memory (const TestVariant *variant, const TestImage *image, const TestJob *expected,
                        size_t free_bytes)
{
  mr_gpu_close_all ();
  GArray *allocations = fill_device_memory (free_bytes);

  warning_count = 0;
  for (int run = 0; run < 2; run++)
    {
      g_autoptr (TestJob) test_job = test_job_new (variant->spec->typical_operation, image);
      /* A profiler serializes the tiles, so the first run has none. */
      const bool is_profiled = run > 0;
      bool is_tiled = false;

      test_job->job.preferences.device = MR_DEVICE_CUDA;
      if (is_profiled)
        test_job->job.profiler = (MrProfiler){ detect_tiling, &is_tiled };
      const MrReport report = mr_run_job (&test_job->job);

      g_test_message ("%zu MiB free: on %s, %s", free_bytes >> 20, report.device, report.reason);
      g_assert_cmpint (report.status, ==, MR_STATUS_DONE);
      assert_images_close (test_job->output, expected->output, 1.0 / 1024);
      if (is_profiled)
        g_assert_true (is_tiled || !report.on_gpu);
    }
  g_array_unref (allocations);
  g_assert_cmpint (warning_count, <=, 1);
}

static void
test_full_device (const void *data)
{
  static const size_t free_mebibytes[] = { 0, 4, 16, 64 };
  const TestVariant gpu = { .spec = data, .device = MR_DEVICE_CUDA };
  CUdevice device = 0;
  CUcontext context = NULL;

  if (get_gpu_skip_reason ())
    {
      g_test_skip (get_gpu_skip_reason ());
      return;
    }

  g_autoptr (TestImage) scene = image_generate_scene (600, 400, 1);
  g_autoptr (TestImage) image = image_tile_mirrored (scene, 3000, 2000);
  g_autoptr (TestJob) expected = test_job_new (gpu.spec->typical_operation, image);

  run_test_job (&(TestVariant){ .device = MR_DEVICE_CPU }, expected);
  g_test_log_set_fatal_handler (count_multires_warnings, NULL);
  g_assert_true (MR_CU (NULL, cuDeviceGet, &device, 0)
                 && MR_CU (NULL, cuDevicePrimaryCtxRetain, &context, device)
                 && MR_CU (NULL, cuCtxSetCurrent, context));
  for (size_t i = 0; i < G_N_ELEMENTS (free_mebibytes); i++)
    check_with_free_memory (&gpu, image, expected, free_mebibytes[i] << 20);

  /* With its memory freed, the GPU must complete the run. */
  mr_gpu_close_all ();
  run_test_job (&gpu, expected);
  mr_driver.cuDevicePrimaryCtxRelease (device);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  for (size_t i = 0; i < filter_spec_count; i++)
    {
      g_autofree char *path =
          g_strdup_printf ("/%s/cuda/full-device-tiles-or-falls-back", filter_specs[i].name);

      g_test_add_data_func (path, &filter_specs[i], test_full_device);
    }
  return suite_run ();
}
