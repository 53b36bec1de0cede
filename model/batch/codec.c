#include "model/batch/codec.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/error.h"

void
mr_image_file_clear (MrImageFile *file)
{
  if (file->state)
    file->free_state (g_steal_pointer (&file->state));
  g_clear_object (&file->tags);
  g_clear_pointer (&file->metadata, mr_metadata_free);
}

char *
mr_path_get_extension (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  const char *dot = strrchr (name, '.');

  return g_ascii_strdown (dot ? dot + 1 : "", -1);
}

char *
mr_make_absolute_path (const char *path)
{
  g_autofree char *current_directory = g_get_current_dir ();

  return g_build_filename (g_path_is_absolute (path) ? "" : current_directory, path, NULL);
}

const MrCodec *
mr_codec_find_by_extension (const char *path)
{
  static const struct
  {
    const char *extension;
    const MrCodec *codec;
  } entries[] = {
    { "jpg", &mr_jpeg_codec },  { "jpeg", &mr_jpeg_codec }, { "jpe", &mr_jpeg_codec },
    { "jfif", &mr_jpeg_codec }, { "png", &mr_png_codec },   { "tif", &mr_tiff_codec },
    { "tiff", &mr_tiff_codec },
  };
  g_autofree char *extension = mr_path_get_extension (path);

  for (size_t i = 0; i < G_N_ELEMENTS (entries); i++)
    if (g_str_equal (extension, entries[i].extension))
      return entries[i].codec;
  return NULL;
}

gboolean
mr_codec_detect (const char *path, const MrCodec **codec, GError **error)
{
  FILE *stream = mr_open_stream (path, "rb", error);
  g_autofree char *extension = mr_path_get_extension (path);
  /* Camera raw files have TIFF's signature, and a preview as their first page. */
  const gboolean may_be_tiff = !*extension || mr_codec_find_by_extension (path);
  char signature[4] = { 0 };

  if (!stream)
    return FALSE;

  const size_t size = fread (signature, 1, sizeof signature, stream);

  if (!mr_close_stream (stream, !ferror (stream) || mr_set_errno_error (error, errno), error))
    return FALSE;
  if (size == 0)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT, _ ("The file is empty"));
  else if (size < sizeof signature)
    mr_set_truncated_error (error);
  else if (memcmp (signature, "\xff\xd8\xff", 3) == 0)
    *codec = &mr_jpeg_codec;
  else if (memcmp (signature, "\x89PNG", 4) == 0)
    *codec = &mr_png_codec;
  else if (memcmp (signature, "#?R", 3) == 0)
    *codec = &mr_radiance_codec;
  else if (may_be_tiff && (memcmp (signature, "II", 2) == 0 || memcmp (signature, "MM", 2) == 0))
    *codec = &mr_tiff_codec;
  else
    *codec = NULL;
  return size == sizeof signature;
}

gboolean
mr_set_truncated_error (GError **error)
{
  g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT, _ ("The file is truncated"));
  return FALSE;
}

gboolean
mr_set_errno_error (GError **error, int error_number)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (error_number),
                       g_strerror (error_number));
  return FALSE;
}

gboolean
mr_set_library_error (GError **error, const char *library_name, const char *message)
{
  g_autofree char *valid_message = g_utf8_make_valid (message, -1);

  g_set_error (error, MR_ERROR, MR_ERROR_CONTENT, _ ("%s reports: %s"), library_name,
               valid_message);
  return FALSE;
}

gboolean
mr_set_incomplete_output_error (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                       _ ("The output was not written completely. Is the disk full?"));
  return FALSE;
}

FILE *
mr_open_stream (const char *path, const char *mode, GError **error)
{
  FILE *stream = g_fopen (path, mode);

  if (!stream)
    mr_set_errno_error (error, errno);
  return stream;
}

gboolean
mr_close_stream (FILE *stream, gboolean is_ok, GError **error)
{
  return fclose (stream) == 0 || !is_ok ? is_ok : mr_set_errno_error (error, errno);
}

goffset
mr_get_file_size (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_SIZE, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  return info ? g_file_info_get_size (info) : 0;
}
