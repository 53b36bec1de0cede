/* The align filter: registers the input to the reference frame on aux, and resamples it. */
#pragma once

#include "core/filter.h"
#include "filters/align/homography.h"

typedef struct
{
  MrAlignModel model; /* the most general motion model allowed */
} MrAlignSettings;

/* An MrAlignment, rounded to the single precision in which it is reported and applied. */
typedef struct
{
  float homography[9]; /* row-major */
  float error;         /* the expected error at the corners, in pixels */
  float agreement;     /* the fraction of patches that are inliers */
} MrAlignmentEstimate;

/* Returns estimates that hold an MrAlignmentEstimate. */
MrEstimates mr_align_create_estimates (const MrHomography *homography, double error,
                                       double agreement);

/* Returns the transform from output positions to input positions, or the identity if `estimates` is
 * empty. */
MrHomography mr_align_get_homography (const MrEstimates *estimates);

extern const MrFilter mr_align;
