/* Conversions between a layer's power-law encoding and the perceptual (sRGB) encoding. */
#pragma once

#include "kernel/simd.h"
#include "kernel/srgb.h"

/* Converts `value`, whose linear light is value ^ `gamma`, to the sRGB encoding. The linear toe
 * continues below zero. Few pixels lie on the toe, so the fast path evaluates its power only if a
 * lane does. */
MR_INLINE MrFloatVector
mr_power_to_perceptual (MrFloatVector value, float gamma)
{
  const MrFloatVector logarithm = mr_log2 (mr_max (mr_abs (value), mr_splat (1e-30f)));
  const MrFloatVector curve =
      (float) MR_SRGB_SCALE
          * mr_bounded_exp2 (logarithm * (gamma * (1.0f / (float) MR_SRGB_EXPONENT)))
      - (float) MR_SRGB_OFFSET;

  if (MR_USES_FAST_PATHS && gamma == 1)
    return mr_select (value > (float) MR_SRGB_LINEAR_TOE_END, curve,
                      (float) MR_SRGB_TOE_SLOPE * value);

  const MrFloatVector log_light = gamma * logarithm;
  const MrMask on_toe = (value <= 0.0f) | (log_light <= (float) MR_SRGB_LOG2_LINEAR_TOE_END);
  if (MR_USES_FAST_PATHS && !mr_any_lane (on_toe))
    return curve;
  return mr_select (
      on_toe,
      mr_select (log_light > -60.0f,
                 mr_copy_sign ((float) MR_SRGB_TOE_SLOPE * mr_exp2 (log_light), value),
                 mr_splat (0.0f)),
      curve);
}

/* The inverse of mr_power_to_perceptual. */
MR_INLINE MrFloatVector
mr_perceptual_to_power (MrFloatVector value, float gamma)
{
  const MrMask on_toe = value <= (float) MR_SRGB_TOE_END;
  const MrFloatVector logarithm = mr_log2 (value * (1.0f / (float) MR_SRGB_SCALE)
                                           + (float) MR_SRGB_OFFSET / (float) MR_SRGB_SCALE);
  const MrFloatVector curve =
      mr_bounded_exp2 (mr_min (logarithm * ((float) MR_SRGB_EXPONENT / gamma), mr_splat (120.0f)));
  const MrFloatVector light = value * (1.0f / (float) MR_SRGB_TOE_SLOPE);

  if (MR_USES_FAST_PATHS && gamma == 1)
    return mr_select (on_toe, light, curve);
  if (MR_USES_FAST_PATHS && !mr_any_lane (on_toe))
    return curve;

  const MrFloatVector power = mr_exp2 (mr_min (
      mr_log2 (mr_max (mr_abs (light), mr_splat (1e-30f))) * (1.0f / gamma), mr_splat (120.0f)));
  return mr_select (
      on_toe, mr_select (mr_abs (light) > 1e-20f, mr_copy_sign (power, value), mr_splat (0.0f)),
      curve);
}

/* Replaces a `value` above 1 by 1 + ln (`value`) before a pyramid is built. A pyramid averages
 * neighboring pixels, and a value far above white would otherwise dominate them. */
MR_INLINE MrFloatVector
mr_compress_highlight (MrFloatVector value)
{
  if (MR_USES_FAST_PATHS && !mr_any_lane (value > 1.0f))
    return value;
  return mr_select (value > 1.0f, 1.0f + 0.69314718f * mr_log2 (value), value);
}

/* The inverse of mr_compress_highlight. */
MR_INLINE MrFloatVector
mr_expand_highlight (MrFloatVector value)
{
  if (MR_USES_FAST_PATHS && !mr_any_lane (value > 1.0f))
    return value;
  return mr_select (value > 1.0f,
                    mr_exp2 (mr_min (1.44269504f * (value - 1.0f), mr_splat (100.0f))), value);
}
