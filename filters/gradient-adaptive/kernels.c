/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/gradient-adaptive/kernels.h"

#include "filters/gradient-adaptive/spans.h"

MR_GRADIENT_ADAPTIVE_KERNELS (MR_DEFINE_SPAN_KERNEL)
