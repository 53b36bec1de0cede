/* The search for the lowest-cost tiling that fits a memory budget. */
#include "core/tiling.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"

#define MIN_TILE_WIDTH 32

MrTiling *
mr_tiling_new_unaliased (const MrPlan *plan, MrRect region)
{
  const MrTilingLimits limits = {
    .worker_count = 1, .tile_width = 1 << 20, .tile_height = 1 << 20, .is_unaliased = true
  };

  return mr_tiling_new_at_level (plan, region, 0, &limits, false);
}

/* With more tile-local levels than this, the halos would be wider than any tile. */
#define MAX_TILE_LOCAL_LEVELS 5

/* Returns a lower bound on the bytes that the smallest tiles need, or the first such bound that
 * fits the budget. It measures one tile of each stage, because measuring all of them would take
 * many seconds before the image is rejected. */
static size_t
estimate_min_bytes (const MrPlan *plan, MrRect region, MrTilingLimits limits)
{
  size_t min_bytes = G_MAXSIZE;

  limits.tile_width = MIN_TILE_WIDTH;
  limits.tile_height = MIN_TILE_WIDTH / 2;
  for (int level = 0; level <= MAX_TILE_LOCAL_LEVELS && min_bytes > limits.budget_bytes; level++)
    {
      g_autoptr (MrTiling) tiling = mr_tiling_new_at_level (plan, region, level, &limits, true);

      min_bytes = MIN (min_bytes, mr_tiling_get_bytes (tiling));
    }
  return min_bytes;
}

MrTiling *
mr_tiling_new (const MrPlan *plan, MrRect region, const MrTilingLimits *limits, GError **error)
{
  MrTilingLimits candidate_limits = *limits;
  MrTiling *best = NULL;
  const size_t estimated_bytes = estimate_min_bytes (plan, region, *limits);
  size_t min_bytes = estimated_bytes > limits->budget_bytes ? estimated_bytes : G_MAXSIZE;

  while (estimated_bytes <= limits->budget_bytes && candidate_limits.tile_width >= MIN_TILE_WIDTH)
    {
      bool improved = false;

      for (int level = 0; level <= MAX_TILE_LOCAL_LEVELS; level++)
        {
          /* After a candidate has exceeded the budget, an estimate from one tile quickly rejects
           * most of the others. */
          const bool is_memory_limited = !best && min_bytes != G_MAXSIZE;
          g_autoptr (MrTiling) tiling =
              mr_tiling_new_at_level (plan, region, level, &candidate_limits, is_memory_limited);

          if (is_memory_limited && mr_tiling_get_bytes (tiling) <= limits->budget_bytes)
            {
              mr_tiling_free (tiling);
              tiling = mr_tiling_new_at_level (plan, region, level, &candidate_limits, false);
            }
          min_bytes = MIN (min_bytes, mr_tiling_get_bytes (tiling));
          if (mr_tiling_get_bytes (tiling) > limits->budget_bytes
              || (best && best->cost <= tiling->cost))
            continue;
          g_clear_pointer (&best, mr_tiling_free);
          best = g_steal_pointer (&tiling);
          improved = true;
        }
      if (best && !improved)
        break;

      /* Halve the size until the grid changes; all tiles larger than the image are equivalent. */
      do
        {
          if (candidate_limits.tile_height >= candidate_limits.tile_width)
            candidate_limits.tile_height /= 2;
          else
            candidate_limits.tile_width /= 2;
        }
      while (candidate_limits.tile_width >= plan->image.width
             && candidate_limits.tile_height >= plan->image.height
             && candidate_limits.tile_width >= MIN_TILE_WIDTH);
    }

  if (!best && limits->worker_count > 1)
    {
      candidate_limits = *limits;
      candidate_limits.worker_count /= 2;
      return mr_tiling_new (plan, region, &candidate_limits, error);
    }
  if (!best)
    g_set_error (error, MR_ERROR, MR_ERROR_MEMORY,
                 _ ("The memory budget of %.0f MiB is too small: this image needs %.0f MiB"),
                 (double) (limits->budget_bytes >> 20), (double) ((min_bytes >> 20) + 1));
  return best;
}

void
mr_tiling_free (MrTiling *tiling)
{
  g_array_unref (tiling->stages);
  g_free (tiling->required_rects);
  g_free (tiling->materialized);
  g_free (tiling);
}

size_t
mr_tiling_get_bytes (const MrTiling *tiling)
{
  return tiling->materialized_bytes + tiling->worker_count * tiling->scratch_bytes;
}
