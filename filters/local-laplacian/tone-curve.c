#include "filters/local-laplacian/tone-curve.h"

#include <math.h>

#include "filters/common/tonal-range.h"
#include "filters/local-laplacian/tone.h"
#include "kernel/srgb.h"

/* From this `compression` on, the image's peak is within the display's range. */
#define FULL_FIT_COMPRESSION 0.25

/* Where `compression` puts the peak of scene-linear data. A sensor's clipped plateau can be large,
 * and this keeps it distinct from white. */
#define COMPRESSED_PEAK 0.99

#define MIDDLE_GRAY 0.46

/* A high `exposure` moves the median at most this far above the start of the shoulder. */
#define MAX_TARGET_EXCESS 0.3

/* In scene-linear data, values within this distance of white can cross it. */
#define MAX_CROSSING_HEADROOM 0.12

/* One stop above white: the largest value that `highlights` recovers. */
#define RECOVERED_PEAK 1.3533

/* An image whose peak is this far above 1 is scene-linear; one without an excess is
 * display-referred. Between the two the curves are interpolated. */
#define SCENE_LINEAR_EXCESS 0.1

/* Multiplying the light by a gain is linear where input and output are both on the toe, affine
 * where neither is, and a power where one is. */
static MrExposureCurve
make_exposure_curve (double stops)
{
  const double gain = exp2 (stops), slope = pow (gain, 1 / MR_SRGB_EXPONENT),
               intercept = MR_SRGB_OFFSET * (slope - 1);
  const bool brightens = stops > 0;

  return (MrExposureCurve){
    .gain = (float) gain,
    .linear_end = (float) (brightens ? MR_SRGB_TOE_END / gain : MR_SRGB_TOE_END),
    .power_offset = brightens ? 0 : (float) MR_SRGB_OFFSET,
    .exponent = (float) (brightens ? 1 / MR_SRGB_EXPONENT : MR_SRGB_EXPONENT),
    .power_scale =
        (float) (brightens
                     ? (1 + MR_SRGB_OFFSET) * pow (gain / MR_SRGB_TOE_SLOPE, 1 / MR_SRGB_EXPONENT)
                     : gain * MR_SRGB_TOE_SLOPE / pow (1 + MR_SRGB_OFFSET, MR_SRGB_EXPONENT)),
    .power_bias = brightens ? (float) -MR_SRGB_OFFSET : 0,
    .affine_start = (float) (brightens ? MR_SRGB_TOE_END : (MR_SRGB_TOE_END - intercept) / slope),
    .slope = (float) slope,
    .intercept = (float) intercept,
  };
}

static double
apply_exposure (const MrToneCurve *curve, double value)
{
  return mr_apply_exposure (&curve->exposure, mr_splat ((float) value))[0];
}

double
mr_map_luma (const MrToneCurve *curve, double luma)
{
  MrFloatVector tone = mr_splat ((float) apply_exposure (curve, luma));

  mr_compress_tones (curve, 1, &tone);
  return tone[0];
}

/* Chooses a logarithmic curve through the peak that moves the median towards middle gray. The
 * interpolation is geometric, so a dark scene stays dark at moderate amounts. */
static void
choose_compression (double amount, double median, double peak, double scene_weight,
                    MrToneCurve *curve)
{
  const double fit = MIN (amount / FULL_FIT_COMPRESSION, 1.0);
  const double input_white = pow (MAX (apply_exposure (curve, peak), 1.0), fit);
  const double output_white = pow (COMPRESSED_PEAK, scene_weight * fit);
  const double exposed_median = apply_exposure (curve, median);
  /* The higher the peak, the more of the display's range the tones above the median need. */
  const double base = MIN (median, 0.6 / pow (peak, 0.3 * fit));
  const double exposed_target =
      apply_exposure (curve, pow (base, 1 - amount) * pow (MIDDLE_GRAY, amount));
  const double excess = MAX (exposed_target - MR_SHOULDER_START, 0);
  const double target = exposed_target - excess + excess / (1 + excess / MAX_TARGET_EXCESS);
  /* The lower bound gives `amount` an effect on a bright image. The upper one keeps black black,
   * and closes on it as `amount` approaches 0. */
  double low = MAX (amount, 0.01) / input_white, high = MAX (500 * fit * fit / input_white, low);

  for (int step = 0; step < 32; step++)
    {
      const double knee = sqrt (low * high);

      *(log1p (knee * exposed_median) / log1p (knee * input_white) < target ? &low : &high) = knee;
    }
  curve->knee = (float) low;
  curve->scale = (float) (output_white / log2 (1 + low * input_white));
  curve->fits_display = amount >= FULL_FIT_COMPRESSION;
}

/* The shoulder compresses the values that `exposure` raises above white in a display-referred
 * image, and those that negative `highlights` recover in a scene-linear one. */
static void
choose_shoulder (double highlights, double peak, double scene_weight, MrToneCurve *curve)
{
  const double mapped_peak = mr_map_luma (curve, peak);
  const double end =
      pow (mapped_peak, 1 - scene_weight) * pow (MIN (mapped_peak, RECOVERED_PEAK), scene_weight);
  const double unrecovered = pow (MIN (end, peak), 1 - scene_weight) * pow (end, scene_weight);
  const double mapped_end = pow (unrecovered, 1 + MIN (highlights, 0));

  if (end <= 1 || mapped_end > end * (1 - 1e-5))
    return;
  curve->shoulder_end = (float) end;
  curve->shoulder_end_ratio = (float) (mapped_end / end);
  curve->shoulder_curvature =
      (float) (1 / (mapped_end - MR_SHOULDER_START) - 1 / (end - MR_SHOULDER_START));
}

/* An end of the curve may become much steeper, but flattening it must leave a positive slope. */
static float
get_bend_coefficient (double amount)
{
  return (float) (amount * (amount > 0 ? 1.8 : 0.9));
}

MrToneCurve
mr_choose_tone_curve (const MrLaplacianSettings *settings, const MrEstimates *estimates)
{
  const MrTonalRange *tonal_range = MR_GET_ESTIMATES (MrTonalRange, estimates);
  const double peak = MAX (tonal_range->peak, 1.0);
  const double scene_weight = MIN ((peak - 1) / SCENE_LINEAR_EXCESS, 1.0);
  MrToneCurve curve = {
    .exposure = make_exposure_curve (settings->exposure),
    .shadows = get_bend_coefficient (settings->shadows),
    .highlights = get_bend_coefficient (-settings->highlights),
    .saturation = (float) settings->saturation,
  };

  if (settings->compression > 0)
    choose_compression (settings->compression, tonal_range->median, peak, scene_weight, &curve);
  /* Negative `highlights` also recover lights that are too small to set the peak. */
  const double highlight = MAX (MIN (tonal_range->highlight, RECOVERED_PEAK), peak);
  choose_shoulder (settings->highlights,
                   peak * pow (highlight / peak, MAX (-settings->highlights, 0)), scene_weight,
                   &curve);
  curve.changes_tones =
      curve.knee > 0 || curve.shoulder_curvature > 0 || curve.shadows != 0 || curve.highlights != 0;

  curve.ceiling = (MrCeiling){
    .white = curve.fits_display ? (float) pow (COMPRESSED_PEAK, scene_weight) : 1,
    .min_headroom = (float) CLAMP ((mr_map_luma (&curve, peak) - 1) / 3, 0, MAX_CROSSING_HEADROOM),
  };
  return curve;
}
