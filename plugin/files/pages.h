/* Converts between the batch's pages and GIMP's images. */
#pragma once

#include "plugin/files/compat.h"

/* Adds a layer of what the image shows. Even a single layer may have a mask, an offset or filters.
 */
MrGimpDrawable mr_image_add_merged_layer (MrGimpImage image);

/* Copies what the image shows. An indexed image is converted to RGB. */
gboolean mr_image_read_page (MrGimpImage image, MrPage *page, GError **error);

/* `page` is gray or RGB, without extra channels. Returns MR_NO_IMAGE on failure. */
MrGimpImage mr_image_new_from_page (const MrPage *page, GError **error);

/* Transfer the samples of a gray or RGB layer without conversion. The page gets the image's
 * profile. */
gboolean mr_layer_read_page (MrGimpDrawable layer, MrPage *page, GError **error);
void mr_layer_write_page (MrGimpDrawable layer, const MrPage *page);
