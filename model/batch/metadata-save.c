/* Stores the metadata in an output, and verifies it. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/metadata-private.h"

#define JPEG_APP1 0xe1

static gboolean
has_any_tag (const MrMetadata *metadata)
{
  return gexiv2_metadata_has_exif (metadata->tags) || gexiv2_metadata_has_xmp (metadata->tags)
         || gexiv2_metadata_has_iptc (metadata->tags);
}

GBytes *
mr_metadata_get_raw_exif (const MrMetadata *metadata, const MrPage *page)
{
  static const char prefix[] = "Exif\0";

  if (!metadata->uses_raw_exif)
    return NULL;
  for (guint i = 0; i < page->raw_records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (page->raw_records, MrRawRecord, i);
      size_t size = 0;
      const char *content = g_bytes_get_data (record->content, &size);

      if (record->id == JPEG_APP1 && size > sizeof prefix + MR_TIFF_HEADER_SIZE
          && memcmp (content, prefix, sizeof prefix) == 0)
        return g_bytes_new_from_bytes (record->content, sizeof prefix, size - sizeof prefix);
    }
  return NULL;
}

/* The padding is a tag in the EXIF subdirectory, which the raw block's will replace. */
MrExifOffsets
mr_metadata_reserve_raw_exif (MrMetadata *metadata, size_t byte_count)
{
  g_autofree char *padding = g_strnfill (byte_count, ' ');
  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();

  gexiv2_metadata_try_set_tag_string (metadata->tags, "Exif.Photo.ImageUniqueID", padding, NULL);
  return (MrExifOffsets){ mr_metadata_get_integer (metadata, "Exif.Image.ExifTag"),
                          mr_metadata_get_integer (metadata, "Exif.Image.GPSTag") };
}

const char *
mr_metadata_get_comment (const MrMetadata *metadata)
{
  return metadata->comment->str;
}

MrMetadataBlocks
mr_metadata_get_stale_blocks (const MrMetadata *metadata)
{
  return has_any_tag (metadata) ? metadata->stale_blocks : 0;
}

gboolean
mr_metadata_save (MrMetadata *metadata, const char *path, GError **error)
{
  /* TIFF's raw records are only the standard tags. */
  const gboolean is_saved =
      !metadata->stale_blocks && (metadata->output_codec != &mr_tiff_codec || metadata->is_damaged);

  if (is_saved || !has_any_tag (metadata))
    return TRUE;

  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();
  g_autoptr (GError) cause = NULL;

  if (gexiv2_metadata_save_file (metadata->tags, path, &cause) && !mr_exiv2_has_lost_data ())
    return TRUE;
  return mr_set_library_error (error, "Exiv2", cause ? cause->message : "Failed to encode XMP");
}

/* Offsets, descriptions of the encoding and the record of the last edit change legitimately. */
static gboolean
is_tag_descriptive (const char *key)
{
  return !g_regex_match_simple (
      "^Exif\\.(Thumbnail|Iop|MakerNote)\\.|^Exif\\.(Image|Photo)\\.(.*(Tag|Resolution)|MakerNote"
      "|ResolutionUnit|YCbCr.*|Orientation|WhitePoint|PrimaryChromaticities|ColorSpace|PageNumber"
      "|Software|DateTime)$",
      key, 0, 0);
}

static char *
find_differing_key (GExiv2Metadata *expected, GExiv2Metadata *actual, GStrv owned_keys)
{
  g_auto (GStrv) keys = owned_keys;

  for (char **key = keys; *key; key++)
    {
      g_autofree char *expected_value = gexiv2_metadata_try_get_tag_string (expected, *key, NULL);
      g_autofree char *actual_value =
          actual ? gexiv2_metadata_try_get_tag_string (actual, *key, NULL) : NULL;

      if (g_strcmp0 (expected_value, actual_value) != 0 && is_tag_descriptive (*key))
        return g_strdup (*key);
    }
  return NULL;
}

char *
mr_metadata_find_lost_tag (MrMetadata *metadata, const char *path)
{
  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();
  g_autoptr (GExiv2Metadata) actual = mr_exiv2_open_tags (path);
  GExiv2Metadata *expected = metadata->tags;
  char *key = find_differing_key (expected, actual, gexiv2_metadata_get_exif_tags (expected));

  return key ? key : find_differing_key (expected, actual, gexiv2_metadata_get_xmp_tags (expected));
}
