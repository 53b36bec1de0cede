#include "cuda/device.h"

#include "core/plan.h"

/* cuda/meson.build embeds one fat binary for each directory under filters/. */
#define DECLARE_FAT_BINARY(directory, KERNELS)                                                     \
  extern const unsigned long long mr_fat_binary_##directory[];
MR_FILTER_MODULES (DECLARE_FAT_BINARY)

#define LIST_KERNEL(name, ...) &mr_kernel_##name,
#define LIST_MODULE(directory, KERNELS)                                                            \
  { mr_fat_binary_##directory, (const MrKernel *const[]){ KERNELS (LIST_KERNEL) NULL } },
static const struct
{
  const void *fat_binary;
  const MrKernel *const *kernels; /* terminated by NULL */
} modules[] = { MR_FILTER_MODULES (LIST_MODULE) };

static gboolean
load_kernel (MrCudaDevice *device, CUmodule module, const MrKernel *kernel, GError **error)
{
  g_autofree char *symbol = g_strconcat ("mr_", kernel->name, NULL);
  int block_count = 0;

  if (!MR_CU (error, cuModuleGetFunction, &device->functions[kernel->index], module, symbol)
      || !MR_CU (error, cuOccupancyMaxActiveBlocksPerMultiprocessor, &block_count,
                 device->functions[kernel->index], kernel->launch.thread_count, 0))
    return FALSE;
  device->properties.resident_block_counts[kernel->index] = MAX (block_count, 1);
  return TRUE;
}

static gboolean
load_kernels (MrCudaDevice *device, GError **error)
{
  for (int i = 0; i < MR_MODULE_COUNT; i++)
    {
      gboolean ok = MR_CU (error, cuModuleLoadData, &device->modules[i], modules[i].fat_binary);

      for (const MrKernel *const *kernel = modules[i].kernels; ok && *kernel; kernel++)
        ok = load_kernel (device, device->modules[i], *kernel, error);
      if (!ok)
        {
          g_prefix_error (error, "%s (sm_%d): ", device->properties.name,
                          device->compute_capability);
          return FALSE;
        }
    }

  /* Dependent launch depends on the architecture of the loaded code, not of the device. */
  int architecture = 0;
  if (!MR_CU (error, cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION,
              device->functions[0]))
    return FALSE;
  device->properties.uses_dependent_launch =
      mr_driver_has_dependent_launch () && architecture >= 90;
  return TRUE;
}

/* A large copy reaches this fraction of the nominal memory bandwidth. */
#define COPY_EFFICIENCY 0.79

/* The driver reports neither the transfer bandwidth nor the launch overhead. */
static gboolean
query_properties (MrCudaDevice *device, GError **error)
{
  static const CUdevice_attribute attributes[] = { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                                   CU_DEVICE_ATTRIBUTE_CLOCK_RATE,
                                                   CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE,
                                                   CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH,
                                                   CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                                                   CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT,
                                                   CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                                   CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR };
  MrGpuProperties *properties = &device->properties;
  int values[G_N_ELEMENTS (attributes)];

  for (size_t i = 0; i < G_N_ELEMENTS (attributes); i++)
    if (!MR_CU (error, cuDeviceGetAttribute, &values[i], attributes[i], device->handle))
      return FALSE;
  *properties = mr_gpu_properties_get_default ();
  properties->multiprocessor_count = values[0];
  /* Clock rates are in kHz, the bus width is in bits, and memory transfers twice in each cycle. */
  properties->clock_hz = MAX (values[1], 1) * 1e3;
  properties->memory_bandwidth =
      MAX (values[2], 1) * 1e3 * MAX (values[3], 1) / 8 * 2 * COPY_EFFICIENCY;
  properties->cache_bytes = values[4];
  properties->has_watchdog = values[5];
  device->compute_capability = 10 * values[6] + values[7];
  return MR_CU (error, cuDeviceGetName, properties->name, sizeof properties->name, device->handle)
         && MR_CU (error, cuDeviceTotalMem, &device->total_bytes, device->handle)
         && MR_CU (error, cuDriverGetVersion, &device->driver_version);
}

MrCudaDevice *
mr_cuda_device_open (int ordinal, GError **error)
{
  MrCudaDevice *device = g_new0 (MrCudaDevice, 1);

  if (MR_CU (error, cuDeviceGet, &device->handle, ordinal) && query_properties (device, error)
      && MR_CU (error, cuDevicePrimaryCtxRetain, &device->context, device->handle)
      && mr_cuda_device_make_current (device, error) && load_kernels (device, error)
      && MR_CU (error, cuStreamCreate, &device->stream, CU_STREAM_NON_BLOCKING))
    return device;
  mr_cuda_device_close (device);
  return NULL;
}

void
mr_cuda_device_close (MrCudaDevice *device)
{
  mr_cuda_device_release_memory (device);
  if (device->stream)
    mr_driver.cuStreamDestroy (device->stream);
  for (int i = 0; i < MR_MODULE_COUNT; i++)
    if (device->modules[i])
      mr_driver.cuModuleUnload (device->modules[i]);
  if (device->context)
    mr_driver.cuDevicePrimaryCtxRelease (device->handle);
  g_free (device);
}

gboolean
mr_cuda_device_make_current (const MrCudaDevice *device, GError **error)
{
  return MR_CU (error, cuCtxSetCurrent, device->context);
}

gboolean
mr_cuda_device_synchronize (const MrCudaDevice *device, GError **error)
{
  return MR_CU (error, cuStreamSynchronize, device->stream);
}

gboolean
mr_cuda_device_limit_budget (const MrCudaDevice *device, size_t *budget_bytes, GError **error)
{
  size_t free_bytes = 0, total_bytes = 0;

  if (!MR_CU (error, cuMemGetInfo, &free_bytes, &total_bytes))
    return FALSE;
  /* The desktop and other programs share the device, and the user's budget may have been chosen for
   * host memory. */
  free_bytes += device->memory_bytes;
  *budget_bytes = *budget_bytes ? MIN (*budget_bytes, free_bytes / 8 * 7) : free_bytes / 2;
  return TRUE;
}

gboolean
mr_cuda_device_reserve_memory (MrCudaDevice *device, size_t bytes, GError **error)
{
  if (bytes <= device->memory_bytes)
    return TRUE;
  mr_cuda_device_release_memory (device);
  if (!MR_CU (error, cuMemAlloc, &device->memory, bytes))
    return FALSE;
  device->memory_bytes = bytes;
  return TRUE;
}

void
mr_cuda_device_release_memory (MrCudaDevice *device)
{
  if (device->memory_bytes == 0)
    return;
  /* After a fault, queued work could still write to the memory after it is zeroed. */
  mr_driver.cuCtxSynchronize ();
  mr_driver.cuMemsetD8 (device->memory, 0, device->memory_bytes);
  mr_driver.cuCtxSynchronize ();
  mr_driver.cuMemFree (device->memory);
  device->memory_bytes = 0;
}
