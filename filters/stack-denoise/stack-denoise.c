/* Builds the stack denoiser's plan, which has these passes for each frame:
 *
 *  neighbors ──┬─ compare ─ weigh ─┐
 *              ├───────────────── merge ─ levels 0 to 2 ─ shrink ─ add ─ subtract ─ sink
 *  frame ──────┤                   │ mean change            │
 *              └─ levels 3 and 4 ─ shrink ─────────────── add
 *
 * The coarsest levels come from the frame alone, so the change that merging makes to them is
 * treated as noise. Neighbors therefore cannot change the frame's color or brightness, and every
 * pass that reads them runs once, tile by tile. */
#include "filters/stack-denoise/stack-denoise.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/error.h"
#include "filters/common/gaussian-pyramid.h"
#include "filters/common/kernels.h"
#include "filters/denoise/passes.h"
#include "filters/stack-denoise/kernels.h"

#define MERGED_LEVEL_COUNT (MR_STACK_BLOCK_LEVEL + 1)

static MrFrameCounts
count_frames (const void *data)
{
  const MrStackDenoiseSettings *settings = data;

  return (MrFrameCounts){ settings->frames, settings->frame ? 1 : settings->frames,
                          MR_STACK_FRAMES_PER_PLAN };
}

/* Selecting one frame is never neutral, because a pass-through outputs the whole stack. */
static bool
is_neutral (const void *data)
{
  const MrStackDenoiseSettings *settings = data;

  return settings->frame == 0 && !settings->show_noise && settings->luma + settings->chroma == 0;
}

static gboolean
analyze_inputs (const MrAnalysisContext *analysis_context, const void *data, MrEstimates *estimates,
                GError **error)
{
  const MrStackDenoiseSettings *settings = data;

  if (settings->frame > settings->frames)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                   _ ("The value of “frame” (%d) exceeds “frames” (%d)"), settings->frame,
                   settings->frames);
      return FALSE;
    }
  mr_stack_analyze_frames (analysis_context, settings, estimates);
  return TRUE;
}

typedef struct
{
  MrPlan *plan;
  const MrStackDenoiseSettings *settings;
  const MrStackAnalysis *analysis;
  /* Each frame's plane in opponent color, indexed like analysis->frames. It is 0 until added. */
  int opponent_planes[MR_MAX_ANALYZED_FRAMES];
} PlanBuilder;

/* Returns the plane of `frame` in opponent color, and adds it to the plan on first use. */
static int
get_opponent_plane (PlanBuilder *builder, int frame)
{
  int *plane = &builder->opponent_planes[frame % MR_MAX_ANALYZED_FRAMES];

  if (!*plane)
    {
      const MrDenoiseParams denoise_params = mr_stack_make_denoise_params (
          builder->settings, &mr_get_frame_analysis (builder->analysis, frame)->noise, NULL);

      *plane = mr_add_opponent_pass (builder->plan, &denoise_params,
                                     mr_plan_add_source (builder->plan, MR_PAD_INPUT, frame, 1));
    }
  return *plane;
}

/* Returns the global shift from from_frame to to_frame, as the sum of the shifts between them. */
static MrShift
sum_global_shifts (const MrStackAnalysis *analysis, int from_frame, int to_frame)
{
  const float sign = to_frame > from_frame ? 1 : -1;
  MrShift shift = { 0, 0 };

  for (int frame = MIN (from_frame, to_frame) + 1; frame <= MAX (from_frame, to_frame); frame++)
    {
      shift.x += sign * mr_get_frame_analysis (analysis, frame)->difference.global_shift.x;
      shift.y += sign * mr_get_frame_analysis (analysis, frame)->difference.global_shift.y;
    }
  return shift;
}

typedef struct
{
  MrNeighborParams params;
  int frame_plane, neighbor_planes[MR_STACK_MAX_NEIGHBORS];
} Neighbors;

/* Returns the neighbors of `frame` by increasing distance, alternating between the two sides. */
static Neighbors
find_neighbors (PlanBuilder *builder, const MrDenoiseParams *denoise_params, int frame)
{
  const MrFrameRange window = mr_stack_get_window (builder->settings, frame);
  const bool is_gray = mr_get_frame_analysis (builder->analysis, frame)->noise.is_gray
                       || builder->plan->image.format.colors == 1;
  Neighbors neighbors = { .params.component_weights = { is_gray ? 1 : 0.5f, is_gray ? 0 : 0.25f },
                          .frame_plane = get_opponent_plane (builder, frame) };
  MrNeighborParams *params = &neighbors.params;

  for (int distance = 1; distance < window.end - window.first; distance++)
    for (int other = frame - distance; other <= frame + distance; other += 2 * distance)
      if (other >= window.first && other < window.end)
        {
          neighbors.neighbor_planes[params->neighbor_count] = get_opponent_plane (builder, other);
          params->shifts[params->neighbor_count++] =
              sum_global_shifts (builder->analysis, frame, other);
        }
  mr_stack_set_expected_noise (builder->analysis, window, frame, denoise_params, params);
  return neighbors;
}

/* Adds a pass at the block level that reads the frame and all of its neighbors. */
static MrPass *
add_neighbor_pass (MrPlan *plan, const MrKernel *kernel, const Neighbors *neighbors)
{
  /* The last block may extend past the border, and then mirrors pixels up to this far before it. */
  const int overhang = MR_STACK_BLOCK_SIZE - 1;
  MrPass *pass = mr_plan_add_pass (plan, kernel, MR_STACK_BLOCK_LEVEL);

  *MR_PARAMS_AS (MrNeighborParams, pass) = neighbors->params;
  pass->repeat_count = neighbors->params.neighbor_count;
  mr_pass_set_read (pass, MR_STACK_READ_FRAME, neighbors->frame_plane, overhang);
  for (int n = 0; n < neighbors->params.neighbor_count; n++)
    {
      const MrShift shift = neighbors->params.shifts[n];
      const int max_shift = (int) ceilf (MAX (fabsf (shift.x), fabsf (shift.y)));

      mr_pass_set_read (pass, MR_STACK_READ_FIRST_NEIGHBOR + n, neighbors->neighbor_planes[n],
                        overhang + (max_shift ? max_shift + MR_LUMA_TAP_COUNT / 2 : 0));
    }
  return pass;
}

/* Adds the passes that weight the neighbors. Returns a plane with one channel per neighbor. */
static int
add_weights (MrPlan *plan, const Neighbors *neighbors)
{
  const int neighbor_count = neighbors->params.neighbor_count;
  const int energies = mr_plan_add_plane (plan, MR_STACK_BLOCK_LEVEL, sizeof (float),
                                          mr_ceil_div (neighbor_count, 2) * MR_DETAIL_COUNT);
  const int weights =
      mr_plan_add_plane (plan, MR_STACK_BLOCK_LEVEL, sizeof (float), neighbor_count);
  const MrKernel *compare_kernel = neighbors->params.noise_model.slope > 0
                                       ? &mr_kernel_compare_photons
                                       : &mr_kernel_compare_frames;

  mr_pass_add_write (add_neighbor_pass (plan, compare_kernel, neighbors), energies);

  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_weigh_frames, MR_STACK_BLOCK_LEVEL);
  pass->repeat_count = neighbor_count;
  mr_pass_add_read (pass, energies, 2);
  mr_pass_add_write (pass, weights);
  return weights;
}

/* Returns a new plane with noise + amount · (added - subtracted), where the amount comes from
 * denoise_params. The arguments are plane indices, and `subtracted` may be 0 for none. */
static int
add_noise (MrPlan *plan, const MrDenoiseParams *denoise_params, int noise, int added,
           int subtracted)
{
  const int level = mr_plan_get_plane (plan, noise)->level;
  const int sum = mr_plan_add_plane (plan, level, sizeof (float), plan->image.format.colors);
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_add_noise, level);

  *MR_PARAMS_AS (MrAddNoiseParams, pass) =
      (MrAddNoiseParams){ { denoise_params->shrink[0].amount[0],
                            denoise_params->shrink[0].amount[1] } };
  mr_pass_set_read (pass, MR_ADD_NOISE_READ_BASE, noise, 0);
  mr_pass_set_read (pass, MR_ADD_NOISE_READ_ADDED, added, 0);
  if (subtracted)
    mr_pass_set_read (pass, MR_ADD_NOISE_READ_SUBTRACTED, subtracted, 0);
  mr_pass_add_write (pass, sum);
  return sum;
}

/* Merges the frame with its neighbors and shrinks the finest levels. Returns the plane with all the
 * noise of filled_plane, given coarse_noise, which is the noise of its unmerged levels. */
static int
add_merged_levels (MrPlan *plan, const MrDenoiseParams *denoise_params, const Neighbors *neighbors,
                   int filled_plane, int coarse_noise)
{
  const int colors = plan->image.format.colors, weights = add_weights (plan, neighbors);
  int merged[MERGED_LEVEL_COUNT] = { mr_plan_add_plane (plan, 0, sizeof (float), colors + 1) };
  const int change = mr_plan_add_plane (plan, MR_STACK_BLOCK_LEVEL, sizeof (float), colors);
  const int coarse_change = mr_plan_add_plane (plan, MERGED_LEVEL_COUNT, sizeof (float), colors);
  MrPass *pass = add_neighbor_pass (plan, &mr_kernel_merge_frames, neighbors);

  mr_pass_set_read (pass, mr_merge_get_weights_read_index (neighbors->params.neighbor_count),
                    weights, 1);
  mr_pass_set_read (pass, mr_merge_get_filled_read_index (neighbors->params.neighbor_count),
                    filled_plane, MR_STACK_BLOCK_SIZE - 1);
  mr_pass_set_write (pass, MR_MERGE_WRITE_MERGED, merged[0]);
  mr_pass_set_write (pass, MR_MERGE_WRITE_CHANGE, change);
  mr_add_gaussian_pyramid (plan, 0, MERGED_LEVEL_COUNT, merged);

  pass = mr_plan_add_pass (plan, &mr_kernel_reduce, MERGED_LEVEL_COUNT);
  mr_pass_add_read (pass, change, 1);
  mr_pass_add_write (pass, coarse_change);

  int noise = add_noise (plan, denoise_params, coarse_noise, coarse_change, 0);
  for (int level = MERGED_LEVEL_COUNT - 1; level >= 0; level--)
    noise = mr_add_shrink_pass (plan, denoise_params, merged[level], noise);
  return add_noise (plan, denoise_params, noise, filled_plane, merged[0]);
}

/* Adds all passes for `frame`, and returns the plane of its noise. */
static int
add_frame_noise (PlanBuilder *builder, const MrDenoiseParams *denoise_params, int frame)
{
  MrPlan *plan = builder->plan;
  const Neighbors neighbors = find_neighbors (builder, denoise_params, frame);
  int levels[MR_DENOISE_LEVEL_COUNT], noise = 0;

  mr_add_denoise_pyramid (plan, denoise_params, neighbors.frame_plane, levels);
  for (int level = denoise_params->level_count - 1; level >= MERGED_LEVEL_COUNT; level--)
    noise = mr_add_shrink_pass (plan, denoise_params, levels[level], noise);

  /* Materializing any of these planes would read all the neighbors a second time. */
  const int first_merged_plane = (int) plan->planes->len;
  noise = add_merged_levels (plan, denoise_params, &neighbors, levels[0], noise);
  for (int plane = first_merged_plane; plane < (int) plan->planes->len; plane++)
    mr_plan_mark_recomputed (plan, plane);
  return noise;
}

static void
build_stack_plan (MrPlan *plan, const MrStackDenoiseSettings *settings,
                  const MrStackAnalysis *analysis)
{
  const MrFrameRange output_frames =
      mr_stack_get_output_frames (settings, mr_plan_get_plane (plan, MR_SINK)->first_frame);
  const int frame_count = output_frames.end - output_frames.first;
  PlanBuilder builder = { .plan = plan, .settings = settings, .analysis = analysis };
  MrSubtractFramesParams params = { 0 };
  int noise_planes[MR_STACK_FRAMES_PER_PLAN], noise_count = 0;

  for (int i = 0; i < frame_count; i++)
    {
      const int frame = output_frames.first + i;
      const MrNoiseModel noise_model =
          mr_stack_select_noise_model (analysis, mr_stack_get_window (settings, frame), frame);
      const MrDenoiseParams denoise_params = mr_stack_make_denoise_params (
          settings, &mr_get_frame_analysis (analysis, frame)->noise, &noise_model);

      params.opponent[i] = denoise_params.opponent;
      if (denoise_params.level_count > 0)
        {
          params.noise_read_indices[i] = MR_SUBTRACT_FRAMES_READ_FIRST_NOISE + noise_count;
          noise_planes[noise_count++] = add_frame_noise (&builder, &denoise_params, frame);
        }
    }

  const int source = mr_plan_add_source (plan, MR_PAD_INPUT, output_frames.first, frame_count);
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_subtract_from_frames, 0);

  *MR_PARAMS_AS (MrSubtractFramesParams, pass) = params;
  pass->repeat_count = frame_count;
  mr_pass_set_read (pass, MR_SUBTRACT_FRAMES_READ_SOURCE, source, 0);
  for (int i = 0; i < noise_count; i++)
    mr_pass_set_read (pass, MR_SUBTRACT_FRAMES_READ_FIRST_NOISE + i, noise_planes[i], 0);
  mr_pass_add_write (pass, MR_SINK);
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates)
{
  const MrStackDenoiseSettings *settings = data;
  const MrDenoiseSettings spatial_settings = mr_stack_get_spatial_settings (settings);
  const MrStackAnalysis *analysis = MR_GET_ESTIMATES (MrStackAnalysis, estimates);

  if (settings->frames > 1)
    build_stack_plan (plan, settings, analysis);
  else
    mr_build_wavelet_denoise (plan, &spatial_settings, &analysis->reported_noise);
}

const MrFilter mr_stack_denoise = {
  .name = "stack-denoise",
  .inputs = MR_INPUTS_FRAME_STACK,
  .count_frames = count_frames,
  .is_neutral = is_neutral,
  .analyze_inputs = analyze_inputs,
  .build = build_plan,
};
