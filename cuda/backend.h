/* A CUDA device as an MrBackend. */
#pragma once

#include "core/backend.h"

/* Returns the back end of the device with this `ordinal`. Does not call the driver, so a device
 * that does not exist fails only when it is opened. */
MrBackend mr_cuda_get_backend (int ordinal);
