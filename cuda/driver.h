/* The CUDA driver API, loaded at run time so that the module also works without a driver. */
#pragma once

#include <cuda.h>
#include <glib.h>
#include <stdbool.h>

/* Graph edges for programmatic dependent launch require CUDA 12.3, in the toolkit and the driver.
 */
#define MR_HAS_DEPENDENT_LAUNCH (CUDA_VERSION >= 12030)

/* cuda.h maps these names to the versioned symbols that match its declarations. */
/* clang-format off */
#define MR_DRIVER_FUNCTIONS(X) \
  X (cuInit) \
  X (cuDriverGetVersion) \
  X (cuGetErrorString) \
  X (cuDeviceGet) \
  X (cuDeviceGetName) \
  X (cuDeviceGetAttribute) \
  X (cuDevicePrimaryCtxRetain) \
  X (cuDevicePrimaryCtxRelease) \
  X (cuCtxSetCurrent) \
  X (cuCtxSynchronize) \
  X (cuModuleLoadData) \
  X (cuModuleUnload) \
  X (cuModuleGetFunction) \
  X (cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X (cuMemGetInfo) \
  X (cuMemAlloc) \
  X (cuMemFree) \
  X (cuMemsetD8) \
  X (cuMemHostAlloc) \
  X (cuMemFreeHost) \
  X (cuMemcpy2DAsync) \
  X (cuMemcpyHtoDAsync) \
  X (cuMemcpyDtoHAsync) \
  X (cuStreamCreate) \
  X (cuStreamDestroy) \
  X (cuStreamSynchronize) \
  X (cuGraphCreate) \
  X (cuGraphDestroy) \
  X (cuGraphAddKernelNode) \
  X (cuGraphInstantiateWithFlags) \
  X (cuGraphExecKernelNodeSetParams) \
  X (cuGraphExecDestroy) \
  X (cuGraphLaunch) \
  X (cuFuncGetAttribute) \
  X (cuDeviceTotalMem) \
  X (cuLaunchKernel) \
  X (cuEventCreate) \
  X (cuEventRecord) \
  X (cuEventSynchronize) \
  X (cuStreamWaitEvent) \
  X (cuEventDestroy) \
  X (cuEventElapsedTime) \
  X (cuGraphAddEventRecordNode) \
  X (cuGraphKernelNodeSetAttribute)
/* clang-format on */

/* These are NULL in mr_driver if the driver predates them. */
#if MR_HAS_DEPENDENT_LAUNCH
#define MR_OPTIONAL_DRIVER_FUNCTIONS(X) X (cuGraphAddDependencies_v2)
#else
#define MR_OPTIONAL_DRIVER_FUNCTIONS(X)
#endif

typedef struct
{
#define MR_DRIVER_FIELD(name) __typeof__ (name) *(name);
  MR_DRIVER_FUNCTIONS (MR_DRIVER_FIELD)
  MR_OPTIONAL_DRIVER_FUNCTIONS (MR_DRIVER_FIELD)
#undef MR_DRIVER_FIELD
} MrDriver;

/* Valid once mr_driver_open has succeeded. */
extern MrDriver mr_driver;

/* Loads and initializes the driver. Thread-safe. Fails with MR_ERROR_NO_GPU if there is no driver
 * or no device, with MR_ERROR_GPU_UNUSABLE if the driver is too old, and else with
 * MR_ERROR_GPU_FAULT. */
gboolean mr_driver_open (GError **error);

bool mr_driver_has_dependent_launch (void);

/* Returns whether `result` is CUDA_SUCCESS, and otherwise converts it to `error`. The message of an
 * MR_ERROR_GPU_UNUSABLE includes the remedy. */
gboolean mr_driver_check_result (CUresult result, const char *function_name, GError **error);

/* Calls a driver function. On failure it evaluates to FALSE, and `error` names the function and
 * the cause. */
#define MR_CU(error, function, ...)                                                                \
  mr_driver_check_result (mr_driver.function (__VA_ARGS__), G_STRINGIFY (function), error)
