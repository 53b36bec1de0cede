#include "tests/reference/tone.h"

#include <math.h>

#include "filters/common/tonal-range.h"

static double
apply_exposure (double value, double stops)
{
  const double light =
      exp2 (stops) * (value > 0.04045 ? pow ((value + 0.055) / 1.055, 2.4) : value / 12.92);

  return light > 0.04045 / 12.92 ? 1.055 * pow (light, 1 / 2.4) - 0.055 : 12.92 * light;
}

static double
compress_tone (const ReferenceTone *tone, double value)
{
  const double start = 2.0 / 3;

  if (tone->knee > 0 && value > 0)
    value =
        tone->output_white * log1p (tone->knee * value) / log1p (tone->knee * tone->input_white);
  if (tone->shoulder_input == 0 || value <= start)
    return value;
  if (value >= tone->shoulder_input)
    return value * tone->shoulder_output / tone->shoulder_input;
  return start
         + 1
               / (1 / (value - start) + 1 / (tone->shoulder_output - start)
                  - 1 / (tone->shoulder_input - start));
}

static double
bend_tone (const ReferenceTone *tone, double value)
{
  const double t = CLAMP (value, 0, 1);

  return value + tone->shadows * t * pow (1 - t, 4) - tone->highlights * pow (t, 4) * (1 - t);
}

static double
apply_curves (const ReferenceTone *tone, double value)
{
  const double result = bend_tone (tone, compress_tone (tone, value));

  return tone->settings->compression >= 0.25 ? CLAMP (result, 0, 1) : result;
}

ReferenceTone
reference_tone_new (const MrLaplacianSettings *settings, const MrEstimates *estimates,
                    const double luma_weights[3])
{
  const MrTonalRange *tonal_range = MR_GET_ESTIMATES (MrTonalRange, estimates);
  const double amount = settings->compression, fit = MIN (4 * amount, 1),
               stops = settings->exposure;
  const double median = tonal_range->median;
  const double peak = MAX (tonal_range->peak, 1), scene = MIN (10 * (peak - 1), 1);
  ReferenceTone tone = {
    .settings = settings,
    .luma_weights = { luma_weights[0], luma_weights[1], luma_weights[2] },
    .shadows = settings->shadows * (settings->shadows > 0 ? 1.8 : 0.9),
    .highlights = -settings->highlights * (settings->highlights < 0 ? 1.8 : 0.9),
    .input_white = pow (MAX (apply_exposure (peak, stops), 1), fit),
    .output_white = 1,
  };

  if (amount > 0)
    {
      const double base = MIN (median, 0.6 / pow (peak, 0.3 * fit));
      const double exposed = apply_exposure (pow (base, 1 - amount) * pow (0.46, amount), stops);
      const double target =
          exposed > 2.0 / 3 ? 2.0 / 3 + 1 / (1 / (exposed - 2.0 / 3) + 1 / 0.3) : exposed;

      tone.knee = MAX (amount, 0.01) / tone.input_white;
      while (tone.knee * tone.input_white < 500 * fit * fit
             && compress_tone (&tone, apply_exposure (median, stops)) < target)
        tone.knee *= 1.0001;
      tone.output_white = pow (0.99, scene * fit);
    }

  const double recovery = MAX (-settings->highlights, 0);
  const double highlight = MAX (MIN (tonal_range->highlight, apply_exposure (1, 1)), peak);
  const double recovered = pow (peak, 1 - recovery) * pow (highlight, recovery);
  const double top = compress_tone (&tone, apply_exposure (recovered, stops));
  const double end = pow (top, 1 - scene) * pow (MIN (top, apply_exposure (1, 1)), scene);
  const double mapped_end = pow (pow (MIN (end, recovered), 1 - scene) * pow (end, scene),
                                 1 + MIN (settings->highlights, 0));
  if (end > 1 && mapped_end < end * (1 - 1e-5))
    {
      tone.shoulder_input = end;
      tone.shoulder_output = mapped_end;
    }
  tone.ceiling.white = fit == 1 ? tone.output_white : 1;
  tone.ceiling.min_headroom =
      CLAMP ((compress_tone (&tone, apply_exposure (peak, stops)) - 1) / 3, 0, 0.12);
  return tone;
}

static double
get_luma (const ReferenceTone *tone, const double rgb[3])
{
  return tone->luma_weights[0] * rgb[0] + tone->luma_weights[1] * rgb[1]
         + tone->luma_weights[2] * rgb[2];
}

static void
expose_pixel (const ReferenceTone *tone, const float rgb[3], double exposed[3])
{
  for (int c = 0; c < 3; c++)
    exposed[c] = apply_exposure (rgb[c], tone->settings->exposure);
}

double
reference_get_intensity (const ReferenceTone *tone, const float rgb[3])
{
  double exposed[3];

  expose_pixel (tone, rgb, exposed);
  const double value = compress_tone (tone, get_luma (tone, exposed));
  return value > 1 ? 1 + log (value) : value;
}

static double
get_restoration (const ReferenceTone *tone, double value)
{
  const double x = value * log1p (tone->knee * tone->input_white) / tone->output_white;

  return x > 0 ? sqrt (x / (1 - exp (-x))) : 1;
}

double
reference_get_gain (const ReferenceTone *tone, int level, double intensity)
{
  const double h = 1e-6, t = CLAMP (intensity, h, 1 - h);
  const double parabola = 2 * (t - 0.5) * (t - 1) - 4 * t * (t - 1) * get_restoration (tone, 0.5)
                          + 2 * t * (t - 0.5) * get_restoration (tone, 1);
  const double desired =
      parabola + MAX (tone->shadows, 0) * pow (1 - t, 4) + MAX (tone->highlights, 0) * pow (t, 4);
  const double texture = tone->settings->texture * CLAMP ((3 - level) / 2.0, 0, 1);

  return (1 + tone->settings->detail) * (1 + texture) * desired
         - (bend_tone (tone, t + h) - bend_tone (tone, t - h)) / (2 * h);
}

/* The change of a perceptual value for each relative change of its light. */
static double
get_log_slope (double value)
{
  return MIN (value, (value + 0.055) / 2.4);
}

static void
set_tone (const ReferenceTone *tone, double rgb[3])
{
  const double luma = get_luma (tone, rgb), target = apply_curves (tone, luma);
  double range[2];

  reference_get_range (rgb, range);
  const double brightness = MAX (fabs (luma), (range[1] - range[0]) / 3) + 0.001;
  const double ratio = get_log_slope (brightness + target - luma) / get_log_slope (brightness);
  const double scale = ratio * (0.7 + 0.3 * MIN (ratio, 1 / ratio));
  for (int i = 0; i < 2; i++)
    {
      const double mapped = apply_curves (tone, range[i]);

      range[i] = reference_add_with_rolloff (mapped, target + scale * (range[i] - luma) - mapped,
                                             tone->ceiling);
    }
  reference_set_range (rgb, range);
}

static void
add_detail (const ReferenceTone *tone, double change, double rgb[3])
{
  const double luma = get_luma (tone, rgb);
  double range[2];

  reference_get_range (rgb, range);
  const double black = MIN (range[0], 2 * MIN (luma, 0));
  const double brightness = MAX (luma - black, (range[1] - range[0]) / 3);
  const double origin = black - (change > 0 ? MAX (0.001 - brightness, 0) : 0);
  const double headroom =
      change > 0 ? reference_get_headroom (tone->ceiling, range[1]) / (range[1] - origin) : 1;
  const double factor =
      1 + reference_roll_off (change * MAX (luma, 1) / MAX (brightness, 0.001), headroom / 2);
  for (int c = 0; c < 3; c++)
    rgb[c] = origin + factor * (rgb[c] - origin);
}

static void
apply_saturation (const ReferenceTone *tone, double rgb[3])
{
  const double luma = get_luma (tone, rgb);
  double range[2], excess = tone->settings->saturation;

  reference_get_range (rgb, range);
  if (excess > 0 && range[0] < luma && luma < range[1])
    excess = reference_roll_off (
        excess,
        0.8
            * fmax (fmin (reference_get_headroom (tone->ceiling, range[1]) / (range[1] - luma),
                          range[0] / (luma - range[0])),
                    0));
  for (int c = 0; c < 3; c++)
    rgb[c] = luma + (1 + excess) * (rgb[c] - luma);
}

void
reference_finish_pixel (const ReferenceTone *tone, double change, float rgb[3])
{
  double color[3];

  expose_pixel (tone, rgb, color);
  set_tone (tone, color);
  add_detail (tone, change, color);
  apply_saturation (tone, color);
  for (int c = 0; c < 3; c++)
    rgb[c] = (float) color[c];
}
