/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/align/kernels.h"

#include "filters/align/spans.h"

MR_ALIGN_KERNELS (MR_DEFINE_SPAN_KERNEL)
