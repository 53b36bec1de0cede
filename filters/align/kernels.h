/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_RESAMPLE_WARPS_PER_BLOCK 8
#define MR_RESAMPLE_LAUNCH                                                                         \
  {                                                                                                \
    MR_RESAMPLE_WARPS_PER_BLOCK *MR_CUDA_WARP_SIZE, MR_CUDA_WARP_SIZE,                             \
        MR_RESAMPLE_WARPS_PER_BLOCK, 64, MR_VIEW_ALIGNMENT, 0, 0                                   \
  }

#define MR_ALIGN_KERNELS(X)                                                                        \
  X (align_luma, SPAN, 400, 3, )                                                                   \
  X (resample_unpack, SPAN, 30, 3, )                                                               \
  X (resample, CUSTOM, 400, 3, .launch = MR_RESAMPLE_LAUNCH)

MR_ALIGN_KERNELS (MR_DECLARE_KERNEL)
