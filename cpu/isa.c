#include "cpu/isa.h"

#include "filters/registry.h"
#include "kernel/cpu/pixels.h"

#define DECLARE_KERNEL(name, ...) MR_CPU_KERNEL_PROTOTYPE (name);
#define DECLARE_KERNELS(directory, KERNELS) KERNELS (DECLARE_KERNEL)
MR_FILTER_MODULES (DECLARE_KERNELS)

#define LIST_KERNEL(name, ...) MR_FOR_ISA (mr_##name),
#define LIST_KERNELS(directory, KERNELS) KERNELS (LIST_KERNEL)
static void (*const kernels[]) (const MrKernelArguments *call) = {
  MR_FILTER_MODULES (LIST_KERNELS)
};

const MrIsa MR_FOR_ISA (mr_isa) = { G_STRINGIFY (MR_ISA), kernels, mr_decode_pixel_block };
