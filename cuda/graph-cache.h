/* Launches a command list's kernels, and caches their CUDA graphs.
 *
 * A schedule runs as a graph whose edges are its stream order and events. Building a graph costs
 * more than it saves in one run, so a schedule is launched directly the first time that it is seen.
 * A later schedule of the same structure only updates the arguments of the cached graph. */
#pragma once

#include "cuda/device.h"
#include "cuda/scheduler/schedule.h"

typedef struct MrGraphCache MrGraphCache;

/* `device` must outlive the cache. */
MrGraphCache *mr_graph_cache_new (const MrCudaDevice *device);
void mr_graph_cache_free (MrGraphCache *cache);

/* Schedules `calls` (MrKernelArguments) and enqueues them on the device's stream. */
gboolean mr_graph_cache_launch (MrGraphCache *cache, const GArray *calls, const MrTuning *tuning,
                                GError **error);

/* Enqueues the launches of `schedule` one by one on the device's stream, without a graph. */
gboolean mr_launch_kernels_directly (const MrCudaDevice *device, const GArray *calls,
                                     const MrSchedule *schedule, GError **error);
