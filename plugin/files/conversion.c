/* A single picture takes the same steps as a JPEG, with GIMP as its codec. Layers and frames that
 * the output can hold stay in GIMP, and are filtered one by one. */
#include "plugin/files/conversion.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/geometry.h"
#include "plugin/drawable.h"
#include "plugin/files/export.h"
#include "plugin/files/load.h"
#include "plugin/files/pages.h"
#include "plugin/files/tags.h"

#define TRIAL_SIZE 64

/* The state is the loaded MrGimpImage. */
static gboolean
read_page (MrImageFile *file, MrPage *page, GError **error)
{
  MrGimpImage image = *(MrGimpImage *) file->state;
  GimpParasite *comment = gimp_image_get_parasite (image, "gimp-comment");

  if (comment)
    {
      g_autofree char *text = g_strndup (comment->data, comment->size);

      mr_page_add_text (page, MR_KEYWORD_COMMENT, text);
      gimp_parasite_free (comment);
    }
  /* A loader that has rotated the image has reset this tag. Layers are shown as they are stored. */
  page->orientation = 1;
  if (file->tags && !(mr_gimp_format_find (file->path)->features & MR_CODEC_LAYERS))
    page->orientation = (int) MAX (
        gexiv2_metadata_try_get_tag_long (file->tags, "Exif.Image.Orientation", NULL), 1);
  return mr_image_read_page (image, page, error);
}

static gboolean
set_cmyk_error (GError **error)
{
  g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                       _ ("GIMP would convert the CMYK picture to RGB. CMYK is kept only between "
                          "JPEG and TIFF files; for RGB, choose the format png or xcf"));
  return FALSE;
}

static gboolean
write_page (MrImageFile *file, const MrPage *page, GError **error)
{
  if (page->layout.color_model == MR_COLOR_MODEL_CMYK)
    return set_cmyk_error (error);

  g_auto (MrTemporaryImage) image = mr_image_new_from_page (page, error);

  return image != MR_NO_IMAGE && mr_gimp_export_file (image, file, FALSE, error);
}

gboolean
mr_gimp_check_format (const char *path, GError **error)
{
  static GHashTable *errors_by_extension; /* NULL values for formats that work */
  g_autofree char *extension = mr_path_get_extension (path);
  GError *cause = NULL;

  if (!errors_by_extension)
    errors_by_extension = g_hash_table_new (g_str_hash, g_str_equal);
  if (!g_hash_table_lookup_extended (errors_by_extension, extension, NULL, (void **) &cause))
    {
      g_autoptr (MrPage) page = mr_page_new (NULL);
      MrImageFile file = { .path = path, .quality = MR_DEFAULT_QUALITY };

      page->layout = (MrPixelLayout){ TRIAL_SIZE, TRIAL_SIZE, .color_model = MR_COLOR_MODEL_RGB };
      page->pixels = g_malloc0 (mr_layout_get_row_size (&page->layout) * TRIAL_SIZE);
      write_page (&file, page, &cause);
      g_remove (path);
      g_hash_table_insert (errors_by_extension, g_steal_pointer (&extension), cause);
    }
  if (cause)
    g_propagate_error (error, g_error_copy (cause));
  return !cause;
}

static gboolean
filter_layer (const MrConversion *conversion, MrGimpDrawable layer, GError **error)
{
  g_autoptr (MrPage) page = mr_page_new (conversion->budget);

  if (g_cancellable_set_error_if_cancelled (conversion->cancellable, error)
      || !mr_layer_read_page (layer, page, error)
      || !mr_page_filter_apply (conversion->filter, page, conversion->file_count, error))
    return FALSE;
  mr_layer_write_page (layer, page);
  return TRUE;
}

/* Text, link and vector layers stay editable. */
static gboolean
filter_layers (const MrConversion *conversion, MrGimpImage image, MrGimpLayer group, GError **error)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (image, group);
  gboolean ok = TRUE;

  for (guint i = 0; ok && i < layers->len; i++)
    {
      MrGimpLayer layer = g_array_index (layers, MrGimpLayer, i);
      const gboolean is_locked = gimp_item_get_lock_content (MR_ITEM (layer));

      if (is_locked)
        gimp_item_set_lock_content (MR_ITEM (layer), FALSE);
      if (gimp_item_is_group (MR_ITEM (layer)))
        ok = filter_layers (conversion, image, layer, error);
      else if (!gimp_item_is_text_layer (MR_ITEM (layer))
               && !mr_gimp_is_generated_layer (MR_DRAWABLE (layer)))
        ok = filter_layer (conversion, MR_DRAWABLE (layer), error);
      if (is_locked)
        gimp_item_set_lock_content (MR_ITEM (layer), TRUE);
    }
  return ok;
}

static gboolean
filter_and_export (const MrConversion *conversion, MrGimpImage image, MrImageFile *input,
                   const MrCodec *output_codec, gboolean is_animation, GError **error)
{
  g_auto (MrImageFile) output = { .codec = output_codec,
                                  .path = conversion->output_path,
                                  .quality = conversion->settings->quality };
  g_autoptr (MrPage) description = mr_page_new (NULL);
  MrPixelLayout *layout = &description->layout;
  GimpColorProfile *srgb = gimp_color_profile_new_rgb_srgb ();

  if (gimp_image_get_base_type (image) == GIMP_INDEXED)
    gimp_image_convert_rgb (image);
  if (!(output_codec->features & MR_CODEC_PROFILE) && gimp_image_get_base_type (image) == GIMP_RGB)
    gimp_image_convert_color_profile (image, srgb,
                                      GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, TRUE);
  g_object_unref (srgb);
  layout->width = gimp_image_get_width (image);
  layout->height = gimp_image_get_height (image);
  output.metadata = mr_metadata_load (input, &output, description, error);
  if (!output.metadata || !filter_layers (conversion, image, MR_NO_LAYER, error)
      || (mr_fit_size (conversion->settings->max_size, &layout->width, &layout->height)
          && !mr_gimp_check_result (gimp_image_scale (image, layout->width, layout->height),
                                    error)))
    return FALSE;
  return mr_metadata_update (output.metadata, description, error)
         && mr_gimp_export_file (image, &output, is_animation, error);
}

/* A stored frame may hold only what differs from the previous one. */
static gboolean
convert_animation (const MrConversion *conversion, MrGimpImage image, MrImageFile *input,
                   const MrCodec *output_codec, GError **error)
{
  if (gimp_image_get_base_type (image) == GIMP_INDEXED)
    gimp_image_convert_rgb (image);

  const gboolean has_complete_frames =
      mr_gimp_format_find (input->path)->exporter == MR_EXPORTER_WEBP;
  g_auto (MrTemporaryImage) copy =
      has_complete_frames ? MR_NO_IMAGE
                          : mr_gimp_unoptimize_animation (image, mr_image_get_top_layer (image));

  return mr_gimp_check_result (has_complete_frames || copy != MR_NO_IMAGE, error)
         && filter_and_export (conversion, has_complete_frames ? image : copy, input, output_codec,
                               TRUE, error);
}

static gboolean
convert_image (const MrConversion *conversion, MrGimpImage image, const MrCodec *output_codec,
               GError **error)
{
  static const MrCodec input_codec = { .name = "GIMP", .read_page = read_page };
  const MrGimpFormat *source = mr_gimp_format_find (conversion->input_path);
  const MrGimpFormat *target = mr_gimp_format_find (conversion->output_path);
  const guint layer_count = mr_image_count_layers (image);
  g_auto (MrImageFile) input = { .codec = &input_codec,
                                 .path = conversion->input_path,
                                 .state = g_memdup2 (&image, sizeof image),
                                 .free_state = g_free };

  if (!mr_image_copy_tags (image, &input.tags, error))
    return FALSE;
  if (source->features & target->features & MR_CODEC_LAYERS)
    return filter_and_export (conversion, image, &input, output_codec, FALSE, error);
  if (layer_count == 1 || !(source->traits & (MR_FORMAT_FRAMES | MR_FORMAT_VARIANTS)))
    return mr_convert_file (conversion, &input, output_codec, error);
  if (source->traits & MR_FORMAT_FRAMES
      && (target->traits & MR_FORMAT_FRAMES || target->exporter == MR_EXPORTER_XCF))
    return convert_animation (conversion, image, &input, output_codec, error);
  if (source->traits & MR_FORMAT_VARIANTS
      && (source == target || target->features & MR_CODEC_LAYERS))
    return filter_and_export (conversion, image, &input, output_codec, FALSE, error);
  g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
               source->traits & MR_FORMAT_FRAMES
                   ? _ ("The file is an animation of %u frames, which %s cannot hold")
                   : _ ("The file has %u images, which %s cannot hold"),
               layer_count, output_codec->name);
  return FALSE;
}

gboolean
mr_gimp_convert_file (const MrConversion *conversion, const MrCodec *input_codec,
                      const MrCodec *output_codec, GError **error)
{
  const MrGimpFormat *format = mr_gimp_format_find (conversion->output_path);
  g_autofree char *extension = mr_path_get_extension (conversion->output_path);
  g_autofree char *name = g_ascii_strup (extension, -1);
  const MrCodec exporter = { name, format->features, format->widest_sample_type, NULL, write_page };

  if (input_codec)
    {
      g_auto (MrImageFile) input = { .codec = input_codec };

      return mr_convert_file (conversion, &input, &exporter, error);
    }

  output_codec = output_codec ? output_codec : &exporter;
  if (output_codec->features & MR_CODEC_CMYK && mr_file_is_cmyk_psd (conversion->input_path))
    return set_cmyk_error (error);

  g_auto (MrTemporaryImage) image =
      mr_gimp_load_file (conversion->input_path, conversion->output_path, error);

  return image != MR_NO_IMAGE && convert_image (conversion, image, output_codec, error);
}
