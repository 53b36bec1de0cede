/* Runs a filter: analyzes the inputs, builds the plan, and passes it to a back end. */
#pragma once

#include "core/backend.h"
#include "engine/preferences.h"
#include "engine/report.h"
#include "engine/statistics-cache.h"

/* The maximum width and height in pixels, which is also GIMP's limit. */
#define MR_MAX_IMAGE_SIDE 524288

typedef struct
{
  const MrFilter *filter;
  const void *settings;
  MrImage image; /* the input, with its frames stacked vertically */
  MrRect region; /* the part of each output frame to compute; not empty, and inside the frame */
  MrRunContext context;
  MrPreferences preferences;
  MrBlockStatisticsCache *statistics_cache; /* NULL to recompute all block statistics */
  const MrIsa *isa;                         /* NULL for the fastest ISA level */
  const MrTuning *tuning;                   /* NULL to load the cached tuning */
  MrProfiler profiler;                      /* zeroed unless the caller is measuring GPU kernels */
  guint run_count;                          /* see MR_RUN_COUNT_KEY; 0 if unknown */
} MrJob;

/* Stores the size and formats of one input frame in `frame`. Fails if an input is missing, if the
 * height is not a multiple of the frame count, or if a side exceeds MR_MAX_IMAGE_SIDE. */
gboolean mr_job_get_frame (const MrJob *job, MrImage *frame, GError **error);

/* Writes the result to the sink, which is valid only if the report's status is MR_STATUS_DONE. If
 * the GPU fails, the CPU repeats the plan. Nothing in `job` is retained. */
MrReport mr_run_job (const MrJob *job);
