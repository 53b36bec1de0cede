/* The pass that converts the input to a float plane. */
#pragma once

#include "core/plan.h"

/* Adds the pass, and returns the index of a plane with `count` perceptual color channels, or with
 * the luma if `count` is 1. For a weighted format, an additional last channel is 1 at valid pixels;
 * at invalid pixels all channels are 0. */
int mr_add_components_pass (MrPlan *plan, int count);
