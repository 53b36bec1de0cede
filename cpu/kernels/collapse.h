/* Collapses a pyramid of fixed-point bands for one block of its finest level. Each block expands
 * the region of every coarser level that it depends on. That repeats a little arithmetic, but no
 * collapsed level has to be stored. */
#pragma once

#include "kernel/cpu/pixels.h"

#define MR_COLLAPSE_COLUMNS MR_MAX_RUN_LENGTH
#define MR_COLLAPSE_ROWS 64

typedef struct
{
  MrRect rect; /* may extend beyond the plane, whose borders are mirrored */
  /* Holds half a block plus margins, and padding for writes of whole vectors. */
  float rows[MR_COLLAPSE_ROWS / 2 + 4][MR_COLLAPSE_COLUMNS / 2 + 4 * MR_LANE_COUNT];
} MrCollapseLevel;

typedef struct
{
  const MrView *bands;
  int band_count;
  float step;                /* the value of one fixed-point unit in `bands` */
  MrCollapseLevel levels[2]; /* indexed by the parity of the level */
} MrCollapseState;

/* Writes row `y` of `rect` on `level` to `sums`: the band plus the expansion of the collapsed
 * coarser level. */
static void
mr_collapse_row (const MrCollapseState *collapse, int level, MrRect rect, int y, void *sums)
{
  const MrCollapseLevel *coarse =
      level + 1 < collapse->band_count ? &collapse->levels[(level + 1) & 1] : NULL;
  const int count = mr_count_vectors (rect.width) * MR_LANE_COUNT;
  const float step = collapse->step;
  uint16_t scratch[MR_COLLAPSE_COLUMNS];
  float expanded[MR_COLLAPSE_COLUMNS + 4 * MR_LANE_COUNT];
  const void *coefficients =
      mr_read_run (&collapse->bands[level], 0, rect.x, y, count, sizeof (uint16_t), scratch);

  if (coarse)
    mr_expand_row (coarse->rows[(y >> 1) - coarse->rect.y],
                   coarse->rows[mr_get_far_parent_index (y) - coarse->rect.y],
                   mr_count_vectors (count / 2 + (rect.x & 1)), expanded);
  for (int i = 0; i < count; i += MR_LANE_COUNT)
    {
      const MrFloatVector coarser_sum =
          coarse ? mr_load_vector (expanded, i + (rect.x & 1)) : mr_splat (0.0f);
      mr_store_vector (sums, i, mr_from_fixed (mr_load_u16 (coefficients, i)) * step + coarser_sum);
    }
}

/* Fills the pixels of `region` outside the plane by mirroring. Expanding the coarser level would
 * give different values there. */
static void
mr_collapse_mirror_borders (const MrView *band, MrCollapseLevel *region)
{
  const MrRect rect = region->rect;
  const MrRect inside = mr_rect_intersect (rect, (MrRect){ 0, 0, band->width, band->height });
  const int left = inside.x - rect.x, right = left + inside.width - 1;
  const int top = inside.y - rect.y, bottom = top + inside.height - 1;

  for (int y = top; y <= bottom; y++)
    {
      if (left > 0)
        region->rows[y][left - 1] = region->rows[y][left];
      if (right < rect.width - 1)
        region->rows[y][right + 1] = region->rows[y][right];
    }
  if (top > 0)
    memcpy (region->rows[top - 1], region->rows[top], sizeof region->rows[0]);
  if (bottom < rect.height - 1)
    memcpy (region->rows[bottom + 1], region->rows[bottom], sizeof region->rows[0]);
}

/* Collapses every level except level 0 for `block`. mr_collapse_row then computes the rows of level
 * 0. */
static void
mr_collapse_coarse_levels (MrCollapseState *collapse, MrRect block)
{
  MrRect rects[MR_MAX_LEVELS] = { block };

  for (int level = 1; level < collapse->band_count; level++)
    rects[level] = mr_get_parent_rect (rects[level - 1]);
  for (int level = collapse->band_count - 1; level > 0; level--)
    {
      MrCollapseLevel *region = &collapse->levels[level & 1];

      region->rect = rects[level];
      for (int y = 0; y < region->rect.height; y++)
        mr_collapse_row (collapse, level, region->rect, region->rect.y + y, region->rows[y]);
      mr_collapse_mirror_borders (&collapse->bands[level], region);
    }
}
