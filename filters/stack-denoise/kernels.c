/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/stack-denoise/kernels.h"

#include "filters/stack-denoise/compare-spans.h"
#include "filters/stack-denoise/merge-spans.h"
#include "filters/stack-denoise/noise-spans.h"
#include "filters/stack-denoise/weight-spans.h"

MR_STACK_DENOISE_KERNELS (MR_DEFINE_SPAN_KERNEL)
