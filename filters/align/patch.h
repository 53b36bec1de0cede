/* Registration of one small patch of the reference, by Gauss-Newton iteration on a cubic
 * B-spline. */
#pragma once

#include "filters/align/frames.h"
#include "filters/align/homography.h"

#define MR_MAX_PATCH_SIZE 32

/* A symmetric 2×2 matrix. */
typedef struct
{
  double xx, xy, yy;
} MrSymmetricMatrix;

/* Returns vᵀ · matrix · v. */
static inline double
mr_evaluate_quadratic_form (MrSymmetricMatrix matrix, MrPoint v)
{
  return matrix.xx * v.x * v.x + 2 * matrix.xy * v.x * v.y + matrix.yy * v.y * v.y;
}

typedef enum
{
  MR_PATCH_HIDDEN,    /* outside a frame, or transparent */
  MR_PATCH_UNMATCHED, /* featureless, or different in the two frames */
  MR_PATCH_MATCHED
} MrPatchStatus;

/* The result of registering one patch, in level-0 pixels. */
typedef struct
{
  MrPatchStatus status;
  MrPoint from, to;            /* the patch's center in the reference and in the moving frame */
  MrSymmetricMatrix precision; /* the inverse covariance of `to`; 0 in the direction of an edge */
} MrPatchMatch;

typedef struct
{
  const MrAlignFrames *frames;
  const MrHistogramMatch *histogram_match;
  MrHomography transform; /* accurate to two pixels of `level` */
  int level;
  int patch_size; /* 16 or 32 pixels */
} MrPatchContext;

/* Locates `patch`, a square of the reference on context->level, in the moving frame. The result's
 * `to` and `precision` are valid only if its status is MR_PATCH_MATCHED. */
MrPatchMatch mr_patch_register (const MrPatchContext *context, MrRect patch);
