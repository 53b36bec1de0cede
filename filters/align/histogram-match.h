/* Histogram matching: tone curves that map two exposures of a scene to a common scale.
 *
 * Equal quantiles of the two frames are assumed to be the same scene luminance. Between two
 * quantiles, the common scale increases by the smaller of the two frames' increments, so a range
 * that is clipped in one frame becomes constant in both. */
#pragma once

#include "core/filter.h"

#define MR_TONE_SEGMENT_COUNT 256

/* A piecewise linear curve. The first and last segments extrapolate without limit. */
typedef struct
{
  float origin, segments_per_unit;
  struct
  {
    float offset, slope;
  } segments[MR_TONE_SEGMENT_COUNT];
} MrToneMap;

typedef struct
{
  MrToneMap maps[2][3]; /* by pad and color channel; luma uses channel 0 */
} MrHistogramMatch;

/* Computes both pads' curves for `channel`. `values` holds `count` samples for each pad, taken at
 * corresponding scene positions. */
void mr_histogram_match_channel (MrHistogramMatch *histogram_match, int channel,
                                 const float *const values[2], int count);

/* Adds `weight` times each of the `count` mapped `values` to `sums`. A NULL `map` is the
 * identity. */
void mr_tone_map_accumulate (const MrToneMap *map, float weight, const float *values, int count,
                             float *sums);

/* Applies mr_align_compress_range to the colors of `block` in place. Integer formats need no
 * compression and are left unchanged. */
void mr_align_compress_block_range (MrPixelBlock *block);
