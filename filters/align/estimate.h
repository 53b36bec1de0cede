/* Coarse-to-fine registration on a spline pyramid, after Unser, Aldroubi and Gerfen, "A
 * multiresolution image registration procedure using spline pyramids" (1993).
 *
 * On each level, the sum of squared differences is linearized for each patch separately. Each patch
 * has its own gain and offset, and can be rejected as an outlier. The fine levels are read only
 * under the patches. */
#pragma once

#include "core/filter.h"
#include "filters/align/homography.h"

typedef struct
{
  MrHomography transform; /* within the requested model; normalized so that h[8] is 1 */
  double error;           /* the standard error at the corners, in pixels */
  double inlier_fraction; /* the fraction of patches that agree with `transform` */
} MrAlignment;

/* Estimates the transform from the reference frame (aux) to the moving frame (input), and stores it
 * in `alignment`. `model` is the most general motion model allowed. Returns FALSE and sets `error`
 * if the frames are blank, too small or unrelated, or if reducing them fails. */
gboolean mr_align_register_frames (const MrAnalysisContext *analysis_context, MrAlignModel model,
                                   MrAlignment *alignment, GError **error);
