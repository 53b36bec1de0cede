/* The autotuner. The cost model ranks each group of candidates, and only the best few are timed. */
#pragma once

#include "tools/multires/workload.h"

typedef struct
{
  int timed_count; /* the number of candidates that were timed */
  double speedup;  /* of the chosen candidate over the default */
} MrTuningResult;

/* Each function below starts from `tuning`, updates its own fields of it for `filter`, and fills
 * `result`. It returns FALSE and sets `error` if a workload cannot be built or run. */

/* Tunes the block height and the stream count. If `exhaustive` is true, every candidate is
 * timed. */
gboolean mr_tune_kernels (const char *filter, const MrGpuProperties *gpu, bool exhaustive,
                          MrTuning *tuning, MrTuningResult *result, GError **error);

/* Tunes the strip count. */
gboolean mr_tune_strips (const char *filter, const MrGpuProperties *gpu, MrTuning *tuning,
                         MrTuningResult *result, GError **error);

/* Tunes the CPU's maximum tile size. */
gboolean mr_tune_tiles (const char *filter, MrTuning *tuning, MrTuningResult *result,
                        GError **error);
