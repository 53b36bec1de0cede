#include "filters/registry.h"

#define DEFINE_KERNEL(kernel_name, kind, operations, resident_blocks, ...)                         \
  const MrKernel mr_kernel_##kernel_name = { .name = #kernel_name,                                 \
                                             .index = MR_KERNEL_INDEX_##kernel_name,               \
                                             .operation_count = (operations),                      \
                                             .resident_block_count = (resident_blocks),            \
                                             MR_LAUNCH_FIELD_##kind __VA_ARGS__ };
#define DEFINE_KERNELS(directory, KERNELS) KERNELS (DEFINE_KERNEL)
MR_FILTER_MODULES (DEFINE_KERNELS)

#define LIST_KERNEL(name, ...) &mr_kernel_##name,
#define LIST_KERNELS(directory, KERNELS) KERNELS (LIST_KERNEL)
const MrKernel *const mr_kernels[MR_KERNEL_COUNT] = { MR_FILTER_MODULES (LIST_KERNELS) };
