#include "model/batch/tiff-stream.h"

#include <string.h>

const MrCodec mr_tiff_codec = {
  "TIFF",
  MR_CODEC_ALPHA | MR_CODEC_PROFILE | MR_CODEC_GRAY_PROFILE | MR_CODEC_CMYK | MR_CODEC_PAGES
      | MR_CODEC_ANY_CHANNELS,
  MR_PAGE_DOUBLE,
  mr_tiff_read_page,
  mr_tiff_write_page,
};

static GError **
get_error_slot (MrTiffStream *stream)
{
  return stream->error ? NULL : &stream->error;
}

static tmsize_t
read_bytes (thandle_t handle, void *bytes, tmsize_t size)
{
  MrTiffStream *stream = handle;
  gsize count = 0;

  if (g_input_stream_read_all (stream->input, bytes, size, &count, NULL, get_error_slot (stream)))
    stream->has_reached_end |= count < (gsize) size;
  return (tmsize_t) count;
}

static tmsize_t
write_bytes (thandle_t handle, void *bytes, tmsize_t size)
{
  MrTiffStream *stream = handle;
  gsize count = 0;

  g_output_stream_write_all (stream->output, bytes, size, &count, NULL, get_error_slot (stream));
  return (tmsize_t) count;
}

static toff_t
seek_stream (thandle_t handle, toff_t offset, int whence)
{
  MrTiffStream *stream = handle;
  const GSeekType type = whence == SEEK_SET   ? G_SEEK_SET
                         : whence == SEEK_CUR ? G_SEEK_CUR
                                              : G_SEEK_END;

  return g_seekable_seek (G_SEEKABLE (stream->owner), (goffset) offset, type, NULL, NULL)
             ? (toff_t) g_seekable_tell (G_SEEKABLE (stream->owner))
             : (toff_t) -1;
}

static toff_t
get_stream_size (thandle_t handle)
{
  const toff_t position = seek_stream (handle, 0, SEEK_CUR);
  const toff_t size = seek_stream (handle, 0, SEEK_END);

  seek_stream (handle, position, SEEK_SET);
  return size;
}

static int
close_stream (thandle_t handle)
{
  MrTiffStream *stream = handle;

  if (stream->output)
    g_io_stream_close (G_IO_STREAM (stream->owner), NULL, get_error_slot (stream));
  return 0;
}

static int handle_error (TIFF *tiff, void *data, const char *module, const char *format,
                         va_list arguments) G_GNUC_PRINTF (4, 0);
static int handle_warning (TIFF *tiff, void *data, const char *module, const char *format,
                           va_list arguments) G_GNUC_PRINTF (4, 0);

static int
handle_error (TIFF *tiff G_GNUC_UNUSED, void *data, const char *module, const char *format,
              va_list arguments)
{
  MrTiffStream *stream = data;
  g_autofree char *message = g_strdup_vprintf (format, arguments);

  stream->lacks_required_tag |= g_strcmp0 (module, "MissingRequired") == 0;
  mr_set_library_error (get_error_slot (stream), "libtiff", message);
  return 1;
}

/* The JPEG and fax decoders only warn when they substitute pixels for missing data. */
static int
handle_warning (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  if (g_strcmp0 (module, "JPEGLib") == 0 || g_str_has_prefix (format, "Premature EOF"))
    handle_error (tiff, data, module, format, arguments);
  return 1;
}

MrTiffStream *
mr_tiff_stream_open (const char *path, const char *mode, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (MrTiffStream) stream = g_new0 (MrTiffStream, 1);
  const gboolean is_read_only = mode[0] == 'r' && mode[1] != '+';

  stream->owner = is_read_only ? (GObject *) g_file_read (file, NULL, error)
                  : mode[0] == 'w'
                      ? (GObject *) g_file_create_readwrite (file, G_FILE_CREATE_NONE, NULL, error)
                      : (GObject *) g_file_open_readwrite (file, NULL, error);
  if (!stream->owner)
    return NULL;
  stream->input = is_read_only ? G_INPUT_STREAM (stream->owner)
                               : g_io_stream_get_input_stream (G_IO_STREAM (stream->owner));
  stream->output =
      is_read_only ? NULL : g_io_stream_get_output_stream (G_IO_STREAM (stream->owner));

  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();

  TIFFOpenOptionsSetErrorHandlerExtR (options, handle_error, stream);
  TIFFOpenOptionsSetWarningHandlerExtR (options, handle_warning, stream);
  stream->tiff = TIFFClientOpenExt ("TIFF", mode, stream, read_bytes, write_bytes, seek_stream,
                                    close_stream, get_stream_size, NULL, NULL, options);
  TIFFOpenOptionsFree (options);
  if (!stream->tiff)
    {
      mr_tiff_stream_propagate_error (stream, error);
      return NULL;
    }
  mr_tiff_stream_clear_error (stream);
  return g_steal_pointer (&stream);
}

void
mr_tiff_stream_free (MrTiffStream *stream)
{
  g_clear_pointer (&stream->tiff, TIFFClose);
  g_clear_object (&stream->owner);
  g_clear_error (&stream->error);
  g_free (stream);
}

void
mr_tiff_stream_clear_error (MrTiffStream *stream)
{
  g_clear_error (&stream->error);
  stream->has_reached_end = stream->lacks_required_tag = FALSE;
}

gboolean
mr_tiff_stream_propagate_error (MrTiffStream *stream, GError **error)
{
  if (stream->has_reached_end && !stream->output)
    return mr_set_truncated_error (error);
  if (!stream->error)
    return mr_set_library_error (error, "libtiff", "Invalid image data");
  g_propagate_error (error, g_steal_pointer (&stream->error));
  return FALSE;
}

gboolean
mr_tiff_stream_close (MrTiffStream *stream, GError **error)
{
  g_autoptr (MrTiffStream) closed = stream;

  g_clear_pointer (&closed->tiff, TIFFClose);
  return !closed->error || mr_tiff_stream_propagate_error (closed, error);
}

void
mr_tiff_toggle_encoding (const MrPage *page, guint8 *rows, int row_count)
{
  if (!page->is_signed && !page->is_min_white)
    return;

  const size_t sample_size = mr_layout_get_sample_size (&page->layout),
               pixel_size = mr_layout_get_pixel_size (&page->layout);
  const size_t sign_byte = G_BYTE_ORDER == G_LITTLE_ENDIAN ? sample_size - 1 : 0;
  g_autofree guint8 *mask = g_malloc0 (pixel_size);

  if (page->is_min_white)
    memset (mask, 0xff, sample_size);
  for (size_t i = sign_byte; page->is_signed && i < pixel_size; i += sample_size)
    mask[i] ^= 0x80;
  for (size_t pixel = 0; pixel < (size_t) page->layout.width * row_count; pixel++)
    for (size_t i = 0; i < pixel_size; i++)
      *rows++ ^= mask[i];
}
