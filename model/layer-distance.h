/* A distance between layers that predicts how well they register. It compares mean brightness first
 * and stacking order second, so an exposure bracket in any order is matched by exposure, and a
 * focus stack by depth. */
#pragma once

#include "model/layers.h"

/* Returns a matrix with the distance from layer i to layer j, in EV, at [i * layer_count + j]. The
 * distance is infinite if the layers do not overlap. Free the matrix with g_free. */
double *mr_compute_layer_distances (const MrLayers *layers);

/* Returns the index of the layer with the smallest sum of `distances` to the other layers. A tie
 * goes to the bottommost layer. */
int mr_find_medoid_layer (const double *distances, int layer_count);
