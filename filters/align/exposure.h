/* Samples both frames at corresponding positions, and matches their histograms. */
#pragma once

#include "filters/align/patch.h"

/* Computes `histogram_match` for the cached levels, from luma on a regular grid. `area` is the
 * overlap, in level-0 coordinates of the reference, and `transform` maps it to the moving frame. */
void mr_exposure_match_coarse_levels (const MrAlignFrames *frames, const MrHomography *transform,
                                      MrRect area, MrHistogramMatch *histogram_match);

/* Computes `histogram_match` for the uncached levels, for each color channel, since each clips
 * separately. It samples at `matches` (MrPatchMatch), which exclude moving objects, or on a grid
 * over `area` if `matches` is empty. */
void mr_exposure_match_fine_levels (const MrAlignFrames *frames, const MrHomography *transform,
                                    MrRect area, const GArray *matches,
                                    MrHistogramMatch *histogram_match);
