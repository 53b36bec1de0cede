/* Runs a plan on an open device: chooses the tiling, and submits the tiles. */
#pragma once

#include "core/backend.h"
#include "cuda/session.h"

/* Computes `region` of the plan's sink, and returns when the sink has received all of it. */
gboolean mr_cuda_execute_plan (MrCudaSession *session, const MrPlan *plan, MrRect region,
                               const MrRunContext *context, const MrRunOptions *options,
                               GError **error);
