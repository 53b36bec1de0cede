/*  frame ─ weigh ─ level 1 ─ reduce ─ level 2 ─ …      for each frame
 *    │                │                  │
 *  merge ────────── merge ──────────── merge ─── …      a few frames at a time, into sums;
 *    │                                                   the last also collapses
 *  sink
 *
 * Weights are normalized on each level, so the frames' pyramids are independent. */
#include "filters/fuse/fuse.h"

#include <float.h>
#include <math.h>

#include "filters/common/gaussian-pyramid.h"
#include "filters/fuse/kernels.h"
#include "filters/fuse/params.h"

/* Limited by the reads of a pass: three for each frame, one for the sums and one for the result. */
#define FRAMES_PER_MERGE ((MR_MAX_READS - 2) / 3)

/* The number of MrFuseSums channels that exist only on level 0. */
#define FINEST_SUM_CHANNELS 3

#define EXPOSURE_SIGMA 0.2
#define EXPOSURE_MAX_TOP_SIDE 8

/* The exponent of the band energy. It is high enough to select only the sharpest frame, while
 * equally sharp frames are still averaged, which reduces their noise. */
#define FOCUS_POWER 4.0f
#define FOCUS_LEVEL_COUNT 7

typedef struct
{
  int levels[MR_MAX_PYRAMID_LEVELS]; /* plane indices; levels[0] is the source */
} FramePyramid;

static MrFrameCounts
count_frames (const void *data)
{
  const MrFuseSettings *settings = data;

  return (MrFrameCounts){ settings->frames, 1, 1 };
}

static bool
is_neutral (const void *data)
{
  return count_frames (data).input == 1;
}

static MrFuseParams
choose_params (const MrFuseSettings *settings, const MrFormat *format)
{
  if (settings->is_focus)
    return (MrFuseParams){ .contrast = FOCUS_POWER,
                           .ceiling = FLT_MAX,
                           .penalizes_invalid_pixels = mr_format_is_weighted (format) };
  /* Saturation and contrast are standard deviations. The kernels compute variances, so the
   * exponents are halved. */
  return (MrFuseParams){ .optimum = (float) settings->brightness,
                         .exposedness = (float) (-0.5 / (EXPOSURE_SIGMA * EXPOSURE_SIGMA * G_LN2)),
                         .saturation = (float) settings->saturation / 2,
                         .contrast = (float) settings->contrast / 2,
                         .ceiling = 1 };
}

static int
count_levels (const MrPlan *plan, const MrFuseSettings *settings)
{
  const int requested = settings->levels > 0 ? settings->levels
                        : settings->is_focus ? FOCUS_LEVEL_COUNT
                                             : mr_count_levels (plan, EXPOSURE_MAX_TOP_SIDE);

  return MIN (requested, mr_count_levels (plan, 1));
}

static FramePyramid
add_frame_pyramid (MrPlan *plan, int index, int level_count, const MrFuseParams *params)
{
  const MrFormat *format = &plan->image.format;
  const bool is_weighted = mr_format_is_weighted (format);
  FramePyramid frame = { { index == 0 ? MR_INPUT
                                      : mr_plan_add_source (plan, MR_PAD_INPUT, index, 1) } };

  if (level_count == 1)
    return frame;

  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_fuse_weigh, 1);
  frame.levels[1] = mr_plan_add_plane (plan, 1, sizeof (float), format->colors + 1 + is_weighted);
  *MR_PARAMS_AS (MrFuseParams, pass) = *params;
  mr_pass_add_read (pass, frame.levels[0], 1);
  mr_pass_add_write (pass, frame.levels[1]);
  mr_add_gaussian_pyramid (plan, is_weighted ? format->colors : 0, level_count - 1,
                           frame.levels + 1);
  return frame;
}

/* Returns the index of a plane with the energy of the band at `level`, averaged by one
 * reduction. */
static int
add_energy_pass (MrPlan *plan, const FramePyramid *frame, int level)
{
  const int energy = mr_plan_add_plane (plan, level + 1, sizeof (float), 1);
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_band_energy, level + 1);

  /* Materializing this plane would take an additional sweep over the frame. */
  mr_plan_mark_recomputed (plan, energy);
  mr_pass_set_read (pass, MR_BAND_ENERGY_READ_LEVEL, frame->levels[level], 1);
  mr_pass_set_read (pass, MR_BAND_ENERGY_READ_COARSER, frame->levels[level + 1], 1);
  mr_pass_add_write (pass, energy);
  return energy;
}

/* Adds the pass that merges `frames` at `level`. `merged` holds a plane index for each level: 0 at
 * first, then the partial sums, and the result after the last merge. */
static void
add_merge_pass (MrPlan *plan, const FramePyramid *frames, int frame_count, int level,
                MrFuseParams params, int *merged)
{
  const int color_count = plan->image.format.colors;
  int energies[FRAMES_PER_MERGE] = { 0 };

  params.has_sums = merged[level] != 0;
  params.has_result = params.is_last && params.has_coarser;
  params.has_energy = params.contrast > 0 && params.has_coarser;
  for (int f = 0; f < frame_count && params.has_energy; f++)
    energies[f] = add_energy_pass (plan, &frames[f], level);

  MrPass *pass =
      mr_plan_add_pass (plan, level ? &mr_kernel_fuse_level : &mr_kernel_fuse_pixels, level);
  *MR_PARAMS_AS (MrFuseParams, pass) = params;
  pass->repeat_count = frame_count;
  if (params.has_sums)
    mr_pass_set_read (pass, MR_FUSE_READ_SUMS, merged[level], 0);
  if (params.has_result)
    mr_pass_set_read (pass, mr_fuse_get_result_read_index (&params), merged[level + 1], 1);
  for (int f = 0; f < frame_count; f++)
    {
      const int index = mr_fuse_get_frame_read_index (&params, f);

      mr_pass_set_read (pass, index + MR_FUSE_FRAME_READ_LEVEL, frames[f].levels[level], 0);
      if (params.has_coarser)
        mr_pass_set_read (pass, index + MR_FUSE_FRAME_READ_COARSER, frames[f].levels[level + 1], 1);
      if (params.has_energy)
        mr_pass_set_read (pass, index + MR_FUSE_FRAME_READ_ENERGY, energies[f], 1);
    }
  if (params.is_last)
    merged[level] = level ? mr_plan_add_plane (plan, level, sizeof (float), color_count) : MR_SINK;
  else
    merged[level] = mr_plan_add_plane (plan, level, sizeof (float),
                                       1 + color_count + (level == 0 ? FINEST_SUM_CHANNELS : 0));
  mr_pass_add_write (pass, merged[level]);
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates G_GNUC_UNUSED)
{
  const MrFuseSettings *settings = data;
  const int level_count = count_levels (plan, settings);
  MrFuseParams params = choose_params (settings, &plan->image.format);
  int merged[MR_MAX_PYRAMID_LEVELS] = { 0 };

  /* Frames are merged in reverse order, so that the last pass has the first frame's pixel to write
   * where every frame is transparent. */
  for (int remaining_count = settings->frames; remaining_count > 0;)
    {
      const int frame_count = MIN (remaining_count, FRAMES_PER_MERGE);
      FramePyramid frames[FRAMES_PER_MERGE];

      for (int f = 0; f < frame_count; f++)
        frames[f] = add_frame_pyramid (plan, --remaining_count, level_count, &params);
      params.is_last = remaining_count == 0;
      for (int level = level_count - 1; level >= 0; level--)
        {
          params.has_coarser = level + 1 < level_count;
          add_merge_pass (plan, frames, frame_count, level, params, merged);
        }
    }
}

const MrFilter mr_fuse = {
  .name = "fuse",
  .inputs = MR_INPUTS_FRAME_STACK,
  .is_global = true,
  .count_frames = count_frames,
  .is_neutral = is_neutral,
  .build = build_plan,
};
