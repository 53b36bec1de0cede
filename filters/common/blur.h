/* The pass that blurs a float plane. */
#pragma once

#include "core/plan.h"

/* Adds a pass that blurs `plane` with 2 · `radius` + 1 binomial taps, and returns the index of the
 * blurred plane. `radius` is 2 to 4 pixels. */
int mr_add_blur_pass (MrPlan *plan, int plane, int radius);
