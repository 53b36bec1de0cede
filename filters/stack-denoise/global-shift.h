/* Estimates the translation between two successive frames. */
#pragma once

#include "filters/stack-denoise/frame-pair.h"
#include "filters/stack-denoise/params.h"

/* Returns the displacement, in pixels, from a pixel of the earlier frame to the same scene point in
 * the later one. It is less than MR_MAX_MATCH_SHIFT along each axis, and zero unless it lowers the
 * matching cost significantly. */
MrShift mr_estimate_global_shift (const MrFramePair *pair);
