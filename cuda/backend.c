#include "cuda/backend.h"

#include "cuda/gpu.h"
#include "cuda/scheduler/tiling.h"

/* The time to start CUDA, and to reallocate the memory that an idle device has released. */
#define INITIALIZATION_SECONDS 0.22
#define REALLOCATION_SECONDS 0.03

static double
estimate_seconds (void *instance, const MrPlan *plan, MrRect region, int thread_count G_GNUC_UNUSED)
{
  const MrGpuProperties properties = mr_gpu_get_properties (instance);
  g_autoptr (MrCommandList) command_list = mr_command_list_new_for_prediction (plan, region);
  MrTuning tuning = MR_DEFAULT_TUNING;

  /* Scheduling several streams takes longer than the time that they would save. */
  tuning.max_stream_count = 1;
  return mr_predict_gpu_time (plan, command_list, &properties, &tuning);
}

static gboolean
run_plan (void *instance, const MrPlan *plan, MrRect region, const MrRunContext *context,
          const MrRunOptions *options, MrDeviceInfo *info, GError **error)
{
  MrGpuInfo gpu_info = { 0 };
  const gboolean ok = mr_gpu_run (instance, plan, region, context, options, &gpu_info, error);

  *info = gpu_info.device;
  return ok;
}

static MrBackendStatus
get_status (void *instance)
{
  const MrBackendState state = mr_gpu_get_state (instance);

  return (MrBackendStatus){ state, state == MR_BACKEND_UNINITIALIZED ? INITIALIZATION_SECONDS
                                   : state == MR_BACKEND_IDLE        ? REALLOCATION_SECONDS
                                                                     : 0 };
}

static gboolean
open_device (void *instance, MrDeviceInfo *info, GError **error)
{
  MrGpuInfo gpu_info = { 0 };
  const gboolean ok = mr_gpu_open (instance, &gpu_info, error);

  *info = gpu_info.device;
  return ok;
}

static void
initialize_async (void *instance, int thread_count)
{
  mr_gpu_initialize_async (instance, thread_count);
}

MrBackend
mr_cuda_get_backend (int ordinal)
{
  static const MrBackendTable table = { .estimate_seconds = estimate_seconds,
                                        .run_plan = run_plan,
                                        .get_status = get_status,
                                        .open_device = open_device,
                                        .initialize_async = initialize_async };

  return (MrBackend){ &table, mr_gpu_get (ordinal) };
}
