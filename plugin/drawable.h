/* Reads and writes the pixels of a layer, mask or channel. */
#pragma once

#include "model/filter-graph.h"
#include "plugin/gimp-compat.h"

#define MR_INDEXED_IMAGE_MESSAGE N_ ("The image is indexed. Convert it to RGB or greyscale first")

/* Sets `error` and returns FALSE if a filter cannot be applied to `drawable`. A layer group is
 * accepted only with `as_attached_filter`. */
gboolean mr_drawable_check_filterable (MrGimpDrawable drawable, gboolean as_attached_filter,
                                       GError **error);

/* Returns the bounding box of the selection within `drawable`, in drawable coordinates; it is empty
 * if they do not intersect. Filters see only this rectangle, as they do in GIMP's own dialog. */
GeglRectangle mr_drawable_get_selected_rect (MrGimpDrawable drawable);

/* Returns the extent of `drawable` in image coordinates. */
GeglRectangle mr_drawable_get_bounds (MrGimpDrawable drawable);

/* Returns MR_NO_LAYER if `drawable` is not in a layer group. */
MrGimpLayer mr_drawable_get_parent_group (MrGimpDrawable drawable);

/* Returns TRUE if `drawable` or an ancestor group has its pixels locked or, with
 * `include_position_lock`, its position. */
gboolean mr_drawable_is_locked (MrGimpDrawable drawable, gboolean include_position_lock);

/* These return new buffers in drawable coordinates. They copy the pixels because libgimp's buffers
 * fetch tiles over the pipe that also carries progress messages, so the filters' threads must not
 * access those. */
GeglBuffer *mr_drawable_read (MrGimpDrawable drawable, const GeglRectangle *rect);
GeglBuffer *mr_drawable_read_selection (MrGimpDrawable drawable); /* NULL without a selection */

/* These work in image coordinates. mr_drawable_read_into fills the extent of `pixels`. */
GeglBuffer *mr_drawable_read_image_rect (MrGimpDrawable drawable, const GeglRectangle *rect);
GeglBuffer *mr_image_read_selection (MrGimpImage image, const GeglRectangle *rect);
void mr_drawable_read_into (MrGimpDrawable drawable, GeglBuffer *pixels);

/* Writes `pixels`, in image coordinates, to `drawable`, ignoring the selection and bypassing
 * undo. */
void mr_drawable_overwrite (MrGimpDrawable drawable, GeglBuffer *pixels);

/* Writes `result`, in drawable coordinates, to the shadow buffer. The drawable does not change
 * until mr_drawable_merge_shadow merges the selected pixels as one undo step. */
void mr_drawable_write_shadow (MrGimpDrawable drawable, GeglBuffer *result);
gboolean mr_drawable_merge_shadow (MrGimpDrawable drawable, GError **error);

/* Applies `chain` to the selected pixels of `drawable` as one undo step. On failure, the drawable
 * is unchanged. */
gboolean mr_drawable_apply_chain (MrGimpDrawable drawable, const GPtrArray *chain,
                                  MrProgressFunc progress, GError **error);

/* Returns `is_success`. If it is FALSE, sets `error` to GIMP's last PDB error. */
gboolean mr_gimp_check_result (gboolean is_success, GError **error);
