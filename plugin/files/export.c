#include "plugin/files/export.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "core/error.h"
#include "model/batch/jpeg.h"
#include "plugin/files/load.h"
#include "plugin/files/pages.h"

/* GIF keeps the last entry for transparency. */
#define PALETTE_SIZE 255

/* Even the lowest quality keeps a thumbnail closer than this. */
#define THUMBNAIL_SIZE 16
#define MAX_PICTURE_DIFFERENCE 0.04

/* GIMP takes metadata only from a file, so the tags go through a JPEG of one pixel. */
static gboolean
attach_metadata (MrGimpImage image, const MrImageFile *output, GError **error)
{
  g_autofree char *path = g_strconcat (output->path, ".jpg", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  GimpMetadata *metadata = mr_jpeg_write_carrier (path, NULL, output->metadata, error)
                               ? gimp_metadata_load_from_file (file, error)
                               : NULL;

  g_remove (path);
  if (!metadata)
    return FALSE;
  gimp_image_set_metadata (image, metadata);
  g_object_unref (metadata);
  return TRUE;
}

static gboolean
has_profile (MrGimpImage image)
{
  GimpColorProfile *profile = gimp_image_get_color_profile (image);
  const gboolean is_present = profile != NULL;

  g_clear_object (&profile);
  return is_present;
}

static gboolean
convert_for_format (MrGimpImage image, const MrGimpFormat *format)
{
  /* Such formats store gray as RGB, and GIMP would give that a gray profile. */
  const gboolean needs_rgb =
      format->traits & MR_FORMAT_INDEXED
      || (format->exporter != MR_EXPORTER_DEFAULT && !(format->features & MR_CODEC_GRAY_PROFILE));

  if (format->traits & MR_FORMAT_GRAY && gimp_image_get_base_type (image) != GIMP_GRAY)
    return gimp_image_convert_grayscale (image);
  if (needs_rgb && gimp_image_get_base_type (image) != GIMP_RGB && !gimp_image_convert_rgb (image))
    return FALSE;
  if (format->traits & MR_FORMAT_INDEXED)
    return gimp_image_convert_indexed (image, GIMP_CONVERT_DITHER_FS, GIMP_CONVERT_PALETTE_GENERATE,
                                       PALETTE_SIZE, FALSE, FALSE, "");
  return !(format->traits & MR_FORMAT_LINEAR)
         || gimp_image_get_precision (image) == GIMP_PRECISION_FLOAT_LINEAR
         || gimp_image_convert_precision (image, GIMP_PRECISION_FLOAT_LINEAR);
}

/* Neither GIMP's exporters nor Exiv2 report a failed write, and a loader may not need the bytes
 * that are missing. A disk that is still full reveals it. */
static gboolean
check_free_space (const char *path, GError **error)
{
  static const char zeros[1 << 14];
  g_autofree char *probe_path = g_strconcat (path, ".probe", NULL);
  FILE *stream = mr_open_stream (probe_path, "wb", error);
  const gboolean ok = stream
                      && mr_close_stream (stream,
                                          fwrite (zeros, sizeof zeros, 1, stream) == 1
                                              || mr_set_incomplete_output_error (error),
                                          error);

  g_remove (probe_path);
  return ok;
}

typedef struct
{
  float pixels[THUMBNAIL_SIZE * THUMBNAIL_SIZE][4];
} Thumbnail;

/* In sRGB with alpha. GIMP 3.0's own thumbnails fail for more than 8 bits. */
static Thumbnail
create_thumbnail (MrGimpImage image)
{
  g_auto (MrTemporaryImage) copy = gimp_image_duplicate (image);
  GimpColorProfile *srgb = gimp_color_profile_new_rgb_srgb ();
  Thumbnail thumbnail = { 0 };

  if (gimp_image_get_base_type (copy) != GIMP_RGB)
    gimp_image_convert_rgb (copy);
  gimp_context_push ();
  gimp_context_set_interpolation (GIMP_INTERPOLATION_LINEAR);
  gimp_image_scale (copy, THUMBNAIL_SIZE, THUMBNAIL_SIZE);
  gimp_context_pop ();
  if (gimp_image_get_precision (copy) != GIMP_PRECISION_U8_NON_LINEAR)
    gimp_image_convert_precision (copy, GIMP_PRECISION_U8_NON_LINEAR);
  gimp_image_convert_color_profile (copy, srgb, GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC,
                                    TRUE);
  g_object_unref (srgb);

  g_autoptr (GeglBuffer) buffer = gimp_drawable_get_buffer (mr_image_add_merged_layer (copy));

  gegl_buffer_get (buffer, GEGL_RECTANGLE (0, 0, THUMBNAIL_SIZE, THUMBNAIL_SIZE), 1,
                   babl_format ("R'G'B'A float"), thumbnail.pixels, GEGL_AUTO_ROWSTRIDE,
                   GEGL_ABYSS_NONE);
  return thumbnail;
}

/* The mean difference of the images' thumbnails over black, from 0 to 1. */
static double
compare_pictures (MrGimpImage first, MrGimpImage second)
{
  const Thumbnail a = create_thumbnail (first), b = create_thumbnail (second);
  double sum = 0;

  for (size_t i = 0; i < G_N_ELEMENTS (a.pixels); i++)
    for (int channel = 0; channel < 3; channel++)
      sum += fabsf (a.pixels[i][channel] * a.pixels[i][3] - b.pixels[i][channel] * b.pixels[i][3]);
  return sum / (3 * THUMBNAIL_SIZE * THUMBNAIL_SIZE);
}

static gboolean
check_written_file (MrGimpImage image, const char *path, gboolean is_animation, GError **error)
{
  const MrGimpFormat *format = mr_gimp_format_find (path);
  g_auto (MrTemporaryImage) written = mr_gimp_load_file (path, path, error);

  if (written == MR_NO_IMAGE)
    {
      g_prefix_error (error, _ ("The output cannot be read back: "));
      return FALSE;
    }
  if (!(format->traits & MR_FORMAT_SCALABLE)
      && (gimp_image_get_width (written) != gimp_image_get_width (image)
          || gimp_image_get_height (written) != gimp_image_get_height (image)))
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                         _ ("GIMP exported the image at another size"));
  else if (!(format->traits & MR_FORMAT_SCALABLE) && !(format->features & MR_CODEC_LAYERS)
           && compare_pictures (image, written) > MAX_PICTURE_DIFFERENCE)
    g_set_error_literal (
        error, MR_ERROR, MR_ERROR_CONTENT,
        _ ("The file that GIMP exported shows another picture. Choose another format"));
  /* An animation's equal frames may be joined. */
  else if (mr_image_count_layers (written)
           < MIN (mr_image_count_layers (image), is_animation ? 2 : G_MAXUINT))
    g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                         _ ("GIMP did not export every layer or frame"));
  /* JPEG XL stores absolute colors, which may load without a profile. */
  else if (format->features & MR_CODEC_PROFILE && format->exporter != MR_EXPORTER_JPEG_XL
           && has_profile (image) && !has_profile (written))
    g_set_error_literal (
        error, MR_ERROR, MR_ERROR_CONTENT,
        _ ("GIMP did not export the colour profile. Allow that in its Image Import "
           "& Export preferences"));
  else
    return TRUE;
  return FALSE;
}

/* Depending on its version, GIMP omits or alters tags that the format could hold. */
static gboolean
complete_metadata (const MrImageFile *output, const MrGimpFormat *format, GError **error)
{
  if (format->traits & MR_FORMAT_EXIV2_TAGS)
    return mr_metadata_save (output->metadata, output->path, error);
  if (!(format->traits & MR_FORMAT_GIMP_TAGS) || format->exporter == MR_EXPORTER_XCF)
    return TRUE;

  g_autofree char *lost_key = mr_metadata_find_lost_tag (output->metadata, output->path);

  if (lost_key)
    g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                 _ ("GIMP omits or alters the tag %s in this format. Choose the format jpg, webp "
                    "or tif, or remove the metadata, for example with ExifTool"),
                 lost_key);
  return !lost_key;
}

gboolean
mr_gimp_export_file (MrGimpImage image, const MrImageFile *output, gboolean is_animation,
                     GError **error)
{
  const MrGimpFormat *format = mr_gimp_format_find (output->path);
  const gboolean has_tags = output->metadata && mr_metadata_get_stale_blocks (output->metadata);

  if (has_tags && format->traits & MR_FORMAT_GIMP_TAGS && !attach_metadata (image, output, error))
    return FALSE;
  if (!convert_for_format (image, format)
      || !mr_gimp_export_image (image, mr_image_get_top_layer (image), output->path,
                                output->quality, is_animation))
    {
      g_autofree char *extension = mr_path_get_extension (output->path);

      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT, _ ("GIMP cannot export “%s”: %s"), extension,
                   mr_gimp_get_last_error ());
      return FALSE;
    }
  return (!has_tags || complete_metadata (output, format, error))
         && check_free_space (output->path, error)
         && check_written_file (image, output->path, is_animation, error);
}
