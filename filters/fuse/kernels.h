/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_FUSE_KERNELS(X)                                                                         \
  X (fuse_weigh, REDUCING, 260, 5, )                                                               \
  X (band_energy, REDUCING, 180, 5, )                                                              \
  X (fuse_level, SPAN, 60, 4, )                                                                    \
  X (fuse_pixels, SPAN, 100, 4, )

MR_FUSE_KERNELS (MR_DECLARE_KERNEL)
