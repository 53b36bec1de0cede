/* Collapses a pyramid of fixed-point bands. Each block expands the region of every coarser level
 * that it depends on, in shared memory. That saves one launch for each level, and no collapsed
 * level has to be stored. */
#pragma once

#include "kernel/cuda/launch.cuh"
#include "kernel/pyramid.h"

/* The number of pixel groups in a block's coarser regions: 1/4 + 1/16 + … of the block, plus
 * margins, which converge to 3×6 groups on each level. */
#define MR_COLLAPSE_MAX_GROUPS                                                                     \
  (MR_GROUP_BLOCK_WIDTH * MR_GROUP_MAX_BLOCK_HEIGHT / (3 * MR_GROUP_SIZE)                          \
   + 3 * (MR_GROUP_BLOCK_WIDTH / 2 + MR_GROUP_MAX_BLOCK_HEIGHT) + 18 * MR_MAX_LEVELS)

/* From this level on, a region is small enough for one warp, which needs no block barriers. */
#define MR_FIRST_SINGLE_WARP_LEVEL 3

typedef struct
{
  MrRect rect;        /* within the plane */
  int left;           /* the x coordinate of the first group */
  int groups_per_row; /* the row pitch, in groups */
  int offset;         /* the index of the first group in MrCollapseState.groups */
} MrCollapseLevel;

typedef struct
{
  float4 groups[MR_COLLAPSE_MAX_GROUPS];
  MrCollapseLevel levels[MR_MAX_LEVELS];
} MrCollapseState;

typedef struct
{
  const MrView *views;
  int count;
  float step; /* the value of one fixed-point unit in `views` */
} MrBands;

/* The four coarse columns that a group's expansion reads, as float indices into
 * MrCollapseState.groups for the first row of the region. */
typedef struct
{
  int index[4];
  int pitch, top, last_row;
} MrParentIndices;

/* A region is clipped only at the plane's borders, so clamping replicates the border pixels. */
MR_INLINE MrParentIndices
mr_get_group_parents (const MrCollapseLevel *coarse, int x)
{
  const MrRect rect = coarse->rect;
  MrParentIndices parents = {
    { 0 }, coarse->groups_per_row * MR_GROUP_SIZE, rect.y, rect.height - 1
  };

  MR_FOR_EACH (i, 4)
    parents.index[i] = coarse->offset * MR_GROUP_SIZE
                       + mr_iclamp (x / 2 - 1 + i, rect.x, rect.x + rect.width - 1) - coarse->left;
  return parents;
}

/* Writes one group's `band` to `sums`, plus the expansion of the collapsed coarser level if
 * `has_parents`. */
MR_INLINE void
mr_collapse_group (const MrCollapseState *collapse, bool has_parents,
                   const MrParentIndices *parents, int y, uint2 band, float step,
                   float sums[MR_GROUP_SIZE])
{
  const MrBits coefficients[MR_GROUP_SIZE] = { band.x & 0xffffu, band.x >> 16, band.y & 0xffffu,
                                               band.y >> 16 };
  const float *nearer = &collapse->groups[0].x + ((y >> 1) - parents->top) * parents->pitch;
  const float *farther =
      &collapse->groups[0].x
      + mr_iclamp (mr_get_far_parent_index (y) - parents->top, 0, parents->last_row)
            * parents->pitch;
  float column[4] = { 0, 0, 0, 0 };

  if (has_parents)
    MR_FOR_EACH (i, 4)
      column[i] = mr_apply_tent_taps (nearer[parents->index[i]], farther[parents->index[i]]);
  MR_FOR_EACH (p, MR_GROUP_SIZE)
    sums[p] = fmaf (mr_apply_tent_taps (column[1 + p / 2], column[1 + mr_get_far_parent_index (p)]),
                    MR_EXPAND_SCALE, mr_from_fixed (coefficients[p]) * step);
}

MR_INLINE int2
mr_get_group_position (const MrCollapseLevel *region, int group)
{
  const int row = (int) __fdividef ((float) group + 0.5f, (float) region->groups_per_row);

  return make_int2 (region->left + (group - row * region->groups_per_row) * MR_GROUP_SIZE,
                    region->rect.y + row);
}

/* Replaces the loaded band of `level` by the collapsed values, using `thread_count` threads. */
MR_INLINE void
mr_collapse_level (MrCollapseState *collapse, MrBands bands, int level, int thread_count)
{
  const MrCollapseLevel fine = collapse->levels[level];

#pragma unroll 1
  for (int i = threadIdx.x; i < fine.groups_per_row * fine.rect.height; i += thread_count)
    {
      const int2 position = mr_get_group_position (&fine, i);
      const MrParentIndices parents =
          mr_get_group_parents (&collapse->levels[level + 1], position.x);
      float4 *group = &collapse->groups[fine.offset + i];
      float sums[MR_GROUP_SIZE];

      mr_collapse_group (collapse, level + 1 < bands.count, &parents, position.y,
                         *(const uint2 *) group, bands.step, sums);
      *group = make_float4 (sums[0], sums[1], sums[2], sums[3]);
    }
}

/* Computes each level's region for `block`. This reads no plane, so it can run before the kernel's
 * dependencies have finished. */
MR_INLINE void
mr_collapse_init_layout (MrCollapseState *collapse, MrBands bands, MrRect block)
{
  MrCollapseLevel region = { block, 0, 0, 0 };

  if (threadIdx.x < MR_MAX_LEVELS)
    {
      for (int i = 1; i <= mr_imin (threadIdx.x, bands.count - 1); i++)
        {
          region.offset += region.groups_per_row * region.rect.height;
          region.rect = mr_rect_intersect (mr_get_parent_rect (region.rect), bands.views[i].rect);
          region.left = region.rect.x & -MR_GROUP_SIZE;
          region.groups_per_row =
              mr_ceil_div (region.rect.x + region.rect.width - region.left, MR_GROUP_SIZE);
        }
      collapse->levels[threadIdx.x] = region;
    }
  __syncthreads ();
}

/* Loads all bands before any is collapsed, so that the load latencies overlap. */
MR_INLINE void
mr_collapse_load_bands (MrCollapseState *collapse, MrBands bands, int thread_count)
{
  const MrCollapseLevel top = collapse->levels[bands.count - 1];
  const int count = top.offset + top.groups_per_row * top.rect.height, loads_in_flight = 4;

#pragma unroll 1
  for (int first = threadIdx.x, level = 1; first < count; first += loads_in_flight * thread_count)
    {
      uint2 fetched[loads_in_flight];

      MR_FOR_EACH (k, loads_in_flight)
        {
          const int i = mr_imin (first + k * thread_count, count - 1);

          while (level + 1 < bands.count && i >= collapse->levels[level + 1].offset)
            level++;
          const int2 position =
              mr_get_group_position (&collapse->levels[level], i - collapse->levels[level].offset);
          fetched[k] =
              *(const uint2 *) mr_view_get_address (&bands.views[level], 0, position.x, position.y);
        }
      MR_FOR_EACH (k, loads_in_flight)
        if (first + k * thread_count < count)
          *(uint2 *) &collapse->groups[first + k * thread_count] = fetched[k];
    }
  __syncthreads ();
}

/* Collapses every level except level 0. mr_collapse_group then computes the groups of level 0. */
MR_INLINE void
mr_collapse_coarse_levels (MrCollapseState *collapse, MrBands bands, int thread_count)
{
  mr_collapse_load_bands (collapse, bands, thread_count);
#pragma unroll 1
  for (int level = bands.count - 1; level > 0; level--)
    {
      const bool uses_single_warp = level >= MR_FIRST_SINGLE_WARP_LEVEL;

      if (!uses_single_warp || threadIdx.x < MR_CUDA_WARP_SIZE)
        mr_collapse_level (collapse, bands, level,
                           uses_single_warp ? MR_CUDA_WARP_SIZE : thread_count);
      if (level > MR_FIRST_SINGLE_WARP_LEVEL)
        __syncwarp ();
      else
        __syncthreads ();
    }
}
