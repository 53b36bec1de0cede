/* Measures how a frame of a stack differs from the previous frame. */
#pragma once

#include "core/filter.h"
#include "filters/noise/params.h"
#include "filters/stack-denoise/params.h"

/* Variances are for luma and chroma, with pixel values from 0 to 1. */
typedef struct
{
  /* The displacement from a pixel of the previous frame to the same scene point in this one. */
  MrShift global_shift;
  /* Half the variance of the frames' difference, which is an upper bound on the noise variance. */
  float max_variance[2];
  /* The part of the difference that is certainly noise, or 0 if it cannot be determined. Each is
   * the variance of white noise that has the same energy in a pixel, or in the mean of a 4×4
   * block. */
  float pixel_variance[2], block_variance[2];
  /* On the 8-bit scale. The slope is 0 unless the noise increases with brightness. */
  MrNoiseModel noise_model;
  /* Whether few blocks are unchanged after compensating for global_shift. */
  bool has_widespread_change;
} MrFrameDifference;

/* Compares the input's `frame` with frame - 1. `sigma` is the frame's luma noise on a scale of 0 to
 * 1. If no block can be compared, global_shift is zero and max_variance is infinite. */
MrFrameDifference mr_measure_frame_difference (const MrAnalysisContext *analysis_context, int frame,
                                               float sigma);
