/* Carries EXIF, XMP, IPTC and text from an input to its output, through gexiv2. Thread-safe. */
#pragma once

#include <gexiv2/gexiv2.h>

#include "model/batch/page.h"

#define MR_KEYWORD_COMMENT "Comment"

/* An EXIF block also starts with this header. */
#define MR_TIFF_HEADER_SIZE 8

typedef enum
{
  MR_METADATA_EXIF = 1 << 0,
  MR_METADATA_XMP = 1 << 1,
  MR_METADATA_IPTC = 1 << 2,
  MR_METADATA_ALL = MR_METADATA_EXIF | MR_METADATA_XMP | MR_METADATA_IPTC
} MrMetadataBlocks;

typedef struct MrMetadata MrMetadata;
typedef struct MrImageFile MrImageFile;

/* Reads the metadata of `input`, whose first page is `page`. Sets the page's orientation, profile
 * and resolution where only the tags give them. Fails if some metadata could not be carried to
 * `output`. */
MrMetadata *mr_metadata_load (const MrImageFile *input, const MrImageFile *output, MrPage *page,
                              GError **error);
void mr_metadata_free (MrMetadata *metadata);

/* Makes the tags and raw records describe `page`, the upright first page that is about to be
 * written. */
gboolean mr_metadata_update (MrMetadata *metadata, MrPage *page, GError **error);

/* For a PNG or TIFF output, the JPEG input's updated EXIF block if it has a maker note, which Exiv2
 * might garble. Otherwise NULL. The caller owns the result. */
GBytes *mr_metadata_get_raw_exif (const MrMetadata *metadata, const MrPage *page);

/* The offsets of the raw EXIF block's subdirectories; 0 for one that is absent. */
typedef struct
{
  guint64 exif, gps;
} MrExifOffsets;

/* Makes mr_metadata_save leave byte_count bytes for the raw EXIF block ahead of a TIFF's strips. */
MrExifOffsets mr_metadata_reserve_raw_exif (MrMetadata *metadata, size_t byte_count);

/* The text for a format's comment field; may be empty. */
const char *mr_metadata_get_comment (const MrMetadata *metadata);

/* The blocks that writing the page's raw records does not store correctly. 0 without tags. */
MrMetadataBlocks mr_metadata_get_stale_blocks (const MrMetadata *metadata);

/* Adds the tags to a complete file. Exiv2 does not report a failed write, so check the file. */
gboolean mr_metadata_save (MrMetadata *metadata, const char *path, GError **error);

/* Returns the key of a descriptive EXIF or XMP tag that the file lacks or has with another value,
 * for g_free. NULL if there is none. */
char *mr_metadata_find_lost_tag (MrMetadata *metadata, const char *path);

/* Whether a PNG text chunk with this keyword holds EXIF, XMP or IPTC. */
gboolean mr_keyword_holds_tags (const char *keyword);
