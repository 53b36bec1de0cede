/* Small JPEG files that serve the metadata. The codec itself is mr_jpeg_codec. */
#pragma once

#include "model/batch/metadata.h"

/* Encodes a small 8-bit gray or RGB page without markers. NULL if that fails. */
GBytes *mr_jpeg_encode_thumbnail (const MrPage *page, int quality);

/* Writes a file of one pixel with `markers`, which are MrRawRecords or NULL, and saves the tags in
 * it. */
gboolean mr_jpeg_write_carrier (const char *path, const GArray *markers, MrMetadata *metadata,
                                GError **error);
