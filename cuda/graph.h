/* A schedule as an executable CUDA graph. */
#pragma once

#include "cuda/device.h"
#include "cuda/scheduler/schedule.h"

typedef struct MrGraph MrGraph;

/* Builds the graph of `schedule` for `calls` (MrKernelArguments), which are copied. Unless it is
 * NULL, `timing_events` has two events for each launch, recorded before and after the kernel. */
MrGraph *mr_graph_new (const MrCudaDevice *device, const GArray *calls, const MrSchedule *schedule,
                       bool uses_dependent_launch, const CUevent *timing_events, GError **error);
void mr_graph_free (MrGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrGraph, mr_graph_free)

/* Replaces the kernels' arguments and grid sizes. `schedule` must have the same kernels, streams
 * and dependencies as the one that the graph was built from. */
gboolean mr_graph_update (MrGraph *graph, const GArray *calls, const MrSchedule *schedule,
                          GError **error);

/* Enqueues the graph on the device's stream, and does not wait for it. */
gboolean mr_graph_launch (const MrGraph *graph, GError **error);
