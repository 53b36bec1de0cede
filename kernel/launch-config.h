/* The kinds of kernel and their CUDA launch configurations.
 *
 *   SPAN           A span kernel (kernel/span.h). A CUDA thread processes one group of pixels.
 *   WEIGHTED_SPAN  Like SPAN, but the CPU first calls mr_drop_full_weights_NAME on its copy of
 *                  the arguments.
 *   BLOCK_SPAN     A span kernel whose CUDA threads process one element each, for passes whose
 *                  elements are blocks of pixels.
 *   REDUCING       A reducing span kernel.
 *   CUSTOM         Implemented in cpu/kernels/ and cuda/kernels/. Its row sets `.launch`. */
#pragma once

#include "core/kernel.h"
#include "core/view.h"

#define MR_CUDA_WARP_SIZE 32

/* CUDA kernels that read or write a layer's pixels process them in aligned groups of
 * MR_GROUP_SIZE pixels, one group for each thread. */
#define MR_GROUP_SIZE 4 /* equals MR_SPAN_VECTOR_COUNT on the GPU */
#define MR_GROUP_WARP_COUNT 8
#define MR_GROUP_BLOCK_WIDTH (MR_CUDA_WARP_SIZE * MR_GROUP_SIZE)
#define MR_GROUP_MAX_BLOCK_HEIGHT 96

/* In a reducing kernel, each lane computes two coarse columns from its group. The first and last
 * lanes of a warp are the halo. */
#define MR_REDUCING_WARP_COUNT 4
#define MR_REDUCING_WARP_COLUMNS (2 * (MR_CUDA_WARP_SIZE - 2))

#define MR_GROUP_LAUNCH(span_length)                                                               \
  {                                                                                                \
    MR_GROUP_WARP_COUNT *MR_CUDA_WARP_SIZE, MR_CUDA_WARP_SIZE *(span_length), MR_GROUP_WARP_COUNT, \
        MR_GROUP_MAX_BLOCK_HEIGHT, MR_VIEW_ALIGNMENT, 0, 0                                         \
  }

#define MR_LAUNCH_FIELD_SPAN .launch = MR_GROUP_LAUNCH (MR_GROUP_SIZE),
#define MR_LAUNCH_FIELD_WEIGHTED_SPAN MR_LAUNCH_FIELD_SPAN
#define MR_LAUNCH_FIELD_BLOCK_SPAN .launch = MR_GROUP_LAUNCH (1),
#define MR_LAUNCH_FIELD_REDUCING                                                                   \
  .launch = { MR_REDUCING_WARP_COUNT * MR_CUDA_WARP_SIZE,                                          \
              MR_REDUCING_WARP_COUNT * MR_REDUCING_WARP_COLUMNS,                                   \
              1,                                                                                   \
              24,                                                                                  \
              2,                                                                                   \
              0,                                                                                   \
              1 },
#define MR_LAUNCH_FIELD_CUSTOM
