/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_WAVELET_SHARPEN_KERNELS(X)                                                              \
  X (sharpen_band, WEIGHTED_SPAN, 40, 3, )                                                         \
  X (sharpen_finish, WEIGHTED_SPAN, 130, 3, )

MR_WAVELET_SHARPEN_KERNELS (MR_DECLARE_KERNEL)
