#include "core/stage.h"

#include <string.h>

#define NONE (-1)

typedef struct
{
  const MrPlan *plan;
  int min_materialized_level;
  int *writers;       /* for each plane, the pass that writes it, or NONE */
  int *local_indices; /* for each plane, its index in the current stage, or NONE */
  int *last_roots;    /* for each pass, the root of the last stage that included it */
} StageBuilder;

/* Returns the role that plane `index` of the whole plan has in a stage. */
static MrPlaneRole
get_plane_role (const StageBuilder *builder, int index)
{
  const MrPlane *plane = mr_plan_get_plane (builder->plan, index);

  return plane->role == MR_PLANE_INTERMEDIATE && plane->level >= builder->min_materialized_level
             ? MR_PLANE_MATERIALIZED
             : plane->role;
}

/* Returns true if a plane with `role` is an output of a stage, which outlives the tiles that
 * write it. */
static bool
is_stage_output (MrPlaneRole role)
{
  return role == MR_PLANE_MATERIALIZED || role == MR_PLANE_SINK;
}

static int
compare_indices (const void *a, const void *b)
{
  return *(const int *) a - *(const int *) b;
}

/* Returns the sorted indices of pass `root` and of the passes that it depends on through
 * tile-local planes. */
static GArray *
collect_passes (StageBuilder *builder, int root)
{
  GArray *passes = g_array_new (FALSE, FALSE, sizeof (int));

  g_array_append_val (passes, root);
  for (guint i = 0; i < passes->len; i++)
    {
      const MrPass *pass = mr_plan_get_pass (builder->plan, g_array_index (passes, int, i));

      for (int r = 0; r < pass->read_count; r++)
        {
          const int plane = pass->reads[r].plane, writer = builder->writers[plane];

          if (writer == NONE || is_stage_output (get_plane_role (builder, plane))
              || builder->last_roots[writer] == root)
            continue;
          builder->last_roots[writer] = root;
          g_array_append_val (passes, writer);
        }
    }
  g_array_sort (passes, compare_indices);
  return passes;
}

/* Adds plane `index` of the whole plan to `stage` unless it is already there, and returns its
 * index in the stage. */
static int
add_stage_plane (StageBuilder *builder, MrStage *stage, int index)
{
  if (builder->local_indices[index] == NONE)
    {
      MrPlane plane = *mr_plan_get_plane (builder->plan, index);

      plane.role = get_plane_role (builder, index);
      builder->local_indices[index] = (int) stage->plane_indices->len;
      g_array_append_val (stage->plane_indices, index);
      g_array_append_val (stage->plan->planes, plane);
    }
  return builder->local_indices[index];
}

/* Builds the stage whose last pass is `root`, with the plane indices renumbered. */
static MrStage
build_stage (StageBuilder *builder, int root)
{
  MrStage stage = { .plan = mr_plan_new (&builder->plan->image),
                    .plane_indices = g_array_new (FALSE, FALSE, sizeof (int)),
                    .pass_indices = collect_passes (builder, root) };

  g_array_set_size (stage.plan->planes, 0);
  add_stage_plane (builder, &stage, MR_SINK);
  for (guint p = 0; p < stage.pass_indices->len; p++)
    {
      MrPass pass = *mr_plan_get_pass (builder->plan, g_array_index (stage.pass_indices, int, p));

      for (MrRead *read = pass.reads; read < pass.reads + pass.read_count; read++)
        {
          read->plane = add_stage_plane (builder, &stage, read->plane);
          read->dependent_output = add_stage_plane (builder, &stage, read->dependent_output);
        }
      for (int w = 0; w < pass.write_count; w++)
        pass.writes[w] = add_stage_plane (builder, &stage, pass.writes[w]);
      g_array_append_val (stage.plan->passes, pass);
    }
  for (int i = 0; i < (int) stage.plane_indices->len; i++)
    builder->local_indices[mr_stage_get_plane_index (&stage, i)] = NONE;
  return stage;
}

static void
clear_stage (void *data)
{
  MrStage *stage = data;

  mr_plan_free (stage->plan);
  g_array_unref (stage->plane_indices);
  g_array_unref (stage->pass_indices);
  g_free (stage->scratch);
}

/* Returns an array with one NONE for each element of `items`. */
static int *
indices_new (const GArray *items)
{
  return memset (g_new (int, items->len), NONE, items->len * sizeof (int));
}

GArray *
mr_stages_new (const MrPlan *plan, const MrRect *required_rects, int min_materialized_level)
{
  g_autofree int *writers = indices_new (plan->planes);
  g_autofree int *local_indices = indices_new (plan->planes);
  g_autofree int *last_roots = indices_new (plan->passes);
  StageBuilder builder = { plan, min_materialized_level, writers, local_indices, last_roots };
  GArray *stages = g_array_new (FALSE, FALSE, sizeof (MrStage));

  g_array_set_clear_func (stages, clear_stage);
  for (int p = 0; p < (int) plan->passes->len; p++)
    {
      const MrPass *pass = mr_plan_get_pass (plan, p);
      bool is_root = false;

      for (int w = 0; w < pass->write_count; w++)
        {
          const int plane = pass->writes[w];

          writers[plane] = p;
          is_root |= is_stage_output (get_plane_role (&builder, plane))
                     && !mr_rect_is_empty (required_rects[plane]);
        }
      if (is_root)
        g_array_append_vals (stages, (MrStage[]){ build_stage (&builder, p) }, 1);
    }
  return stages;
}

/* Only the root writes output planes, and it writes no others. */
MrRect
mr_stage_get_written_rect (const MrStage *stage, const MrFootprint *footprint, int pass,
                           int write_index)
{
  const MrPass *writer = mr_plan_get_pass (stage->plan, pass);
  const int plane = writer->writes[write_index];

  return is_stage_output (mr_plan_get_plane (stage->plan, plane)->role)
                 == (writer == mr_stage_get_root_pass (stage))
             ? footprint->planes[plane]
             : (MrRect){ 0 };
}

MrRect
mr_stage_get_root_rect (const MrStage *stage, const MrRect *required_rects)
{
  const MrPass *root = mr_stage_get_root_pass (stage);
  MrRect root_rect = { 0 };

  for (int w = 0; w < root->write_count; w++)
    {
      const MrPlane *plane = mr_plan_get_plane (stage->plan, root->writes[w]);

      if (is_stage_output (plane->role))
        root_rect = mr_rect_union (
            root_rect,
            mr_rect_to_level (required_rects[mr_stage_get_plane_index (stage, root->writes[w])],
                              plane->level, root->level));
    }
  return root_rect;
}

MrFootprint
mr_stage_trace_tile (const MrStage *stage, MrRect root_rect, const MrRect *required_rects)
{
  const MrPlan *plan = stage->plan;
  const MrPass *root = mr_stage_get_root_pass (stage);
  MrRect *rects = g_new0 (MrRect, plan->planes->len + plan->passes->len);
  const MrFootprint footprint = { rects, rects + plan->planes->len };

  for (int w = 0; w < root->write_count; w++)
    {
      const int index = root->writes[w];
      const MrPlane *plane = mr_plan_get_plane (plan, index);

      if (is_stage_output (plane->role))
        footprint.planes[index] = mr_rect_intersect (
            required_rects ? required_rects[mr_stage_get_plane_index (stage, index)]
                           : mr_plan_get_bounds (plan, plane->level),
            mr_rect_to_level (root_rect, root->level, plane->level));
    }
  for (int p = (int) plan->passes->len - 1; p >= 0; p--)
    {
      const MrPass *pass = mr_plan_get_pass (plan, p);
      MrRect written[MR_MAX_WRITES];

      for (int w = 0; w < pass->write_count; w++)
        written[w] = mr_stage_get_written_rect (stage, &footprint, p, w);
      footprint.passes[p] = mr_plan_trace_pass (plan, pass, written, footprint.planes);
    }
  return footprint;
}

void
mr_footprint_clear (MrFootprint *footprint)
{
  g_free (footprint->planes);
}
