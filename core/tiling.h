/* A tiling describes how a plan runs for one output region within a memory budget.
 *
 * Planes on a chosen level and all coarser ones are *materialized*: they are stored once, for
 * the whole region. Finer planes are *tile-local*: each tile computes the part that it needs,
 * including the halo, in its worker's scratch memory. Stages run in order, each tile by tile. An
 * untiled run is the case of one tile and no materialized planes, so it needs no separate code. */
#pragma once

#include "core/stage.h"

/* A back end's resource limits and cost weights. Costs are in units of one kernel operation. */
typedef struct
{
  size_t budget_bytes;
  int worker_count;            /* concurrent tiles, each with its own scratch memory */
  int tile_width, tile_height; /* the largest size to try; powers of two */
  double transfer_cost;        /* per byte read from a source or written to the sink */
  double memory_cost;          /* per byte allocated */
  double call_cost;            /* per kernel call */
  /* If true, each source is transferred just before the first call that reads it. Otherwise all
   * are transferred before the first call. */
  bool reads_sources_lazily;
  bool is_unaliased; /* if true, no two planes of a tile share memory */
} MrTilingLimits;

typedef struct
{
  const MrPlan *plan;
  /* If true, only one tile of each stage was measured, and the tiling cannot be run. */
  bool is_estimate;
  MrRect *required_rects;     /* for each plane, the part that the region depends on */
  MrAllocation *materialized; /* for each plane; unused unless it is materialized */
  GArray *stages;             /* MrStage, in execution order */
  int worker_count;
  size_t materialized_bytes, scratch_bytes; /* scratch_bytes is per worker */
  double cost;                              /* in kernel operations */
} MrTiling;

/* Returns the lowest-cost tiling of `region` that fits the budget in `limits`, or NULL with
 * MR_ERROR_MEMORY. `plan` is borrowed and must outlive the result. */
MrTiling *mr_tiling_new (const MrPlan *plan, MrRect region, const MrTilingLimits *limits,
                         GError **error);

/* Returns a tiling with one tile in which no two planes share memory, regardless of any budget. */
MrTiling *mr_tiling_new_unaliased (const MrPlan *plan, MrRect region);

/* Returns the tiling with exactly the tile size in `limits`, regardless of the budget. Intermediate
 * planes on `min_materialized_level` and coarser levels are materialized; 0 materializes none.
 * `is_estimate` is as in MrTiling. */
MrTiling *mr_tiling_new_at_level (const MrPlan *plan, MrRect region, int min_materialized_level,
                                  const MrTilingLimits *limits, bool is_estimate);

void mr_tiling_free (MrTiling *tiling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTiling, mr_tiling_free)

/* Returns the memory needed for the materialized planes and for all workers' scratch. */
size_t mr_tiling_get_bytes (const MrTiling *tiling);

static inline const MrStage *
mr_tiling_get_stage (const MrTiling *tiling, int index)
{
  return &g_array_index (tiling->stages, MrStage, index);
}

/* Returns the width of `rect` after both edges are moved outward to multiples of
 * MR_VIEW_ALIGNMENT. */
static inline int
mr_get_padded_width (MrRect rect)
{
  return mr_round_up (rect.x % MR_VIEW_ALIGNMENT + rect.width, MR_VIEW_ALIGNMENT);
}
