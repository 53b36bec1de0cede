/* An open CUDA device: its context, its kernels and one allocation of working memory. */
#pragma once

#include "cuda/driver.h"
#include "cuda/scheduler/model.h"

typedef struct
{
  MrGpuProperties properties;
  int driver_version;
  int compute_capability; /* 86 for 8.6 */
  size_t total_bytes;
  CUdevice handle;
  CUcontext context;
  CUmodule modules[MR_MODULE_COUNT];
  CUstream stream;                       /* for kernels; transfers use the staging ring's streams */
  CUfunction functions[MR_KERNEL_COUNT]; /* indexed by MrKernel.index */
  CUdeviceptr memory;
  size_t memory_bytes;
} MrCudaDevice;

/* mr_driver_open must have succeeded. Leaves the context current on this thread. Release the
 * result with mr_cuda_device_close. */
MrCudaDevice *mr_cuda_device_open (int ordinal, GError **error);
void mr_cuda_device_close (MrCudaDevice *device);

gboolean mr_cuda_device_make_current (const MrCudaDevice *device, GError **error);

/* Blocks until the kernels on device->stream have finished. */
gboolean mr_cuda_device_synchronize (const MrCudaDevice *device, GError **error);

/* Limits `budget_bytes`, the user's budget or 0 for none, to a fraction of the free device memory.
 * The existing working memory counts as free. */
gboolean mr_cuda_device_limit_budget (const MrCudaDevice *device, size_t *budget_bytes,
                                      GError **error);

/* Grows device->memory to at least `bytes`. Growing discards its contents. */
gboolean mr_cuda_device_reserve_memory (MrCudaDevice *device, size_t bytes, GError **error);

/* Zeroes and frees device->memory, so that another process cannot later read the image from it. */
void mr_cuda_device_release_memory (MrCudaDevice *device);
