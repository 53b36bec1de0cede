/* The policy of the `auto` device preference: select the back end that would finish first. */
#pragma once

#include "core/backend.h"

typedef struct
{
  bool should_try_gpu;
  const char *reason; /* a static, translated string for the report */
} MrDeviceSelection;

/* Compares the estimates of `cpu` and `gpu` for `region` of the plan's sink. Once `gpu` would have
 * saved more time over successive runs than it takes to start, starts it in the background.
 * The start-up time is divided among run_count runs, which is 0 if unknown. */
MrDeviceSelection mr_select_device (MrBackend cpu, MrBackend gpu, const MrPlan *plan, MrRect region,
                                    int thread_count, guint run_count);
