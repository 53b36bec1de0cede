/* PNG through libpng. */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/codec.h"
#include "model/batch/color.h"
#include "model/batch/png-compress.h"

#define METERS_PER_INCH 0.0254
#define IDAT_SIZE ((size_t) 1 << 20)
#define MAX_CHUNK_SIZE ((size_t) 256 << 20)
#define MIN_COMPRESSED_TEXT_SIZE 4096
#define XMP_KEYWORD "XML:com.adobe.xmp"
#define CHUNK_ID(name) ((guint32) png_get_uint_32 ((png_const_bytep) (name)))

/* These chunks, and unknown ones that are safe to copy, become raw records. */
static const png_byte raw_chunk_names[] = "gAMA\0cHRM\0sRGB\0cICP\0eXIf\0oFFs\0pCAL\0sCAL\0tIME";
#define RAW_CHUNK_COUNT (sizeof raw_chunk_names / sizeof "NAME")

static void
handle_error (png_structp png, const char *message)
{
  mr_set_library_error (png_get_error_ptr (png), "libpng", message);
  png_longjmp (png, 1);
}

static void
ignore_warning (png_structp png G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static void
read_bytes (png_structp png, png_bytep bytes, size_t size)
{
  FILE *stream = png_get_io_ptr (png);

  if (fread (bytes, 1, size, stream) == size)
    return;
  if (ferror (stream))
    mr_set_errno_error (png_get_error_ptr (png), errno);
  else
    mr_set_truncated_error (png_get_error_ptr (png));
  png_longjmp (png, 1);
}

static void
write_bytes (png_structp png, png_bytep bytes, size_t size)
{
  if (fwrite (bytes, 1, size, png_get_io_ptr (png)) == size)
    return;
  mr_set_errno_error (png_get_error_ptr (png), errno);
  png_longjmp (png, 1);
}

/* Returns the content of the page's chunk, or NULL if none has this name and size. */
static const png_byte *
find_chunk (const MrPage *page, const char *name, size_t size)
{
  for (guint i = 0; i < page->raw_records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (page->raw_records, MrRawRecord, i);

      if (record->id == CHUNK_ID (name) && g_bytes_get_size (record->content) == size)
        return g_bytes_get_data (record->content, NULL);
    }
  return NULL;
}

/* Without iCCP and sRGB, gAMA and cHRM define the color space. A gamma of 2.2 stands for sRGB. */
static void
imply_profile (MrPage *page)
{
  const png_byte *gamma_chunk = find_chunk (page, "gAMA", 4);
  const png_byte *xy_chunk = find_chunk (page, "cHRM", 4 * G_N_ELEMENTS (mr_srgb_chromaticities));
  const double gamma = gamma_chunk ? (double) PNG_FP_1 / MAX (png_get_uint_32 (gamma_chunk), 1) : 0;
  const gboolean has_own_curve = gamma > 0.1 && gamma < 10 && fabs (gamma - 2.2) > 0.03;
  gboolean has_own_primaries = FALSE;
  double xy[G_N_ELEMENTS (mr_srgb_chromaticities)];

  for (size_t i = 0; xy_chunk && i < G_N_ELEMENTS (xy); i++)
    {
      xy[i] = (double) png_get_uint_32 (xy_chunk + 4 * i) / PNG_FP_1;
      has_own_primaries |= fabs (xy[i] - mr_srgb_chromaticities[i]) > 0.005;
    }
  if (!page->profile && !find_chunk (page, "sRGB", 1) && (has_own_curve || has_own_primaries))
    {
      mr_page_create_profile (page, has_own_primaries ? xy : NULL, has_own_curve ? gamma : 0);
      page->is_profile_implied = TRUE;
    }
}

static gboolean
has_non_srgb_cicp (const MrPage *page)
{
  /* ITU-T H.273: BT.709 primaries, the sRGB curve, RGB samples, full range. */
  static const png_byte srgb_codes[] = { 1, 13, 0, 1 };
  const png_byte *codes = find_chunk (page, "cICP", sizeof srgb_codes);

  return codes && memcmp (codes, srgb_codes, sizeof srgb_codes) != 0;
}

static gboolean
is_chunk_copied (const png_byte *name)
{
  for (size_t i = 0; i < RAW_CHUNK_COUNT; i++)
    if (CHUNK_ID (name) == CHUNK_ID (raw_chunk_names + i * sizeof "NAME"))
      return TRUE;
  return g_ascii_islower (name[3]);
}

static void
read_chunks (png_structp png, png_infop info, MrImageFile *file, MrPage *page)
{
  png_unknown_chunkp chunks = NULL;
  png_textp texts = NULL;
  const int chunk_count = png_get_unknown_chunks (png, info, &chunks);
  const int text_count = png_get_text (png, info, &texts, NULL);
  png_charp profile_name;
  png_bytep profile;
  png_uint_32 profile_size, x_density, y_density;
  int compression, unit;

  for (int i = 0; i < chunk_count; i++)
    {
      if (is_chunk_copied (chunks[i].name))
        mr_page_add_raw_record (page, CHUNK_ID (chunks[i].name), chunks[i].data, chunks[i].size);
      file->has_tags |= CHUNK_ID (chunks[i].name) == CHUNK_ID ("eXIf");
    }
  for (int i = 0; i < text_count; i++)
    {
      MrTextRecord *record = mr_page_add_text (page, texts[i].key, texts[i].text);

      record->language = g_strdup (texts[i].lang);
      if (texts[i].compression < PNG_ITXT_COMPRESSION_NONE)
        record->stored_value = g_strdup (texts[i].text);
      file->has_tags |= mr_keyword_holds_tags (texts[i].key);
    }
  if (png_get_iCCP (png, info, &profile_name, &compression, &profile, &profile_size))
    mr_page_set_profile (page, profile, profile_size);
  file->needs_cicp = !page->profile && has_non_srgb_cicp (page);
  imply_profile (page);
  if (png_get_pHYs (png, info, &x_density, &y_density, &unit))
    {
      const gboolean is_relative = unit != PNG_RESOLUTION_METER;

      page->resolution_unit = is_relative ? MR_RESOLUTION_RELATIVE : MR_RESOLUTION_PER_INCH;
      page->resolution[0] = x_density * (is_relative ? 1 : METERS_PER_INCH);
      page->resolution[1] = y_density * (is_relative ? 1 : METERS_PER_INCH);
    }
}

/* Returns 0, which leaves the chunk to libpng. */
static int
reject_animation (png_structp png, png_unknown_chunkp chunk)
{
  if (CHUNK_ID (chunk->name) == CHUNK_ID ("acTL") && chunk->size >= 4
      && png_get_uint_32 (chunk->data) > 1)
    {
      g_set_error_literal (png_get_error_ptr (png), MR_ERROR, MR_ERROR_CONTENT,
                           _ ("The file is an animated PNG, whose frames cannot be read"));
      png_longjmp (png, 1);
    }
  return 0;
}

static gboolean
decode (png_structp png, png_infop info, MrImageFile *file, MrPage *page)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;
  png_set_chunk_malloc_max (png, MAX_CHUNK_SIZE);
  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_ALWAYS, raw_chunk_names, RAW_CHUNK_COUNT);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_IF_SAFE, (png_const_bytep) "acTL", 1);
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_IF_SAFE, NULL, 0);
  png_set_read_user_chunk_fn (png, NULL, reject_animation);
  png_read_info (png, info);
  png_set_expand (png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap (png);

  const int pass_count = png_set_interlace_handling (png);

  png_read_update_info (png, info);

  const int color_type = png_get_color_type (png, info);

  page->layout = (MrPixelLayout){
    .width = (int) png_get_image_width (png, info),
    .height = (int) png_get_image_height (png, info),
    .color_model = color_type & PNG_COLOR_MASK_COLOR ? MR_COLOR_MODEL_RGB : MR_COLOR_MODEL_GRAY,
    .has_alpha = (color_type & PNG_COLOR_MASK_ALPHA) != 0,
    .sample_type = png_get_bit_depth (png, info) == 16 ? MR_PAGE_U16 : MR_PAGE_U8,
  };
  if (!mr_page_allocate (page, mr_get_file_size (file->path), png_get_error_ptr (png)))
    return FALSE;
  for (int pass = 0; pass < pass_count; pass++)
    for (int y = 0; y < page->layout.height; y++)
      png_read_row (png, mr_page_get_row (page, y), NULL);
  png_read_end (png, info);
  read_chunks (png, info, file, page);
  return TRUE;
}

static gboolean
read_page (MrImageFile *file, MrPage *page, GError **error)
{
  FILE *stream = mr_open_stream (file->path, "rb", error);

  if (!stream)
    return FALSE;

  png_structp png =
      png_create_read_struct (PNG_LIBPNG_VER_STRING, (void *) error, handle_error, ignore_warning);
  png_infop info = png_create_info_struct (png);

  png_set_read_fn (png, stream, read_bytes);

  const gboolean ok = info ? decode (png, info, file, page) : mr_set_errno_error (error, ENOMEM);

  png_destroy_read_struct (&png, &info, NULL);
  return mr_close_stream (stream, ok, error);
}

static void
set_text (png_structp png, png_infop info, const MrTextRecord *record)
{
  const gboolean is_compressed = strlen (record->value) >= MIN_COMPRESSED_TEXT_SIZE;
  const gboolean is_xmp = g_str_equal (record->keyword, XMP_KEYWORD);
  char keyword[PNG_KEYWORD_MAX_LENGTH + 1] = { 0 };
  png_text text = { .key = keyword,
                    .text = record->stored_value ? record->stored_value : record->value,
                    .lang = record->language };
  const char *character = record->keyword;

  /* Keywords are Latin-1. */
  for (size_t i = 0; *character && i < PNG_KEYWORD_MAX_LENGTH; i++)
    {
      keyword[i] = (char) MIN (g_utf8_get_char (character), 0xff);
      character = g_utf8_next_char (character);
    }
  if (!record->stored_value && (record->language || !g_str_is_ascii (record->value)))
    text.compression =
        is_compressed && !is_xmp ? PNG_ITXT_COMPRESSION_zTXt : PNG_ITXT_COMPRESSION_NONE;
  else
    text.compression = is_compressed ? PNG_TEXT_COMPRESSION_zTXt : PNG_TEXT_COMPRESSION_NONE;
  png_set_text (png, info, &text, 1);
}

static void
write_header (png_structp png, png_infop info, const MrImageFile *file, const MrPage *page)
{
  const MrPixelLayout *layout = &page->layout;
  const gboolean is_relative = page->resolution_unit == MR_RESOLUTION_RELATIVE;
  const double scale = is_relative ? 1 : 1 / METERS_PER_INCH;

  png_set_IHDR (png, info, layout->width, layout->height,
                8 * (int) mr_layout_get_sample_size (layout),
                (layout->color_model == MR_COLOR_MODEL_RGB ? PNG_COLOR_MASK_COLOR : 0)
                    | (layout->has_alpha ? PNG_COLOR_MASK_ALPHA : 0),
                PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (mr_page_has_usable_profile (page) && !(page->is_profile_implied && file->is_same_format))
    png_set_iCCP (png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                  g_bytes_get_data (page->profile, NULL), g_bytes_get_size (page->profile));
  if (page->resolution[0] > 0 && page->resolution[1] > 0)
    png_set_pHYs (png, info,
                  lround (MIN (mr_page_get_pixels_per_inch (page, 0) * scale, PNG_UINT_31_MAX)),
                  lround (MIN (mr_page_get_pixels_per_inch (page, 1) * scale, PNG_UINT_31_MAX)),
                  is_relative ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
  for (guint i = 0; i < page->text_records->len; i++)
    set_text (png, info, &g_array_index (page->text_records, MrTextRecord, i));
  png_write_info (png, info);
  for (guint i = 0; file->is_same_format && i < page->raw_records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (page->raw_records, MrRawRecord, i);
      png_byte name[4];

      png_save_uint_32 (name, record->id);
      png_write_chunk (png, name, g_bytes_get_data (record->content, NULL),
                       g_bytes_get_size (record->content));
    }
}

/* Of the carrier's text, only XMP and IPTC are used. */
static void
set_carrier_text (png_structp png, png_infop info, const MrPage *carrier)
{
  for (guint i = 0; i < carrier->text_records->len; i++)
    {
      const MrTextRecord *record = &g_array_index (carrier->text_records, MrTextRecord, i);

      if (!g_str_equal (record->keyword, "Raw profile type exif"))
        set_text (png, info, record);
    }
}

static gboolean
encode (png_structp png, png_infop info, const MrImageFile *file, const MrPage *page,
        GBytes *compressed, const MrPage *carrier, GBytes *exif)
{
  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  const png_byte *bytes = g_bytes_get_data (compressed, NULL);
  const size_t size = g_bytes_get_size (compressed);

  png_set_option (png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
  if (carrier)
    set_carrier_text (png, info, carrier);
  write_header (png, info, file, page);
  if (exif)
    png_write_chunk (png, (png_const_bytep) "eXIf", g_bytes_get_data (exif, NULL),
                     g_bytes_get_size (exif));
  for (size_t offset = 0; offset < size; offset += IDAT_SIZE)
    png_write_chunk (png, (png_const_bytep) "IDAT", bytes + offset, MIN (IDAT_SIZE, size - offset));
  png_write_chunk (png, (png_const_bytep) "IEND", NULL, 0);
  return TRUE;
}

static gboolean
check_trailer (const char *path, GError **error)
{
  static const char trailer[8] = { 'I', 'E', 'N', 'D', '\xae', '\x42', '\x60', '\x82' };
  char last_bytes[sizeof trailer];
  FILE *stream = mr_open_stream (path, "rb", error);

  if (!stream)
    return FALSE;

  const gboolean is_complete = fseek (stream, -(long) sizeof trailer, SEEK_END) == 0
                               && fread (last_bytes, sizeof trailer, 1, stream) == 1
                               && memcmp (last_bytes, trailer, sizeof trailer) == 0;

  return mr_close_stream (stream, is_complete || mr_set_incomplete_output_error (error), error);
}

/* `carrier` and `exif` may be NULL. */
static gboolean
write_file (const MrImageFile *file, const MrPage *page, const MrPage *carrier, GBytes *exif,
            GError **error)
{
  g_autoptr (GBytes) compressed = mr_png_compress_pixels (page, error);
  FILE *stream = compressed ? mr_open_stream (file->path, "wb", error) : NULL;

  if (!stream)
    return FALSE;

  png_structp png =
      png_create_write_struct (PNG_LIBPNG_VER_STRING, (void *) error, handle_error, ignore_warning);
  png_infop info = png_create_info_struct (png);

  png_set_write_fn (png, stream, write_bytes, NULL);

  const gboolean ok = info ? encode (png, info, file, page, compressed, carrier, exif)
                           : mr_set_errno_error (error, ENOMEM);

  png_destroy_write_struct (&png, &info);
  return mr_close_stream (stream, ok, error);
}

static gboolean
write_with_exiv2 (const MrImageFile *file, const MrPage *page, GError **error)
{
  return write_file (file, page, NULL, NULL, error)
         && mr_metadata_save (file->metadata, file->path, error)
         && check_trailer (file->path, error);
}

/* Exiv2 removes an eXIf chunk, so with one it encodes the other tags in a carrier of one pixel. */
static gboolean
write_page (MrImageFile *file, const MrPage *page, GError **error)
{
  g_autoptr (GBytes) exif = mr_metadata_get_raw_exif (file->metadata, page);

  if (!exif)
    return write_with_exiv2 (file, page, error);

  g_autoptr (MrPage) blank = mr_page_new (NULL);
  g_autoptr (MrPage) carrier = mr_page_new (NULL);

  blank->layout = (MrPixelLayout){ 1, 1, .color_model = MR_COLOR_MODEL_GRAY };
  blank->pixels = g_malloc0 (1);
  return write_with_exiv2 (file, blank, error)
         && read_page (&(MrImageFile){ .path = file->path }, carrier, error)
         && write_file (file, page, carrier, exif, error);
}

const MrCodec mr_png_codec = {
  "PNG",       MR_CODEC_ALPHA | MR_CODEC_PROFILE | MR_CODEC_GRAY_PROFILE | MR_CODEC_TEXT,
  MR_PAGE_U16, read_page,
  write_page,
};
