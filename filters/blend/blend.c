/*  input, aux, mask ─ difference ─ level 1 ─ reduce ─ level 2 ─ …
 *         │                           │                  │
 *       pixels ───────────────────── band ───────────── band ─── …
 *         │
 *       sink
 *
 * Beyond the overlap the difference is filled in from its surroundings, so the transition may be
 * wider than the overlap. Without a mask, a filled pyramid of each image's exclusive coverage
 * determines the seam. */
#include "filters/blend/blend.h"

#include "filters/blend/kernels.h"
#include "filters/blend/params.h"
#include "filters/common/gaussian-pyramid.h"
#include "filters/common/tonal-range.h"

/* With this size of the coarsest level, the widest transition spans about a third of the image's
 * longer side. */
#define MAX_TOP_SIDE 16

typedef struct
{
  MrBlendParams params;
  int aux, mask;
  int sides, mean_side; /* the coverage planes: level 1, and its mean as one pixel */
} BlendInputs;

static MrPass *
add_pixel_pass (MrPlan *plan, const MrKernel *kernel, const BlendInputs *inputs, int result_plane)
{
  const int level = mr_plan_get_plane (plan, result_plane)->level, radius = level > 0;
  MrPass *pass = mr_plan_add_pass (plan, kernel, level);

  *MR_PARAMS_AS (MrBlendParams, pass) = inputs->params;
  mr_pass_set_read (pass, MR_BLEND_READ_INPUT, MR_INPUT, radius);
  mr_pass_set_read (pass, MR_BLEND_READ_AUX, inputs->aux, radius);
  if (inputs->mask)
    mr_pass_set_read (pass, MR_BLEND_READ_MASK, inputs->mask, radius);
  if (inputs->params.has_seam)
    {
      mr_pass_set_read (pass, MR_BLEND_READ_SIDES, inputs->sides, 1);
      mr_pass_set_read (pass, MR_BLEND_READ_MEAN_SIDE, inputs->mean_side, 0);
    }
  mr_pass_add_write (pass, result_plane);
  return pass;
}

static void
add_seam_passes (MrPlan *plan, BlendInputs *inputs)
{
  const int level_count = MAX (mr_count_levels (plan, 1), 2);
  int levels[MR_MAX_PYRAMID_LEVELS] = { 0, mr_plan_add_plane (plan, 1, sizeof (float), 3) };

  add_pixel_pass (plan, &mr_kernel_blend_sides, inputs, levels[1]);
  mr_add_gaussian_pyramid (plan, 1, level_count - 1, levels + 1);
  inputs->params.has_seam = true;
  inputs->sides = levels[1];
  inputs->mean_side = levels[level_count - 1];
}

/* Sets `estimates` to the tonal range of whichever image has the higher peak. */
static gboolean
analyze_inputs (const MrAnalysisContext *context, const void *settings G_GNUC_UNUSED,
                MrEstimates *estimates, GError **error G_GNUC_UNUSED)
{
  if (!mr_format_is_floating (&context->image->format))
    return TRUE;

  const MrEstimates input =
      context->estimate_frame (context, &mr_tonal_range_estimator, MR_PAD_INPUT, 0);
  const MrEstimates aux =
      context->estimate_frame (context, &mr_tonal_range_estimator, MR_PAD_AUX, 0);
  const bool is_aux_brighter =
      MR_GET_ESTIMATES (MrTonalRange, &aux)->peak > MR_GET_ESTIMATES (MrTonalRange, &input)->peak;

  *estimates = is_aux_brighter ? aux : input;
  return TRUE;
}

/* In scene-linear images the transition must be free to take a pixel across white, by up to half of
 * the images' difference. A rolloff there would leave a step at the seam. */
static MrCeiling
choose_ceiling (const MrEstimates *estimates)
{
  const float excess = MAX (MR_GET_ESTIMATES (MrTonalRange, estimates)->peak - 1, 0);

  return (MrCeiling){ .white = 1, .min_headroom = 4 * excess };
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates)
{
  const MrBlendSettings *settings = data;
  const MrFormat *format = &plan->image.format;
  const bool is_weighted = mr_format_is_weighted (format);
  const int level_count = settings->levels > 0 ? MIN (settings->levels, mr_count_levels (plan, 1))
                                               : mr_count_levels (plan, MAX_TOP_SIDE);
  BlendInputs inputs = { .params.mask = plan->image.mask,
                         .params.ceiling = choose_ceiling (estimates),
                         .aux = mr_plan_add_source (plan, MR_PAD_AUX, 0, 1) };
  int levels[MR_MAX_PYRAMID_LEVELS] = { 0 };
  int result_plane = 0;

  if (plan->image.mask.colors > 0)
    inputs.mask = mr_plan_add_source (plan, MR_PAD_MASK, 0, 1);
  else if (format->has_alpha)
    add_seam_passes (plan, &inputs);
  if (level_count > 1)
    {
      levels[1] = mr_plan_add_plane (plan, 1, sizeof (float), format->colors + 1 + is_weighted);
      add_pixel_pass (plan, &mr_kernel_blend_difference, &inputs, levels[1]);
      mr_add_gaussian_pyramid (plan, is_weighted ? format->colors : 0, level_count - 1, levels + 1);
    }
  for (int level = level_count - 1; level >= 0; level--)
    {
      const int coarser_result = result_plane;
      MrPass *pass = NULL;

      if (level == 0)
        pass = add_pixel_pass (plan, &mr_kernel_blend_pixels, &inputs, MR_SINK);
      else
        {
          result_plane = mr_plan_add_plane (plan, level, sizeof (float), format->colors);
          pass = mr_plan_add_pass (plan, &mr_kernel_blend_level, level);
          mr_pass_set_read (pass, MR_BLEND_LEVEL_READ_LEVEL, levels[level], 0);
          mr_pass_add_write (pass, result_plane);
        }
      if (coarser_result)
        {
          const int index = level == 0 ? mr_blend_get_coarser_read_index (&inputs.params)
                                       : MR_BLEND_LEVEL_READ_COARSER;

          mr_pass_set_read (pass, index + MR_BLEND_COARSER_LEVEL, levels[level + 1], 1);
          mr_pass_set_read (pass, index + MR_BLEND_COARSER_RESULT, coarser_result, 1);
        }
    }
}

const MrFilter mr_blend = {
  .name = "blend",
  .inputs = MR_INPUTS_MASKED_PAIR,
  .is_global = true,
  .analyze_inputs = analyze_inputs,
  .build = build_plan,
};
