/* A filter builds a plan from its settings and from estimates of its inputs. */
#pragma once

#include "core/estimates.h"
#include "core/pixel-block.h"
#include "core/run-context.h"

/* Returns the first pixel of block `index`, of `count` blocks spread evenly over `size` pixels. It
 * is a multiple of MR_PIXEL_BLOCK_SIZE, so the block lies within one of the caller's tiles. */
int mr_get_block_start (int index, int count, int size);

/* Estimates a property of a whole image in two steps, so that after an edit only the changed blocks
 * are measured again. A block is smaller than MR_PIXEL_BLOCK_SIZE only if the image is. */
typedef struct
{
  int statistic_count; /* floats per block */
  void (*measure_block) (const MrPixelBlock *block, float *statistics);
  /* `statistics` holds `statistic_count` floats for each block. Overwrites `estimates`. */
  void (*reduce_statistics) (const float *statistics, int block_count, MrEstimates *estimates);
} MrEstimator;

/* The services that MrFilter.analyze_inputs may use. */
typedef struct MrAnalysisContext MrAnalysisContext;
struct MrAnalysisContext
{
  const MrImage *image; /* one frame */
  const MrThreads *threads;
  int first_frame; /* the first output frame of the next plan */
  /* Decodes `rect`, which lies within a frame and has sides of at most MR_PIXEL_BLOCK_SIZE. May be
   * called from any thread. */
  void (*read_block) (const MrAnalysisContext *context, MrPad pad, int frame, MrRect rect,
                      MrPixelBlock *block);
  /* Runs `plan` on either back end. `pixels` receives its whole sink, planar and without padding.
   */
  gboolean (*run_plan) (const MrAnalysisContext *context, const MrPlan *plan, void *pixels,
                        GError **error);
  /* Applies `estimator` to one frame of `pad`, without caching. */
  MrEstimates (*estimate_frame) (const MrAnalysisContext *context, const MrEstimator *estimator,
                                 MrPad pad, int frame);
};

typedef enum
{
  MR_INPUTS_SINGLE,
  MR_INPUTS_PAIR,        /* input and aux */
  MR_INPUTS_MASKED_PAIR, /* input, aux and an optional mask */
  MR_INPUTS_FRAME_STACK  /* frames stacked vertically in the input */
} MrInputKind;

typedef struct
{
  int input, output;
  int per_plan; /* the maximum number of output frames that one plan produces */
} MrFrameCounts;

typedef struct
{
  const char *name;
  MrInputKind inputs;
  bool adds_alpha; /* whether the output has alpha even if the input has none */
  /* Whether an output pixel depends on all of the input, not just on a neighborhood. */
  bool is_global;
  /* Required if `inputs` is MR_INPUTS_FRAME_STACK. */
  MrFrameCounts (*count_frames) (const void *settings);
  /* Optional. Returns whether `settings` leave the image unchanged. */
  bool (*is_neutral) (const void *settings);
  /* Optional. Returns the estimator to apply to all of the input's frames, or NULL. It is separate
   * from `analyze_inputs` because it reads no pixels: GEGL asks which input rectangle is required
   * before it renders any, and the estimator's cached statistics determine the answer. */
  const MrEstimator *(*choose_estimator) (const void *settings, const MrFormat *format);
  /* Optional. Called before each plan to update `estimates`, which holds the result of the
   * estimator or of the previous call. It may read any pixel, so the filter must be global or have
   * several inputs. Returns FALSE and sets `error` to reject the inputs. */
  gboolean (*analyze_inputs) (const MrAnalysisContext *context, const void *settings,
                              MrEstimates *estimates, GError **error);
  /* Adds the passes that produce the frames of the plan's sink. With empty `estimates`, the plan's
   * radius must be at least that with any others. */
  void (*build) (MrPlan *plan, const void *settings, const MrEstimates *estimates);
} MrFilter;

MrFrameCounts mr_filter_count_frames (const MrFilter *filter, const void *settings);
bool mr_filter_is_neutral (const MrFilter *filter, const void *settings);
const MrEstimator *mr_filter_choose_estimator (const MrFilter *filter, const void *settings,
                                               const MrFormat *format);
MrFormat mr_filter_get_sink_format (const MrFilter *filter, const MrFormat *source);

/* Returns the plan for the output frames that start at `first_frame`. Free with mr_plan_free. */
MrPlan *mr_filter_build_plan (const MrFilter *filter, const void *settings, const MrImage *image,
                              const MrEstimates *estimates, int first_frame);

/* Returns the maximum distance, in pixels, at which an input pixel affects the output. `filter`
 * must have a single input and must not be global. */
int mr_filter_get_radius (const MrFilter *filter, const void *settings, const MrFormat *format);
