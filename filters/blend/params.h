/* What the blending kernels are told. docs/blend.md explains the method. */
#pragma once

#include "core/format.h"
#include "filters/common/ceiling.h"

typedef struct
{
  MrFormat mask;
  bool has_seam;
  MrCeiling ceiling;
} MrBlendParams;

/* Read indices of blend_sides, blend_difference and blend_pixels. A pass reads either the mask, or
 * the two seam planes if `has_seam`, or neither. */
enum
{
  MR_BLEND_READ_INPUT,
  MR_BLEND_READ_AUX,
  MR_BLEND_READ_MASK,
  MR_BLEND_READ_SIDES = MR_BLEND_READ_MASK,
  MR_BLEND_READ_MEAN_SIDE
};

/* Read indices of blend_level. */
enum
{
  MR_BLEND_LEVEL_READ_LEVEL,
  MR_BLEND_LEVEL_READ_COARSER /* optional; the first of the two coarser reads */
};

/* Offsets of the two consecutive reads from the next coarser level. */
enum
{
  MR_BLEND_COARSER_LEVEL,
  MR_BLEND_COARSER_RESULT
};

/* Returns the index of the first coarser read of blend_pixels. */
MR_INLINE int
mr_blend_get_coarser_read_index (const MrBlendParams *params)
{
  return MR_BLEND_READ_AUX + 1 + (params->mask.colors > 0) + 2 * params->has_seam;
}
