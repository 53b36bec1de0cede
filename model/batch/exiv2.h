/* Serializes the use of Exiv2, and creates its sets of tags. */
#pragma once

#include <gexiv2/gexiv2.h>

/* Also initializes Exiv2, and resets mr_exiv2_has_lost_data. */
GMutexLocker *mr_exiv2_lock (void);

/* The caller of the next three functions holds the lock. */

/* Whether Exiv2 has logged a block of metadata that it could not decode or encode. */
gboolean mr_exiv2_has_lost_data (void);

/* NULL if Exiv2 cannot read the file. */
GExiv2Metadata *mr_exiv2_open_tags (const char *path);

/* `size` may be 0. */
GExiv2Metadata *mr_exiv2_create_tags (const void *xmp_packet, size_t size);

/* Tags for a file that Exiv2 cannot read, from an XMP packet. `size` may be 0. */
GExiv2Metadata *mr_tags_new (const void *xmp_packet, size_t size);
void mr_tags_set_tiff_text (GExiv2Metadata *tags, guint32 tiff_tag, const char *text);
