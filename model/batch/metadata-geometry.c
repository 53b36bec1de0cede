/* Makes the metadata describe the rotated and downscaled picture. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/metadata-private.h"
#include "model/batch/thumbnail.h"

#define REGION_DIMENSIONS_KEY "Xmp.mwg-rs.Regions/mwg-rs:AppliedToDimensions/stDim:"

/* Overwrites the first occurrence of old_bytes in the page's raw records, if there is one. */
static gboolean
replace_in_raw_records (MrPage *page, const guint8 *old_bytes, const guint8 *new_bytes, size_t size)
{
  gboolean is_found = FALSE;

  for (guint i = 0; i < page->raw_records->len; i++)
    {
      MrRawRecord *record = &g_array_index (page->raw_records, MrRawRecord, i);
      size_t record_size = 0;
      guint8 *content = g_bytes_unref_to_data (record->content, &record_size);

      for (size_t offset = 0; !is_found && offset + size <= record_size; offset++)
        if (content[offset] == old_bytes[0] && memcmp (content + offset, old_bytes, size) == 0)
          {
            memcpy (content + offset, new_bytes, size);
            is_found = TRUE;
          }
      record->content = g_bytes_new_take (content, record_size);
    }
  return is_found;
}

/* An IFD entry of one SHORT or LONG: the tag, the type, the count and the value. Returns its size.
 */
static size_t
encode_ifd_entry (guint16 tag, size_t value_size, long value, gboolean is_big_endian, guint8 *bytes)
{
  const struct
  {
    guint32 value;
    size_t size;
  } fields[] = { { tag, 2 }, { value_size == 2 ? 3 : 4, 2 }, { 1, 4 }, { value, value_size } };
  size_t size = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    for (size_t byte = 0; byte < fields[i].size; byte++)
      bytes[size++] = fields[i].value >> 8 * (is_big_endian ? fields[i].size - 1 - byte : byte);
  return size;
}

/* Changes an existing tag. exif_tag is its number, or 0 for XMP. A raw EXIF block is changed in
 * place, because rewriting it would move the maker note, whose offsets Exiv2 cannot always fix. */
static void
update_integer (MrMetadata *metadata, MrPage *page, const char *key, guint16 exif_tag, long value)
{
  const long old_value = mr_metadata_get_integer (metadata, key);
  g_autofree char *text = g_strdup_printf ("%ld", value);
  gboolean is_replaced = FALSE;

  if (!mr_metadata_has_tag (metadata, key) || old_value == value)
    return;
  gexiv2_metadata_try_set_tag_string (metadata->tags, key, text, NULL);
  for (int variant = 0; exif_tag != 0 && variant < 4; variant++)
    {
      const size_t value_size = variant < 2 ? 2 : 4;
      guint8 old_entry[12], new_entry[12];

      encode_ifd_entry (exif_tag, value_size, old_value, variant % 2, old_entry);
      is_replaced |= replace_in_raw_records (
          page, old_entry, new_entry,
          encode_ifd_entry (exif_tag, value_size, value, variant % 2, new_entry));
    }
  if (!is_replaced)
    metadata->stale_blocks |= exif_tag != 0 ? MR_METADATA_EXIF : MR_METADATA_XMP;
}

/* A new thumbnail is padded to the old one's size, so that nothing in the EXIF block moves. That
 * keeps the offsets in maker notes valid, even in those that Exiv2 does not know. */
static void
update_thumbnail (MrMetadata *metadata, MrPage *page)
{
  g_autofree guint8 *old_bytes = NULL;
  int size = 0;

  if (!gexiv2_metadata_get_exif_thumbnail (metadata->tags, &old_bytes, &size) || size <= 0)
    return;

  const gboolean is_redrawn =
      metadata->output_codec == &mr_jpeg_codec
      || (metadata->uses_raw_exif && page->layout.sample_type == MR_PAGE_U8);
  g_autoptr (GBytes) thumbnail = is_redrawn ? mr_page_create_thumbnail (page, size) : NULL;
  const guint8 *new_bytes = thumbnail ? g_bytes_get_data (thumbnail, NULL) : NULL;

  if (new_bytes)
    gexiv2_metadata_try_set_exif_thumbnail_from_buffer (metadata->tags, new_bytes, size, NULL);
  else
    gexiv2_metadata_try_erase_exif_thumbnail (metadata->tags, NULL);
  if (!new_bytes || !replace_in_raw_records (page, old_bytes, new_bytes, size))
    metadata->stale_blocks |= MR_METADATA_EXIF;
}

/* Moves a pair of XMP numbers, such as x and y, from the stored axes to the upright ones. */
static void
transform_pair (MrMetadata *metadata, const char *x_key, const char *y_key, gboolean is_position)
{
  /* By EXIF orientation, as in mr_page_apply_orientation. */
  static const gboolean is_reversed[9][2] = {
    [2] = { 1, 0 }, [3] = { 1, 1 }, [4] = { 0, 1 }, [6] = { 0, 1 }, [7] = { 1, 1 }, [8] = { 1, 0 }
  };
  const char *const keys[] = { x_key, y_key };
  g_autofree char *x = gexiv2_metadata_try_get_tag_string (metadata->tags, x_key, NULL);
  g_autofree char *y = gexiv2_metadata_try_get_tag_string (metadata->tags, y_key, NULL);

  for (int axis = 0; x && y && axis < 2; axis++)
    {
      const char *value = axis == 0 ? x : y;
      char buffer[G_ASCII_DTOSTR_BUF_SIZE];

      if (is_position && is_reversed[metadata->orientation][axis])
        value = g_ascii_formatd (buffer, sizeof buffer, "%.9g", 1 - g_ascii_strtod (value, NULL));
      gexiv2_metadata_try_set_tag_string (
          metadata->tags, keys[metadata->orientation >= 5 ? 1 - axis : axis], value, NULL);
      metadata->stale_blocks |= MR_METADATA_XMP;
    }
}

/* An MWG region has a center and a size, as fractions of the stored image's width and height. */
static void
rotate_regions (MrMetadata *metadata)
{
  g_auto (GStrv) keys = gexiv2_metadata_get_xmp_tags (metadata->tags);

  for (char **key = keys; *key; key++)
    {
      const gboolean is_position = g_str_has_suffix (*key, "/mwg-rs:Area/stArea:x");

      if (is_position || g_str_has_suffix (*key, "/mwg-rs:Area/stArea:w")
          || g_str_equal (*key, REGION_DIMENSIONS_KEY "w"))
        {
          g_autofree char *y_key = g_strdup (*key);

          y_key[strlen (y_key) - 1] = is_position ? 'y' : 'h';
          transform_pair (metadata, *key, y_key, is_position);
        }
    }
}

static void
update_regions (MrMetadata *metadata, MrPage *page)
{
  const long width = mr_metadata_get_integer (metadata, REGION_DIMENSIONS_KEY "w"),
             height = mr_metadata_get_integer (metadata, REGION_DIMENSIONS_KEY "h");

  if (metadata->orientation >= 2 && metadata->orientation <= 8)
    rotate_regions (metadata);
  /* Other dimensions tell readers that the regions were already out of date. */
  if (width == metadata->input_width && height == metadata->input_height)
    {
      update_integer (metadata, page, REGION_DIMENSIONS_KEY "w", 0, page->layout.width);
      update_integer (metadata, page, REGION_DIMENSIONS_KEY "h", 0, page->layout.height);
    }
}

gboolean
mr_metadata_update (MrMetadata *metadata, MrPage *page, GError **error)
{
  const gboolean is_resized =
      page->layout.width != metadata->input_width || page->layout.height != metadata->input_height;
  const long orientation = metadata->orientation > 1 ? 1 : 0;
  const long width = is_resized ? page->layout.width : 0,
             height = is_resized ? page->layout.height : 0;
  const struct
  {
    const char *key;
    guint16 exif_tag;
    long value; /* 0 if it has not changed */
  } updates[] = {
    { "Exif.Image.Orientation", 0x0112, orientation },
    { "Exif.Thumbnail.Orientation", 0x0112, orientation },
    { "Exif.Image.ImageWidth", 0x0100, width },
    { "Exif.Image.ImageLength", 0x0101, height },
    { "Exif.Photo.PixelXDimension", 0xa002, width },
    { "Exif.Photo.PixelYDimension", 0xa003, height },
    { "Xmp.tiff.Orientation", 0, orientation },
    { "Xmp.tiff.ImageWidth", 0, width },
    { "Xmp.tiff.ImageLength", 0, height },
    { "Xmp.exif.PixelXDimension", 0, width },
    { "Xmp.exif.PixelYDimension", 0, height },
  };
  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();

  if (metadata->geometry_standard && (is_resized || metadata->orientation > 1))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                   _ ("Downscaling or rotating would invalidate the geometry in the %s metadata. "
                      "Remove the size limit or the orientation tag"),
                   metadata->geometry_standard);
      return FALSE;
    }
  update_thumbnail (metadata, page);
  update_regions (metadata, page);
  for (size_t i = 0; i < G_N_ELEMENTS (updates); i++)
    if (updates[i].value != 0)
      update_integer (metadata, page, updates[i].key, updates[i].exif_tag, updates[i].value);
  if (metadata->uses_raw_exif && metadata->stale_blocks & MR_METADATA_EXIF)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                           _ ("The EXIF thumbnail or size cannot be updated without moving the "
                              "maker note. Remove them, for example with ExifTool"));
      return FALSE;
    }
  return !metadata->is_damaged || !metadata->stale_blocks || mr_set_damaged_metadata_error (error);
}
