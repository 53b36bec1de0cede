/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/blend/kernels.h"

#include "filters/blend/spans.h"

MR_BLEND_KERNELS (MR_DEFINE_SPAN_KERNEL)
