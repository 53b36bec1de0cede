/* A line is fitted through the darkest and the brightest blocks of white noise. Bright texture can
 * also produce a line, but its blocks scatter around it, and smooth blocks fall below it. */
#include "filters/noise/model-fit.h"

#include "core/quantile.h"
#include "filters/noise/steps.h"

#define MIN_BLOCK_COUNT 4

/* If the variance rises by less than this factor, a single σ is sufficient. */
#define MIN_VARIANCE_RATIO 2.0f

/* The variance of a block of noise is within this factor of the line, except in
 * MAX_OUTLIER_FRACTION of the blocks. */
#define MAX_INLIER_RATIO 1.6f
#define MAX_OUTLIER_FRACTION 0.15
/* The sampling error is larger in a block whose light is concentrated in a spot. */
#define MAX_OUTLIER_FRACTION_IN_TEXTURE 0.25
/* The fraction of the bright blocks that must contain only white noise. */
#define MIN_BRIGHT_WHITE_FRACTION 0.125

/* The fraction of the dark blocks that must contain only white noise. */
#define MIN_DARK_WHITE_FRACTION 0.5
/* The limit on the slope, relative to that of a line with zero variance at black. */
#define MIN_RELATIVE_SLOPE 0.7f
/* Below this count per pixel, enough samples are zero to detect that they are Poisson counts. */
#define MIN_PHOTON_COUNT 1.0f

/* The quantization of variance. Comparing frames requires it to be accurate to a few percent. */
#define STEPS_PER_OCTAVE 16

typedef struct
{
  MrNoisePoint dark, bright;
  float slope;
  float dark_end;                 /* the maximum brightness of the dark white points */
  float bright_start, bright_end; /* the approximate brightness range of the bright white points */
} LineFit;

/* Returns the median brightness and variance of the white points in a brightness range, which must
 * contain at least one. */
static MrNoisePoint
compute_median_point (const MrNoisePoint *points, int count, float min_brightness,
                      float max_brightness)
{
  g_autofree float *brightnesses = g_new (float, count), *variances = g_new (float, count);
  int white_count = 0;

  for (const MrNoisePoint *point = points; point < points + count; point++)
    if (point->is_white && point->brightness >= min_brightness
        && point->brightness <= max_brightness)
      {
        brightnesses[white_count] = point->brightness;
        variances[white_count++] = point->variance;
      }
  return (MrNoisePoint){ mr_select_quantile (brightnesses, white_count, 0.5f),
                         mr_select_quantile (variances, white_count, 0.5f), true };
}

/* Fits `line` through the medians of the dark and the bright white points. Returns false if there
 * are too few, or if the variance rises by less than MIN_VARIANCE_RATIO. */
static bool
fit_line (const MrNoisePoint *points, int count, LineFit *line)
{
  g_autofree float *white_brightnesses = g_new (float, count);
  int white_count = 0;

  for (int i = 0; i < count; i++)
    if (points[i].is_white)
      white_brightnesses[white_count++] = points[i].brightness;
  if (white_count < 2 * MIN_BLOCK_COUNT)
    return false;

  line->dark_end =
      mr_select_rank (white_brightnesses, white_count, MAX (white_count / 10, MIN_BLOCK_COUNT - 1));
  line->bright_end =
      mr_select_rank (white_brightnesses, white_count, white_count - MIN_BLOCK_COUNT);
  line->bright_start = line->dark_end / 2 + line->bright_end / 2;
  line->dark = compute_median_point (points, count, -INFINITY, line->dark_end);
  line->bright = compute_median_point (points, count, line->bright_start, INFINITY);
  line->slope = (line->bright.variance - line->dark.variance)
                / (line->bright.brightness - line->dark.brightness);
  return line->bright.brightness > line->dark.brightness
         && line->bright.variance > MIN_VARIANCE_RATIO * line->dark.variance;
}

/* Evaluates `line`. Extrapolation is limited so that one very bright block cannot dominate the mean
 * variance. */
static float
predict_variance (const LineFit *line, float brightness)
{
  const float above_dark = brightness - line->dark.brightness;

  return line->dark.variance
         + line->slope * CLAMP (above_dark, 0, 2 * (line->bright_end - line->dark.brightness));
}

/* Returns whether few enough `points` are outliers from `line`, and enough bright ones are
 * white. */
static bool
is_good_fit (const LineFit *line, const MrNoisePoint *points, int count,
             double max_outlier_fraction)
{
  int elevated_count = 0, below_count = 0, bright_count = 0, white_count = 0, outlier_count = 0;

  for (const MrNoisePoint *point = points; point < points + count; point++)
    {
      const float expected = predict_variance (line, point->brightness);
      const bool is_below = MAX_INLIER_RATIO * point->variance < expected;

      if (expected > MAX_INLIER_RATIO * line->dark.variance)
        {
          elevated_count++;
          below_count += is_below;
        }
      if (point->brightness >= line->bright_start)
        {
          bright_count++;
          white_count += point->is_white;
          outlier_count +=
              is_below || (point->is_white && point->variance > MAX_INLIER_RATIO * expected);
        }
    }
  return below_count <= max_outlier_fraction * elevated_count
         && outlier_count <= max_outlier_fraction * white_count
         && white_count >= MIN_BRIGHT_WHITE_FRACTION * bright_count;
}

static MrNoiseModel
quantize_line (const LineFit *line)
{
  MrNoiseModel model = { .min_variance =
                             mr_quantize_logarithmically (line->dark.variance, STEPS_PER_OCTAVE),
                         .slope = mr_quantize_logarithmically (line->slope, STEPS_PER_OCTAVE) };
  /* The steps are uniform, not logarithmic, because a camera may add any offset to its counts. */
  const float step = model.min_variance / model.slope / STEPS_PER_OCTAVE;

  model.start_luma = step * roundf (line->dark.brightness / step);
  return model;
}

static MrNoiseModelFit
make_fit_result (const LineFit *line, const MrNoisePoint *points, int count)
{
  double total = 0;

  for (int i = 0; i < count; i++)
    total += predict_variance (line, points[i].brightness);
  return (MrNoiseModelFit){ quantize_line (line), (float) (total / count), line->bright.variance };
}

MrNoiseModelFit
mr_fit_noise_model (const MrNoisePoint *points, int count)
{
  LineFit line;

  return fit_line (points, count, &line) && is_good_fit (&line, points, count, MAX_OUTLIER_FRACTION)
             ? make_fit_result (&line, points, count)
             : (MrNoiseModelFit){ 0 };
}

static bool
are_dark_points_white (const LineFit *line, const MrNoisePoint *points, int count)
{
  int dark_count = 0, white_count = 0;

  for (const MrNoisePoint *point = points; point < points + count; point++)
    {
      dark_count += point->brightness <= line->dark_end;
      white_count += point->brightness <= line->dark_end && point->is_white;
    }
  return white_count >= MIN_DARK_WHITE_FRACTION * dark_count;
}

/* Rejects lines that come from detail under signal-independent noise. Uniform texture on a flat
 * background gives a line so shallow that most of the background's noise remains at black. Sharp
 * stars give one so steep that the background would have almost no photons, although its samples
 * are not zero. */
static bool
is_plausible_photon_noise (const LineFit *line, bool is_poisson)
{
  const float levels_per_photon = line->slope / 255; /* on the 8-bit scale */

  return line->slope * line->dark.brightness > MIN_RELATIVE_SLOPE * line->dark.variance
         && (is_poisson
             || line->dark.variance > MIN_PHOTON_COUNT * levels_per_photon * levels_per_photon);
}

MrNoiseModelFit
mr_fit_noise_model_in_texture (const MrNoisePoint *points, int count, bool is_poisson)
{
  g_autofree MrNoisePoint *all_white = g_new (MrNoisePoint, count);
  LineFit line;

  for (int i = 0; i < count; i++)
    all_white[i] = (MrNoisePoint){ points[i].brightness, points[i].variance, true };
  return fit_line (all_white, count, &line)
                 && is_good_fit (&line, all_white, count, MAX_OUTLIER_FRACTION_IN_TEXTURE)
                 && are_dark_points_white (&line, points, count)
                 && is_plausible_photon_noise (&line, is_poisson)
             ? make_fit_result (&line, all_white, count)
             : (MrNoiseModelFit){ 0 };
}
