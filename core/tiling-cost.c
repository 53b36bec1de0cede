/* Builds one candidate tiling, and computes its memory use and cost. tiling.c searches among the
 * candidates. */
#include "core/tiling.h"

static size_t
get_plane_bytes (const MrPlane *plane, int width, int height)
{
  return (size_t) width * height * plane->pixel_bytes * plane->channels;
}

static void
extend_lifetime (MrAllocation *allocation, int step)
{
  allocation->first_step = MIN (allocation->first_step, step);
  allocation->last_step = MAX (allocation->last_step, step);
}

/* Returns one unused allocation for each plane of `plan`. */
static MrAllocation *
allocations_new (const MrPlan *plan)
{
  MrAllocation *allocations = g_new0 (MrAllocation, plan->planes->len);

  for (guint i = 0; i < plan->planes->len; i++)
    allocations[i].first_step = G_MAXINT;
  return allocations;
}

/* The maximum and total size of one plane's or pass's rectangles over a stage's tiles. */
typedef struct
{
  int max_width, max_height;
  double total_width, total_height;
} Extent;

/* Adds the rectangle of the tile at `diagonal_index`. The totals count each column and each row
 * of tiles once. */
static void
extent_add (Extent *extent, const MrGrid *tiles, int diagonal_index, MrRect rect)
{
  extent->max_width = MAX (extent->max_width, mr_get_padded_width (rect));
  extent->max_height = MAX (extent->max_height, rect.height);
  extent->total_width += diagonal_index < tiles->column_count ? rect.width : 0;
  extent->total_height += diagonal_index < tiles->row_count ? rect.height : 0;
}

static double
extent_get_area (const Extent *extent)
{
  return extent->total_width * extent->total_height;
}

static bool
has_homography_read (const MrPlan *plan)
{
  for (int p = 0; p < (int) plan->passes->len; p++)
    for (int r = 0; r < mr_plan_get_pass (plan, p)->read_count; r++)
      if (mr_plan_get_pass (plan, p)->reads[r].uses_homography)
        return true;
  return false;
}

static void
measure_tile (const MrStage *stage, int tile_index, int diagonal_index, Extent *planes,
              Extent *passes)
{
  g_auto (MrFootprint) footprint =
      mr_stage_trace_tile (stage, mr_grid_get_tile (&stage->tiles, tile_index), NULL);

  for (guint i = 0; i < stage->plan->planes->len; i++)
    extent_add (&planes[i], &stage->tiles, diagonal_index, footprint.planes[i]);
  for (guint p = 0; p < stage->plan->passes->len; p++)
    extent_add (&passes[p], &stage->tiles, diagonal_index, footprint.passes[p]);
}

/* Measures the tiles along the grid's diagonal, which includes every column and every row, or
 * only the middle tile if `is_estimate` is true. If a read uses a homography, any tile can be
 * the largest, so all of them are measured. */
static void
measure_tiles (const MrStage *stage, bool is_estimate, Extent *planes, Extent *passes)
{
  const MrGrid *tiles = &stage->tiles;
  const int first = is_estimate ? MIN (tiles->column_count, tiles->row_count) / 2 : 0;
  const int end = is_estimate ? first + 1 : MAX (tiles->column_count, tiles->row_count);

  for (int i = first; i < end; i++)
    measure_tile (stage,
                  MIN (i, tiles->row_count - 1) * tiles->column_count
                      + MIN (i, tiles->column_count - 1),
                  i, planes, passes);
  if (!is_estimate && has_homography_read (stage->plan))
    for (int tile_index = 0; tile_index < mr_grid_count_tiles (tiles); tile_index++)
      measure_tile (stage, tile_index, G_MAXINT, planes, passes);
}

/* Returns the tile grid of `stage`. The tile size in `limits` applies to the finest level that
 * the stage accesses. */
static MrGrid
make_tile_grid (const MrStage *stage, const MrRect *required_rects, const MrTilingLimits *limits)
{
  int shift = 0;

  for (int i = MR_SINK + 1; i < (int) stage->plan->planes->len; i++)
    shift = MAX (shift,
                 mr_stage_get_root_pass (stage)->level - mr_plan_get_plane (stage->plan, i)->level);
  return mr_make_grid (mr_stage_get_root_rect (stage, required_rects),
                       MAX (limits->tile_width >> shift, 1), MAX (limits->tile_height >> shift, 1));
}

/* Sets the tile grid and scratch allocations of stage `stage_index`, and adds its cost and the
 * lifetimes of its materialized planes to `tiling`. */
static void
measure_stage (MrTiling *tiling, int stage_index, const MrTilingLimits *limits)
{
  MrStage *stage = &g_array_index (tiling->stages, MrStage, stage_index);
  const MrPlan *plan = stage->plan;
  g_autofree Extent *planes = g_new0 (Extent, plan->planes->len);
  g_autofree Extent *passes = g_new0 (Extent, plan->passes->len);
  double work = 0;

  stage->tiles = make_tile_grid (stage, tiling->required_rects, limits);
  stage->scratch = allocations_new (plan);
  measure_tiles (stage, tiling->is_estimate, planes, passes);

  const int tile_count = mr_grid_count_tiles (&stage->tiles);
  for (int p = 0; p < (int) plan->passes->len; p++)
    {
      const MrPass *pass = mr_plan_get_pass (plan, p);

      if (passes[p].max_height == 0)
        continue;
      work += extent_get_area (&passes[p]) * mr_pass_count_operations (pass)
              + tile_count * limits->call_cost;
      for (int r = 0; r < pass->read_count; r++)
        extend_lifetime (&stage->scratch[pass->reads[r].plane], p);
      for (int w = 0; w < pass->write_count; w++)
        extend_lifetime (&stage->scratch[pass->writes[w]], p);
    }
  for (int i = 0; i < (int) plan->planes->len; i++)
    {
      const MrPlane *plane = mr_plan_get_plane (plan, i);
      const int plan_index = mr_stage_get_plane_index (stage, i);
      const MrRect required_rect = tiling->required_rects[plan_index];

      if (planes[i].max_height == 0)
        continue;
      if (plane->role == MR_PLANE_MATERIALIZED)
        {
          tiling->materialized[plan_index].bytes =
              get_plane_bytes (plane, mr_get_padded_width (required_rect), required_rect.height);
          extend_lifetime (&tiling->materialized[plan_index], stage_index);
        }
      else
        stage->scratch[i].bytes =
            get_plane_bytes (plane, planes[i].max_width, planes[i].max_height);
      if (mr_plane_is_external (plane))
        work += extent_get_area (&planes[i]) * (double) get_plane_bytes (plane, 1, 1)
                * limits->transfer_cost;
      if (limits->is_unaliased || (plane->role == MR_PLANE_SOURCE && !limits->reads_sources_lazily))
        extend_lifetime (&stage->scratch[i], 0);
    }

  const size_t scratch_bytes = mr_arena_assign_offsets (stage->scratch, (int) plan->planes->len);
  tiling->scratch_bytes = MAX (tiling->scratch_bytes, scratch_bytes);
  tiling->worker_count = MAX (tiling->worker_count, MIN (tile_count, limits->worker_count));
  tiling->cost += work / tile_count * mr_ceil_div (tile_count, limits->worker_count);
}

MrTiling *
mr_tiling_new_at_level (const MrPlan *plan, MrRect region, int min_materialized_level,
                        const MrTilingLimits *limits, bool is_estimate)
{
  MrTiling *tiling = g_new0 (MrTiling, 1);

  tiling->plan = plan;
  tiling->is_estimate = is_estimate;
  tiling->required_rects = mr_plan_trace (plan, region);
  tiling->materialized = allocations_new (plan);
  tiling->stages = mr_stages_new (plan, tiling->required_rects,
                                  min_materialized_level ? min_materialized_level : G_MAXINT);
  for (int s = 0; s < (int) tiling->stages->len; s++)
    measure_stage (tiling, s, limits);
  tiling->materialized_bytes =
      mr_arena_assign_offsets (tiling->materialized, (int) plan->planes->len);
  tiling->cost +=
      (double) (tiling->materialized_bytes + tiling->scratch_bytes) * limits->memory_cost;
  return tiling;
}
