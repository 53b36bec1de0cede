/*  source ─ opponent ─ level 0 ─ reduce ─ level 1 ─ reduce ─ …
 *                         │                  │
 *                       shrink             shrink              estimates the level's noise
 *                         │                  │
 *                    (bilateral) ─────── (bilateral) ──────── …  adds the coarser levels' noise
 *                         │
 *  source ──────────── subtract ─ sink
 */
#include "filters/denoise/denoise.h"

#include "filters/denoise/kernels.h"
#include "filters/denoise/passes.h"
#include "filters/noise/kernels.h"

static bool
is_neutral (const void *data)
{
  const MrDenoiseSettings *settings = data;
  const double *scales = settings->scales;

  return !settings->show_noise
         && (settings->luma + settings->chroma == 0 || scales[0] + scales[1] + scales[2] == 0);
}

/* The estimator runs even if `sigma` is set, to detect gray and clipped images. */
static const MrEstimator *
choose_estimator (const void *settings G_GNUC_UNUSED, const MrFormat *format G_GNUC_UNUSED)
{
  return &mr_noise_estimator;
}

/* Noise as the sum of two planes: a level's own noise, and the expansion of the next coarser
 * level's. An index of 0 means no plane. */
typedef struct
{
  int own, coarser;
} NoisePlanes;

static void
set_noise_reads (MrPass *pass, int own_index, int coarser_index, NoisePlanes noise, int radius)
{
  if (noise.own)
    mr_pass_set_read (pass, own_index, noise.own, radius);
  if (noise.coarser)
    mr_pass_set_read (pass, coarser_index, noise.coarser, (radius + 1) / 2 + 1);
}

static int
add_bilateral_pass (MrPlan *plan, const MrDenoiseParams *params, int level_plane,
                    NoisePlanes input_noise)
{
  const MrPlane plane = *mr_plan_get_plane (plan, level_plane);
  const int noise = mr_plan_add_plane (plan, plane.level, plane.pixel_bytes, plane.channels);
  MrPass *pass = mr_plan_add_pass (
      plan, params->noise_model.slope > 0 ? &mr_kernel_bilateral_photons : &mr_kernel_bilateral,
      plane.level);

  *MR_PARAMS_AS (MrBilateralParams, pass) = params->bilateral[plane.level];
  mr_pass_set_read (pass, MR_BILATERAL_READ_LEVEL, level_plane, MR_BILATERAL_RADIUS);
  set_noise_reads (pass, MR_BILATERAL_READ_NOISE, MR_BILATERAL_READ_COARSER_NOISE, input_noise,
                   MR_BILATERAL_RADIUS);
  mr_pass_add_write (pass, noise);
  return noise;
}

/* Adds the pyramid and the passes that estimate the noise, from coarse to fine. Returns the planes
 * whose sum is the noise at full resolution. */
static NoisePlanes
add_noise_passes (MrPlan *plan, const MrDenoiseParams *params, bool uses_bilateral)
{
  int level_planes[MR_DENOISE_LEVEL_COUNT], noise = 0;

  mr_add_denoise_pyramid (plan, params, mr_add_opponent_pass (plan, params, MR_INPUT),
                          level_planes);
  for (int level = params->level_count - 1; level >= 0; level--)
    if (uses_bilateral)
      noise = add_bilateral_pass (
          plan, params, level_planes[level],
          (NoisePlanes){ mr_add_shrink_pass (plan, params, level_planes[level], 0), noise });
    else if (level > 0)
      noise = mr_add_shrink_pass (plan, params, level_planes[level], noise);
    else
      return (NoisePlanes){ mr_add_shrink_pass (plan, params, level_planes[level], 0), noise };
  return (NoisePlanes){ noise, 0 };
}

static void
build_plan (MrPlan *plan, const void *settings, const MrNoiseEstimate *estimate,
            bool uses_bilateral)
{
  const MrDenoiseParams params = mr_compute_denoise_params (settings, estimate);
  const NoisePlanes noise = params.level_count > 0
                                ? add_noise_passes (plan, &params, uses_bilateral)
                                : (NoisePlanes){ 0, 0 };
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_subtract_noise, 0);

  *MR_PARAMS_AS (MrOpponentParams, pass) = params.opponent;
  mr_pass_set_read (pass, MR_SUBTRACT_READ_SOURCE, MR_INPUT, 0);
  set_noise_reads (pass, MR_SUBTRACT_READ_NOISE, MR_SUBTRACT_READ_COARSER_NOISE, noise, 0);
  mr_pass_add_write (pass, MR_SINK);
}

void
mr_build_wavelet_denoise (MrPlan *plan, const MrDenoiseSettings *settings,
                          const MrNoiseEstimate *estimate)
{
  build_plan (plan, settings, estimate, false);
}

static void
build_wavelet_plan (MrPlan *plan, const void *settings, const MrEstimates *estimates)
{
  mr_build_wavelet_denoise (plan, settings, MR_GET_ESTIMATES (MrNoiseEstimate, estimates));
}

static void
build_bilateral_plan (MrPlan *plan, const void *settings, const MrEstimates *estimates)
{
  build_plan (plan, settings, MR_GET_ESTIMATES (MrNoiseEstimate, estimates), true);
}

const MrFilter mr_wavelet_denoise = {
  .name = "wavelet-denoise",
  .is_neutral = is_neutral,
  .choose_estimator = choose_estimator,
  .build = build_wavelet_plan,
};

const MrFilter mr_bilateral_denoise = {
  .name = "bilateral-denoise",
  .is_neutral = is_neutral,
  .choose_estimator = choose_estimator,
  .build = build_bilateral_plan,
};
