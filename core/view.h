/* A view is a rectangle of a plane in host or device memory. It does not own the memory. */
#pragma once

#include "core/rect.h"

/* Rows are padded outward to multiples of this many pixels, and the pixels at those multiples
 * are aligned to this many bytes, so that a kernel can load whole vectors. */
#define MR_VIEW_ALIGNMENT 16

typedef struct
{
  char *data;                         /* the top-left pixel of `rect` in channel 0 */
  int64_t row_stride, channel_stride; /* bytes */
  MrRect rect;                        /* the part that can be read or is to be written */
  int width, height;                  /* of the whole plane, whose borders are mirrored */
  int pixel_bytes;
  int channels;
} MrView;

/* Returns the address of pixel (`x`, `y`), in plane coordinates, in `channel`. It does not check
 * bounds. */
MR_INLINE char *
mr_view_get_address (const MrView *view, int channel, int x, int y)
{
  return view->data + channel * view->channel_stride + (y - view->rect.y) * view->row_stride
         + (int64_t) (x - view->rect.x) * view->pixel_bytes;
}

MR_INLINE MrView
mr_view_select_channel (const MrView *view, int channel)
{
  MrView subview = *view;

  subview.data += channel * view->channel_stride;
  subview.channels = 1;
  return subview;
}

/* Returns the part of `view` inside `rect`. Its `data` is NULL if that part is empty. */
MR_INLINE MrView
mr_view_crop (const MrView *view, MrRect rect)
{
  MrView subview = *view;

  subview.rect = mr_rect_intersect (view->rect, rect);
  subview.data = mr_rect_is_empty (subview.rect)
                     ? NULL
                     : mr_view_get_address (view, 0, subview.rect.x, subview.rect.y);
  return subview;
}

/* Maps `index` into [0, `size`) by symmetric reflection, the border rule of every filter:
 * … 1 0 | 0 1 … n-1 | n-1 n-2 … */
MR_INLINE int
mr_mirror_index (int index, int size)
{
  if ((unsigned) index < (unsigned) size)
    return index;
  index = index < 0 ? -1 - index : index;
  while (index >= 2 * size)
    index -= 2 * size;
  return index < size ? index : 2 * size - 1 - index;
}

/* Mirrors `x` at the plane's borders and clamps it to the view's rectangle. Kernels process
 * whole vectors and blocks, so they read beyond a pass's radius. Clamping keeps those reads,
 * whose results are never stored, inside the view. */
MR_INLINE int
mr_view_mirror_x (const MrView *view, int x)
{
  return mr_iclamp (mr_mirror_index (x, view->width), view->rect.x,
                    view->rect.x + view->rect.width - 1);
}

MR_INLINE int
mr_view_mirror_y (const MrView *view, int y)
{
  return mr_iclamp (mr_mirror_index (y, view->height), view->rect.y,
                    view->rect.y + view->rect.height - 1);
}
