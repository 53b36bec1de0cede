/* Measures the frames of a stack, and derives the noise to expect when they are compared. */
#pragma once

#include "filters/stack-denoise/frame-difference.h"
#include "filters/stack-denoise/settings.h"

typedef struct
{
  MrNoiseEstimate noise;
  MrFrameDifference difference; /* from the previous frame */
} MrFrameAnalysis;

/* The maximum number of frames that one plan reads. */
#define MR_MAX_ANALYZED_FRAMES (MR_STACK_FRAMES_PER_PLAN + MR_STACK_MAX_NEIGHBORS)

/* The contents of the stack denoiser's MrEstimates. */
typedef struct
{
  /* The noise of the last frame produced, with the noise model that it was filtered with. */
  MrNoiseEstimate reported_noise;
  int end; /* the index after the last analyzed frame */
  /* A ring buffer of the most recently analyzed frames; see mr_get_frame_analysis. */
  MrFrameAnalysis frames[MR_MAX_ANALYZED_FRAMES];
} MrStackAnalysis;

/* `frame` must be one of the last MR_MAX_ANALYZED_FRAMES frames that were analyzed. */
static inline const MrFrameAnalysis *
mr_get_frame_analysis (const MrStackAnalysis *analysis, int frame)
{
  return &analysis->frames[frame % MR_MAX_ANALYZED_FRAMES];
}

/* Updates the MrStackAnalysis in `estimates` with the frames that the next plan reads. Each frame's
 * noise is estimated separately, because it may differ between scenes. Frames that were analyzed
 * for the previous plan are reused. */
void mr_stack_analyze_frames (const MrAnalysisContext *analysis_context,
                              const MrStackDenoiseSettings *settings, MrEstimates *estimates);

/* Returns the noise model for `frame`, on the 8-bit scale. `window` contains the frame and its
 * neighbors. The slope is 0 if their noise is signal-independent. */
MrNoiseModel mr_stack_select_noise_model (const MrStackAnalysis *analysis, MrFrameRange window,
                                          int frame);

/* Sets the noise model and the inverse variances in `params`, against which the differences between
 * `frame` and its neighbors in `window` are measured. */
void mr_stack_set_expected_noise (const MrStackAnalysis *analysis, MrFrameRange window, int frame,
                                  const MrDenoiseParams *denoise_params, MrNeighborParams *params);
