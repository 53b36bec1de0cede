/* Replaces gpu.c and timing.c in a build without the CUDA toolkit. Every device fails to open. */
#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "cuda/gpu.h"
#include "cuda/timing.h"

struct MrGpu
{
  int is_reported;
};

static MrGpu stub_gpu;

MrGpu *
mr_gpu_get (int ordinal G_GNUC_UNUSED)
{
  return &stub_gpu;
}

gboolean
mr_gpu_open (MrGpu *gpu, MrGpuInfo *info, GError **error)
{
  info->device.is_unreported = g_atomic_int_compare_and_exchange (&gpu->is_reported, 0, 1);
  g_set_error_literal (error, MR_ERROR, MR_ERROR_NO_GPU, _ ("this build has no CUDA kernels"));
  return FALSE;
}

gboolean
mr_gpu_run (MrGpu *gpu, const MrPlan *plan G_GNUC_UNUSED, MrRect region G_GNUC_UNUSED,
            const MrRunContext *context G_GNUC_UNUSED, const MrRunOptions *options G_GNUC_UNUSED,
            MrGpuInfo *info, GError **error)
{
  return mr_gpu_open (gpu, info, error);
}

MrBackendState
mr_gpu_get_state (MrGpu *gpu G_GNUC_UNUSED)
{
  return MR_BACKEND_FAILED;
}

MrGpuProperties
mr_gpu_get_properties (MrGpu *gpu G_GNUC_UNUSED)
{
  return mr_gpu_properties_get_default ();
}

void
mr_gpu_initialize_async (MrGpu *gpu G_GNUC_UNUSED, int thread_count G_GNUC_UNUSED)
{
}

void
mr_gpu_set_retry_interval (GTimeSpan interval G_GNUC_UNUSED)
{
}

void
mr_gpu_close_all (void)
{
  g_atomic_int_set (&stub_gpu.is_reported, 0);
}

MrProfiler
mr_gpu_timing_get_profiler (MrGpuTiming *timing G_GNUC_UNUSED)
{
  return (MrProfiler){ 0 };
}
