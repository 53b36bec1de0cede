/* Adapts GeglBuffers and GEGL's thread pool to the engine's interfaces. */
#pragma once

#include <gegl-plugin.h>

#include "core/run-context.h"
#include "ops/bridge/conversion.h"
#include "ops/bridge/ink-model.h"

/* The positions of vertically stacked frames in a buffer. */
typedef struct
{
  GeglRectangle first_frame; /* in the coordinates of `level` */
  int level;                 /* the mipmap level; 0 is full resolution */
  int base_y;                /* the first frame's y coordinate at level 0 */
  int frame_stride;          /* the rows from one frame to the next at level 0 */
} MrFrameLayout;

/* `bounds` and `frame_height` are in pixels at level 0. A frame includes only the mipmap pixels
 * that it covers fully. The others are mixed with black or with the next frame, or are never
 * rendered. */
MrFrameLayout mr_make_frame_layout (const GeglRectangle *bounds, int frame_height, int level);

/* Converts `rect`, relative to the frame with index `frame`, to buffer coordinates. Both are at the
 * layout's mipmap level. */
GeglRectangle mr_frame_layout_map_rect (const MrFrameLayout *layout, int frame, MrRect rect);

typedef struct
{
  GeglBuffer *buffer; /* not owned; a source without one reads as zeros */
  const Babl *format; /* of the pixels that the engine reads or writes */
  MrFrameLayout layout;
  MrRowConversionFunc convert; /* set by mr_make_source_accessor and mr_make_sink_accessor */
  const MrInkModel *ink_model; /* if not NULL, converts a CMYK source to R'G'B' */
} MrBufferAccessor;

/* An accessor for writing, which also reports the operation's progress. The caller sets `accessor`
 * and zeroes the rest. */
typedef struct
{
  MrBufferAccessor accessor;
  GeglOperation *operation;
  GThread *calling_thread;
  gssize total_pixel_count, written_pixel_count;
  double reported_progress; /* from 0 to 1 */
} MrOutputAccessor;

/* The result points to `accessor`, which must outlive it. */
MrPixelAccessor mr_make_source_accessor (MrBufferAccessor *accessor);

/* The result points to `output`, which must outlive it. Progress is reported to `operation` as the
 * fraction written of `region` in `frame_count` frames. */
MrPixelAccessor mr_make_sink_accessor (MrOutputAccessor *output, GeglOperation *operation,
                                       MrRect region, int frame_count);

/* Returns GEGL's thread pool and its configured thread count. */
MrThreads mr_get_gegl_threads (void);

/* Returns the size of GEGL's tile cache in bytes. In GIMP it is a user preference; elsewhere it is
 * the memory that was free at startup. */
size_t mr_get_gegl_cache_size (void);

/* Returns the intersection of `rect` and `bounds`, relative to the origin of `bounds`. */
MrRect mr_get_relative_intersection (const GeglRectangle *rect, const GeglRectangle *bounds);

/* Converts `rect` from level 0 to the smallest rectangle that covers it at mipmap `level`. */
GeglRectangle mr_scale_rectangle_to_level (GeglRectangle rect, int level);
