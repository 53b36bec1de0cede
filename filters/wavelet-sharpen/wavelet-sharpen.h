/* The wavelet sharpener, with a gain and a noise threshold for each of six scales. */
#pragma once

#include "core/filter.h"

#define MR_SHARPEN_SCALE_COUNT 6

typedef struct
{
  double gains[MR_SHARPEN_SCALE_COUNT];
  double denoise[MR_SHARPEN_SCALE_COUNT]; /* in multiples of the measured noise */
  bool color;                             /* sharpens each color channel instead of the luma */
  int view;                               /* the one scale to show, from 1; 0 for the result */
  double overshoot; /* the limit beyond the range of a 3×3 neighborhood; 1 for none */
} MrSharpenSettings;

extern const MrFilter mr_wavelet_sharpen;
