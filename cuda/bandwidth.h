/* Measures the bandwidth between host and device memory, which the driver does not report. */
#pragma once

#include "cuda/device.h"

/* Sets device->properties.transfer_bandwidth to the mean rate of an upload and a download. The
 * device's context must be current. Discards the contents of device->memory. */
gboolean mr_cuda_device_measure_bandwidth (MrCudaDevice *device, GError **error);
