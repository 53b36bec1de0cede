/* Most tiles of a weighted format have no invalid pixel. Their weights are all exactly 1, and so is
 * any blur of those weights. A call that omits the weight channel therefore gives a bit-identical
 * result for half the work. */
#pragma once

#include "core/call.h"
#include "kernel/cpu/rows.h"

/* Returns whether the last channel of `view` is 1 throughout its intersection with `rect`. Returns
 * false if that intersection is narrower than one vector. */
static inline bool
mr_has_unit_weights (const MrView *view, MrRect rect)
{
  const MrRect clipped_rect = mr_rect_intersect (view->rect, rect);

  if (clipped_rect.width < MR_LANE_COUNT)
    return false;
  for (int y = clipped_rect.y; y < clipped_rect.y + clipped_rect.height; y++)
    {
      const char *row = mr_view_get_address (view, view->channels - 1, clipped_rect.x, y);
      MrMask differs = mr_load_vector (row, clipped_rect.width - MR_LANE_COUNT) != 1.0f;

      for (int x = 0; x < clipped_rect.width - MR_LANE_COUNT; x += MR_LANE_COUNT)
        differs |= mr_load_vector (row, x) != 1.0f;
      if (mr_any_lane (differs))
        return false;
    }
  return true;
}

/* For a kernel that averages each channel of its read over `footprint`: if all weights there are 1,
 * fills the output's weight channel with 1 and removes that channel from `call`. */
static inline void
mr_drop_unit_weight_channel (MrKernelArguments *call, MrRect footprint)
{
  MrView *output = &call->writes[0];
  const MrRect clipped_rect = mr_rect_intersect (output->rect, call->rect);

  if (output->channels == 1 || !mr_has_unit_weights (&call->reads[0], footprint))
    return;
  output->channels--;
  for (int y = clipped_rect.y; y < clipped_rect.y + clipped_rect.height; y++)
    {
      float *row = (float *) mr_view_get_address (output, output->channels, clipped_rect.x, y);

      for (int x = 0; x < clipped_rect.width; x++)
        row[x] = 1;
    }
}
