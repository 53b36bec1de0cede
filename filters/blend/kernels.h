/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_BLEND_KERNELS(X)                                                                        \
  X (blend_sides, REDUCING, 160, 5, )                                                              \
  X (blend_difference, REDUCING, 360, 5, )                                                         \
  X (blend_level, SPAN, 70, 4, )                                                                   \
  X (blend_pixels, SPAN, 170, 3, )

MR_BLEND_KERNELS (MR_DECLARE_KERNEL)
