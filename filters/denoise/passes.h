/* The passes that all denoisers share. */
#pragma once

#include "filters/denoise/level-params.h"

/* Adds a pass that converts the single-frame plane `source` to opponent color. Returns the index of
 * the new plane. */
int mr_add_opponent_pass (MrPlan *plan, const MrDenoiseParams *params, int source);

/* Adds a Gaussian pyramid of the color channels of the plane `opponent`, with invalid pixels
 * filled. Writes params->level_count plane indices to `level_planes`. */
void mr_add_denoise_pyramid (MrPlan *plan, const MrDenoiseParams *params, int opponent,
                             int *level_planes);

/* Adds a pass that estimates the noise in `level_plane`, and adds the expansion of the plane
 * `coarser_noise` unless that is 0. Returns the index of the new plane. If `level_plane` has a
 * channel after its colors, that channel multiplies the noise variance at each pixel. */
int mr_add_shrink_pass (MrPlan *plan, const MrDenoiseParams *params, int level_plane,
                        int coarser_noise);
