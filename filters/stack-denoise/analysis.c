#include "filters/stack-denoise/analysis.h"

#include <stdlib.h>

#include "core/quantile.h"

/* Frames are duplicates if their difference has less than this fraction of their noise variance. */
#define MIN_VARIANCE_RATIO 0.03f
/* A difference with more than this multiple of their noise variance is not accepted as noise. */
#define MAX_VARIANCE_RATIO 8.0f

/* The factor on the expected variance if most of the frame changes. Part of what was measured as
 * noise is then probably change too. */
#define WIDESPREAD_CHANGE_FACTOR 0.8f

/* The variances of white noise that has the same energy in a pixel, and in the mean of a block. */
typedef struct
{
  float pixel, block;
} Variances;

/* Returns whether two frames have a similar σ. Different scenes in a stack may not. */
static bool
has_similar_noise (const MrStackAnalysis *analysis, int frame, int other_frame)
{
  const float a = mr_get_frame_analysis (analysis, frame)->noise.sigma,
              b = mr_get_frame_analysis (analysis, other_frame)->noise.sigma;

  return MAX (a, b) <= 1.5f * MIN (a, b) + 1;
}

/* Returns whether both later_frame and its predecessor have a σ similar to that of `frame`. */
static bool
pair_has_similar_noise (const MrStackAnalysis *analysis, int frame, int later_frame)
{
  return has_similar_noise (analysis, frame, later_frame - 1)
         && has_similar_noise (analysis, frame, later_frame);
}

/* Returns the noise variances of `component` (0 for luma, 1 for chroma) in target_frame.
 * Distinguishing change from noise requires them to within a few percent. Neither a user's σ nor a
 * single frame is that accurate, but the differences between frames usually are. Otherwise, the
 * differences still bound the variance in a pixel, which for a camera is far lower than at the
 * scales that `sigma` describes. */
static Variances
estimate_variances (const MrStackAnalysis *analysis, MrFrameRange window, int target_frame,
                    int component, const float *sigma)
{
  const float assumed_variance = sigma[1] * sigma[1];
  Variances variances = { assumed_variance,
                          sigma[1 + MR_STACK_BLOCK_LEVEL] * sigma[1 + MR_STACK_BLOCK_LEVEL] };
  float pixel_variances[MR_STACK_MAX_NEIGHBORS], block_variances[MR_STACK_MAX_NEIGHBORS];
  int count = 0;

  for (int frame = window.first + 1; frame < window.end; frame++)
    {
      const MrFrameDifference *difference = &mr_get_frame_analysis (analysis, frame)->difference;
      const float measured_variance = difference->pixel_variance[component],
                  max_variance = difference->max_variance[component];

      if (measured_variance > MIN_VARIANCE_RATIO * assumed_variance
          && measured_variance < MAX_VARIANCE_RATIO * assumed_variance
          && pair_has_similar_noise (analysis, target_frame, frame))
        {
          pixel_variances[count] = measured_variance;
          block_variances[count++] = difference->block_variance[component];
        }
      if (max_variance > MIN_VARIANCE_RATIO * assumed_variance)
        variances.pixel = MIN (variances.pixel, max_variance);
    }
  if (count > 0)
    variances = (Variances){ mr_select_quantile (pixel_variances, count, 0.5f),
                             mr_select_quantile (block_variances, count, 0.5f) };
  return variances;
}

static int
compare_slopes (const void *a, const void *b)
{
  const float first = ((const MrNoiseModel *) a)->slope, second = ((const MrNoiseModel *) b)->slope;

  return (first > second) - (first < second);
}

MrNoiseModel
mr_stack_select_noise_model (const MrStackAnalysis *analysis, MrFrameRange window, int frame)
{
  const MrNoiseModel frame_model = mr_get_frame_analysis (analysis, frame)->noise.model;
  MrNoiseModel models[MR_STACK_MAX_NEIGHBORS];
  int count = 0;

  for (int later_frame = window.first + 1; later_frame < window.end; later_frame++)
    if (mr_get_frame_analysis (analysis, later_frame)->difference.noise_model.slope > 0
        && pair_has_similar_noise (analysis, frame, later_frame))
      models[count++] = mr_get_frame_analysis (analysis, later_frame)->difference.noise_model;
  if (count == 0)
    return frame_model;
  qsort (models, count, sizeof models[0], compare_slopes);

  /* Texture increases the slope of the frame's own model, and scene changes increase the slopes of
   * the differences' models, so the lower slope is used. */
  const MrNoiseModel median = models[(count - 1) / 2];
  return frame_model.slope > 0 && frame_model.slope < median.slope ? frame_model : median;
}

/* Returns whether most of `frame` differs from each adjacent frame in `window`. */
static bool
has_widespread_change (const MrStackAnalysis *analysis, MrFrameRange window, int frame)
{
  return (frame == window.first
          || mr_get_frame_analysis (analysis, frame)->difference.has_widespread_change)
         && (frame + 1 == window.end
             || mr_get_frame_analysis (analysis, frame + 1)->difference.has_widespread_change);
}

/* Photon noise is independent in each channel, so chroma has as much of it as luma. */
void
mr_stack_set_expected_noise (const MrStackAnalysis *analysis, MrFrameRange window, int frame,
                             const MrDenoiseParams *denoise_params, MrNeighborParams *params)
{
  const float variance_factor =
      has_widespread_change (analysis, window, frame) ? WIDESPREAD_CHANGE_FACTOR : 1;
  const float unit_variance = 1.0f / (255 * 255);

  params->noise_model = denoise_params->noise_model;
  for (int c = 0; c < 2; c++)
    {
      const Variances noise =
          denoise_params->noise_model.slope > 0
              ? (Variances){ unit_variance, unit_variance }
              : estimate_variances (analysis, window, frame, c, denoise_params->sigma[c]);

      params->inverse_pixel_variance[c] = 1 / (variance_factor * noise.pixel);
      params->inverse_block_variance[c] =
          1 / (MR_STACK_BLOCK_SIZE * MR_STACK_BLOCK_SIZE * variance_factor * noise.block);
    }
}

static void
list_values (const void *data, MrNamedValues *values)
{
  mr_noise_estimate_list_values (&((const MrStackAnalysis *) data)->reported_noise, values);
}

void
mr_stack_analyze_frames (const MrAnalysisContext *analysis_context,
                         const MrStackDenoiseSettings *settings, MrEstimates *estimates)
{
  const MrFrameRange output_frames =
      mr_stack_get_output_frames (settings, analysis_context->first_frame);
  const int last_frame = output_frames.end - 1;
  const MrFrameRange last_window = mr_stack_get_window (settings, last_frame);
  const MrFrameRange input_frames = { mr_stack_get_window (settings, output_frames.first).first,
                                      last_window.end };
  MrStackAnalysis *analysis = MR_ESTIMATES_AS (MrStackAnalysis, estimates);

  for (int frame = MAX (input_frames.first, analysis->end); frame < input_frames.end; frame++)
    {
      const MrEstimates frame_estimates = analysis_context->estimate_frame (
          analysis_context, &mr_noise_estimator, MR_PAD_INPUT, frame);
      MrFrameAnalysis *frame_analysis = &analysis->frames[frame % MR_MAX_ANALYZED_FRAMES];

      frame_analysis->noise = *MR_GET_ESTIMATES (MrNoiseEstimate, &frame_estimates);
      analysis->end = frame + 1;
      if (frame > input_frames.first)
        frame_analysis->difference = mr_measure_frame_difference (
            analysis_context, frame,
            mr_stack_make_denoise_params (settings, &frame_analysis->noise, NULL).sigma[0][1]);
    }
  analysis->reported_noise = mr_get_frame_analysis (analysis, last_frame)->noise;
  analysis->reported_noise.model = mr_stack_select_noise_model (analysis, last_window, last_frame);
  estimates->list_values = list_values;
}
