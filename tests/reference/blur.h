/* Double-precision blur for the reference filters. */
#pragma once

#include "tests/reference/pyramid.h"

/* Returns `plane` convolved with the binomial kernel of 2 · `radius` + 1 taps in each direction.
 * `radius` is 1 or 2, and `owner` frees the result. */
Plane plane_blur (GPtrArray *owner, const Plane *plane, int radius);
