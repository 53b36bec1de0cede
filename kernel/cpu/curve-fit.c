#include "kernel/cpu/curve-fit.h"

#include <glib.h>
#include <math.h>

#include "kernel/srgb.h"

#define EXPONENT_BIAS 127

/* Rounded to float, so that its rounding error cancels and white maps to exactly 1. */
#define FLOAT_SRGB_SCALE ((float) MR_SRGB_SCALE)

/* Sets `terms` to the coefficients of the polynomial that interpolates (1 + x)^`power` at the
 * Chebyshev-Lobatto nodes of [0, 1]. The nodes include both endpoints, so the fit is continuous
 * between octaves. The error is below 4e-7 for every power from 0.2 to 5. */
static void
interpolate_power (double power, float terms[MR_POWER_TERM_COUNT])
{
  const int degree = MR_POWER_TERM_COUNT - 1;
  double nodes[MR_POWER_TERM_COUNT], values[MR_POWER_TERM_COUNT];

  for (int i = 0; i <= degree; i++)
    {
      nodes[i] = (1 - cos (G_PI * i / degree)) / 2;
      values[i] = pow (1 + nodes[i], power);
    }
  /* Compute the divided differences, then convert the Newton form to monomial coefficients. */
  for (int order = 1; order <= degree; order++)
    for (int i = degree; i >= order; i--)
      values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
  for (int order = degree - 1; order >= 0; order--)
    for (int i = order; i < degree; i++)
      values[i] -= nodes[order] * values[i + 1];
  for (int i = 0; i <= degree; i++)
    terms[i] = (float) values[i];
}

/* Fits `factor` · x^`power` over the highest 16 octaves that the tables can index and that
 * include `min_value`. */
static MrPowerFit
fit_power (double factor, double power, double min_value)
{
  const int first_coarse_index = (ilogb (min_value) + EXPONENT_BIAS) / 4;
  MrPowerFit fit = { .low = ldexpf (1, 4 * first_coarse_index - EXPONENT_BIAS) };

  fit.high = ldexpf (fit.low, 16);
  interpolate_power (power, fit.terms);
  /* The octave that contains 1 has a fine factor of exactly 1, which adds no rounding error. */
  for (int i = 0; i < 4; i++)
    {
      fit.fine[i] = (float) exp2 (power * (i - 3));
      fit.coarse[(first_coarse_index + i) % 4] =
          (float) (factor * exp2 (power * (4 * (first_coarse_index + i) + 3 - EXPONENT_BIAS)));
    }
  for (int i = 0; i < 16; i++)
    fit.octaves[i] = fit.fine[i % 4] * fit.coarse[i / 4];
  return fit;
}

/* The toe's fit starts at this fraction of toe_end, so that its 16 octaves extend above toe_end. */
#define TOE_START_FRACTION 0x1p-12

static MrCurveFit
fit_to_perceptual (double gamma)
{
  const double toe_end = pow (MR_SRGB_TOE_END / MR_SRGB_TOE_SLOPE, 1 / gamma);
  const MrPowerFit curve = fit_power (FLOAT_SRGB_SCALE, gamma / MR_SRGB_EXPONENT, toe_end);

  return (MrCurveFit){ .curve = curve,
                       .toe = fit_power (MR_SRGB_TOE_SLOPE, gamma, toe_end * TOE_START_FRACTION),
                       .scale = 1,
                       .offset = 1 - FLOAT_SRGB_SCALE,
                       .toe_end = (float) toe_end,
                       .slope = (float) MR_SRGB_TOE_SLOPE };
}

static MrCurveFit
fit_to_power (double gamma)
{
  const float scale = 1 / FLOAT_SRGB_SCALE;
  const MrPowerFit curve =
      fit_power (1, MR_SRGB_EXPONENT / gamma, MR_SRGB_TOE_END * scale + (1 - scale));

  return (MrCurveFit){ .curve = curve,
                       .toe = fit_power (pow (MR_SRGB_TOE_SLOPE, -1 / gamma), 1 / gamma,
                                         MR_SRGB_TOE_END * TOE_START_FRACTION),
                       .scale = scale,
                       .shift = 1 - scale,
                       .toe_end = (float) MR_SRGB_TOE_END,
                       .slope = (float) (1 / MR_SRGB_TOE_SLOPE) };
}

typedef struct CacheEntry
{
  MrCurveFits fits;
  struct CacheEntry *next;
} CacheEntry;

/* Kernels call this for every run of pixels, so the cache is a lock-free list. At worst, a race
 * fits one gamma twice. */
const MrCurveFits *
mr_get_curve_fits (float gamma)
{
  static CacheEntry *cache;

  for (const CacheEntry *entry = g_atomic_pointer_get (&cache); entry; entry = entry->next)
    if (entry->fits.gamma == gamma)
      return &entry->fits;

  CacheEntry *new_entry = g_new (CacheEntry, 1);
  new_entry->fits = (MrCurveFits){ gamma, fit_to_perceptual (gamma), fit_to_power (gamma) };
  do
    new_entry->next = g_atomic_pointer_get (&cache);
  while (!g_atomic_pointer_compare_and_exchange (&cache, new_entry->next, new_entry));
  return &new_entry->fits;
}
