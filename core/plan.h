/* A plan describes what a filter computes as a sequence of passes over planes. It owns no pixel
 * memory and is independent of the device. */
#pragma once

#include <glib.h>

#include "core/call.h"
#include "core/kernel.h"

/* Planes are identified by index. The first two are the sink and the input's first frame. */
#define MR_SINK 0
#define MR_INPUT 1

typedef enum
{
  MR_PAD_INPUT,
  MR_PAD_AUX,
  MR_PAD_MASK,
  MR_PAD_COUNT
} MrPad;

/* The inputs of a plan: the frame size in pixels, which all pads share, and their formats. */
typedef struct
{
  int width, height;
  MrFormat format;
  MrFormat mask; /* has 0 colors if there is no mask */
} MrImage;

typedef enum
{
  MR_PLANE_INTERMEDIATE,
  MR_PLANE_RECOMPUTED,   /* cheap to recompute, so never materialized */
  MR_PLANE_MATERIALIZED, /* only in a stage's plan; see stage.h */
  MR_PLANE_SOURCE,
  MR_PLANE_SINK
} MrPlaneRole;

/* In a source or the sink, each channel is one frame of interleaved pixels. */
typedef struct
{
  int level;       /* each level halves the size, rounding up */
  int pixel_bytes; /* of one channel */
  int channels;
  MrPlaneRole role;
  MrPad pad;       /* of a source */
  int first_frame; /* of a source or the sink; the caller stacks frames top to bottom */
} MrPlane;

typedef struct
{
  int plane;
  int radius;           /* the halo around the pass's rectangle, in pixels of `plane` */
  int dependent_output; /* if not 0, the only written plane that depends on this read */
  bool uses_homography; /* whether the pass's homography transforms the rectangle to read */
} MrRead;

typedef struct
{
  const MrKernel *kernel;
  int level;        /* of the kernel's output pixels; no written plane is coarser */
  int repeat_count; /* of the work per output pixel, such as once per frame; 0 means 1 */
  int read_count, write_count;
  MrRead reads[MR_MAX_READS];
  int writes[MR_MAX_WRITES];
  double homography[9]; /* row-major; maps an output (x, y, 1) with a positive denominator */
  MrParams params;
} MrPass;

typedef struct
{
  MrImage image;
  GArray *planes; /* MrPlane */
  GArray *passes; /* MrPass; each plane is written once, before it is read */
} MrPlan;

/* The new plan's sink is one frame in the sink format for `image->format`. Use mr_plan_edit_plane
 * to change it. */
MrPlan *mr_plan_new (const MrImage *image);
void mr_plan_free (MrPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPlan, mr_plan_free)

/* Returns the index of the new plane. */
int mr_plan_add_plane (MrPlan *plan, int level, int pixel_bytes, int channels);

/* Returns the index of the new plane. Its `frame_count` frames are transferred together. */
int mr_plan_add_source (MrPlan *plan, MrPad pad, int first_frame, int frame_count);

/* Returns a pass for the caller to fill in. The pointer is valid until the next pass is added. */
MrPass *mr_plan_add_pass (MrPlan *plan, const MrKernel *kernel, int level);

/* These append a read or a write, for a kernel that has only one. */
MrRead *mr_pass_add_read (MrPass *pass, int plane, int radius);
void mr_pass_add_write (MrPass *pass, int plane);

/* For a kernel that has several reads or writes, `index` is the constant by which it accesses this
 * one; see the filter's params.h. Indices must be set in ascending order without gaps, which is
 * asserted. */
MrRead *mr_pass_set_read (MrPass *pass, int index, int plane, int radius);
void mr_pass_set_write (MrPass *pass, int index, int plane);

/* Returns the rectangle of a whole frame at `level`. */
MrRect mr_plan_get_bounds (const MrPlan *plan, int level);

/* Returns the rectangle that `pass` must run on so that its writes cover `written`. Extends
 * `required`, which has one rectangle per plane, by the pixels that the pass then reads. */
MrRect mr_plan_trace_pass (const MrPlan *plan, const MrPass *pass,
                           const MrRect written[MR_MAX_WRITES], MrRect *required);

/* Returns each plane's rectangle that `region` of the sink depends on. Free with g_free. */
MrRect *mr_plan_trace (const MrPlan *plan, MrRect region);

/* Returns the number of arithmetic operations per output pixel. */
int mr_pass_count_operations (const MrPass *pass);

static inline const MrPlane *
mr_plan_get_plane (const MrPlan *plan, int index)
{
  return &g_array_index (plan->planes, MrPlane, index);
}

static inline MrPlane *
mr_plan_edit_plane (MrPlan *plan, int index)
{
  return &g_array_index (plan->planes, MrPlane, index);
}

static inline const MrPass *
mr_plan_get_pass (const MrPlan *plan, int index)
{
  return &g_array_index (plan->passes, MrPass, index);
}

/* Whether the plane's pixels come from or go to the caller. */
static inline bool
mr_plane_is_external (const MrPlane *plane)
{
  return plane->role == MR_PLANE_SOURCE || plane->role == MR_PLANE_SINK;
}

static inline const MrFormat *
mr_get_pad_format (const MrImage *image, MrPad pad)
{
  return pad == MR_PAD_MASK ? &image->mask : &image->format;
}

/* Returns `plane`. */
static inline int
mr_plan_mark_recomputed (MrPlan *plan, int plane)
{
  mr_plan_edit_plane (plan, plane)->role = MR_PLANE_RECOMPUTED;
  return plane;
}
