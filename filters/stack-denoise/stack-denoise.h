/* The wavelet denoiser, extended along a third axis through a stack of frames. */
#pragma once

#include "filters/stack-denoise/analysis.h"
#include "filters/stack-denoise/settings.h"

/* Its settings are an MrStackDenoiseSettings, and its estimates are an MrStackAnalysis. */
extern const MrFilter mr_stack_denoise;
