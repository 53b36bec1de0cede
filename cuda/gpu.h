/* The lifecycle of each CUDA device. The engine uses it through cuda/backend.h; the tool and the
 * tests call it directly for what only CUDA has. The driver is not loaded until a device is opened.
 * All functions are thread-safe, and the runs on one device are serialized. */
#pragma once

#include "core/backend.h"
#include "cuda/scheduler/model.h"

typedef struct MrGpu MrGpu;

typedef struct
{
  MrDeviceInfo device;
  MrGpuProperties properties;
  size_t memory_bytes; /* the device's total */
} MrGpuInfo;

/* Returns the process's one instance for `ordinal`, which is never freed. Does not open it. */
MrGpu *mr_gpu_get (int ordinal);

/* Opens the device if necessary, and fills `info`. After a failure, info->device.is_unreported
 * is set as core/backend.h describes, and the same error is returned without calling the driver:
 * for the retry interval, or after MR_ERROR_GPU_UNUSABLE for the rest of the process. */
gboolean mr_gpu_open (MrGpu *gpu, MrGpuInfo *info, GError **error);

/* Like mr_gpu_open, and then computes `region` of the plan's sink. After a failure the sink may be
 * partly written. */
gboolean mr_gpu_run (MrGpu *gpu, const MrPlan *plan, MrRect region, const MrRunContext *context,
                     const MrRunOptions *options, MrGpuInfo *info, GError **error);

/* Neither function waits for a run. The properties are the defaults until the device is opened. */
MrBackendState mr_gpu_get_state (MrGpu *gpu);
MrGpuProperties mr_gpu_get_properties (MrGpu *gpu);

/* Opens the device on a background thread, and prepares it for runs on `thread_count` threads. */
void mr_gpu_initialize_async (MrGpu *gpu, int thread_count);

/* Sets the time after which a device that failed is tried again. The default is one minute. */
void mr_gpu_set_retry_interval (GTimeSpan interval);

/* Releases the driver resources of every device, and clears the stored errors. */
void mr_gpu_close_all (void);
