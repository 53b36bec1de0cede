#include "ops/bridge/ink-model.h"

#include <math.h>

#define KNOT_COUNT (MR_INK_SEGMENT_COUNT + 1)

/* Every ramp is scaled to run from 1 for paper to this R'G'B' value for solid ink. With a higher
 * one, brightening desaturates strong colors; with a lower one, shadows' inks become unstable.
 */
#define SOLID_VALUE 0.1
/* Bounds the change of an ink where the profile's ramp is flat. */
#define MIN_DENSITY_SLOPE 0.25f

/* Below this chromatic coverage, the adjustment fades to one of black alone. */
#define CHROMATIC_THRESHOLD 0.02f
/* Keeps black's fraction continuous where the gray component is 0. */
#define GRAY_DENSITY_EPSILON 0.02f
/* Once the chromatic inks reach this fraction of their solid density, only black adds gray density.
 */
#define MAX_CHROMATIC_GRAY 0.6f
/* If a profile separates black into less total ink than this, that total is not taken as the
 * press's limit. */
#define MIN_TOTAL_INK_LIMIT 2.0

/* A chromatic ink is measured in its own channel on the ramp C = M = Y, which keeps the profile's
 * gray balance. Black is measured in green on its own ramp. */
static void
measure_densities (const MrInkTransforms *transforms, int ink, float densities[KNOT_COUNT])
{
  const int channel = ink == MR_INK_BLACK ? 1 : ink;
  double ramp[KNOT_COUNT][MR_INK_COUNT + 1], rgba[KNOT_COUNT][4];

  for (int knot = 0; knot < KNOT_COUNT; knot++)
    {
      for (int i = 0; i < MR_INK_COUNT; i++)
        ramp[knot][i] =
            (i == MR_INK_BLACK) == (ink == MR_INK_BLACK) ? (double) knot / MR_INK_SEGMENT_COUNT : 0;
      ramp[knot][MR_INK_COUNT] = 1;
    }
  transforms->apply (transforms->inks_to_srgb, ramp, rgba, KNOT_COUNT);

  const double solid = rgba[MR_INK_SEGMENT_COUNT][channel];
  const double range = fmax (rgba[0][channel] - solid, SOLID_VALUE);

  densities[0] = 0;
  for (int knot = 1; knot < KNOT_COUNT; knot++)
    {
      const double value = 1 - (1 - SOLID_VALUE) * (rgba[0][channel] - rgba[knot][channel]) / range;

      densities[knot] = fmaxf ((float) -log (fmax (value, SOLID_VALUE)),
                               densities[knot - 1] + MIN_DENSITY_SLOPE / MR_INK_SEGMENT_COUNT);
    }
}

static float
measure_total_ink_limit (const MrInkTransforms *transforms)
{
  const double black[4] = { 0, 0, 0, 1 };
  double inks[MR_INK_COUNT + 1] = { 0 }, total = 0;

  if (transforms->rgb_to_inks)
    transforms->apply (transforms->rgb_to_inks, black, inks, 1);
  for (int i = 0; i < MR_INK_COUNT; i++)
    total += inks[i];
  return total > MIN_TOTAL_INK_LIMIT ? (float) total : MR_INK_COUNT;
}

void
mr_ink_model_calibrate (MrInkModel *model, const MrInkTransforms *transforms)
{
  for (int ink = 0; ink < MR_INK_COUNT; ink++)
    measure_densities (transforms, ink, model->densities[ink]);
  model->total_ink_limit = measure_total_ink_limit (transforms);
}

static void
apply_fish (const void *fish, const void *source, void *target, int pixel_count)
{
  babl_process (fish, source, target, pixel_count);
}

void
mr_ink_model_init (MrInkModel *model, const Babl *space)
{
  const Babl *ink_format = babl_format_with_space ("CMYKA double", space);

  model->space = space;
  mr_ink_model_calibrate (
      model, &(MrInkTransforms){ apply_fish, babl_fish (ink_format, babl_format ("R'G'B'A double")),
                                 babl_fish (babl_format ("RGBA double"), ink_format) });
}

/* Clamps to 0…1, and maps NaN to 0. */
static inline float
clamp_coverage (float coverage)
{
  return coverage > 0 ? MIN (coverage, 1) : 0;
}

static inline int
get_segment (float coverage)
{
  return MIN ((int) (coverage * MR_INK_SEGMENT_COUNT), MR_INK_SEGMENT_COUNT - 1);
}

static inline float
get_density (const float densities[KNOT_COUNT], float coverage)
{
  const int segment = get_segment (coverage);

  return densities[segment]
         + (densities[segment + 1] - densities[segment])
               * (coverage * MR_INK_SEGMENT_COUNT - (float) segment);
}

/* Returns the coverage whose density exceeds that of `coverage` by `change`. An increase of over
 * half the headroom rolls off toward solid ink, because the filters' own roll-off ends at R'G'B' 0,
 * which no ink reaches. */
static inline float
change_density (const float densities[KNOT_COUNT], float coverage, float change)
{
  const float density = get_density (densities, coverage);
  const float knee = (densities[MR_INK_SEGMENT_COUNT] - density) / 2;
  const float target = density + (change > MAX (knee, 0) ? knee * (2 - knee / change) : change);
  int segment = get_segment (coverage);

  while (segment > 0 && target < densities[segment])
    segment--;
  while (segment < MR_INK_SEGMENT_COUNT - 1 && target > densities[segment + 1])
    segment++;
  return clamp_coverage (
      ((float) segment
       + (target - densities[segment]) / (densities[segment + 1] - densities[segment]))
      / MR_INK_SEGMENT_COUNT);
}

static inline float
sum_inks (const float inks[MR_INK_COUNT])
{
  return inks[0] + inks[1] + inks[2] + inks[3];
}

void
mr_convert_inks_to_rgb (const MrInkModel *model, const float inks[MR_INK_COUNT], float rgb[3])
{
  const float black =
      get_density (model->densities[MR_INK_BLACK], clamp_coverage (inks[MR_INK_BLACK]));
  const gboolean is_valid = isfinite (sum_inks (inks));

  for (int i = 0; i < MR_CHROMATIC_INK_COUNT; i++)
    rgb[i] = is_valid ? expf (-black - get_density (model->densities[i], clamp_coverage (inks[i])))
                      : NAN;
}

static inline float
convert_to_density (float value)
{
  return -logf (MAX (value, 1e-6f));
}

static inline float
get_luma (const float rgb[3])
{
  return 0.2126f * rgb[0] + 0.7152f * rgb[1] + 0.0722f * rgb[2];
}

/* Returns the black coverage that gives `inks` the luma of `rgb`. */
static float
solve_black (const MrInkModel *model, const float rgb[3], const float inks[MR_INK_COUNT])
{
  float current[3];

  mr_convert_inks_to_rgb (model, inks, current);
  return change_density (model->densities[MR_INK_BLACK], inks[MR_INK_BLACK],
                         convert_to_density (get_luma (rgb) / get_luma (current)));
}

/* Writes the coverages that reproduce `rgb` to `solved`, keeping black's fraction of the gray
 * component of `inks`. The gray component is the density that the three channels have in common. */
static void
solve_all_inks (const MrInkModel *model, const float rgb[3], const float inks[MR_INK_COUNT],
                float solved[MR_INK_COUNT])
{
  const float black = get_density (model->densities[MR_INK_BLACK], inks[MR_INK_BLACK]);
  float chromatic[MR_CHROMATIC_INK_COUNT], target[MR_CHROMATIC_INK_COUNT];
  float chromatic_gray = G_MAXFLOAT, target_gray = G_MAXFLOAT, solid_gray = G_MAXFLOAT;

  for (int i = 0; i < MR_CHROMATIC_INK_COUNT; i++)
    {
      chromatic[i] = get_density (model->densities[i], inks[i]);
      target[i] = convert_to_density (rgb[i]);
      chromatic_gray = MIN (chromatic_gray, chromatic[i]);
      target_gray = MIN (target_gray, target[i]);
      solid_gray = MIN (solid_gray, model->densities[i][MR_INK_SEGMENT_COUNT]);
    }

  const float gray = black + chromatic_gray;
  const float proportional_black =
      black + (target_gray - gray) * black / (gray + GRAY_DENSITY_EPSILON);
  const float min_black = target_gray - MAX (chromatic_gray, MAX_CHROMATIC_GRAY * solid_gray);
  const float bounded_black = CLAMP (proportional_black, min_black, target_gray),
              target_black = MAX (bounded_black, 0);

  /* Density beyond solid black is discarded. Adding it with the chromatic inks would turn solid
   * text into rich black. */
  solved[MR_INK_BLACK] =
      change_density (model->densities[MR_INK_BLACK], inks[MR_INK_BLACK], target_black - black);
  for (int i = 0; i < MR_CHROMATIC_INK_COUNT; i++)
    solved[i] =
        change_density (model->densities[i], inks[i], target[i] - target_black - chromatic[i]);
}

static void
limit_total_ink (float limit, float inks[MR_INK_COUNT])
{
  const float total = sum_inks (inks), black = inks[MR_INK_BLACK];

  for (int i = 0; total > limit && i < MR_CHROMATIC_INK_COUNT; i++)
    inks[i] *= (limit - black) / (total - black);
}

void
mr_adjust_inks (const MrInkModel *model, const float rgb[3], float inks[MR_INK_COUNT])
{
  float original[MR_INK_COUNT], adjusted[MR_INK_COUNT];

  if (!isfinite (sum_inks (inks) + get_luma (rgb)))
    return;
  for (int i = 0; i < MR_INK_COUNT; i++)
    adjusted[i] = original[i] = clamp_coverage (inks[i]);

  const float chromatic_weight =
      clamp_coverage ((original[0] + original[1] + original[2]) / CHROMATIC_THRESHOLD);

  if (chromatic_weight < 1)
    adjusted[MR_INK_BLACK] = solve_black (model, rgb, original);
  if (chromatic_weight > 0)
    {
      float solved[MR_INK_COUNT];

      solve_all_inks (model, rgb, original, solved);
      limit_total_ink (MAX (model->total_ink_limit, sum_inks (original)), solved);
      for (int i = 0; i < MR_INK_COUNT; i++)
        adjusted[i] += chromatic_weight * (solved[i] - adjusted[i]);
    }
  /* Float coverage outside 0…1 keeps its excess. */
  for (int i = 0; i < MR_INK_COUNT; i++)
    inks[i] = adjusted[i] + (inks[i] - original[i]);
}
