#include "filters/denoise/passes.h"

#include "filters/common/gaussian-pyramid.h"
#include "filters/denoise/kernels.h"
#include "filters/noise/kernels.h"
#include "filters/noise/opponent.h"

int
mr_add_opponent_pass (MrPlan *plan, const MrDenoiseParams *params, int source)
{
  const int opponent =
      mr_plan_add_plane (plan, 0, sizeof (float), mr_count_opponent_channels (&plan->image.format));
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_opponent, 0);

  *MR_PARAMS_AS (MrOpponentParams, pass) = params->opponent;
  mr_pass_add_read (pass, source, 0);
  mr_pass_add_write (pass, opponent);
  return opponent;
}

void
mr_add_denoise_pyramid (MrPlan *plan, const MrDenoiseParams *params, int opponent,
                        int *level_planes)
{
  const MrFormat *format = &plan->image.format;

  level_planes[0] = opponent;
  mr_add_gaussian_pyramid (plan, mr_format_is_weighted (format) ? format->colors : 0,
                           params->level_count, level_planes);
}

int
mr_add_shrink_pass (MrPlan *plan, const MrDenoiseParams *params, int level_plane, int coarser_noise)
{
  const int level = mr_plan_get_plane (plan, level_plane)->level;
  const int noise = mr_plan_add_plane (plan, level, sizeof (float), plan->image.format.colors);
  MrPass *pass = mr_plan_add_pass (
      plan, params->noise_model.slope > 0 ? &mr_kernel_shrink_photons : &mr_kernel_shrink, level);

  *MR_PARAMS_AS (MrShrinkParams, pass) = params->shrink[level];
  mr_pass_set_read (pass, MR_SHRINK_READ_LEVEL, level_plane, MR_SHRINK_RADIUS);
  if (coarser_noise)
    mr_pass_set_read (pass, MR_SHRINK_READ_COARSER_NOISE, coarser_noise, 1);
  mr_pass_add_write (pass, noise);
  return noise;
}
