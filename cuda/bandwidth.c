#include "cuda/bandwidth.h"

#include <string.h>

#include "cuda/staging-ring.h"

/* The size of a run's transfers, so that their fixed cost has the same weight here. */
#define TRANSFER_BYTES MR_STAGING_SLOT_BYTES

/* The fastest round counts, because the first one includes the driver's own setup. */
#define ROUND_COUNT 3

static gboolean
time_round_trip (const MrCudaDevice *device, void *pinned_memory, CUevent start, CUevent end,
                 float *milliseconds, GError **error)
{
  return MR_CU (error, cuEventRecord, start, device->stream)
         && MR_CU (error, cuMemcpyHtoDAsync, device->memory, pinned_memory, TRANSFER_BYTES,
                   device->stream)
         && MR_CU (error, cuMemcpyDtoHAsync, pinned_memory, device->memory, TRANSFER_BYTES,
                   device->stream)
         && MR_CU (error, cuEventRecord, end, device->stream)
         && MR_CU (error, cuEventSynchronize, end)
         && MR_CU (error, cuEventElapsedTime, milliseconds, start, end);
}

gboolean
mr_cuda_device_measure_bandwidth (MrCudaDevice *device, GError **error)
{
  void *pinned_memory = NULL;
  CUevent start = NULL, end = NULL;
  float min_milliseconds = G_MAXFLOAT;
  gboolean ok = mr_cuda_device_reserve_memory (device, TRANSFER_BYTES, error)
                && MR_CU (error, cuMemHostAlloc, &pinned_memory, TRANSFER_BYTES, 0)
                && MR_CU (error, cuEventCreate, &start, CU_EVENT_DEFAULT)
                && MR_CU (error, cuEventCreate, &end, CU_EVENT_DEFAULT);

  if (pinned_memory)
    memset (pinned_memory, 0, TRANSFER_BYTES);
  for (int round = 0; ok && round < ROUND_COUNT; round++)
    {
      float milliseconds = 0;

      ok = time_round_trip (device, pinned_memory, start, end, &milliseconds, error);
      min_milliseconds = MIN (min_milliseconds, milliseconds);
    }
  if (ok)
    device->properties.transfer_bandwidth = 2.0 * TRANSFER_BYTES / (min_milliseconds * 1e-3);
  /* This synchronizes the context, so no copy is in flight afterwards. */
  mr_cuda_device_release_memory (device);
  g_clear_pointer (&start, mr_driver.cuEventDestroy);
  g_clear_pointer (&end, mr_driver.cuEventDestroy);
  g_clear_pointer (&pinned_memory, mr_driver.cuMemFreeHost);
  return ok;
}
