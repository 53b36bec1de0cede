/* Derives the parameters of each band from the sharpener's settings and the measured noise. */
#pragma once

#include "filters/wavelet-sharpen/params.h"
#include "filters/wavelet-sharpen/wavelet-sharpen.h"

/* Fills `bands`, finest first. `estimates` must hold an MrNoiseEstimate if any `denoise` of
 * `settings` is positive. */
void mr_compute_band_params (const MrSharpenSettings *settings, const MrFormat *format,
                             const MrEstimates *estimates,
                             MrBandParams bands[MR_SHARPEN_SCALE_COUNT]);
