#include "tests/reference/rolloff.h"

#include <math.h>

double
reference_roll_off (double change, double limit)
{
  if (fabs (change) <= limit / 2)
    return change;
  return copysign (limit - limit * limit / (4 * fabs (change)), change);
}

double
reference_get_headroom (ReferenceCeiling ceiling, double value)
{
  return fmax (value > 1 ? value - 1 : ceiling.white - value, ceiling.min_headroom);
}

double
reference_add_with_rolloff (double value, double change, ReferenceCeiling ceiling)
{
  return value
         + reference_roll_off (
             change,
             0.8 * (change > 0 ? reference_get_headroom (ceiling, value) : fmax (value, 0)));
}

void
reference_get_range (const double rgb[3], double range[2])
{
  range[0] = fmin (rgb[0], fmin (rgb[1], rgb[2]));
  range[1] = fmax (rgb[0], fmax (rgb[1], rgb[2]));
}

void
reference_set_range (double rgb[3], const double range[2])
{
  double before[2];

  reference_get_range (rgb, before);
  for (int c = 0; c < 3; c++)
    {
      const double fraction =
          before[1] > before[0] ? (rgb[c] - before[0]) / (before[1] - before[0]) : 0;

      rgb[c] = range[0] + fraction * (range[1] - range[0]);
    }
}

void
reference_roll_off_blended (double rgb[3], const double mixed[2], ReferenceCeiling ceiling)
{
  double range[2];

  reference_get_range (rgb, range);
  for (int i = 0; i < 2; i++)
    {
      const double inside = fmin (fmax (range[i], fmin (mixed[i], 0.1)), fmax (mixed[i], 0.8));

      range[i] = reference_add_with_rolloff (inside, range[i] - inside, ceiling);
    }
  reference_set_range (rgb, range);
}
