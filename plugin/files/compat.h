/* Loading and exporting, which differ between GIMP 2.10 and GIMP 3. Paths are absolute. */
#pragma once

#include "plugin/files/formats.h"
#include "plugin/gimp-compat.h"

#if GIMP_MAJOR_VERSION < 3
#define gimp_image_get_width gimp_image_width
#define gimp_image_get_height gimp_image_height
#define gimp_image_get_base_type gimp_image_base_type
#define GIMP_PRECISION_U8_NON_LINEAR GIMP_PRECISION_U8_GAMMA
#define GIMP_PRECISION_U16_NON_LINEAR GIMP_PRECISION_U16_GAMMA
#define GIMP_PRECISION_U32_NON_LINEAR GIMP_PRECISION_U32_GAMMA
#define GIMP_PRECISION_HALF_NON_LINEAR GIMP_PRECISION_HALF_GAMMA
#define GIMP_PRECISION_FLOAT_NON_LINEAR GIMP_PRECISION_FLOAT_GAMMA
#define GIMP_PRECISION_DOUBLE_NON_LINEAR GIMP_PRECISION_DOUBLE_GAMMA
#endif

/* For frames whose layer names give none. */
#define MR_DEFAULT_FRAME_DELAY_MS 100

/* These return MR_NO_IMAGE on failure; see mr_gimp_get_last_error. */
MrGimpImage mr_gimp_load_image (const char *path);

/* A copy in which each layer is a complete frame. */
MrGimpImage mr_gimp_unoptimize_animation (MrGimpImage image, MrGimpLayer any_layer);

/* May change the image's pixels. */
gboolean mr_gimp_export_image (MrGimpImage image, MrGimpLayer any_layer, const char *path,
                               int quality, gboolean is_animation);
