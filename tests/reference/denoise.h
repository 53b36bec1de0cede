/* The steps of the reference wavelet denoiser, which the reference stack denoiser also uses. Each
 * plane holds Y, U, V and a weight. `owner` owns the memory of every new plane. */
#pragma once

#include "filters/denoise/denoise.h"
#include "filters/noise/estimate.h"
#include "tests/reference/pyramid.h"

#define LEVEL_COUNT 5

typedef struct
{
  /* σ on the 8-bit scale for luma and chroma, before and after the strengths are applied. */
  double measured_sigma[2][LEVEL_COUNT + 1], sigma[2][LEVEL_COUNT + 1];
  double amount[2][LEVEL_COUNT], camera_weight, declip_offset;
  MrNoiseModel noise_model;
} NoiseProfile;

NoiseProfile denoise_make_noise_profile (const MrDenoiseSettings *settings,
                                         const MrNoiseEstimate *estimate);
/* Returns the multiplier of the noise variance at `brightness`, which is 1 for signal-independent
 * noise. */
double denoise_get_variance_scale (const NoiseProfile *noise, double brightness);
/* Writes the opponent color pyramid of `image` to `levels`, after declipping by `declip_offset`. */
void denoise_build_pyramid (GPtrArray *owner, const TestImage *image, double declip_offset,
                            Plane levels[LEVEL_COUNT + 2]);

/* Returns the noise in `plane` plus the expansion of `coarser_noise`. If `variances` is not NULL,
 * its weight channel multiplies the noise variance. */
Plane denoise_shrink_level (GPtrArray *owner, const Plane *plane, const Plane *variances,
                            const NoiseProfile *noise, int level_index, const Plane *coarser_noise);
/* Returns a new image: `image` minus `noise_plane`, or the noise view if `show_noise` is set. */
TestImage *denoise_subtract_noise (const TestImage *image, const Plane *noise_plane,
                                   double declip_offset, bool show_noise);
