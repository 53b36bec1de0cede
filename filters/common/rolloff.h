/* Soft limits that keep a filter's change from clipping. All values are perceptual. */
#pragma once

#include "filters/common/ceiling.h"
#include "kernel/simd.h"

/* The fraction of the distance to black or white that a change can use. A sample that is 10 levels
 * from either end stays at least 2 levels from it. */
#define MR_HEADROOM_FRACTION 0.8f

/* A multi-band result between these two values is never limited. */
#define MR_BLEND_TOE 0.1f
#define MR_BLEND_SHOULDER 0.8f

typedef struct
{
  MrFloatVector min, max;
} MrChannelRange;

MR_INLINE MrChannelRange
mr_get_channel_range (const MrFloatVector color[3])
{
  const MrChannelRange range = { mr_min (color[0], mr_min (color[1], color[2])),
                                 mr_max (color[0], mr_max (color[1], color[2])) };

  return range;
}

/* Maps the channels of `color` linearly from `range`, their own, to `target`. The hue is kept. */
MR_INLINE void
mr_set_channel_range (MrFloatVector color[3], MrChannelRange range, MrChannelRange target)
{
  const MrFloatVector scale =
      mr_divide (target.max - target.min, mr_max (range.max - range.min, mr_splat (1e-30f)));

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] = target.min + scale * (color[c] - range.min);
}

/* Returns `change` while its magnitude is at most half of `limit`, which is not negative. Beyond
 * that the result follows a hyperbola towards ±limit, with a continuous slope. */
MR_INLINE MrFloatVector
mr_roll_off (MrFloatVector change, MrFloatVector limit)
{
  const MrFloatVector ratio =
      mr_min (mr_divide (limit, 2.0f * mr_abs (change) + 1e-20f), mr_splat (1.0f));

  return change * (ratio * (2.0f - ratio));
}

/* Returns how far `value` may rise: its distance to the ceiling, or its excess above 1. */
MR_INLINE MrFloatVector
mr_get_headroom (MrCeiling ceiling, MrFloatVector value)
{
  return mr_max (mr_max (ceiling.white - value, value - 1.0f), mr_splat (ceiling.min_headroom));
}

/* Returns `value` + `change`, rolled off within the distance to 0 or within the headroom. */
MR_INLINE MrFloatVector
mr_add_with_rolloff (MrFloatVector value, MrFloatVector change, MrCeiling ceiling)
{
  const MrFloatVector headroom =
      mr_select (change > 0.0f, mr_get_headroom (ceiling, value), mr_max (value, mr_splat (0.0f)));

  return value + mr_roll_off (change, MR_HEADROOM_FRACTION * headroom);
}

/* Clamps `value` to the midtones, which are extended to include `mixed`. */
MR_INLINE MrFloatVector
mr_clamp_to_midtones (MrFloatVector value, MrFloatVector mixed)
{
  return mr_min (mr_max (value, mr_min (mixed, mr_splat (MR_BLEND_TOE))),
                 mr_max (mixed, mr_splat (MR_BLEND_SHOULDER)));
}

/* A sum of bands from several frames can leave the range that every frame is in. This rolls off
 * pixel `index` of `colors` towards black and white. `mixed` is the channel range of the frames'
 * weighted mean at that pixel, so the result clips only where the frames do. */
MR_INLINE void
mr_roll_off_blended (MrFloatVector colors[3][MR_SPAN_VECTOR_COUNT], int index, int color_count,
                     MrChannelRange mixed, MrCeiling ceiling)
{
  MrFloatVector color[3];

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] = c < color_count ? colors[c][index] : colors[0][index];

  const MrChannelRange range = mr_get_channel_range (color);
  const MrChannelRange inside = { mr_clamp_to_midtones (range.min, mixed.min),
                                  mr_clamp_to_midtones (range.max, mixed.max) };
  const MrMask is_outside = (inside.min != range.min) | (inside.max != range.max);
  if (!mr_any_lane (is_outside))
    return;

  const MrChannelRange target = { mr_add_with_rolloff (inside.min, range.min - inside.min, ceiling),
                                  mr_add_with_rolloff (inside.max, range.max - inside.max,
                                                       ceiling) };
  mr_set_channel_range (color, range, target);
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < color_count)
      colors[c][index] = mr_select (is_outside, color[c], colors[c][index]);
}
