/*  level 0   source ─ components ────── blur 2                  finish ─ sink
 *                                        │ reduce                  │
 *  level 1                             blur 3 ────────────────── band 4
 *                                        │ reduce                  │
 *  level 2                             blur 4 ────────────────── band 5 …
 *
 * Band k is blur k - 1 minus blur k. The last pass computes the first three bands. A level is
 * reduced only once it is too smooth to alias. Trailing scales without an effect are omitted. */
#include "filters/wavelet-sharpen/wavelet-sharpen.h"

#include <string.h>

#include "filters/common/blur.h"
#include "filters/common/components.h"
#include "filters/common/gaussian-pyramid.h"
#include "filters/noise/estimate.h"
#include "filters/wavelet-sharpen/band-params.h"
#include "filters/wavelet-sharpen/kernels.h"

static int
count_scales (const MrSharpenSettings *settings)
{
  int count = MR_SHARPEN_SCALE_COUNT;

  while (count > 0 && settings->gains[count - 1] == 1 && settings->denoise[count - 1] == 0)
    count--;
  return settings->view ? settings->view : count;
}

static bool
is_neutral (const void *settings)
{
  return count_scales (settings) == 0;
}

static const MrEstimator *
choose_estimator (const void *data, const MrFormat *format G_GNUC_UNUSED)
{
  const MrSharpenSettings *settings = data;

  for (int s = 0; s < count_scales (settings); s++)
    if (settings->denoise[s] > 0)
      return &mr_noise_estimator;
  return NULL;
}

/* Stores the plane index of each blur in `blurs`; `blurs[0]` is the unblurred image. The last pass
 * computes blurs 1 and 2 itself, so blur 2 gets a plane only as the input of blur 3. */
static void
add_blur_passes (MrPlan *plan, int component_count, int scale_count, int *blurs)
{
  blurs[0] = mr_add_components_pass (plan, component_count);
  if (scale_count >= MR_FULL_SIZE_BAND_COUNT)
    blurs[2] = mr_add_blur_pass (plan, blurs[0], MR_SECOND_BLUR_RADIUS);
  for (int scale = MR_FULL_SIZE_BAND_COUNT; scale <= scale_count; scale++)
    {
      const int reduced = mr_add_reduce_pass (plan, blurs[scale - 1]);

      mr_plan_mark_recomputed (plan, reduced);
      blurs[scale] = mr_add_blur_pass (plan, reduced, 2);
    }
}

/* Returns the index of the plane with the summed change of the bands above level 0, or 0 if there
 * are no such bands. */
static int
add_reduced_band_passes (MrPlan *plan, MrSharpenParams params, const MrBandParams *bands,
                         int scale_count, const int *blurs)
{
  int change_plane = 0;

  for (int scale = scale_count; scale > MR_FULL_SIZE_BAND_COUNT; scale--)
    {
      const int level = scale - MR_FULL_SIZE_BAND_COUNT;
      MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_sharpen_band, level);

      params.bands[0] = bands[scale - 1];
      *MR_PARAMS_AS (MrSharpenParams, pass) = params;
      pass->repeat_count = params.component_count;
      mr_pass_set_read (pass, MR_SHARPEN_BAND_READ_BLUR, blurs[scale - 1], 0);
      mr_pass_set_read (pass, MR_SHARPEN_BAND_READ_COARSER_BLUR, blurs[scale], 1);
      if (change_plane)
        mr_pass_set_read (pass, MR_SHARPEN_BAND_READ_COARSER_CHANGE, change_plane, 1);
      change_plane = mr_plan_add_plane (plan, level, sizeof (float), params.component_count);
      mr_pass_add_write (pass, change_plane);
      if (level == 1)
        mr_plan_mark_recomputed (plan, change_plane);
    }
  return change_plane;
}

static void
build_plan (MrPlan *plan, const void *data, const MrEstimates *estimates)
{
  const MrSharpenSettings *settings = data;
  const int scale_count = count_scales (settings);
  MrSharpenParams params = { .component_count = settings->color ? plan->image.format.colors : 1,
                             .shows_on_gray = settings->view > 0,
                             .overshoot = (float) settings->overshoot };
  MrBandParams bands[MR_SHARPEN_SCALE_COUNT];
  int blurs[1 + MR_SHARPEN_SCALE_COUNT];

  mr_compute_band_params (settings, &plan->image.format, estimates, bands);
  add_blur_passes (plan, params.component_count, scale_count, blurs);

  const int change_plane = add_reduced_band_passes (plan, params, bands, scale_count, blurs);
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_sharpen_finish, 0);

  mr_pass_set_read (pass, MR_SHARPEN_READ_SOURCE, MR_INPUT, 0);
  mr_pass_set_read (pass, MR_SHARPEN_READ_IMAGE, blurs[0], MR_SECOND_BLUR_RADIUS);
  if (scale_count >= MR_FULL_SIZE_BAND_COUNT)
    mr_pass_set_read (pass, MR_SHARPEN_READ_COARSER_BLUR, blurs[MR_FULL_SIZE_BAND_COUNT], 1);
  if (change_plane)
    mr_pass_set_read (pass, MR_SHARPEN_READ_COARSER_CHANGE, change_plane, 1);
  memcpy (params.bands, bands, sizeof params.bands);
  *MR_PARAMS_AS (MrSharpenParams, pass) = params;
  mr_pass_add_write (pass, MR_SINK);
}

const MrFilter mr_wavelet_sharpen = {
  .name = "wavelet-sharpen",
  .is_neutral = is_neutral,
  .choose_estimator = choose_estimator,
  .build = build_plan,
};
