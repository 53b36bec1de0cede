/*  source ─ components ─ level 0 ─ reduce ─ level 1 ─ reduce ─ …
 *     │                     │                │   │
 *     │                    band ─────────────┘ orient, blur
 *     │                     │                    │
 *     └────────────────── smooth ────────────────┘   adds the coarser bands' change to its own
 *                           │
 *                          sink
 */
#include "filters/gradient-adaptive/gradient-adaptive.h"

#include <math.h>

#include "filters/common/blur.h"
#include "filters/common/components.h"
#include "filters/common/gaussian-pyramid.h"
#include "filters/gradient-adaptive/kernels.h"
#include "filters/gradient-adaptive/params.h"
#include "filters/noise/curve.h"
#include "filters/noise/kernels.h"
#include "filters/noise/params.h"

#define BAND_COUNT 3
#define POOLING_RADIUS 4

/* The minimum σ on the 8-bit scale, which is a quarter of a 16-bit step. */
#define MIN_SIGMA 0.001f

/* A gain on the orientations makes them saturate sooner. With this gain, the finest band is steered
 * by the number of nearby gradients that agree, and not by their magnitude. A faint wire then
 * steers the kernel, and a bright dot does not smooth the surrounding noise into rings. */
#define FINEST_GAIN 16.0f
/* The finest band's orientation threshold on a background of one photon per pixel or less. */
#define LOW_COUNT_THRESHOLD 27.0f

static const struct
{
  /* The variances that unit white noise has in the band, and in the next level's gradient. */
  float variance, gradient_variance;
  /* The gain on the orientation, and the length that noise alone rarely exceeds after it. */
  float gain, threshold;
  /* The second difference, in σ, at which a pair of taps has a weight of 0. */
  float range;
} bands[BAND_COUNT] = { { 0.858f, 0.0888f, FINEST_GAIN, 9.0f, 12 },
                        { 0.0694f, 0.0173f, 1, 1.0f, 14 },
                        { 0.0134f, 0.00408f, 1, 1.25f, 14 } };

static bool
is_neutral (const void *data)
{
  const MrAdaptiveSettings *settings = data;

  return settings->strength == 0;
}

static const MrEstimator *
choose_estimator (const void *data, const MrFormat *format G_GNUC_UNUSED)
{
  const MrAdaptiveSettings *settings = data;

  return settings->sigma > 0 ? NULL : &mr_noise_curve_estimator;
}

/* Returns the variance curve for settings->sigma, or for noise_curve if that is 0. A strength above
 * 1 multiplies σ. */
static MrVarianceCurve
make_variance_curve (const MrAdaptiveSettings *settings, const MrNoiseCurve *noise_curve)
{
  const float *brightness = noise_curve->knot_brightness;
  float variances[MR_CURVE_KNOT_COUNT];
  MrVarianceCurve curve = { .min_variance = G_MAXFLOAT };

  for (int k = 0; k < MR_CURVE_KNOT_COUNT; k++)
    {
      const float knot_sigma =
          settings->sigma > 0 ? (float) settings->sigma : noise_curve->knot_sigmas[k];
      const float sigma = MAX (knot_sigma * (float) MAX (settings->strength, 1), MIN_SIGMA) / 255;

      variances[k] = sigma * sigma;
      curve.min_variance = MIN (curve.min_variance, variances[k]);
    }
  curve.first_variance = variances[0];
  for (int s = 0; s + 1 < MR_CURVE_KNOT_COUNT && brightness[s + 1] > brightness[s]; s++)
    {
      curve.segments[s].start = brightness[s] / 255;
      curve.segments[s].length = (brightness[s + 1] - brightness[s]) / 255;
      curve.segments[s].slope = (variances[s + 1] - variances[s]) / curve.segments[s].length;
    }
  return curve;
}

/* Returns the orientation threshold for `level`. On a background of one photon per pixel or less,
 * noise that is smoothed along a contour appears as dark rings. The finest band's threshold
 * therefore rises as the background falls from about ten photons to one. */
static float
choose_threshold (const MrNoiseCurve *noise_curve, int level)
{
  const float brightness = noise_curve->background;

  if (level > 0 || brightness == 0)
    return bands[level].threshold;

  const float low_count_weight = (noise_curve->sigma / brightness - 0.3f) / 0.7f;
  return bands[0].threshold
         + CLAMP (low_count_weight, 0, 1) * (LOW_COUNT_THRESHOLD - bands[0].threshold);
}

/* Adds the Laplacian band of `level`, and returns its plane. Planes that are read once are marked
 * as recomputed, because materializing their level 1 would take most of the memory. */
static int
add_band (MrPlan *plan, const int *levels, int level)
{
  const int colors = plan->image.format.colors;
  const int band =
      mr_plan_mark_recomputed (plan, mr_plan_add_plane (plan, level, sizeof (float), colors));
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_adaptive_band, level);

  pass->repeat_count = colors;
  mr_pass_set_read (pass, MR_ADAPTIVE_BAND_READ_LEVEL, levels[level], 0);
  mr_pass_set_read (pass, MR_ADAPTIVE_BAND_READ_COARSER, levels[level + 1], 1);
  mr_pass_add_write (pass, band);
  return band;
}

/* The planes that steer a band's smoothing. They are computed from the next coarser level. */
typedef struct
{
  int orientation, inverse_variance;
} Guide;

static Guide
add_guide (MrPlan *plan, const MrVarianceCurve *curve, float coarse_variance_factor,
           const int *levels, int level)
{
  Guide guide;
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_adaptive_orient, level + 1);

  guide.orientation =
      mr_plan_mark_recomputed (plan, mr_plan_add_plane (plan, level + 1, sizeof (float), 2));
  guide.inverse_variance =
      mr_plan_mark_recomputed (plan, mr_plan_add_plane (plan, level + 1, sizeof (float), 1));
  *MR_PARAMS_AS (MrOrientParams, pass) =
      (MrOrientParams){ *curve, coarse_variance_factor * bands[level].gradient_variance
                                    / bands[level].gain };
  mr_pass_add_read (pass, levels[level + 1], 1);
  mr_pass_set_write (pass, MR_ORIENT_WRITE_ORIENTATION, guide.orientation);
  mr_pass_set_write (pass, MR_ORIENT_WRITE_INVERSE_VARIANCE, guide.inverse_variance);
  guide.orientation =
      mr_plan_mark_recomputed (plan, mr_add_blur_pass (plan, guide.orientation, POOLING_RADIUS));
  return guide;
}

static void
add_smoothing (MrPlan *plan, const MrAdaptiveSettings *settings, const MrNoiseCurve *noise_curve)
{
  const int colors = plan->image.format.colors;
  const MrVarianceCurve curve = make_variance_curve (settings, noise_curve);
  /* The factor on the noise variance of levels above 0. A detector's blur lowers the variance of
   * level 0, but not theirs. */
  const float coarse_variance_factor = powf (MAX (noise_curve->coarse_ratio, 1), 2);
  int levels[BAND_COUNT + 1] = { mr_add_components_pass (plan, colors) }, change = 0;

  mr_add_gaussian_pyramid (plan, mr_format_is_weighted (&plan->image.format) ? colors : 0,
                           BAND_COUNT + 1, levels);
  for (int level = BAND_COUNT - 1; level >= 0; level--)
    {
      const Guide guide = add_guide (plan, &curve, coarse_variance_factor, levels, level);
      const int band = add_band (plan, levels, level);
      MrPass *pass = mr_plan_add_pass (
          plan, level ? &mr_kernel_adaptive_smooth : &mr_kernel_adaptive_finish, level);

      *MR_PARAMS_AS (MrSteerParams, pass) =
          (MrSteerParams){ choose_threshold (noise_curve, level),
                           1
                               / (powf (bands[level].range, 2) * bands[level].variance
                                  * (level ? coarse_variance_factor : 1)),
                           (float) MIN (settings->strength, 1) };
      mr_pass_set_read (pass, MR_STEER_READ_BAND, band, MR_STEER_RADIUS);
      mr_pass_set_read (pass, MR_STEER_READ_ORIENTATION, guide.orientation, 1);
      mr_pass_set_read (pass, MR_STEER_READ_INVERSE_VARIANCE, guide.inverse_variance, 1);
      if (change)
        mr_pass_set_read (pass, MR_STEER_READ_COARSER_CHANGE, change, 1);
      if (level == 0)
        mr_pass_set_read (pass, MR_STEER_READ_SOURCE, MR_INPUT, 0);
      change = level ? mr_plan_add_plane (plan, level, sizeof (float), colors) : MR_SINK;
      mr_pass_add_write (pass, change);
    }
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates)
{
  const MrNoiseCurve *noise_curve = MR_GET_ESTIMATES (MrNoiseCurve, estimates);
  const MrAdaptiveSettings *settings = data;

  if (settings->sigma == 0 && !mr_estimates_is_empty (estimates) && noise_curve->sigma == 0)
    {
      /* No noise was detected. Without a noise plane, subtract_noise copies the source. */
      MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_subtract_noise, 0);

      mr_pass_set_read (pass, MR_SUBTRACT_READ_SOURCE, MR_INPUT, 0);
      mr_pass_add_write (pass, MR_SINK);
    }
  else
    add_smoothing (plan, settings, noise_curve);
}

const MrFilter mr_gradient_adaptive = {
  .name = "gradient-adaptive",
  .is_neutral = is_neutral,
  .choose_estimator = choose_estimator,
  .build = build_plan,
};
