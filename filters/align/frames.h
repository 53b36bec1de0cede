/* The luma pyramids of the two frames. The coarse levels are cached in full. The fine levels are
 * computed from the input pixels on demand, one window at a time. */
#pragma once

#include "core/filter.h"
#include "filters/align/histogram-match.h"

#define MR_MOVING MR_PAD_INPUT
#define MR_REFERENCE MR_PAD_AUX

/* A rectangle of one pyramid level, without row padding. A value whose weight is 0 is also 0. */
typedef struct
{
  MrRect rect;
  float *values, *weights;
} MrWindow;

/* Allocates a zero-filled window, padded so that a vector load may run past its end. Release it
 * with mr_window_clear. */
MrWindow mr_window_new (MrRect rect);
void mr_window_clear (MrWindow *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrWindow, mr_window_clear)

/* Returns the index in `values` and `weights` of (`x`, `y`), which are coordinates of the level. */
static inline ptrdiff_t
mr_window_get_index (const MrWindow *window, int x, int y)
{
  return (ptrdiff_t) (y - window->rect.y) * window->rect.width + (x - window->rect.x);
}

typedef struct
{
  const MrAnalysisContext *analysis_context;
  int first_cached_level, last_cached_level;
  MrWindow cached_levels[2][MR_MAX_LEVELS]; /* by pad and level */
  MrRect content_bounds[2]; /* by pad: the level-0 bounding box of the visible pixels */
} MrAlignFrames;

/* Builds the cached levels of both frames; the first reduction runs on the selected back end.
 * `analysis_context` must outlive the result. Returns NULL and sets `error` on failure. */
MrAlignFrames *mr_align_frames_new (const MrAnalysisContext *analysis_context, GError **error);
void mr_align_frames_free (MrAlignFrames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrAlignFrames, mr_align_frames_free)

/* If both frames are featureless except for a small subject, such as the moon, shrinks
 * `content_bounds` to that subject and returns true. */
bool mr_align_frames_crop_to_content (MrAlignFrames *frames);

/* Returns the luma of `rect` on `level` of the frame on `pad`; the caller clears the window. `rect`
 * may extend beyond the frame, where the weights are 0. `histogram_match` may be NULL. For an
 * uncached level it must come from mr_exposure_match_fine_levels. */
MrWindow mr_align_frames_read_window (const MrAlignFrames *frames, MrPad pad, int level,
                                      MrRect rect, const MrHistogramMatch *histogram_match);

/* Returns the finest level on which no side of `rect` exceeds `max_size` pixels, but not a level on
 * which a side is below `min_size`. `rect` is in level-0 coordinates. */
int mr_align_choose_level (MrRect rect, int max_size, int min_size);
