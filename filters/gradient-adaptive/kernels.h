/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_GRADIENT_ADAPTIVE_KERNELS(X)                                                            \
  X (adaptive_band, SPAN, 20, 3, )                                                                 \
  X (adaptive_orient, SPAN, 120, 4, )                                                              \
  X (adaptive_smooth, SPAN, 260, 2, )                                                              \
  X (adaptive_finish, SPAN, 320, 2, )

MR_GRADIENT_ADAPTIVE_KERNELS (MR_DECLARE_KERNEL)
