/* The interface through which the engine runs a plan on one device. cpu/backend.h and
 * cuda/backend.h provide the instances. All functions are thread-safe. */
#pragma once

#include "core/run-context.h"
#include "core/tuning.h"

typedef enum
{
  MR_BACKEND_UNINITIALIZED, /* the device has not been opened, and may not exist */
  MR_BACKEND_STARTING,      /* a background thread is initializing the device */
  MR_BACKEND_IDLE,          /* the device is open, but holds no working memory */
  MR_BACKEND_READY,
  MR_BACKEND_FAILED /* open_device and run_plan return the stored error immediately */
} MrBackendState;

typedef struct
{
  MrBackendState state;
  double startup_seconds; /* the estimated time from `state` to MR_BACKEND_READY */
} MrBackendStatus;

typedef struct
{
  char name[64];      /* a GPU's product name, or the CPU's ISA level and thread count */
  int driver_version; /* 0 for the CPU */
  /* Set only on failure: true for the first caller that receives this error, and false when a
   * stored error is returned again. */
  bool is_unreported;
} MrDeviceInfo;

/* A callback that a GPU back end invokes after each tile, while the tile's data is still in device
 * memory. `calls` holds the tile's MrKernelArguments, and `device` is the back end's own handle.
 * Returning FALSE fails the run. */
typedef struct
{
  gboolean (*profile_tile) (const void *device, const GArray *calls, const MrTuning *tuning,
                            void *user_data, GError **error);
  void *user_data;
} MrProfiler;

typedef struct
{
  size_t budget_bytes; /* the limit on working memory; 0 selects the back end's default */
  MrTuning tuning;
  MrProfiler profiler; /* zeroed unless the caller is measuring kernels */
} MrRunOptions;

/* `instance` is MrBackend.instance, and `thread_count` is that of the run's MrRunContext. */
typedef struct
{
  /* Predicts the duration of run_plan on a ready device, without accessing the device. */
  double (*estimate_seconds) (void *instance, const MrPlan *plan, MrRect region, int thread_count);

  /* Computes `region` of the plan's sink, opening the device if necessary, and fills `info`. After
   * a failure the sink may be partly written. */
  gboolean (*run_plan) (void *instance, const MrPlan *plan, MrRect region,
                        const MrRunContext *context, const MrRunOptions *options,
                        MrDeviceInfo *info, GError **error);

  /* The remaining functions are NULL for the CPU, which is always ready. */

  /* Does not block, and does not access the device. */
  MrBackendStatus (*get_status) (void *instance);

  /* Opens the device if necessary, and fills `info`. Blocks while another thread uses it. */
  gboolean (*open_device) (void *instance, MrDeviceInfo *info, GError **error);

  /* Brings the device to MR_BACKEND_READY on a background thread. */
  void (*initialize_async) (void *instance, int thread_count);
} MrBackendTable;

/* One device. It is passed by value, owns nothing, and is valid until the process exits. */
typedef struct
{
  const MrBackendTable *table;
  void *instance;
} MrBackend;
