/* The multiresolution spline of Burt and Adelson (1983). */
#pragma once

#include "core/filter.h"

typedef struct
{
  int levels; /* 0 for automatic */
} MrBlendSettings;

extern const MrFilter mr_blend;
