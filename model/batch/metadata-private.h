/* What the files that implement metadata.h share. */
#pragma once

#include "model/batch/codec.h"
#include "model/batch/exiv2.h"

struct MrMetadata
{
  GExiv2Metadata *tags;
  GString *comment;
  MrMetadataBlocks stale_blocks;
  gboolean is_damaged;    /* Exiv2 would drop a part that it could not parse */
  gboolean uses_raw_exif; /* a JPEG's EXIF block has a maker note, and is copied */
  int orientation;        /* the input's EXIF value */
  const char *geometry_standard;
  int input_width, input_height;
  const MrCodec *output_codec;
};

static inline gboolean
mr_metadata_has_tag (const MrMetadata *metadata, const char *key)
{
  return gexiv2_metadata_try_has_tag (metadata->tags, key, NULL);
}

static inline long
mr_metadata_get_integer (const MrMetadata *metadata, const char *key)
{
  return gexiv2_metadata_try_get_tag_long (metadata->tags, key, NULL);
}

/* Returns FALSE. */
gboolean mr_set_damaged_metadata_error (GError **error);
