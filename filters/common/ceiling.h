/* The upper limit of a rolloff; see rolloff.h. */
#pragma once

#include "core/portable.h"

typedef struct
{
  float white;        /* what values below it approach */
  float min_headroom; /* lets scene-linear values near `white` cross it; 0 for other images */
} MrCeiling;

MR_INLINE MrCeiling
mr_get_display_ceiling (void)
{
  const MrCeiling ceiling = { 1.0f, 0.0f };

  return ceiling;
}
