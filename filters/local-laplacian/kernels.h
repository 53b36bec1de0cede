/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

/* In the analysis kernels each lane processes one quad. A warp's first and last lane are halo. */
#define MR_ANALYZE_WARP_COUNT 2
#define MR_ANALYZE_QUADS_PER_WARP (MR_CUDA_WARP_SIZE - 2)
#define MR_ANALYZE_COLUMNS (MR_ANALYZE_WARP_COUNT * MR_ANALYZE_QUADS_PER_WARP)
#define MR_ANALYZE_ROWS 14
#define MR_ANALYZE_LAUNCH                                                                          \
  {                                                                                                \
    MR_ANALYZE_WARP_COUNT *MR_CUDA_WARP_SIZE, MR_ANALYZE_COLUMNS, 1, MR_ANALYZE_ROWS, 1, 1, 2      \
  }

#define MR_LOCAL_LAPLACIAN_KERNELS(X)                                                              \
  X (laplacian_pixels, CUSTOM, 360, 8, .launch = MR_ANALYZE_LAUNCH)                                \
  X (laplacian_pixels_weighted, CUSTOM, 440, 6, .launch = MR_ANALYZE_LAUNCH)                       \
  X (laplacian_level, CUSTOM, 420, 6, .launch = MR_ANALYZE_LAUNCH, .has_prologue = true)           \
  X (laplacian_level_weighted, CUSTOM, 480, 6, .launch = MR_ANALYZE_LAUNCH, .has_prologue = true)  \
  X (laplacian_finish, CUSTOM, 100, 4, .launch = MR_GROUP_LAUNCH (MR_GROUP_SIZE),                  \
     .has_prologue = true)

MR_LOCAL_LAPLACIAN_KERNELS (MR_DECLARE_KERNEL)
