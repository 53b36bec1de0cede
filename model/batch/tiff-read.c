/* Finds the pages of a TIFF file, and reads their tags. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/exiv2.h"
#include "model/batch/tiff-pixels.h"

#define IMAGEJ_PREFIX "ImageJ="

typedef struct
{
  MrTiffStream *stream;
  GArray *page_offsets; /* of guint64 */
  goffset file_size;
} Reader;

static void
free_reader (void *data)
{
  Reader *reader = data;

  g_clear_pointer (&reader->stream, mr_tiff_stream_free);
  g_array_unref (reader->page_offsets);
  g_free (reader);
}

static gboolean
is_page (TIFF *tiff)
{
  uint32_t subfile_type = 0;

  TIFFGetField (tiff, TIFFTAG_SUBFILETYPE, &subfile_type);
  return !(subfile_type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
}

static gboolean
find_pages (Reader *reader, GError **error)
{
  MrTiffStream *stream = reader->stream;
  const guint64 first_offset = TIFFCurrentDirOffset (stream->tiff);
  uint16_t subdirectory_count = 0;
  const uint64_t *subdirectories = NULL;

  TIFFGetField (stream->tiff, TIFFTAG_SUBIFD, &subdirectory_count, &subdirectories);
  do
    {
      const guint64 offset = TIFFCurrentDirOffset (stream->tiff);

      if (is_page (stream->tiff))
        g_array_append_val (reader->page_offsets, offset);
      mr_tiff_stream_clear_error (stream);
    }
  while (TIFFReadDirectory (stream->tiff));
  /* An EXIF thumbnail's directory lacks the tags of an image. */
  if (stream->error && (!stream->lacks_required_tag || stream->has_reached_end))
    return mr_tiff_stream_propagate_error (stream, error);
  if (reader->page_offsets->len > 0)
    return TRUE;
  if (subdirectory_count > 0)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                         _ ("The TIFF file’s only page is a preview, as in a camera raw file"));
  g_array_append_val (reader->page_offsets, first_offset);
  return subdirectory_count == 0;
}

static void
read_resolution (TIFF *tiff, MrPage *page)
{
  float x_resolution = 0, y_resolution = 0;
  uint16_t unit = RESUNIT_INCH;

  TIFFGetField (tiff, TIFFTAG_XRESOLUTION, &x_resolution);
  TIFFGetField (tiff, TIFFTAG_YRESOLUTION, &y_resolution);
  TIFFGetField (tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
  page->resolution[0] = x_resolution;
  page->resolution[1] = y_resolution;
  page->resolution_unit = mr_resolution_unit_from_tiff (unit);
}

/* Exiv2 copies the first page's metadata, except in BigTIFF. These tags are kept on every page. */
static void
read_tags (TIFF *tiff, MrPage *page)
{
  static const uint32_t text_tags[] = { TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION,
                                        TIFFTAG_MAKE,         TIFFTAG_MODEL,
                                        TIFFTAG_PAGENAME,     TIFFTAG_SOFTWARE,
                                        TIFFTAG_DATETIME,     TIFFTAG_ARTIST,
                                        TIFFTAG_HOSTCOMPUTER, TIFFTAG_COPYRIGHT };
  uint16_t orientation = ORIENTATION_TOPLEFT, page_number[2];
  uint32_t size = 0;
  const char *content = NULL;

  for (size_t i = 0; i < G_N_ELEMENTS (text_tags); i++)
    if (TIFFGetField (tiff, text_tags[i], &content))
      mr_page_add_raw_record (page, text_tags[i], content, strlen (content) + 1);
  if (TIFFGetField (tiff, TIFFTAG_XMLPACKET, &size, &content))
    mr_page_add_raw_record (page, TIFFTAG_XMLPACKET, content, size);
  if (TIFFGetField (tiff, TIFFTAG_PAGENUMBER, &page_number[0], &page_number[1]))
    mr_page_add_raw_record (page, TIFFTAG_PAGENUMBER, page_number, sizeof page_number);
  if (TIFFGetField (tiff, TIFFTAG_ICCPROFILE, &size, &content))
    mr_page_set_profile (page, content, size);
  TIFFGetField (tiff, TIFFTAG_ORIENTATION, &orientation);
  page->orientation = orientation;
  read_resolution (tiff, page);
}

static const char *
get_description (TIFF *tiff)
{
  const char *description = NULL;

  return TIFFGetField (tiff, TIFFTAG_IMAGEDESCRIPTION, &description) ? description : "";
}

/* Also finds tags that libtiff does not know. */
static gboolean
has_custom_tag (TIFF *tiff, uint32_t tag)
{
  for (int index = 0; index < TIFFGetTagListCount (tiff); index++)
    if (TIFFGetTagListEntry (tiff, index) == tag)
      return TRUE;
  return FALSE;
}

/* ModelPixelScale, ModelTiepoint, ModelTransformation and GeoKeyDirectory. */
static gboolean
has_geotiff_tags (TIFF *tiff)
{
  return has_custom_tag (tiff, 33550) || has_custom_tag (tiff, 33922)
         || has_custom_tag (tiff, 34264) || has_custom_tag (tiff, 34735);
}

static const char *
detect_geometry_standard (TIFF *tiff)
{
  const char *description = get_description (tiff);

  if (has_geotiff_tags (tiff))
    return "GeoTIFF";
  if (g_str_has_prefix (description, IMAGEJ_PREFIX))
    return "ImageJ";
  return strstr (description, "openmicroscopy.org/Schemas/OME") ? "OME-TIFF" : NULL;
}

/* SGI volumes and large ImageJ stacks store several slices under one directory. */
static gboolean
check_slice_count (TIFF *tiff, int page_count, GError **error)
{
  static const char key[] = "\nimages=";
  const char *description = get_description (tiff);
  const char *entry =
      g_str_has_prefix (description, IMAGEJ_PREFIX) ? strstr (description, key) : NULL;
  const gint64 image_count = entry ? g_ascii_strtoll (entry + strlen (key), NULL, 10) : 0;
  uint32_t depth = 1;

  TIFFGetField (tiff, TIFFTAG_IMAGEDEPTH, &depth);
  if (depth <= 1 && image_count <= page_count)
    return TRUE;
  g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
               _ ("The file is a stack of %u slices that are not separate TIFF pages. Save it with "
                  "one page per slice"),
               depth > 1 ? depth : (guint) MIN (image_count, G_MAXUINT));
  return FALSE;
}

static gboolean
check_geotiff_tags (TIFF *tiff, GError **error)
{
  if (!TIFFIsBigTIFF (tiff) || !has_geotiff_tags (tiff))
    return TRUE;
  g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                       _ ("The GeoTIFF tags of a BigTIFF file cannot be copied. Convert it to "
                          "classic TIFF"));
  return FALSE;
}

/* Sets has_tags if there is metadata that only Exiv2 can read, and otherwise provides the tags for
 * the case that it cannot read the file. */
static void
describe_metadata (TIFF *tiff, const MrPage *page, MrImageFile *file)
{
  uint64_t offset = 0;
  uint32_t size = 0;
  const void *content = NULL;

  file->has_layers = has_custom_tag (tiff, TIFFTAG_IMAGESOURCEDATA);
  file->geometry_standard = detect_geometry_standard (tiff);
  file->has_tags = has_geotiff_tags (tiff) || TIFFGetField (tiff, TIFFTAG_EXIFIFD, &offset)
                   || TIFFGetField (tiff, TIFFTAG_GPSIFD, &offset)
                   || TIFFGetField (tiff, TIFFTAG_RICHTIFFIPTC, &size, &content);
  if (file->has_tags || !TIFFIsBigTIFF (tiff))
    return;
  if (!TIFFGetField (tiff, TIFFTAG_XMLPACKET, &size, &content))
    size = 0;
  file->tags = mr_tags_new (content, size);
  for (guint i = 0; i < page->raw_records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (page->raw_records, MrRawRecord, i);

      if (record->id != TIFFTAG_XMLPACKET && record->id != TIFFTAG_PAGENUMBER)
        mr_tags_set_tiff_text (file->tags, record->id, g_bytes_get_data (record->content, NULL));
    }
}

gboolean
mr_tiff_read_page (MrImageFile *file, MrPage *page, GError **error)
{
  Reader *reader = file->state;

  if (!reader)
    {
      file->state = reader = g_new0 (Reader, 1);
      file->free_state = free_reader;
      reader->page_offsets = g_array_new (FALSE, FALSE, sizeof (guint64));
      reader->file_size = mr_get_file_size (file->path);
      reader->stream = mr_tiff_stream_open (file->path, "r", error);
      if (!reader->stream || !find_pages (reader, error))
        return FALSE;
      file->page_count = (int) reader->page_offsets->len;
    }
  mr_tiff_stream_clear_error (reader->stream);
  if (!TIFFSetSubDirectory (reader->stream->tiff,
                            g_array_index (reader->page_offsets, guint64, file->page_index)))
    return mr_tiff_stream_propagate_error (reader->stream, error);
  if (!check_slice_count (reader->stream->tiff, file->page_count, error)
      || !check_geotiff_tags (reader->stream->tiff, error))
    return FALSE;
  read_tags (reader->stream->tiff, page);
  if (file->page_index == 0)
    describe_metadata (reader->stream->tiff, page, file);
  return mr_tiff_read_pixels (reader->stream, reader->file_size, page, error);
}
