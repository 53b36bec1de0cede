/* Exposure fusion (Mertens, Kautz and Van Reeth 2007) and focus stacking. */
#pragma once

#include "core/filter.h"

#define MR_MAX_FUSED_FRAMES 1000

typedef struct
{
  int frames;
  bool is_focus;
  double brightness, saturation, contrast; /* ignored if `is_focus` */
  int levels;                              /* 0 for automatic */
} MrFuseSettings;

extern const MrFilter mr_fuse;
