/* The local Laplacian filter of Paris, Hasinoff and Kautz, from a few shared pyramids as in Aubry
 * et al. docs/local-laplacian.md defines the settings. */
#pragma once

#include "core/filter.h"

#define MR_MAX_SAMPLES 128

typedef struct
{
  double detail, texture;
  double exposure; /* in stops */
  double shadows, highlights, compression, saturation;
  double threshold;
  double noise_guard;  /* in 8-bit levels */
  int samples, levels; /* 0 = automatic */
} MrLaplacianSettings;

extern const MrFilter mr_local_laplacian;
