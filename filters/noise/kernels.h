/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_NOISE_KERNELS(X)                                                                        \
  X (opponent, CUSTOM, 60, 5, .launch = MR_GROUP_LAUNCH (MR_GROUP_SIZE))                           \
  X (subtract_noise, CUSTOM, 90, 3, .launch = MR_GROUP_LAUNCH (MR_GROUP_SIZE))

MR_NOISE_KERNELS (MR_DECLARE_KERNEL)
