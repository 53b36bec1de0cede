/* The CPU's implementation of the conversions in kernel/curve.h, using the fits of
 * kernel/cpu/curve-fit.h. Include kernel/pixel.h instead of this file.
 *
 * The formula for a component depends only on its value, so the result is independent of tiling. */
#pragma once

#include "kernel/cpu/curve-fit.h"
#include "kernel/curve.h"

/* Returns the table entry for the exponent of the floats in `bits`. AVX2 is fast only with
 * four-entry tables, so it looks up two exponent bits at a time. */
MR_INLINE MrFloatVector
mr_get_octave_factor (const MrPowerFit *fit, MrBits bits)
{
#if MR_LANE_COUNT == 16
  return _mm512_permutexvar_ps ((__m512i) (bits >> 23), _mm512_loadu_ps (fit->octaves));
#elif MR_LANE_COUNT == 8
  return _mm256_permutevar_ps (_mm256_loadu2_m128 (fit->fine, fit->fine), (__m256i) (bits >> 23))
         * _mm256_permutevar_ps (_mm256_loadu2_m128 (fit->coarse, fit->coarse),
                                 (__m256i) (bits >> 25));
#elif defined(MR_NEON)
  const MrBits byte_indices = (bits >> 23 & 15u) * 0x04040404u + 0x03020100u;

  return (MrFloatVector) vqtbl4q_u8 (vld1q_u8_x4 ((const uint8_t *) fit->octaves),
                                     (uint8x16_t) byte_indices);
#else
  const MrBits indices = bits >> 23 & 15u;

  return (MrFloatVector){ fit->octaves[indices[0]], fit->octaves[indices[1]],
                          fit->octaves[indices[2]], fit->octaves[indices[3]] };
#endif
}

/* Evaluates `fit` at the absolute value of `value`. */
MR_INLINE MrFloatVector
mr_evaluate_power (const MrPowerFit *fit, MrFloatVector value)
{
  const MrFloatVector fraction =
      mr_from_bits ((mr_to_bits (value) & 0x007fffffu) | 0x3f800000u) - 1.0f;
  MrFloatVector sum = mr_splat (fit->terms[MR_POWER_TERM_COUNT - 1]);

  MR_UNROLL
  for (int term = MR_POWER_TERM_COUNT - 2; term >= 0; term--)
    sum = sum * fraction + fit->terms[term];
  return sum * mr_get_octave_factor (fit, mr_to_bits (value));
}

/* Vectors in which some lanes need another formula. They are processed afterward, because a
 * branch for each vector would often be mispredicted. */
typedef struct
{
  MrFloatVector values[3 * MR_SPAN_VECTOR_COUNT];
  MrFloatVector *results[3 * MR_SPAN_VECTOR_COUNT];
} MrDeferredVectors;

/* Appends `value` and its destination `result` to the `length` entries of `deferred` if any of
 * `lanes` is set. Returns the new length. */
MR_INLINE size_t
mr_defer_vector (MrDeferredVectors *deferred, size_t length, MrMask lanes, MrFloatVector value,
                 MrFloatVector *result)
{
  deferred->values[length] = value;
  deferred->results[length] = result;
  return length + mr_any_lane (lanes);
}

/* Applies the curve of `fit` to `count` `pixels` in place, and returns the number of vectors
 * added to `deferred`. A linear toe is evaluated here; any other toe is deferred. */
MR_INLINE size_t
mr_evaluate_curve (const MrCurveFit *restrict fit, bool to_power, bool is_toe_linear,
                   int color_count, int count, MrPixel *restrict pixels,
                   MrDeferredVectors *restrict deferred)
{
  size_t deferred_count = 0;

  for (int c = 0; c < color_count; c++)
    for (MrPixel *pixel = pixels; pixel < pixels + count; pixel++)
      {
        const MrFloatVector value = pixel->color[c];
        const MrFloatVector curve =
            to_power ? mr_evaluate_power (&fit->curve, value * fit->scale + fit->shift)
                     : mr_evaluate_power (&fit->curve, value) + fit->offset;
        const MrMask on_toe = value <= fit->toe_end, is_above_fit = value >= fit->curve.high;

        pixel->color[c] = is_toe_linear ? mr_select (on_toe, value * fit->slope, curve) : curve;
        deferred_count = mr_defer_vector (deferred, deferred_count,
                                          is_toe_linear ? is_above_fit : is_above_fit | on_toe,
                                          value, &pixel->color[c]);
      }
  return deferred_count;
}

MR_INLINE MrMask
mr_is_outside_fits (const MrCurveFit *fit, MrFloatVector value)
{
  return (value >= fit->curve.high) | (value <= -fit->toe.high)
         | ((mr_abs (value) < fit->toe.low) & (value != 0.0f));
}

/* Evaluates the toe for the first `count` vectors of `deferred`. Keeps only those with lanes
 * outside both fits, and returns their number. */
MR_INLINE size_t
mr_evaluate_toe (const MrCurveFit *restrict fit, size_t count, MrDeferredVectors *deferred)
{
  size_t deferred_count = 0;

  for (size_t i = 0; i < count; i++)
    {
      const MrFloatVector value = deferred->values[i];
      const MrFloatVector toe = mr_copy_sign (mr_evaluate_power (&fit->toe, value), value);
      MrFloatVector *result = deferred->results[i];

      *result = mr_select (value <= fit->toe_end, mr_select (value != 0.0f, toe, mr_splat (0.0f)),
                           *result);
      deferred_count = mr_defer_vector (deferred, deferred_count, mr_is_outside_fits (fit, value),
                                        value, result);
    }
  return deferred_count;
}

/* Converts `count` `pixels` in place: from the perceptual encoding to the power law if
 * `to_power` is true, and in the other direction otherwise. */
MR_INLINE void
mr_convert_colors (float gamma, int color_count, bool to_power, int count, MrPixel *pixels)
{
  const MrCurveFits *fits = mr_get_curve_fits (gamma);
  const MrCurveFit *fit = to_power ? &fits->to_power : &fits->to_perceptual;
  MrDeferredVectors deferred;
  size_t deferred_count;

  if (gamma == 1)
    deferred_count = mr_evaluate_curve (fit, to_power, true, color_count, count, pixels, &deferred);
  else
    {
      deferred_count =
          mr_evaluate_curve (fit, to_power, false, color_count, count, pixels, &deferred);
      deferred_count = mr_evaluate_toe (fit, deferred_count, &deferred);
    }

  /* Values far above white or very close to black use the logarithmic formulas. */
  for (size_t i = 0; i < deferred_count; i++)
    {
      const MrFloatVector value = deferred.values[i];
      const MrFloatVector result =
          to_power ? mr_perceptual_to_power (value, gamma) : mr_power_to_perceptual (value, gamma);

      *deferred.results[i] =
          mr_select (gamma == 1 ? value >= fit->curve.high : mr_is_outside_fits (fit, value),
                     result, *deferred.results[i]);
    }
}

/* This takes `gamma` and `color_count` by value, because GCC generates slower code for the
 * callers if it takes a pointer to the MrFormat. */
static __attribute__ ((noinline, unused)) void
mr_colors_to_perceptual (float gamma, int color_count, int count, MrPixel *pixels)
{
  mr_convert_colors (gamma, color_count, false, count, pixels);
  if (color_count == 1)
    MR_FOR_EACH (i, count)
      pixels[i].color[1] = pixels[i].color[2] = pixels[i].color[0];
}

static __attribute__ ((noinline, unused)) void
mr_colors_to_power (float gamma, int color_count, int count, MrPixel *pixels)
{
  mr_convert_colors (gamma, color_count, true, count, pixels);
}
