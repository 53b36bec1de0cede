/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

#define MR_SHRINK_WARP_COUNT 4
#define MR_SHRINK_COLUMNS_PER_WARP (MR_CUDA_WARP_SIZE - 4)
#define MR_SHRINK_BLOCK_WIDTH (MR_SHRINK_WARP_COUNT * MR_SHRINK_COLUMNS_PER_WARP)
#define MR_SHRINK_LAUNCH                                                                           \
  {                                                                                                \
    MR_SHRINK_WARP_COUNT *MR_CUDA_WARP_SIZE, MR_SHRINK_BLOCK_WIDTH, 1, 128, 1, 0, 6                \
  }

#define MR_BILATERAL_WARP_COUNT 8
#define MR_BILATERAL_TILE_HEIGHT 32
#define MR_BILATERAL_LAUNCH                                                                        \
  {                                                                                                \
    MR_BILATERAL_WARP_COUNT *MR_CUDA_WARP_SIZE, MR_CUDA_WARP_SIZE, MR_BILATERAL_TILE_HEIGHT,       \
        MR_BILATERAL_TILE_HEIGHT, MR_VIEW_ALIGNMENT, 0, 0                                          \
  }

#define MR_DENOISE_KERNELS(X)                                                                      \
  X (shrink, CUSTOM, 420, 3, .launch = MR_SHRINK_LAUNCH)                                           \
  X (shrink_photons, CUSTOM, 450, 3, .launch = MR_SHRINK_LAUNCH)                                   \
  X (bilateral, CUSTOM, 600, 4, .launch = MR_BILATERAL_LAUNCH)                                     \
  X (bilateral_photons, CUSTOM, 640, 4, .launch = MR_BILATERAL_LAUNCH)

MR_DENOISE_KERNELS (MR_DECLARE_KERNEL)
