/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/fuse/kernels.h"

#include "filters/fuse/spans.h"

MR_FUSE_KERNELS (MR_DEFINE_SPAN_KERNEL)
