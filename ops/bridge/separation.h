/* Turns a filter's R'G'B' result into CMYK. Each pixel starts from the inks of the input pixels
 * that it was made from, so their separation is kept. */
#pragma once

#include "core/filter.h"
#include "filters/align/homography.h"
#include "ops/bridge/accessors.h"

/* Identifies the single input frame that an output frame is computed from. */
typedef struct
{
  int frame; /* zero-based index */
  gboolean is_warped;
  MrHomography warp; /* from output to input coordinates, if `is_warped` */
} MrPixelSource;

typedef struct
{
  const MrInkModel *model;
  const MrBufferAccessor *inputs; /* indexed by MrPad; `buffer` is NULL for an unconnected pad */
  int input_frame_count;
  const MrBufferAccessor *result; /* R'G'B' or R'G'B'A float */
  const MrBufferAccessor *output; /* CMYK */
} MrSeparation;

/* Writes `region` of the output's frame `output_frame`. With a NULL `source`, each pixel is a mix
 * of those at its position in aux and in every frame of the input. */
void mr_separate_frame (const MrSeparation *separation, int output_frame, MrRect region,
                        const MrPixelSource *source);
