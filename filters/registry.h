/* The kernels of all filters, for the back ends' tables. */
#pragma once

#include "filters/modules.h"

#define MR_MODULE_INDEX(directory, KERNELS) MR_MODULE_INDEX_##directory,
#define MR_KERNEL_INDEX(name, ...) MR_KERNEL_INDEX_##name,
#define MR_KERNEL_INDICES(directory, KERNELS) KERNELS (MR_KERNEL_INDEX)

/* clang-format off */
enum { MR_FILTER_MODULES (MR_MODULE_INDEX) MR_MODULE_COUNT };
enum { MR_FILTER_MODULES (MR_KERNEL_INDICES) MR_KERNEL_COUNT };
/* clang-format on */

/* By MrKernel.index. */
extern const MrKernel *const mr_kernels[MR_KERNEL_COUNT];
