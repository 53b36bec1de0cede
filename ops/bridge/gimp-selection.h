/* The selection that GIMP 3 stores with a drawable filter.
 *
 * GIMP composites the operation's output through that mask, but whether it also crops the input
 * depends on how the filter was attached, on its index in the stack, and on the image's selection
 * at that moment. An export or a reopened XCF attaches it again, uncropped. The mask is the only
 * invariant, so an operation derives its input rectangle from it. */
#pragma once

#include <gegl.h>

/* Intersects `bounds`, in the coordinates of the input of `node`, with the bounding box of the
 * mask. Does nothing unless `node` is the operation of a GIMP filter that has a mask. */
void mr_clip_to_gimp_selection (GeglNode *node, GeglRectangle *bounds);
