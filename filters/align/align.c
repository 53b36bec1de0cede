#include "filters/align/align.h"

#include "filters/align/estimate.h"
#include "filters/align/kernels.h"
#include "filters/align/params.h"

static void
list_values (const void *data, MrNamedValues *values)
{
  static const char *const names[9] = { "h11", "h12", "h13", "h21", "h22",
                                        "h23", "h31", "h32", "h33" };
  const MrAlignmentEstimate *estimate = data;

  for (int i = 0; i < 9; i++)
    mr_named_values_append (values, names[i], estimate->homography[i]);
  mr_named_values_append (values, "error", estimate->error);
  mr_named_values_append (values, "agreement", estimate->agreement);
}

MrEstimates
mr_align_create_estimates (const MrHomography *homography, double error, double agreement)
{
  MrEstimates estimates = { .list_values = list_values };
  MrAlignmentEstimate *estimate = MR_ESTIMATES_AS (MrAlignmentEstimate, &estimates);

  for (int i = 0; i < 9; i++)
    estimate->homography[i] = (float) homography->h[i];
  estimate->error = (float) error;
  estimate->agreement = (float) agreement;
  return estimates;
}

MrHomography
mr_align_get_homography (const MrEstimates *estimates)
{
  MrHomography homography = { { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };

  if (!mr_estimates_is_empty (estimates))
    for (int i = 0; i < 9; i++)
      homography.h[i] = MR_GET_ESTIMATES (MrAlignmentEstimate, estimates)->homography[i];
  return homography;
}

static gboolean
analyze_inputs (const MrAnalysisContext *context, const void *settings, MrEstimates *estimates,
                GError **error)
{
  MrAlignment alignment;

  if (!mr_align_register_frames (context, ((const MrAlignSettings *) settings)->model, &alignment,
                                 error))
    return FALSE;
  *estimates =
      mr_align_create_estimates (&alignment.transform, alignment.error, alignment.inlier_fraction);
  return TRUE;
}

/* The transform is an integer shift if it differs from the identity only by integers in its
 * translation column. */
static MrResampleParams
create_resample_params (const MrHomography *homography)
{
  MrResampleParams params = { .is_integer_shift = true };

  for (int i = 0; i < 8; i++)
    {
      const float delta = params.matrix_delta[i] = (float) (homography->h[i] - (i % 4 == 0));

      params.is_integer_shift &= delta == (i % 3 == 2 ? roundf (delta) : 0);
    }
  return params;
}

static void
build_plan (MrPlan *plan, const void *settings G_GNUC_UNUSED, const MrEstimates *estimates)
{
  const MrFormat *format = &plan->image.format;
  const MrHomography homography = mr_align_get_homography (estimates);
  const int unpacked =
      mr_plan_add_plane (plan, 0, sizeof (float), format->colors + mr_format_is_weighted (format));
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_resample_unpack, 0);

  mr_plan_mark_recomputed (plan, unpacked);
  *MR_PARAMS_AS (MrResampleParams, pass) = create_resample_params (&homography);
  mr_pass_add_read (pass, MR_INPUT, 0);
  mr_pass_add_write (pass, unpacked);

  pass = mr_plan_add_pass (plan, &mr_kernel_resample, 0);
  *MR_PARAMS_AS (MrResampleParams, pass) = create_resample_params (&homography);
  for (int i = 0; i < 9; i++)
    pass->homography[i] = homography.h[i];
  mr_pass_add_read (pass, unpacked, MR_RESAMPLE_TAP_COUNT - 1 - MR_RESAMPLE_TAPS_BEFORE)
      ->uses_homography = true;
  mr_pass_add_write (pass, MR_SINK);
}

const MrFilter mr_align = {
  .name = "align",
  .inputs = MR_INPUTS_PAIR,
  .adds_alpha = true,
  .is_global = true,
  .analyze_inputs = analyze_inputs,
  .build = build_plan,
};
