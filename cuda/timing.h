/* Times a run's kernels while their data is in device memory, for the tuner, `multires explain` and
 * the benchmarks. The engine reaches it only through an MrProfiler, so the GEGL module does not
 * link it. All times are in seconds. */
#pragma once

#include "core/backend.h"

typedef enum
{
  MR_LAUNCH_SCHEDULED,   /* the multi-stream graph that a normal run uses */
  MR_LAUNCH_DIRECT,      /* one launch for each kernel, on one stream */
  MR_LAUNCH_SERIAL_GRAPH /* a graph of that serial order, without dependent launch */
} MrLaunchMode;

typedef struct
{
  MrLaunchMode mode;
  MrTuning tuning; /* if zeroed, the run's tuning is used */
  double seconds;  /* each tile's median time is added to this */
} MrTimingConfig;

typedef struct
{
  double isolated_seconds; /* the kernel's duration when nothing else runs on the device */
  double launch_overhead;  /* the additional time to launch a graph of it */
  double start, end;       /* from the start of one run of the schedule */
} MrCallTimes;

typedef struct
{
  int repeat_count; /* measurements for each median */
  int config_count;
  MrTimingConfig *configs;
  GArray *call_times; /* unless NULL, receives an MrCallTimes for each call of the last tile */
} MrGpuTiming;

/* Returns a profiler that stores its results in `timing`, which must outlive the run. If `timing`
 * is NULL, the profiler is disabled. */
MrProfiler mr_gpu_timing_get_profiler (MrGpuTiming *timing);
