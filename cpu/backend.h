/* The CPU as an MrBackend. */
#pragma once

#include "core/backend.h"
#include "cpu/isa.h"

/* Returns the back end that runs the kernels of `isa`, an element of mr_cpu_list_isas. */
MrBackend mr_cpu_get_backend (const MrIsa *isa);
