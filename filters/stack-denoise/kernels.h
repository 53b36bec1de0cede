/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_STACK_DENOISE_KERNELS(X)                                                                \
  X (compare_frames, BLOCK_SPAN, 900, 1, )                                                         \
  X (compare_photons, BLOCK_SPAN, 1000, 1, )                                                       \
  X (weigh_frames, SPAN, 40, 3, )                                                                  \
  X (merge_frames, BLOCK_SPAN, 800, 1, )                                                           \
  X (add_noise, SPAN, 20, 3, )                                                                     \
  X (subtract_from_frames, SPAN, 90, 3, )

MR_STACK_DENOISE_KERNELS (MR_DECLARE_KERNEL)
