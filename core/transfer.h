/* Copies of pixels between the caller's images and a back end's memory. */
#pragma once

#include "core/plan.h"

/* The side of GEGL's default tiles, in pixels. Copies are fastest if they are aligned to them. */
#define MR_BUFFER_TILE_SIZE 128

/* Reads from a source image or writes to a sink image. */
typedef struct
{
  /* Copies `rect` between `image` and `pixels`, whose rows are `row_stride` bytes apart. It is
   * called from several threads concurrently. */
  void (*copy) (void *image, MrRect rect, void *pixels, int64_t row_stride);
  void *image; /* borrowed */
} MrPixelAccessor;

/* A rectangle of one frame that is copied from a source or to the sink. */
typedef struct
{
  MrView view;
  MrPad pad; /* only for a source */
  int frame;
  int plane;             /* its index in the whole plan */
  guint next_call_index; /* the first call in the command list that runs after the transfer */
} MrTransfer;

/* Copies between `view` and `frame` of the image, whose frames are stacked vertically. */
static inline void
mr_accessor_copy (const MrPixelAccessor *accessor, int frame, const MrView *view)
{
  MrRect stacked_rect = view->rect;

  stacked_rect.y += frame * view->height;
  if (!mr_rect_is_empty (stacked_rect))
    accessor->copy (accessor->image, stacked_rect, view->data, view->row_stride);
}
