/* Smooths along edges in each band of a Laplacian pyramid, after Kunz, Eck, Fillbrandt and Aach. */
#pragma once

#include "core/filter.h"

typedef struct
{
  double sigma;    /* the noise at every brightness, on the 8-bit scale; 0 to estimate it */
  double strength; /* up to 1, the fraction of the noise to remove; above 1, a factor on σ */
} MrAdaptiveSettings;

extern const MrFilter mr_gradient_adaptive;
