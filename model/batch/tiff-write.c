/* Writes TIFF pages with Deflate compression and a predictor. */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/tiff-stream.h"

#define STRIP_SIZE ((size_t) 512 << 10)

/* Level 1 makes screenshots 14% larger than zlib's default does, and this level 6%. */
#define COMPRESSION_LEVEL 4

/* Classic TIFF has 32-bit offsets. */
#define MAX_CLASSIC_BYTES 4.2e9

static void
set_sample_tags (TIFF *tiff, const MrPage *page)
{
  const MrPixelLayout *layout = &page->layout;
  const gboolean is_float = layout->sample_type >= MR_PAGE_HALF;
  const int extra_count = mr_layout_get_channel_count (layout) - (int) layout->color_model;
  g_autofree uint16_t *extra_types = g_new0 (uint16_t, extra_count + 1);

  TIFFSetField (tiff, TIFFTAG_IMAGEWIDTH, layout->width);
  TIFFSetField (tiff, TIFFTAG_IMAGELENGTH, layout->height);
  TIFFSetField (tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int) mr_layout_get_sample_size (layout));
  TIFFSetField (tiff, TIFFTAG_SAMPLESPERPIXEL, mr_layout_get_channel_count (layout));
  TIFFSetField (tiff, TIFFTAG_SAMPLEFORMAT,
                is_float          ? SAMPLEFORMAT_IEEEFP
                : page->is_signed ? SAMPLEFORMAT_INT
                                  : SAMPLEFORMAT_UINT);
  TIFFSetField (tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField (tiff, TIFFTAG_PHOTOMETRIC,
                layout->color_model == MR_COLOR_MODEL_RGB    ? PHOTOMETRIC_RGB
                : layout->color_model == MR_COLOR_MODEL_CMYK ? PHOTOMETRIC_SEPARATED
                : page->is_min_white                         ? PHOTOMETRIC_MINISWHITE
                                                             : PHOTOMETRIC_MINISBLACK);
  extra_types[0] = layout->has_alpha ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED;
  if (extra_count > 0)
    TIFFSetField (tiff, TIFFTAG_EXTRASAMPLES, extra_count, extra_types);
  TIFFSetField (tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField (tiff, TIFFTAG_ZIPQUALITY, COMPRESSION_LEVEL);
  /* Many readers lack the floating-point predictor. */
  if (!is_float)
    TIFFSetField (tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
}

static void
set_raw_tag (TIFF *tiff, const MrRawRecord *record)
{
  size_t size = 0;
  const void *content = g_bytes_get_data (record->content, &size);
  const uint16_t *numbers = content;

  if (record->id == TIFFTAG_XMLPACKET)
    TIFFSetField (tiff, record->id, (uint32_t) size, content);
  else if (record->id == TIFFTAG_PAGENUMBER)
    TIFFSetField (tiff, record->id, numbers[0], numbers[1]);
  else
    TIFFSetField (tiff, record->id, content);
}

static void
set_descriptive_tags (TIFF *tiff, const MrImageFile *file, const MrPage *page)
{
  static const int units[] = { [MR_RESOLUTION_PER_INCH] = RESUNIT_INCH,
                               [MR_RESOLUTION_PER_CENTIMETER] = RESUNIT_CENTIMETER,
                               [MR_RESOLUTION_RELATIVE] = RESUNIT_NONE };

  if (page->resolution[0] > 0 && page->resolution[1] > 0)
    {
      TIFFSetField (tiff, TIFFTAG_XRESOLUTION, page->resolution[0]);
      TIFFSetField (tiff, TIFFTAG_YRESOLUTION, page->resolution[1]);
      TIFFSetField (tiff, TIFFTAG_RESOLUTIONUNIT, units[page->resolution_unit]);
    }
  if (page->profile && !(page->is_profile_implied && file->is_same_format))
    TIFFSetField (tiff, TIFFTAG_ICCPROFILE, (uint32_t) g_bytes_get_size (page->profile),
                  g_bytes_get_data (page->profile, NULL));
  for (guint i = 0; file->is_same_format && i < page->raw_records->len; i++)
    set_raw_tag (tiff, &g_array_index (page->raw_records, MrRawRecord, i));
}

static gboolean
write_strips (TIFF *tiff, const MrPage *page)
{
  const size_t row_size = mr_layout_get_row_size (&page->layout);
  const int rows_per_strip = (int) CLAMP (STRIP_SIZE / row_size, 1, (size_t) page->layout.height);
  g_autofree guint8 *strip = g_malloc (row_size * rows_per_strip);

  TIFFSetField (tiff, TIFFTAG_ROWSPERSTRIP, rows_per_strip);
  for (int y = 0; y < page->layout.height; y += rows_per_strip)
    {
      const int row_count = MIN (rows_per_strip, page->layout.height - y);

      memcpy (strip, mr_page_get_row (page, y), row_size * row_count);
      mr_tiff_toggle_encoding (page, strip, row_count);
      if (TIFFWriteEncodedStrip (tiff, y / rows_per_strip, strip, (tmsize_t) row_size * row_count)
          < 0)
        return FALSE;
    }
  return TRUE;
}

/* Exiv2 writes the strips last. */
static gboolean
check_last_strip (const char *path, GError **error)
{
  g_autoptr (MrTiffStream) stream = mr_tiff_stream_open (path, "rc", NULL);
  const uint32_t index = stream ? TIFFNumberOfStrips (stream->tiff) - 1 : 0;
  const uint64_t offset = stream ? TIFFGetStrileOffset (stream->tiff, index) : 0;

  return (offset > 0
          && offset + TIFFGetStrileByteCount (stream->tiff, index)
                 <= (uint64_t) mr_get_file_size (path))
         || mr_set_incomplete_output_error (error);
}

/* A maker note may hold offsets from the TIFF header, which Exiv2 cannot always adjust. The JPEG's
 * EXIF block starts with such a header, so its bytes keep their offsets at the start of the file.
 * The directory that Exiv2 wrote there moves to the end, and points into the block. */
static gboolean
insert_raw_exif (const char *path, GBytes *exif, MrExifOffsets offsets, GError **error)
{
  g_autoptr (MrTiffStream) stream = mr_tiff_stream_open (path, "r+c", error);
  size_t size = 0;
  const guint8 *bytes = g_bytes_get_data (exif, &size);

  if (!stream)
    return FALSE;
  if (TIFFGetStrileOffset (stream->tiff, 0) < size)
    return mr_set_library_error (error, "Exiv2", "No space was left for the EXIF block");
  TIFFSetField (stream->tiff, TIFFTAG_EXIFIFD, offsets.exif);
  if (offsets.gps != 0)
    TIFFSetField (stream->tiff, TIFFTAG_GPSIFD, offsets.gps);
  if (!TIFFRewriteDirectory (stream->tiff))
    return mr_tiff_stream_propagate_error (stream, error);
  return g_seekable_seek (G_SEEKABLE (stream->owner), MR_TIFF_HEADER_SIZE, G_SEEK_SET, NULL, error)
         && g_output_stream_write_all (stream->output, bytes + MR_TIFF_HEADER_SIZE,
                                       size - MR_TIFF_HEADER_SIZE, NULL, NULL, error)
         && mr_tiff_stream_close (g_steal_pointer (&stream), error);
}

/* `exif` may be NULL. */
static gboolean
save_metadata (const MrImageFile *file, GBytes *exif, GError **error)
{
  const MrExifOffsets offsets =
      exif ? mr_metadata_reserve_raw_exif (file->metadata, g_bytes_get_size (exif))
           : (MrExifOffsets){ 0 };

  return mr_metadata_save (file->metadata, file->path, error)
         && check_last_strip (file->path, error)
         && (!exif || insert_raw_exif (file->path, exif, offsets, error));
}

/* A file with a raw EXIF block has that block's byte order. */
static const char *
choose_mode (const MrImageFile *file, const MrPage *page, GBytes *exif)
{
  const double total_bytes =
      (double) mr_layout_get_row_size (&page->layout) * page->layout.height * file->page_count;

  if (file->page_index > 0)
    return "a";
  if (total_bytes > MAX_CLASSIC_BYTES)
    return "w8";
  if (!exif)
    return "w";
  return *(const char *) g_bytes_get_data (exif, NULL) == 'M' ? "wb" : "wl";
}

gboolean
mr_tiff_write_page (MrImageFile *file, const MrPage *page, GError **error)
{
  g_autoptr (GBytes) exif = mr_metadata_get_raw_exif (file->metadata, page);

  if (!file->state)
    {
      file->state = mr_tiff_stream_open (file->path, choose_mode (file, page, exif), error);
      file->free_state = (GDestroyNotify) mr_tiff_stream_free;
    }

  MrTiffStream *stream = file->state;

  if (!stream)
    return FALSE;

  const gboolean is_big = TIFFIsBigTIFF (stream->tiff);

  if (is_big && mr_metadata_get_stale_blocks (file->metadata) & MR_METADATA_IPTC)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_LIMIT,
                           _ ("An output of over 4 GB needs BigTIFF, to which the EXIF and IPTC "
                              "metadata cannot be copied"));
      return FALSE;
    }
  set_sample_tags (stream->tiff, page);
  set_descriptive_tags (stream->tiff, file, page);
  if (!write_strips (stream->tiff, page) || !TIFFWriteDirectory (stream->tiff))
    return mr_tiff_stream_propagate_error (stream, error);
  if (file->page_index > 0 && file->page_index + 1 < file->page_count)
    return TRUE;
  /* Exiv2 would drop later pages, so it rewrites the file while that has only the first. */
  return mr_tiff_stream_close (g_steal_pointer (&file->state), error)
         && (file->page_index > 0 || is_big || save_metadata (file, exif, error));
}
