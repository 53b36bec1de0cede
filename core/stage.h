/* A stage is one pass that writes materialized planes or the sink (the root pass), together with
 * the tile-local passes that it depends on. Each stage has its own small plan, so the cost of
 * binding a tile does not grow with the size of the whole plan. */
#pragma once

#include "core/arena.h"
#include "core/plan.h"

typedef struct
{
  MrPlan *plan;          /* owned; its last pass is the root pass */
  GArray *plane_indices; /* int: for each plane, its index in the whole plan */
  GArray *pass_indices;  /* int: for each pass, its index in the whole plan */
  MrGrid tiles;          /* divides the root pass's rectangle, on its level */
  MrAllocation *scratch; /* for each plane, its part of a worker's scratch memory */
} MrStage;

/* Splits `plan` into an array of MrStage, whose `tiles` and `scratch` are not yet set.
 * Intermediate planes on `min_materialized_level` and coarser levels are materialized.
 * `required_rects` has one rectangle for each plane; a stage whose outputs are not required is
 * omitted. The caller frees the result with g_array_unref. */
GArray *mr_stages_new (const MrPlan *plan, const MrRect *required_rects,
                       int min_materialized_level);

/* The rectangles that one tile accesses, indexed like the planes and passes of the stage's plan. */
typedef struct
{
  /* The part that is written or, for a source or an earlier stage's output, read. */
  MrRect *planes;
  MrRect *passes; /* the pass's rectangle; empty if it does not run */
} MrFootprint;

/* Returns the footprint of the tile `root_rect`; release it with mr_footprint_clear. If
 * `required_rects` is NULL, the outputs cover the whole tile, whether or not they are required.
 * The widths then depend only on the tile's column and the heights only on its row, unless a
 * read uses a homography. */
MrFootprint mr_stage_trace_tile (const MrStage *stage, MrRect root_rect,
                                 const MrRect *required_rects);
void mr_footprint_clear (MrFootprint *footprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrFootprint, mr_footprint_clear)

/* Returns the rectangle that the tile with `footprint` writes in output `write_index` of `pass`. */
MrRect mr_stage_get_written_rect (const MrStage *stage, const MrFootprint *footprint, int pass,
                                  int write_index);

/* Returns the rectangle on which the root pass must run to write the required part of the
 * stage's outputs. */
MrRect mr_stage_get_root_rect (const MrStage *stage, const MrRect *required_rects);

/* Converts the index `plane` in the stage's plan to the index in the whole plan. */
static inline int
mr_stage_get_plane_index (const MrStage *stage, int plane)
{
  return g_array_index (stage->plane_indices, int, plane);
}

static inline const MrPass *
mr_stage_get_root_pass (const MrStage *stage)
{
  return mr_plan_get_pass (stage->plan, (int) stage->plan->passes->len - 1);
}
