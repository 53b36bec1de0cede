/* The engine's implementation of MrAnalysisContext. */
#pragma once

#include "core/filter.h"
#include "cpu/isa.h"

/* Runs `plan` on any back end, and writes `region` of its result to `sink`. */
typedef gboolean (*MrRunPlanFunc) (const MrPlan *plan, MrRect region, MrPixelAccessor sink,
                                   void *user_data, GError **error);

typedef struct
{
  MrAnalysisContext context; /* must be first: its functions cast it to MrAnalyzer */
  const MrRunContext *run_context;
  const MrIsa *isa;
  MrRunPlanFunc run_plan;
  void *user_data; /* for `run_plan` */
} MrAnalyzer;

/* `frame` describes one frame of the sources in `run_context`. All pointers are borrowed. */
void mr_analyzer_init (MrAnalyzer *analyzer, const MrImage *frame, const MrRunContext *run_context,
                       const MrIsa *isa, MrRunPlanFunc run_plan, void *user_data);
