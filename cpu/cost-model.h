/* Estimates how long a plan takes on this machine's CPU. Both functions are thread-safe. */
#pragma once

#include "core/plan.h"

/* Returns the seconds that `region` of the plan's sink takes on `thread_count` threads. */
double mr_cpu_estimate_seconds (const MrPlan *plan, MrRect region, int thread_count);

/* Scales later estimates toward `measured_seconds`, the duration of a completed run. */
void mr_cpu_calibrate_cost_model (const MrPlan *plan, MrRect region, int thread_count,
                                  double measured_seconds);
