/* Searches for an initial estimate of the transform, from which registration starts. Each search
 * fills `initial_estimate`, and returns FALSE if it found no candidate. */
#pragma once

#include "filters/align/frames.h"
#include "filters/align/homography.h"

typedef struct
{
  MrHomography transform;
  int level; /* `transform` should be accurate to two pixels of this level */
} MrInitialEstimate;

/* Searches by cross-correlation over the translations and rotations typical of a hand-held
 * camera. */
gboolean mr_search_narrow_range (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate);

/* Searches by cross-correlation over translations of more than a frame, larger rotations, and
 * changes of scale. */
gboolean mr_search_wide_range (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate);

/* Searches at any rotation, by matching the distances between the strongest point features, such as
 * stars. */
gboolean mr_search_landmarks (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate);

/* Returns `rect` of `level` minus its 5×5 local mean; the caller clears the window. Values are 0
 * where the frame is transparent or absent. */
MrWindow mr_search_read_high_pass (const MrAlignFrames *frames, MrPad pad, int level, MrRect rect);
