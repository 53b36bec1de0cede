/* The parameters of the stack denoiser's kernels. docs/stack-denoise.md explains the method. */
#pragma once

#include "core/portable.h"
#include "filters/noise/params.h"

#define MR_STACK_MAX_RADIUS 6
#define MR_STACK_MAX_NEIGHBORS (2 * MR_STACK_MAX_RADIUS)
#define MR_STACK_FRAMES_PER_PLAN 8

/* Frames are compared in blocks of 4×4 pixels, which are the pixels of pyramid level 2. */
#define MR_STACK_BLOCK_LEVEL 2
#define MR_STACK_BLOCK_SIZE (1 << MR_STACK_BLOCK_LEVEL)

/* The lengths of the filters that interpolate a subpixel shift. */
#define MR_LUMA_TAP_COUNT 6
#define MR_CHROMA_TAP_COUNT 2

/* Neighbors are compared in pairs, with one on each side of the frame where possible. A pair has
 * three temporal details: the frame's difference from the first neighbor, from the second, and from
 * their mean. */
#define MR_DETAIL_COUNT 3

/* A displacement in pixels. */
typedef struct
{
  float x, y;
} MrShift;

/* The parameters of compare_frames, compare_photons and merge_frames. */
typedef struct
{
  int neighbor_count;
  /* The displacement from a pixel of the frame to the same scene point in each neighbor. */
  MrShift shifts[MR_STACK_MAX_NEIGHBORS];
  /* The inverse of a frame's noise variance for luma and chroma, in one pixel and in the sum of a
   * block. With a noise_model, these are relative to the model's variance. */
  float inverse_pixel_variance[2], inverse_block_variance[2];
  float component_weights[2]; /* the weights of luma and of each chroma channel in an energy */
  MrNoiseModel noise_model;   /* used by compare_photons only */
} MrNeighborParams;

/* Read indices of compare_frames, compare_photons and merge_frames. */
enum
{
  MR_STACK_READ_FRAME,
  MR_STACK_READ_FIRST_NEIGHBOR /* the first of MrNeighborParams.neighbor_count reads */
};

/* Returns the index at which merge_frames reads the neighbors' weights. */
MR_INLINE int
mr_merge_get_weights_read_index (int neighbor_count)
{
  return MR_STACK_READ_FIRST_NEIGHBOR + neighbor_count;
}

/* Returns the index at which merge_frames reads the frame with its invalid pixels filled. */
MR_INLINE int
mr_merge_get_filled_read_index (int neighbor_count)
{
  return MR_STACK_READ_FIRST_NEIGHBOR + 1 + neighbor_count;
}

/* Write indices of merge_frames. */
enum
{
  MR_MERGE_WRITE_MERGED,
  MR_MERGE_WRITE_CHANGE
};

typedef struct
{
  float amount[2]; /* luma, chroma */
} MrAddNoiseParams;

/* Read indices of add_noise. */
enum
{
  MR_ADD_NOISE_READ_BASE,
  MR_ADD_NOISE_READ_ADDED,
  MR_ADD_NOISE_READ_SUBTRACTED /* optional */
};

typedef struct
{
  MrOpponentParams opponent[MR_STACK_FRAMES_PER_PLAN];
  int noise_read_indices[MR_STACK_FRAMES_PER_PLAN]; /* 0 for a frame without a noise plane */
} MrSubtractFramesParams;

/* Read indices of subtract_from_frames. */
enum
{
  MR_SUBTRACT_FRAMES_READ_SOURCE,
  MR_SUBTRACT_FRAMES_READ_FIRST_NOISE /* one read for each frame that has noise */
};
