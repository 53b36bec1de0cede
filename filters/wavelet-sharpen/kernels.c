/* The span kernels' entry points. This is compiled for each ISA, and by nvcc. */
#include "filters/wavelet-sharpen/kernels.h"

#include "filters/wavelet-sharpen/spans.h"

MR_WAVELET_SHARPEN_KERNELS (MR_DEFINE_SPAN_KERNEL)
