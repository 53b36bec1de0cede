#include "core/filter.h"

MrFrameCounts
mr_filter_count_frames (const MrFilter *filter, const void *settings)
{
  return filter->inputs == MR_INPUTS_FRAME_STACK ? filter->count_frames (settings)
                                                 : (MrFrameCounts){ 1, 1, 1 };
}

bool
mr_filter_is_neutral (const MrFilter *filter, const void *settings)
{
  return filter->is_neutral && filter->is_neutral (settings);
}

const MrEstimator *
mr_filter_choose_estimator (const MrFilter *filter, const void *settings, const MrFormat *format)
{
  return filter->choose_estimator ? filter->choose_estimator (settings, format) : NULL;
}

MrFormat
mr_filter_get_sink_format (const MrFilter *filter, const MrFormat *source)
{
  MrFormat format_with_alpha = *source;

  format_with_alpha.has_alpha |= filter->adds_alpha;
  return mr_get_sink_format (&format_with_alpha);
}

MrPlan *
mr_filter_build_plan (const MrFilter *filter, const void *settings, const MrImage *image,
                      const MrEstimates *estimates, int first_frame)
{
  const MrFrameCounts frame_counts = mr_filter_count_frames (filter, settings);
  const MrFormat format = mr_filter_get_sink_format (filter, &image->format);
  MrPlan *plan = mr_plan_new (image);
  MrPlane *sink = mr_plan_edit_plane (plan, MR_SINK);

  sink->pixel_bytes = mr_format_get_pixel_bytes (&format);
  sink->first_frame = first_frame;
  sink->channels = MIN (frame_counts.per_plan, frame_counts.output - first_frame);
  filter->build (plan, settings, estimates);
  return plan;
}

int
mr_filter_get_radius (const MrFilter *filter, const void *settings, const MrFormat *format)
{
  /* Trace one pixel far from any border. The radius at other positions is larger by at most one
   * pixel of the coarsest level. */
  const int center = 1 << MR_MAX_LEVELS;
  const MrImage image = { .width = 2 * center, .height = 2 * center, .format = *format };
  g_autoptr (MrPlan) plan = mr_filter_build_plan (filter, settings, &image, &(MrEstimates){ 0 }, 0);
  int coarsest_level = 0;

  for (int i = 0; i < (int) plan->planes->len; i++)
    coarsest_level = MAX (coarsest_level, mr_plan_get_plane (plan, i)->level);

  g_autofree MrRect *required = mr_plan_trace (plan, (MrRect){ center, center, 1, 1 });
  return center - required[MR_INPUT].x + (1 << coarsest_level);
}

int
mr_get_block_start (int index, int count, int size)
{
  const int64_t position_count = MAX (size / MR_PIXEL_BLOCK_SIZE, 1);

  return (int) ((2 * index + 1) * position_count / (2 * (int64_t) count)) * MR_PIXEL_BLOCK_SIZE;
}
