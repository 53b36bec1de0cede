#include "filters/local-laplacian/remapping.h"

#include <math.h>

#include "filters/common/tonal-range.h"
#include "filters/local-laplacian/tone-curve.h"

/* The intensities that get detail enhancement; 4 is a thousand times white. */
#define LOWEST_INTENSITY (-0.5)
#define HIGHEST_INTENSITY 4.0

/* The series is cut off, and repeats, this many of the bump's widths out; see fit_series. */
#define GOOD_MARGIN 3.0
#define LEAST_MARGIN 2.5

/* The factor that gives details back the ratios that compression took, at a compressed tone. */
static double
restoration (const MrToneCurve *curve, double tone)
{
  const double stops = tone * G_LN2 / curve->scale;

  return sqrt (stops / -expm1 (-stops));
}

/* Details come out with slope detail_scale × desired, and the curve alone gives them its own. */
static void
choose_gain (double detail_scale, const MrToneCurve *curve, float gain[MR_GAIN_TERMS])
{
  static const double dark_end[] = { 1, -4, 6, -4, 1 }, dark_slope[] = { 1, -8, 18, -16, 5 };
  static const double light_end[] = { 0, 0, 0, 0, 1 }, light_slope[] = { 0, 0, 0, -4, 5 };
  double base[MR_GAIN_TERMS] = { 1 };

  if (curve->knee > 0)
    {
      /* A parabola through black, the middle and white. */
      const double middle = restoration (curve, 0.5) - 1, top = restoration (curve, 1) - 1;
      base[1] = 4 * middle - top;
      base[2] = 2 * top - 4 * middle;
    }
  for (int i = 0; i < MR_GAIN_TERMS; i++)
    {
      const double desired = base[i] + MAX (curve->shadows, 0) * dark_end[i]
                             + MAX (curve->highlights, 0) * light_end[i];
      const double slope =
          (i == 0) + curve->shadows * dark_slope[i] + curve->highlights * light_slope[i];

      gain[i] = (float) (detail_scale * desired - slope);
    }
}

/* In steps, so that an image within 0…1 gets the same series in every format. */
static void
choose_range (const MrEstimates *estimates, MrRemapping *remapping)
{
  const MrTonalRange *tonal_range = MR_GET_ESTIMATES (MrTonalRange, estimates);
  const MrToneCurve *curve = &remapping->tone;
  const double steps = 16, slack = 0.01;
  double white = 1, black = 0;

  if (!mr_estimates_is_empty (estimates) && !curve->fits_display)
    {
      black = mr_map_luma (curve, tonal_range->black);
      white = MAX (mr_map_luma (curve, tonal_range->white), 1.0);
    }
  remapping->low = (float) CLAMP (floor (black * steps + slack) / steps, LOWEST_INTENSITY, 0);
  remapping->high = (float) MIN (1 + ceil (log (white) * steps - slack) / steps, HIGHEST_INTENSITY);
}

/* Fits Σ aₘ sin (m ω d) to the bump d · exp (-d² / 2σ²) for contrasts d up to the range.
 *
 * A period of range + kσ puts the bump's next repeat k widths away. The first omitted harmonic
 * lies (M + 1) ω σ widths out in its spectrum, which has the same shape. The error is least when
 * those two margins are equal. */
static void
fit_series (const MrLaplacianSettings *settings, MrRemapping *remapping)
{
  const double range = remapping->high - remapping->low;
  double sigma = settings->threshold;
  int count = (settings->samples + 1) / 2;

  if (count == 0)
    count = mr_round_up ((int) ceil (GOOD_MARGIN * (range / sigma + GOOD_MARGIN) / (2 * G_PI)) - 1,
                         MR_HARMONICS);
  count = CLAMP (count, 1, MR_MAX_SAMPLES / 2);

  /* Too few harmonics for this threshold would ring around edges; a wider bump does not. */
  const double radius = 2 * G_PI * (count + 1);
  sigma = MAX (sigma, range / (radius / LEAST_MARGIN - LEAST_MARGIN));

  const double widths = range / sigma;
  const double period = range + sigma * (sqrt (widths * widths + 4 * radius) - widths) / 2;
  const double omega = 2 * G_PI / period;
  double slope = 0;

  for (int m = 1; m <= count; m++)
    {
      const double x = m * omega * sigma;
      const double amplitude = 2 * sqrt (2 * G_PI) * sigma * sigma / period * x * exp (-x * x / 2);

      remapping->amplitude[m - 1] = (float) amplitude;
      slope += amplitude * m * omega;
    }
  /* The last harmonic stands in for those cut off, so that small contrasts get the exact gain. */
  remapping->amplitude[count - 1] += (float) ((1 - slope) / (count * omega));
  remapping->harmonic_count = count;
  remapping->frequency = (float) (1 / period);
}

static float
largest_change (const MrRemapping *remapping)
{
  float bump = 0, gain = 1;

  for (int m = 0; m < remapping->harmonic_count; m++)
    bump += fabsf (remapping->amplitude[m]);
  for (int band = 0; band <= MR_TEXTURE_BAND_COUNT; band++)
    for (int step = 0; step <= 16; step++)
      {
        float value = 0;

        for (int term = MR_GAIN_TERMS - 1; term >= 0; term--)
          value = value * (float) step / 16 + remapping->gains[band][term];
        gain = MAX (gain, fabsf (value));
      }
  /* A single band that spans black to white has no meaning; precision is better spent below. */
  return MIN (2 * bump * gain, 1.0f);
}

MrRemapping
mr_remapping (const MrLaplacianSettings *settings, const MrEstimates *estimates)
{
  static const double texture_weights[MR_TEXTURE_BAND_COUNT + 1] = { 1, 1, 0.5, 0 };
  MrRemapping remapping = { .tone = mr_choose_tone_curve (settings, estimates) };

  for (int band = 0; band <= MR_TEXTURE_BAND_COUNT; band++)
    choose_gain ((1 + settings->detail) * (1 + settings->texture * texture_weights[band]),
                 &remapping.tone, remapping.gains[band]);
  choose_range (estimates, &remapping);
  fit_series (settings, &remapping);
  remapping.largest_change = largest_change (&remapping);
  return remapping;
}
