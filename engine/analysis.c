#include "engine/analysis.h"

#include <string.h>

#include "engine/statistics-cache.h"

static void
read_block (const MrAnalysisContext *context, MrPad pad, int frame, MrRect rect,
            MrPixelBlock *block)
{
  const MrAnalyzer *analyzer = (const MrAnalyzer *) context;

  rect.y += frame * context->image->height;
  mr_read_pixel_block (&analyzer->run_context->sources[pad],
                       mr_get_pad_format (context->image, pad), rect, analyzer->isa, block);
}

static void
write_to_view (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  const MrView *view = image;

  for (int y = 0; y < rect.height; y++)
    memcpy (mr_view_get_address (view, 0, rect.x, rect.y + y), (char *) pixels + y * row_stride,
            (size_t) rect.width * view->pixel_bytes);
}

static gboolean
run_plan_into_memory (const MrAnalysisContext *context, const MrPlan *plan, void *pixels,
                      GError **error)
{
  const MrAnalyzer *analyzer = (const MrAnalyzer *) context;
  const MrPlane *sink = mr_plan_get_plane (plan, MR_SINK);
  const MrRect bounds = mr_plan_get_bounds (plan, sink->level);
  MrView view = { .data = pixels,
                  .row_stride = (int64_t) bounds.width * sink->pixel_bytes,
                  .pixel_bytes = sink->pixel_bytes };

  return analyzer->run_plan (plan, bounds, (MrPixelAccessor){ write_to_view, &view },
                             analyzer->user_data, error);
}

/* Presents one frame of a stack as a whole image. */
typedef struct
{
  const MrPixelAccessor *stack;
  int first_row;
} FrameAccessor;

static void
read_from_frame (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  const FrameAccessor *accessor = image;

  rect.y += accessor->first_row;
  accessor->stack->copy (accessor->stack->image, rect, pixels, row_stride);
}

static MrEstimates
estimate_frame (const MrAnalysisContext *context, const MrEstimator *estimator, MrPad pad,
                int frame)
{
  const MrAnalyzer *analyzer = (const MrAnalyzer *) context;
  FrameAccessor accessor = { &analyzer->run_context->sources[pad], frame * context->image->height };
  g_autoptr (MrBlockStatisticsCache) cache = mr_statistics_cache_new ();
  MrRunContext run_context = *analyzer->run_context;

  run_context.sources[MR_PAD_INPUT] = (MrPixelAccessor){ read_from_frame, &accessor };
  return mr_statistics_cache_estimate (cache, estimator, context->image, &run_context,
                                       analyzer->isa);
}

void
mr_analyzer_init (MrAnalyzer *analyzer, const MrImage *frame, const MrRunContext *run_context,
                  const MrIsa *isa, MrRunPlanFunc run_plan, void *user_data)
{
  *analyzer = (MrAnalyzer){
    .context = { .image = frame,
                 .threads = &run_context->threads,
                 .read_block = read_block,
                 .run_plan = run_plan_into_memory,
                 .estimate_frame = estimate_frame },
    .run_context = run_context,
    .isa = isa,
    .run_plan = run_plan,
    .user_data = user_data,
  };
}
