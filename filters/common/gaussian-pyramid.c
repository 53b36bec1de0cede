#include "filters/common/gaussian-pyramid.h"

#include "filters/common/kernels.h"
#include "filters/common/params.h"

/* These extra levels extend the fill into invalid regions by the coarsest level's stencil
 * radius. */
#define EXTRA_LEVEL_COUNT 2

int
mr_count_levels (const MrPlan *plan, int max_top_side)
{
  int levels = 1;

  for (int side = MAX (plan->image.width, plan->image.height); side > max_top_side; levels++)
    side = mr_ceil_div (side, 2);
  return levels;
}

int
mr_add_reduce_pass (MrPlan *plan, int fine)
{
  const MrPlane source_plane = *mr_plan_get_plane (plan, fine);
  const int coarse =
      mr_plan_add_plane (plan, source_plane.level + 1, sizeof (float), source_plane.channels);
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_reduce, source_plane.level + 1);

  mr_pass_add_read (pass, fine, 1);
  mr_pass_add_write (pass, coarse);
  return coarse;
}

void
mr_add_gaussian_pyramid (MrPlan *plan, int weighted_count, int level_count, int *levels)
{
  const bool is_weighted = weighted_count > 0;
  const int channel_count = mr_plan_get_plane (plan, levels[0])->channels;
  const int finest_level = mr_plan_get_plane (plan, levels[0])->level;
  const int reduced_count = level_count + (is_weighted ? EXTRA_LEVEL_COUNT : 0);
  int reduced[MR_MAX_PYRAMID_LEVELS + EXTRA_LEVEL_COUNT] = { levels[0] };

  for (int level = 1; level < reduced_count; level++)
    reduced[level] = mr_add_reduce_pass (plan, reduced[level - 1]);
  for (int level = reduced_count - 1; is_weighted && level >= 0; level--)
    {
      MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_fill, finest_level + level);

      MR_PARAMS_AS (MrFillParams, pass)->weighted_count = weighted_count;
      mr_pass_set_read (pass, MR_FILL_READ_WEIGHTED, reduced[level], 0);
      if (level + 1 < reduced_count)
        mr_pass_set_read (pass, MR_FILL_READ_COARSER, reduced[level + 1], 1);
      reduced[level] =
          mr_plan_add_plane (plan, finest_level + level, sizeof (float), channel_count - 1);
      mr_pass_add_write (pass, reduced[level]);
    }
  for (int level = 0; level < level_count; level++)
    levels[level] = reduced[level];
}
