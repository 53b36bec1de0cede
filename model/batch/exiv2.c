#include "model/batch/exiv2.h"

/* Exiv2's XMP toolkit has global state. */
static GMutex exiv2_mutex;
static gboolean has_logged_data_loss;

static void
handle_log_message (GExiv2LogLevel level G_GNUC_UNUSED, const char *message)
{
  has_logged_data_loss |= g_str_has_prefix (message, "Failed to decode")
                          || g_str_has_prefix (message, "Failed to encode");
}

GMutexLocker *
mr_exiv2_lock (void)
{
  static gboolean is_initialized;
  GMutexLocker *locker = g_mutex_locker_new (&exiv2_mutex);

  if (!is_initialized)
    {
      gexiv2_initialize ();
      gexiv2_log_set_level (GEXIV2_LOG_LEVEL_WARN);
      gexiv2_log_set_handler (handle_log_message);
      is_initialized = TRUE;
    }
  has_logged_data_loss = FALSE;
  return locker;
}

gboolean
mr_exiv2_has_lost_data (void)
{
  return has_logged_data_loss;
}

/* gexiv2 0.14 requires an error pointer here. */
GExiv2Metadata *
mr_exiv2_open_tags (const char *path)
{
  g_autoptr (GExiv2Metadata) tags = gexiv2_metadata_new ();
  g_autoptr (GError) error = NULL;

  return gexiv2_metadata_open_path (tags, path, &error) ? g_steal_pointer (&tags) : NULL;
}

GExiv2Metadata *
mr_exiv2_create_tags (const void *xmp_packet, size_t size)
{
  static const char empty_packet[] =
      "<?xpacket begin=\"\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?><x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"
      "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\"/></x:xmpmeta>";
  GExiv2Metadata *tags = gexiv2_metadata_new ();

  if (size == 0 || !gexiv2_metadata_open_buf (tags, xmp_packet, (long) size, NULL))
    gexiv2_metadata_open_buf (tags, (const guint8 *) empty_packet, sizeof empty_packet - 1, NULL);
  return tags;
}

GExiv2Metadata *
mr_tags_new (const void *xmp_packet, size_t size)
{
  g_autoptr (GMutexLocker) locker = mr_exiv2_lock ();

  return mr_exiv2_create_tags (xmp_packet, size);
}

void
mr_tags_set_tiff_text (GExiv2Metadata *tags, guint32 tiff_tag, const char *text)
{
  g_autofree char *key = g_strdup_printf ("Exif.Image.0x%04x", tiff_tag);

  gexiv2_metadata_try_set_tag_string (tags, key, text, NULL);
}
