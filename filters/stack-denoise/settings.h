/* The stack denoiser's settings, and the values that both its analysis and its plan derive from
 * them. Frame indices start at 0, except for MrStackDenoiseSettings.frame. */
#pragma once

#include "filters/denoise/level-params.h"

typedef struct
{
  int frames;          /* the number of frames in the input */
  int frame;           /* the only frame to output, counted from 1; 0 for all */
  int radius;          /* a frame has up to 2 · radius neighbors */
  double sigma;        /* the noise on the 8-bit scale; 0 to estimate it */
  double luma, chroma; /* strengths */
  bool show_noise;
} MrStackDenoiseSettings;

/* The frame indices from `first` up to, but excluding, `end`. */
typedef struct
{
  int first, end;
} MrFrameRange;

/* Returns the input frames that are denoised by the plan whose output starts at first_frame. */
MrFrameRange mr_stack_get_output_frames (const MrStackDenoiseSettings *settings, int first_frame);

/* Returns the range of `frame` and its neighbors. Near an end of the stack, the range keeps its
 * size and extends further to the other side. */
MrFrameRange mr_stack_get_window (const MrStackDenoiseSettings *settings, int frame);

/* Returns the wavelet denoiser's settings for filtering within a frame. */
MrDenoiseSettings mr_stack_get_spatial_settings (const MrStackDenoiseSettings *settings);

/* Returns the wavelet denoiser's parameters for a frame with the estimate frame_noise, whose model
 * is replaced by noise_model. NULL selects signal-independent noise, for results that must not
 * depend on the frame's neighbors. */
MrDenoiseParams mr_stack_make_denoise_params (const MrStackDenoiseSettings *settings,
                                              const MrNoiseEstimate *frame_noise,
                                              const MrNoiseModel *noise_model);
