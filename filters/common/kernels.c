/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/common/kernels.h"

#include "filters/common/blur-spans.h"
#include "filters/common/component-spans.h"
#include "filters/common/fill-spans.h"

MR_COMMON_KERNELS (MR_DEFINE_SPAN_KERNEL)
