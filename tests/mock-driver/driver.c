/* A mock of libcuda.so.1 with fault injection. Its device memory is host memory, and its kernels
 * are the CPU's, so all code above the driver runs as it would on a GPU. */

#include "filters/registry.h"
#include "tests/mock-driver/internal.h"

#define MEMORY_ALIGNMENT 256

MockDriver mock_driver = { .version = CUDA_VERSION };

CUresult
count_call (void)
{
  const int call_number = g_atomic_int_add (&mock_driver.call_count, 1) + 1;

  if (mock_driver.failing_call_number == 0 || call_number < mock_driver.failing_call_number
      || (call_number > mock_driver.failing_call_number && !mock_driver.is_failure_persistent))
    return CUDA_SUCCESS;
  mock_driver.has_injected_failure = true;
  return mock_driver.failure_result ? mock_driver.failure_result : CUDA_ERROR_UNKNOWN;
}

void *
object_new (size_t size)
{
  g_atomic_int_inc (&mock_driver.live_object_count);
  return g_malloc0 (size);
}

CUresult
object_free (void *object)
{
  g_atomic_int_add (&mock_driver.live_object_count, -1);
  g_free (object);
  return CUDA_SUCCESS;
}

CUresult
cuInit (unsigned flags)
{
  while (g_atomic_int_get (&mock_driver.is_init_blocked))
    g_usleep (1000);
  return count_call ();
}

CUresult
cuDriverGetVersion (int *version)
{
  *version = mock_driver.version;
  return count_call ();
}

CUresult
cuGetErrorString (CUresult error, const char **text)
{
  *text = "injected failure";
  return CUDA_SUCCESS;
}

CUresult
cuDeviceGet (CUdevice *device, int ordinal)
{
  *device = ordinal;
  return ordinal < MOCK_DEVICE_COUNT ? count_call () : CUDA_ERROR_INVALID_DEVICE;
}

CUresult
cuDeviceGetName (char *name, int length, CUdevice device)
{
  g_strlcpy (name, "Mock GPU", length);
  return count_call ();
}

CUresult
cuDeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice device)
{
  const bool is_slow = mock_driver.is_slow_display_gpu;

  /* The defaults resemble an H100's, on which small images are scheduled on several streams. */
  switch (attribute)
    {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      *value = is_slow ? 1 : 132;
      break;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
      *value = is_slow ? 10000 : 2000000;
      break;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      *value = 2000000;
      break;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      *value = 5120;
      break;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
      *value = 50 << 20;
      break;
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT:
      *value = is_slow;
      break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      *value = 9;
      break;
    default:
      *value = 0;
    }
  return count_call ();
}

CUresult
cuDeviceTotalMem (size_t *bytes, CUdevice device)
{
  *bytes = (size_t) 1 << 30;
  return count_call ();
}

CUresult
cuDevicePrimaryCtxRetain (CUcontext *context, CUdevice device)
{
  RETURN_IF_FAILURE_INJECTED ();
  *context = (CUcontext) &mock_driver;
  g_atomic_int_inc (&mock_driver.live_object_count);
  return CUDA_SUCCESS;
}

CUresult
cuDevicePrimaryCtxRelease (CUdevice device)
{
  return object_free (NULL);
}

CUresult
cuCtxSetCurrent (CUcontext context)
{
  return count_call ();
}

CUresult
cuCtxSynchronize (void)
{
  return CUDA_SUCCESS;
}

CUresult
cuModuleLoadData (CUmodule *module, const void *image)
{
  RETURN_IF_FAILURE_INJECTED ();
  if (mock_driver.has_no_kernel_image)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  *module = object_new (1);
  return CUDA_SUCCESS;
}

CUresult
cuModuleUnload (CUmodule module)
{
  return object_free (module);
}

CUresult
cuModuleGetFunction (CUfunction *function, CUmodule module, const char *name)
{
  for (int kernel = 0; kernel < MR_KERNEL_COUNT; kernel++)
    if (g_str_equal (name + strlen ("mr_"), mr_kernels[kernel]->name))
      {
        *function = (CUfunction) &mr_cpu_list_isas ()[0]->kernels[kernel];
        return count_call ();
      }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult
cuOccupancyMaxActiveBlocksPerMultiprocessor (int *blocks, CUfunction function, int threads,
                                             size_t shared)
{
  *blocks = 4;
  return count_call ();
}

CUresult
cuFuncGetAttribute (int *value, CUfunction_attribute attribute, CUfunction function)
{
  *value = 90;
  return count_call ();
}

CUresult
cuMemGetInfo (size_t *free_bytes, size_t *total)
{
  *free_bytes = *total = (size_t) 1 << 30;
  return count_call ();
}

/* An allocation's size is stored in front of it. New memory is filled with 0xff, which is NaN. */
CUresult
cuMemHostAlloc (void **pointer, size_t bytes, unsigned flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  size_t *header = g_aligned_alloc (1, bytes + MEMORY_ALIGNMENT, MEMORY_ALIGNMENT);

  *header = bytes;
  *pointer = memset ((char *) header + MEMORY_ALIGNMENT, 0xff, bytes);
  g_atomic_int_inc (&mock_driver.live_object_count);
  g_atomic_int_inc (&mock_driver.live_allocation_count);
  return CUDA_SUCCESS;
}

CUresult
cuMemFreeHost (void *pointer)
{
  const char *bytes = pointer;
  size_t *header = (size_t *) (bytes - MEMORY_ALIGNMENT);

  g_atomic_int_add (&mock_driver.unzeroed_free_count,
                    bytes[0] != 0 || memcmp (bytes, bytes + 1, *header - 1) != 0);
  g_aligned_free (header);
  g_atomic_int_add (&mock_driver.live_allocation_count, -1);
  return object_free (NULL);
}

CUresult
cuMemAlloc (CUdeviceptr *pointer, size_t bytes)
{
  void *memory = NULL;
  const CUresult result = cuMemHostAlloc (&memory, bytes, 0);

  *pointer = (uintptr_t) memory;
  mock_driver.last_allocation_bytes = bytes;
  return result;
}

CUresult
cuMemFree (CUdeviceptr pointer)
{
  return cuMemFreeHost (get_host_pointer (pointer));
}

CUresult
cuMemsetD8 (CUdeviceptr pointer, unsigned char value, size_t count)
{
  memset (get_host_pointer (pointer), value, count);
  return CUDA_SUCCESS;
}
