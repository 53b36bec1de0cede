/* The range compression that the luma kernel and the host code both apply before comparing
 * frames. */
#pragma once

#include "kernel/pixel.h"

/* Compresses a perceptual `value` logarithmically above 1 (white), and clamps it at -0.25, so that
 * a bright light source or a defective pixel does not dominate the comparison. */
MR_INLINE MrFloatVector
mr_align_compress_range (MrFloatVector value)
{
  return mr_clamp (value, -0.25f, 1.0f) + 0.5f * mr_log2 (mr_max (value, mr_splat (1.0f)));
}
