/* The descriptors of this directory's kernels; core/kernel.h explains the columns. */
#pragma once

#include "kernel/launch-config.h"

/* Each thread of the reduce kernel computes one column. */
#define MR_COLUMN_THREADS 128
#define MR_REDUCE_ROWS 4
#define MR_REDUCE_LAUNCH                                                                           \
  {                                                                                                \
    MR_COLUMN_THREADS, MR_COLUMN_THREADS, MR_REDUCE_ROWS, MR_REDUCE_ROWS, MR_VIEW_ALIGNMENT, 0, 1  \
  }

#define MR_COMMON_KERNELS(X)                                                                       \
  X (blur_5, WEIGHTED_SPAN, 20, 3, )                                                               \
  X (blur_7, WEIGHTED_SPAN, 25, 3, )                                                               \
  X (blur_9, WEIGHTED_SPAN, 30, 2, )                                                               \
  X (components, SPAN, 40, 3, )                                                                    \
  X (fill, SPAN, 30, 3, )                                                                          \
  X (reduce, CUSTOM, 80, 8, .launch = MR_REDUCE_LAUNCH)

MR_COMMON_KERNELS (MR_DECLARE_KERNEL)
