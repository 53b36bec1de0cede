#pragma once

#include <gegl.h>

/* Returns the bounding box of the nonzero pixels. It is cached on `mask` until the buffer changes.
 */
GeglRectangle mr_get_mask_bounds (GeglBuffer *mask);
