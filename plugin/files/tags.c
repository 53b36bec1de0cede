#include "plugin/files/tags.h"

#include <glib/gstdio.h>

#include "model/batch/exiv2.h"

/* A PNG file of one pixel. Unlike JPEG, this format holds XMP of any size. */
static const char carrier[] = "\x89PNG\r\n\x1a\n"
                              "\0\0\0\x0dIHDR\0\0\0\1\0\0\0\1\1\0\0\0\0\x37\x6e\xf9\x24"
                              "\0\0\0\x0aIDAT\x08\xd7\x63\x60\0\0\0\2\0\1\xe2\x21\xbc\x33"
                              "\0\0\0\0IEND\xae\x42\x60\x82";

/* Returns the carrier with `metadata` in it. libgimp writes only to files. */
static GBytes *
encode_metadata (GimpMetadata *metadata, GError **error)
{
  g_autofree char *path = NULL;
  const int descriptor = g_file_open_tmp ("multires-XXXXXX.png", &path, error);

  if (descriptor < 0)
    return NULL;

  g_autoptr (GFile) file = g_file_new_for_path (path);
  GBytes *bytes = g_close (descriptor, error)
                          && g_file_set_contents_full (path, carrier, sizeof carrier - 1,
                                                       G_FILE_SET_CONTENTS_NONE, 0600, error)
                          && gimp_metadata_save_to_file (metadata, file, error)
                      ? g_file_load_bytes (file, NULL, NULL, error)
                      : NULL;

  g_remove (path);
  return bytes;
}

gboolean
mr_image_copy_tags (MrGimpImage image, GExiv2Metadata **tags, GError **error)
{
  g_autoptr (GObject) metadata = (GObject *) gimp_image_get_metadata (image);
  g_autoptr (GBytes) bytes = metadata ? encode_metadata (GIMP_METADATA (metadata), error) : NULL;

  *tags = bytes ? mr_tags_new (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)) : NULL;
  return !metadata || bytes;
}
