/* JPEG through libjpeg-turbo. */
#include "model/batch/jpeg.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "model/batch/codec.h"

#define APP_MARKER_COUNT 16

/* An upper bound on the bytes that libjpeg's entropy decoder reads ahead. */
#define MAX_READ_AHEAD_SIZE 16

enum
{
  DENSITY_RELATIVE,
  DENSITY_PER_INCH,
  DENSITY_PER_CENTIMETER
};

typedef struct
{
  struct jpeg_error_mgr manager; /* first, so that libjpeg's pointer leads here */
  jmp_buf return_point;
  GError **error;
  const guint8 *input; /* the whole file, when decoding */
  size_t input_size;
} ErrorHandler;

static void
handle_error (j_common_ptr jpeg)
{
  ErrorHandler *handler = (ErrorHandler *) jpeg->err;
  char message[JMSG_LENGTH_MAX];

  if (jpeg->err->msg_code == JERR_FILE_WRITE)
    mr_set_errno_error (handler->error, errno);
  else if (jpeg->err->msg_code == JWRN_JPEG_EOF)
    mr_set_truncated_error (handler->error);
  else
    {
      jpeg->err->format_message (jpeg, message);
      mr_set_library_error (handler->error, "libjpeg", message);
    }
  longjmp (handler->return_point, 1);
}

/* Whether the bytes of a JWRN_EXTRANEOUS_DATA warning precede the first scan, or are all zero.
 * Other bytes are scan data that was left over because the decoder lost synchronization. A run of
 * zeros that starts in the decoded data has overwritten the end of the scan. */
static gboolean
has_skipped_only_padding (j_decompress_ptr jpeg)
{
  const ErrorHandler *handler = (ErrorHandler *) jpeg->err;
  const size_t skipped_count = (unsigned) jpeg->err->msg_parm.i[0];
  const size_t end = handler->input_size - jpeg->src->bytes_in_buffer;
  size_t run_length = 0;

  if (jpeg->input_scan_number == 0)
    return TRUE;
  while (run_length < end && handler->input[end - 1 - run_length] == 0)
    run_length++;
  return run_length >= skipped_count && run_length - skipped_count <= MAX_READ_AHEAD_SIZE;
}

/* libjpeg only warns about lost pixel data, and substitutes gray. The warnings that pass here are
 * about headers and padding, and occur in intact files from cameras. */
static void
handle_message (j_common_ptr jpeg, int level)
{
  const int code = jpeg->err->msg_code;

  if (code == JWRN_EXTRANEOUS_DATA && has_skipped_only_padding ((j_decompress_ptr) jpeg))
    return;
  if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM
      && code != JWRN_NOT_SEQUENTIAL && code != JWRN_BOGUS_ICC)
    handle_error (jpeg);
}

static struct jpeg_error_mgr *
init_error_handler (ErrorHandler *handler, GError **error)
{
  jpeg_std_error (&handler->manager);
  handler->manager.error_exit = handle_error;
  handler->manager.emit_message = handle_message;
  handler->error = error;
  return &handler->manager;
}

/* Adobe's convention, which every CMYK JPEG follows, stores 255 for no ink. */
static void
invert_bytes (const guint8 *source, guint8 *target, size_t size)
{
  for (size_t i = 0; i < size; i++)
    target[i] = ~source[i];
}

/* The other markers describe the input's encoding or point into its bytes: JFIF (APP0), the ICC
 * profile and the index of appended previews (APP2), signatures (APP11) and the color transform
 * (APP14). */
static gboolean
is_marker_copied (jpeg_saved_marker_ptr marker)
{
  const int index = marker->marker - JPEG_APP0;

  if (index == 0)
    return marker->data_length >= 2 && memcmp (marker->data, "JF", 2) != 0;
  return index != 2 && index != 11 && index != 14;
}

static gboolean
is_extended_xmp (jpeg_saved_marker_ptr marker)
{
  static const char prefix[] = "http://ns.adobe.com/xmp/extension/";

  return marker->marker == JPEG_APP0 + 1 && marker->data_length >= sizeof prefix
         && memcmp (marker->data, prefix, sizeof prefix) == 0;
}

static void
read_markers (j_decompress_ptr jpeg, MrImageFile *file, MrPage *page)
{
  JOCTET *profile = NULL;
  unsigned profile_size = 0;

  for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
    {
      if (is_marker_copied (marker))
        mr_page_add_raw_record (page, marker->marker, marker->data, marker->data_length);
      if (marker->marker == JPEG_COM)
        {
          g_autofree char *comment = g_strndup ((const char *) marker->data, marker->data_length);

          mr_page_add_text (page, MR_KEYWORD_COMMENT, comment);
        }
      file->has_extended_xmp |= is_extended_xmp (marker);
      file->has_tags |= marker->marker == JPEG_APP0 + 1 || marker->marker == JPEG_APP0 + 13;
    }
  if (jpeg_read_icc_profile (jpeg, &profile, &profile_size))
    mr_page_set_profile (page, profile, profile_size);
  free (profile);
  if (jpeg->saw_JFIF_marker
      && (jpeg->density_unit != DENSITY_RELATIVE || jpeg->X_density != jpeg->Y_density))
    {
      page->resolution[0] = jpeg->X_density;
      page->resolution[1] = jpeg->Y_density;
      page->resolution_unit = jpeg->density_unit == DENSITY_RELATIVE ? MR_RESOLUTION_RELATIVE
                              : jpeg->density_unit == DENSITY_PER_INCH
                                  ? MR_RESOLUTION_PER_INCH
                                  : MR_RESOLUTION_PER_CENTIMETER;
    }
}

static gboolean
decode (j_decompress_ptr jpeg, MrImageFile *file, MrPage *page)
{
  ErrorHandler *handler = (ErrorHandler *) jpeg->err;

  if (setjmp (handler->return_point))
    return FALSE;
  jpeg_create_decompress (jpeg);
  jpeg_mem_src (jpeg, handler->input, handler->input_size);
  jpeg_save_markers (jpeg, JPEG_COM, G_MAXUINT16);
  for (int i = 0; i < APP_MARKER_COUNT; i++)
    jpeg_save_markers (jpeg, JPEG_APP0 + i, G_MAXUINT16);
  jpeg_read_header (jpeg, TRUE);
  if (jpeg->out_color_space == JCS_UNKNOWN)
    ERREXIT (jpeg, JERR_BAD_J_COLORSPACE);
  page->layout = (MrPixelLayout){ .width = (int) jpeg->image_width,
                                  .height = (int) jpeg->image_height,
                                  .color_model = (MrColorModel) jpeg->num_components };
  read_markers (jpeg, file, page);
  if (!mr_page_allocate (page, mr_get_file_size (file->path), handler->error))
    return FALSE;
  jpeg_start_decompress (jpeg);
  while (jpeg->output_scanline < jpeg->output_height)
    {
      JSAMPROW row = mr_page_get_row (page, (int) jpeg->output_scanline);

      jpeg_read_scanlines (jpeg, &row, 1);
      if (page->layout.color_model == MR_COLOR_MODEL_CMYK)
        invert_bytes (row, row, mr_layout_get_row_size (&page->layout));
    }
  jpeg_finish_decompress (jpeg);
  return TRUE;
}

static gboolean
read_page (MrImageFile *file, MrPage *page, GError **error)
{
  ErrorHandler handler;
  struct jpeg_decompress_struct jpeg = { .err = init_error_handler (&handler, error) };
  g_autofree char *content = NULL;

  if (!g_file_get_contents (file->path, &content, &handler.input_size, error))
    return FALSE;
  handler.input = (const guint8 *) content;

  const gboolean ok = decode (&jpeg, file, page);

  jpeg_destroy_decompress (&jpeg);
  return ok;
}

static void
set_parameters (j_compress_ptr jpeg, const MrPage *page, int quality)
{
  static const J_COLOR_SPACE color_spaces[] = { [MR_COLOR_MODEL_GRAY] = JCS_GRAYSCALE,
                                                [MR_COLOR_MODEL_RGB] = JCS_RGB,
                                                [MR_COLOR_MODEL_CMYK] = JCS_CMYK };

  jpeg->image_width = page->layout.width;
  jpeg->image_height = page->layout.height;
  jpeg->input_components = (int) page->layout.color_model;
  jpeg->in_color_space = color_spaces[page->layout.color_model];
  jpeg_set_defaults (jpeg);
  jpeg_set_quality (jpeg, quality, TRUE);
  if (page->resolution[0] > 0 && page->resolution[1] > 0)
    {
      jpeg->density_unit =
          page->resolution_unit == MR_RESOLUTION_RELATIVE ? DENSITY_RELATIVE : DENSITY_PER_INCH;
      jpeg->X_density =
          (UINT16) lround (CLAMP (mr_page_get_pixels_per_inch (page, 0), 1, G_MAXUINT16));
      jpeg->Y_density =
          (UINT16) lround (CLAMP (mr_page_get_pixels_per_inch (page, 1), 1, G_MAXUINT16));
    }
}

static void
write_records (j_compress_ptr jpeg, const GArray *records)
{
  for (guint i = 0; i < records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (records, MrRawRecord, i);

      jpeg_write_marker (jpeg, (int) record->id, g_bytes_get_data (record->content, NULL),
                         g_bytes_get_size (record->content));
    }
}

static void
write_rows (j_compress_ptr jpeg, const MrPage *page)
{
  JSAMPROW scratch_row = jpeg->mem->alloc_large ((j_common_ptr) jpeg, JPOOL_IMAGE,
                                                 mr_layout_get_row_size (&page->layout));

  while (jpeg->next_scanline < jpeg->image_height)
    {
      JSAMPROW row = mr_page_get_row (page, (int) jpeg->next_scanline);

      if (page->layout.color_model == MR_COLOR_MODEL_CMYK)
        {
          invert_bytes (row, scratch_row, mr_layout_get_row_size (&page->layout));
          row = scratch_row;
        }
      jpeg_write_scanlines (jpeg, &row, 1);
    }
  jpeg_finish_compress (jpeg);
}

static gboolean
encode (j_compress_ptr jpeg, FILE *stream, const MrImageFile *file, const MrPage *page,
        const GArray *markers)
{
  if (setjmp (((ErrorHandler *) jpeg->err)->return_point))
    return FALSE;
  jpeg_create_compress (jpeg);
  jpeg_stdio_dest (jpeg, stream);
  set_parameters (jpeg, page, file->quality);
  /* No chroma subsampling. */
  jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
  jpeg_start_compress (jpeg, TRUE);
  write_records (jpeg, markers);
  if (page->profile && !(page->is_profile_implied && file->is_same_format))
    jpeg_write_icc_profile (jpeg, g_bytes_get_data (page->profile, NULL),
                            g_bytes_get_size (page->profile));
  write_rows (jpeg, page);
  return TRUE;
}

static gboolean
encode_to_memory (j_compress_ptr jpeg, const MrPage *page, int quality, guint8 **bytes,
                  unsigned long *size)
{
  if (setjmp (((ErrorHandler *) jpeg->err)->return_point))
    return FALSE;
  jpeg_create_compress (jpeg);
  jpeg_mem_dest (jpeg, bytes, size);
  set_parameters (jpeg, page, quality);
  jpeg->write_JFIF_header = FALSE;
  jpeg_start_compress (jpeg, TRUE);
  write_rows (jpeg, page);
  return TRUE;
}

GBytes *
mr_jpeg_encode_thumbnail (const MrPage *page, int quality)
{
  ErrorHandler handler;
  struct jpeg_compress_struct jpeg = { .err = init_error_handler (&handler, NULL) };
  guint8 *bytes = NULL;
  unsigned long size = 0;
  const gboolean ok = encode_to_memory (&jpeg, page, quality, &bytes, &size);

  jpeg_destroy_compress (&jpeg);
  return ok ? g_bytes_new_with_free_func (bytes, size, free, bytes) : NULL;
}

static gboolean
write_file (const MrImageFile *file, const MrPage *page, const GArray *markers, GError **error)
{
  ErrorHandler handler;
  struct jpeg_compress_struct jpeg = { .err = init_error_handler (&handler, error) };
  FILE *stream = mr_open_stream (file->path, "wb", error);

  if (!stream)
    return FALSE;

  const gboolean ok = encode (&jpeg, stream, file, page, markers);

  jpeg_destroy_compress (&jpeg);
  return mr_close_stream (stream, ok, error);
}

gboolean
mr_jpeg_write_carrier (const char *path, const GArray *markers, MrMetadata *metadata,
                       GError **error)
{
  guint8 pixel = 0;
  const MrPage page = { .layout = { 1, 1, .color_model = MR_COLOR_MODEL_GRAY }, .pixels = &pixel };
  const MrImageFile file = { .path = path, .quality = 1 };

  return write_file (&file, &page, markers ? markers : &(GArray){ NULL, 0 }, error)
         && mr_metadata_save (metadata, path, error);
}

static void
append_markers (MrPage *target, const MrPage *source, MrMetadataBlocks block)
{
  static const char xmp_prefix[] = "http://ns.adobe.com/xap/";

  for (guint i = 0; i < source->raw_records->len; i++)
    {
      const MrRawRecord *record = &g_array_index (source->raw_records, MrRawRecord, i);
      size_t size = 0;
      const char *content = g_bytes_get_data (record->content, &size);
      const gboolean is_app1 = record->id == JPEG_APP0 + 1 && size >= sizeof xmp_prefix;

      /* Every other marker goes with IPTC's. */
      if (block
          == (is_app1 && memcmp (content, "Exif", 4) == 0 ? MR_METADATA_EXIF
              : is_app1 && memcmp (content, xmp_prefix, sizeof xmp_prefix - 1) == 0
                  ? MR_METADATA_XMP
                  : MR_METADATA_IPTC))
        mr_page_add_raw_record (target, record->id, content, size);
    }
}

/* Changed tags are encoded by Exiv2 in a carrier at the output's path, and read back from that.
 * Exiv2 then neither copies the large file nor touches the markers that need no change. */
static gboolean
collect_markers (const MrImageFile *file, const MrPage *page, MrPage *markers, GError **error)
{
  const char *comment = mr_metadata_get_comment (file->metadata);
  const MrMetadataBlocks stale_blocks = mr_metadata_get_stale_blocks (file->metadata);
  g_autoptr (MrPage) carrier = mr_page_new (NULL);

  if (stale_blocks
      && !mr_jpeg_write_carrier (file->path, file->is_same_format ? page->raw_records : NULL,
                                 file->metadata, error))
    return FALSE;
  if (stale_blocks && !read_page (&(MrImageFile){ .path = file->path }, carrier, NULL))
    return mr_set_incomplete_output_error (error);
  for (MrMetadataBlocks block = MR_METADATA_EXIF; block <= MR_METADATA_IPTC; block <<= 1)
    append_markers (markers, file->is_same_format && !(stale_blocks & block) ? page : carrier,
                    block);
  if (*comment)
    mr_page_add_raw_record (markers, JPEG_COM, comment, strlen (comment));
  return TRUE;
}

static gboolean
write_page (MrImageFile *file, const MrPage *page, GError **error)
{
  g_autoptr (MrPage) markers = mr_page_new (NULL);

  return collect_markers (file, page, markers, error)
         && write_file (file, page, markers->raw_records, error);
}

const MrCodec mr_jpeg_codec = {
  "JPEG",     MR_CODEC_PROFILE | MR_CODEC_GRAY_PROFILE | MR_CODEC_CMYK | MR_CODEC_COMMENT,
  MR_PAGE_U8, read_page,
  write_page,
};
