/* Selection of the patches to register. */
#pragma once

#include "filters/align/patch.h"

/* Returns the patch in `cell` on which the two frames' gradients correlate most strongly, or the
 * central patch if `cell` leaves no choice. Both rectangles are in the coordinates of
 * context->level. */
MrRect mr_patch_select (const MrPatchContext *context, MrRect cell);
