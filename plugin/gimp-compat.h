/* The differences between GIMP 2.10 and GIMP 3, apart from procedure registration. Most libgimp
 * functions have the same name in both and differ only in their handles, which are integers in GIMP
 * 2.10 and objects in GIMP 3. */
#pragma once

#include <libgimp/gimp.h>

#if GIMP_MAJOR_VERSION >= 3
typedef GimpImage *MrGimpImage;
typedef GimpDrawable *MrGimpDrawable;
typedef GimpLayer *MrGimpLayer;
#define MR_LAYER(handle) GIMP_LAYER (handle)
#define MR_ITEM(handle) GIMP_ITEM (handle)
#define MR_DRAWABLE(handle) GIMP_DRAWABLE (handle)
#define MR_NO_LAYER NULL
#define MR_NO_IMAGE NULL
#else
typedef gint32 MrGimpImage;
typedef gint32 MrGimpDrawable;
typedef gint32 MrGimpLayer;
#define MR_LAYER(handle) (handle)
#define MR_ITEM(handle) (handle)
#define MR_DRAWABLE(handle) (handle)
#define MR_NO_LAYER (-1)
#define MR_NO_IMAGE (-1)
#define gimp_drawable_get_offsets gimp_drawable_offsets
#define gimp_drawable_get_width gimp_drawable_width
#define gimp_drawable_get_height gimp_drawable_height
#endif

/* An image without a display. With g_auto, it is deleted when its variable goes out of scope. */
typedef MrGimpImage MrTemporaryImage;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (MrTemporaryImage, gimp_image_delete, MR_NO_IMAGE)

#define MR_GIMP_HAS_EDITABLE_FILTERS (GIMP_MAJOR_VERSION >= 3)
#define MR_GIMP_HAS_NAMED_ARGUMENTS (GIMP_MAJOR_VERSION >= 3)

/* Returns the format of `drawable`, with the color space of its image. */
const Babl *mr_gimp_get_drawable_format (MrGimpDrawable drawable);

/* Returns TRUE for a link or vector layer of GIMP 3.2 that has not been rasterized. Writing to its
 * pixels would detach it from its file or path. */
gboolean mr_gimp_is_generated_layer (MrGimpDrawable drawable);

/* Returns TRUE if `drawable` supports editable (non-destructive) filters. */
gboolean mr_gimp_can_attach_filter (MrGimpDrawable drawable);

/* Appends `filter_node` to `drawable` as an editable filter, in one undo step. */
gboolean mr_gimp_attach_filter (MrGimpDrawable drawable, GeglNode *filter_node);

/* Sets `merged` to a drawable with the pixels that a newly attached filter would receive. That is
 * either `drawable` itself or a layer of the temporary image `copy`, which is created if it is
 * MR_NO_IMAGE and can be reused for other layers. Unless `may_increase_precision` is set, `merged`
 * has the precision of `drawable`. */
gboolean mr_gimp_merge_filters (MrGimpDrawable drawable, gboolean may_increase_precision,
                                MrTemporaryImage *copy, MrGimpDrawable *merged);

/* Returns a new array of the MrGimpLayers in `group`, top first. MR_NO_LAYER lists the top
 * level. */
GArray *mr_gimp_list_layers (MrGimpImage image, MrGimpLayer group);

/* Returns the error message of the last PDB call. libgimp owns the string. */
const char *mr_gimp_get_last_error (void);

void mr_gimp_init_ui (void);
