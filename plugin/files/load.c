#include "plugin/files/load.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/error.h"
#include "plugin/files/detached-profile.h"

/* A loader reads at most a row of four floats a pixel, or a small block, at once. */
#define MAX_PIXEL_SIZE 16
#define MAX_BLOCK_SIZE 16384

guint
mr_image_count_layers (MrGimpImage image)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (image, MR_NO_LAYER);

  return layers->len;
}

MrGimpLayer
mr_image_get_top_layer (MrGimpImage image)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (image, MR_NO_LAYER);

  return layers->len > 0 ? g_array_index (layers, MrGimpLayer, 0) : MR_NO_LAYER;
}

static char *
compute_pixel_checksum (MrGimpImage image)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (image, MR_NO_LAYER);
  g_auto (MrDetachedProfile) detached G_GNUC_UNUSED = mr_image_detach_profile (image);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);

  for (guint i = 0; i < layers->len; i++)
    {
      g_autoptr (GeglBuffer) buffer =
          gimp_drawable_get_buffer (MR_DRAWABLE (g_array_index (layers, MrGimpLayer, i)));
      const gssize pixel_size = babl_format_get_bytes_per_pixel (gegl_buffer_get_format (buffer));
      GeglBufferIterator *tiles =
          gegl_buffer_iterator_new (buffer, NULL, 0, NULL, GEGL_ACCESS_READ, GEGL_ABYSS_NONE, 1);

      while (gegl_buffer_iterator_next (tiles))
        g_checksum_update (checksum, tiles->items[0].data, tiles->length * pixel_size);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

static gboolean
write_padded_copy (const char *path, const char *copy_path, size_t padding_size, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (path);
  g_autoptr (GFile) copy = g_file_new_for_path (copy_path);
  g_autoptr (GFileInputStream) input = g_file_read (source, NULL, error);
  g_autoptr (GFileOutputStream) output =
      input ? g_file_create (copy, G_FILE_CREATE_NONE, NULL, error) : NULL;
  g_autofree char *padding = g_strnfill (padding_size, 'U');

  return output
         && g_output_stream_splice (G_OUTPUT_STREAM (output), G_INPUT_STREAM (input),
                                    G_OUTPUT_STREAM_SPLICE_NONE, NULL, error)
                >= 0
         && g_output_stream_write_all (G_OUTPUT_STREAM (output), padding, padding_size, NULL, NULL,
                                       error)
         && g_output_stream_close (G_OUTPUT_STREAM (output), NULL, error);
}

/* A loader that reached the end of the file too early gives other pixels when bytes are appended.
 * This holds for any format, so none needs a parser here. */
static gboolean
check_complete (MrGimpImage image, const char *path, const char *draft_path, GError **error)
{
  g_autofree char *directory = g_path_get_dirname (draft_path);
  g_autofree char *extension = mr_path_get_extension (path);
  g_autofree char *name = g_strconcat (".padded.", extension, NULL);
  g_autofree char *copy_path = g_build_filename (directory, name, NULL);
  const MrPixelLayout layout = { gimp_image_get_width (image), gimp_image_get_height (image),
                                 .color_model = MR_COLOR_MODEL_GRAY };
  const gboolean has_copy =
      mr_layout_check_size (&layout, mr_get_file_size (path), error)
      && write_padded_copy (path, copy_path,
                            (size_t) layout.width * MAX_PIXEL_SIZE + MAX_BLOCK_SIZE, error);
  g_auto (MrTemporaryImage) padded = has_copy ? mr_gimp_load_image (copy_path) : MR_NO_IMAGE;

  g_remove (copy_path);
  if (padded == MR_NO_IMAGE)
    return has_copy;

  g_autofree char *checksum = compute_pixel_checksum (image);
  g_autofree char *padded_checksum = compute_pixel_checksum (padded);

  return g_str_equal (checksum, padded_checksum) || mr_set_truncated_error (error);
}

MrGimpImage
mr_gimp_load_file (const char *path, const char *draft_path, GError **error)
{
  const MrGimpFormat *format = mr_gimp_format_find (path);
  MrGimpImage image = mr_gimp_load_image (path);

  if (image == MR_NO_IMAGE)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                   _ ("The file is damaged, or of a kind that GIMP cannot load: %s"),
                   mr_gimp_get_last_error ());
      return MR_NO_IMAGE;
    }
  gimp_image_undo_disable (image);
  if (mr_image_count_layers (image) == 0)
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT, _ ("The image has no layers"));
  else if (!(format->traits & MR_FORMAT_LENIENT) || check_complete (image, path, draft_path, error))
    return image;
  gimp_image_delete (image);
  return MR_NO_IMAGE;
}

gboolean
mr_file_is_cmyk_psd (const char *path)
{
  enum
  {
    MODE_OFFSET = 24
  };
  static const char cmyk_mode[] = { 0, 4 };
  char header[MODE_OFFSET + sizeof cmyk_mode];
  FILE *stream = mr_open_stream (path, "rb", NULL);

  return stream && mr_close_stream (stream, fread (header, sizeof header, 1, stream) == 1, NULL)
         && memcmp (header, "8BPS", 4) == 0
         && memcmp (header + MODE_OFFSET, cmyk_mode, sizeof cmyk_mode) == 0;
}
