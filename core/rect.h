/* Rectangles of pixels, and how they map between pyramid levels. */
#pragma once

#include "core/portable.h"

typedef struct
{
  int x, y, width, height;
} MrRect;

/* `right` and `bottom` are exclusive. An empty result has all fields 0. */
MR_INLINE MrRect
mr_rect_from_edges (int left, int top, int right, int bottom)
{
  MrRect rect = { 0, 0, 0, 0 };

  if (right > left && bottom > top)
    {
      rect.x = left;
      rect.y = top;
      rect.width = right - left;
      rect.height = bottom - top;
    }
  return rect;
}

MR_INLINE bool
mr_rect_is_empty (MrRect rect)
{
  return rect.width <= 0 || rect.height <= 0;
}

MR_INLINE bool
mr_rect_has_column (MrRect rect, int x)
{
  return (unsigned) (x - rect.x) < (unsigned) rect.width;
}

MR_INLINE bool
mr_rect_has_row (MrRect rect, int y)
{
  return (unsigned) (y - rect.y) < (unsigned) rect.height;
}

MR_INLINE MrRect
mr_rect_intersect (MrRect a, MrRect b)
{
  return mr_rect_from_edges (mr_imax (a.x, b.x), mr_imax (a.y, b.y),
                             mr_imin (a.x + a.width, b.x + b.width),
                             mr_imin (a.y + a.height, b.y + b.height));
}

/* Returns the bounding box of `a` and `b`. An empty rectangle contributes nothing. */
MR_INLINE MrRect
mr_rect_union (MrRect a, MrRect b)
{
  if (mr_rect_is_empty (a))
    return b;
  if (mr_rect_is_empty (b))
    return a;
  return mr_rect_from_edges (mr_imin (a.x, b.x), mr_imin (a.y, b.y),
                             mr_imax (a.x + a.width, b.x + b.width),
                             mr_imax (a.y + a.height, b.y + b.height));
}

/* Moves each edge outward by `margin` pixels. An empty `rect` stays empty. */
MR_INLINE MrRect
mr_rect_grow (MrRect rect, int margin)
{
  if (mr_rect_is_empty (rect))
    return rect;
  return mr_rect_from_edges (rect.x - margin, rect.y - margin, rect.x + rect.width + margin,
                             rect.y + rect.height + margin);
}

/* Returns the smallest rectangle on `to_level` that covers `rect`, which is on `from_level`. */
MR_INLINE MrRect
mr_rect_to_level (MrRect rect, int from_level, int to_level)
{
  const int right = rect.x + rect.width, bottom = rect.y + rect.height;

  if (mr_rect_is_empty (rect))
    return rect;
  if (to_level > from_level)
    {
      const int shift = to_level - from_level;
      return mr_rect_from_edges (rect.x >> shift, rect.y >> shift, ((right - 1) >> shift) + 1,
                                 ((bottom - 1) >> shift) + 1);
    }
  const int scale = 1 << (from_level - to_level);
  return mr_rect_from_edges (rect.x * scale, rect.y * scale, right * scale, bottom * scale);
}

/* The tiles that intersect `area`, in a regular grid whose origin is (0, 0). */
typedef struct
{
  MrRect area;
  int tile_width, tile_height;
  int column_count, row_count;
} MrGrid;

MR_INLINE MrGrid
mr_make_grid (MrRect area, int tile_width, int tile_height)
{
  const MrGrid grid = { area, tile_width, tile_height,
                        mr_ceil_div (area.x + area.width, tile_width) - area.x / tile_width,
                        mr_ceil_div (area.y + area.height, tile_height) - area.y / tile_height };
  return grid;
}

MR_INLINE int
mr_grid_count_tiles (const MrGrid *grid)
{
  return grid->column_count * grid->row_count;
}

/* Returns the tile with the row-major `index`, clipped to the grid's area. */
MR_INLINE MrRect
mr_grid_get_tile (const MrGrid *grid, int index)
{
  const MrRect tile = {
    (grid->area.x / grid->tile_width + index % grid->column_count) * grid->tile_width,
    (grid->area.y / grid->tile_height + index / grid->column_count) * grid->tile_height,
    grid->tile_width, grid->tile_height
  };
  return mr_rect_intersect (tile, grid->area);
}
