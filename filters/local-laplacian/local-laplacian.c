/*  source ─ pixels ─ level 1 ─ level ─ level 2 ─ …       one chain for every four harmonics
 *              │                 │
 *           band 0            band 1           …
 *              │                 │
 *  source ─ finish ──────────────┴─────────────…
 *              └─ sink
 */
#include "filters/local-laplacian/local-laplacian.h"

#include <math.h>
#include <string.h>

#include "filters/common/tonal-range.h"
#include "filters/local-laplacian/kernels.h"
#include "filters/local-laplacian/remapping.h"
#include "kernel/simd.h"

/* A band coefficient depends on the adjacent coarse pixels, and each of those reads one fine pixel
 * beyond its own two. */
#define ANALYSIS_RADIUS 3
/* Each expansion adds one pixel to the radius, on a grid that is twice as coarse. */
#define COLLAPSE_RADIUS 2

/* The automatic level count reduces the image to this many pixels. Fewer levels would leave halos
 * as wide as a pixel of the coarsest level. */
#define MAX_TOP_SIDE 4

static bool
changes_coarse_bands (const MrLaplacianSettings *settings)
{
  return settings->detail != 0 || settings->shadows != 0 || settings->highlights != 0
         || settings->compression != 0;
}

static bool
is_neutral (const void *data)
{
  const MrLaplacianSettings *settings = data;

  return !changes_coarse_bands (settings) && settings->texture == 0 && settings->exposure == 0
         && settings->saturation == 0;
}

static const MrEstimator *
choose_estimator (const void *data, const MrFormat *format)
{
  const MrLaplacianSettings *settings = data;

  return settings->compression > 0 || mr_format_is_floating (format) ? &mr_tonal_range_estimator
                                                                     : NULL;
}

/* Returns the level count minus 1, because the coarsest level is not remapped. */
static int
count_bands (const MrPlan *plan, int requested_levels)
{
  const int longer_side = MAX (plan->image.width, plan->image.height);
  const int max_top_side = requested_levels > 0 ? 1 : MAX_TOP_SIDE;
  int bands = 1;

  while (bands + 1 < (requested_levels > 0 ? requested_levels : MR_MAX_LEVELS)
         && mr_ceil_div (longer_side, 1 << bands) > max_top_side)
    bands++;
  return bands;
}

/* Converts `noise`, in 8-bit levels, to its amplitude in `band`. White noise keeps about a quarter
 * of its amplitude in band 1, and that halves with each further band. */
static float
get_band_noise (double noise, int band)
{
  return (float) (noise / 255 * (band == 0 ? 1 : ldexp (0.5, -band)));
}

static MrLaplacianParams
make_chain_params (const MrRemapping *remapping, int harmonic_offset)
{
  MrLaplacianParams params = {
    .tone = remapping->tone,
    .low = remapping->low,
    .high = remapping->high,
    .frequency = remapping->frequency,
    .harmonic_offset = harmonic_offset,
    .gain = { 1 },
    .step = remapping->max_coefficient / MR_FIXED_MAX,
  };

  for (int m = 0; m < MR_HARMONICS_PER_CHAIN; m++)
    params.amplitude[m] = remapping->amplitude[harmonic_offset + m] / remapping->max_coefficient;
  return params;
}

/* Adds a chain of passes that accumulates four harmonics into each plane of `bands`, and replaces
 * the plane indices. The last chain applies the gain to the complete sums. */
static void
add_chain (MrPlan *plan, const MrRemapping *remapping, double noise, int harmonic_offset,
           int band_count, int *bands)
{
  static const MrKernel *const kernels[2][2] = {
    { &mr_kernel_laplacian_pixels, &mr_kernel_laplacian_pixels_weighted },
    { &mr_kernel_laplacian_level, &mr_kernel_laplacian_level_weighted },
  };
  const bool is_weighted = mr_format_is_weighted (&plan->image.format);
  int fine = MR_INPUT;

  for (int level = 0; level < band_count; level++)
    {
      const int coarse = mr_plan_add_plane (plan, level + 1, sizeof (uint32_t),
                                            mr_count_level_channels (is_weighted));
      const int band = mr_plan_add_plane (plan, level, sizeof (uint16_t), 1);
      MrPass *pass = mr_plan_add_pass (plan, kernels[level > 0][is_weighted], level + 1);
      MrLaplacianParams *params = MR_PARAMS_AS (MrLaplacianParams, pass);

      *params = make_chain_params (remapping, harmonic_offset);
      if (harmonic_offset + MR_HARMONICS_PER_CHAIN >= remapping->harmonic_count)
        {
          memcpy (params->gain, remapping->gains[MIN (level, MR_TEXTURE_BAND_COUNT)],
                  sizeof params->gain);
          for (int term = 1; term < MR_GAIN_TERM_COUNT; term++)
            params->has_variable_gain |= params->gain[term] != 0;
          params->noise_squared = powf (get_band_noise (noise, level) / params->step, 2);
        }
      mr_pass_set_read (pass, MR_ANALYZE_READ_FINE, fine, ANALYSIS_RADIUS);
      if (harmonic_offset > 0)
        mr_pass_set_read (pass, MR_ANALYZE_READ_PREVIOUS_BAND, bands[level], 0)->dependent_output =
            band;
      mr_pass_set_write (pass, MR_ANALYZE_WRITE_LEVEL, coarse);
      mr_pass_set_write (pass, MR_ANALYZE_WRITE_BAND, band);
      bands[level] = band;
      fine = coarse;
    }
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates)
{
  const MrLaplacianSettings *settings = data;
  const MrRemapping remapping = mr_compute_remapping (settings, estimates);
  const int band_count =
      MIN (count_bands (plan, settings->levels),
           changes_coarse_bands (settings) ? MR_MAX_LEVELS : MR_TEXTURE_BAND_COUNT);
  int bands[MR_MAX_LEVELS] = { 0 };

  for (int offset = 0; offset < remapping.harmonic_count; offset += MR_HARMONICS_PER_CHAIN)
    add_chain (plan, &remapping, settings->noise_guard, offset, band_count, bands);

  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_laplacian_finish, 0);
  *MR_PARAMS_AS (MrLaplacianParams, pass) = make_chain_params (&remapping, 0);
  mr_pass_set_read (pass, MR_FINISH_READ_SOURCE, MR_INPUT, 0);
  for (int level = 0; level < band_count; level++)
    mr_pass_set_read (pass, MR_FINISH_READ_FIRST_BAND + level, bands[level],
                      MIN (level, COLLAPSE_RADIUS));
  mr_pass_add_write (pass, MR_SINK);
}

const MrFilter mr_local_laplacian = {
  .name = "local-laplacian",
  .is_global = true,
  .is_neutral = is_neutral,
  .choose_estimator = choose_estimator,
  .build = build_plan,
};
