/* The stream scheduler: a pure function from a command list's calls and a GPU's properties to
 * streams, priorities and events. It is independent of the filters, because it derives
 * dependencies from the memory that the calls access. */
#pragma once

#include "core/tuning.h"
#include "cuda/scheduler/model.h"

/* Scheduling time is quadratic in the number of calls. A longer command list, such as that of a
 * stack with many frames, is launched directly on one stream. */
#define MR_MAX_SCHEDULED_CALLS 400

typedef struct
{
  int call_index; /* in the command list's calls */
  int stream;     /* stream 0 runs the critical path and has the highest priority */
  /* The indices of the earlier launches that this one waits for: by stream order if they are on
   * its stream, and otherwise by an event. No dependency is implied by another. */
  int dependency_count, dependencies[MR_MAX_STREAMS];
  MrGridSize grid_size;
  MrKernelCost cost;
  bool has_prologue; /* see MrKernel */
  double start, end; /* predicted seconds */
} MrScheduledLaunch;

typedef struct
{
  int stream_count;
  double seconds; /* predicted, from the launch until the host's wait returns */
  int launch_count;
  MrScheduledLaunch launches[]; /* in launch order */
} MrSchedule;

/* Schedules `calls`, an array of MrKernelArguments in an order that is valid on one stream. Free
 * the result with g_free. */
MrSchedule *mr_schedule_new (const GArray *calls, const MrGpuProperties *gpu,
                             const MrTuning *tuning);

/* Returns true if the blocks of `launch` should start while those of its dependency
 * `predecessor` are still running. */
bool mr_should_use_dependent_launch (const MrScheduledLaunch *launch,
                                     const MrScheduledLaunch *predecessor);

/* Returns true if `later` reads memory that `earlier` writes, or writes memory that `earlier`
 * reads or writes. */
bool mr_calls_conflict (const MrKernelArguments *earlier, const MrKernelArguments *later);

/* Returns a lower bound in seconds for any schedule of `calls`: the larger of their critical
 * path and their total work. `costs` has one element for each call. */
double mr_compute_schedule_lower_bound (const GArray *calls, const MrKernelCost *costs);
