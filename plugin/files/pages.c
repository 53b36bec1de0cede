#include "plugin/files/pages.h"

#include <glib/gi18n-lib.h>

#include "model/batch/adapt.h"
#include "model/batch/color.h"
#include "plugin/drawable.h"
#include "plugin/files/detached-profile.h"
#include "plugin/files/load.h"

/* Non-linear, then linear. */
static const GimpPrecision precisions[][2] = {
  [MR_PAGE_U8] = { GIMP_PRECISION_U8_NON_LINEAR, GIMP_PRECISION_U8_LINEAR },
  [MR_PAGE_U16] = { GIMP_PRECISION_U16_NON_LINEAR, GIMP_PRECISION_U16_LINEAR },
  [MR_PAGE_U32] = { GIMP_PRECISION_U32_NON_LINEAR, GIMP_PRECISION_U32_LINEAR },
  [MR_PAGE_HALF] = { GIMP_PRECISION_HALF_NON_LINEAR, GIMP_PRECISION_HALF_LINEAR },
  [MR_PAGE_FLOAT] = { GIMP_PRECISION_FLOAT_NON_LINEAR, GIMP_PRECISION_FLOAT_LINEAR },
  [MR_PAGE_DOUBLE] = { GIMP_PRECISION_DOUBLE_NON_LINEAR, GIMP_PRECISION_DOUBLE_LINEAR },
};

static MrPageSampleType
get_sample_type (GimpPrecision precision)
{
  MrPageSampleType type = MR_PAGE_DOUBLE;

  while (type > MR_PAGE_U8 && precisions[type][TRUE] > precision)
    type--;
  return type;
}

/* Returns the profile that describes the stored samples, or NULL for sRGB. A linear or perceptual
 * precision overrides the curve of the image's profile. */
static GimpColorProfile *
get_sample_profile (MrGimpImage image)
{
  const GimpPrecision precision = gimp_image_get_precision (image);
  const GimpPrecision *variants = precisions[get_sample_type (precision)];
  const gboolean is_linear = precision == variants[TRUE];
  GimpColorProfile *profile = is_linear ? gimp_image_get_effective_color_profile (image)
                                        : gimp_image_get_color_profile (image);

  if (!profile || precision == variants[FALSE]
      || (is_linear && gimp_color_profile_is_linear (profile)))
    return profile;

  GimpColorProfile *variant = is_linear
                                  ? gimp_color_profile_new_linear_from_color_profile (profile)
                                  : gimp_color_profile_new_srgb_trc_from_color_profile (profile);

  g_object_unref (profile);
  return variant;
}

static void
read_profile (MrGimpImage image, MrPage *page)
{
  GimpColorProfile *profile = get_sample_profile (image);
  gsize size = 0;

  if (!profile)
    return;

  const guint8 *icc_data = gimp_color_profile_get_icc_profile (profile, &size);

  mr_page_set_profile (page, icc_data, size);
  g_object_unref (profile);
}

/* In rows of GIMP's tiles, each of which then crosses the pipe once. */
static void
transfer_rows (MrGimpDrawable drawable, const MrPage *page, gboolean is_writing)
{
  g_auto (MrDetachedProfile) detached G_GNUC_UNUSED =
      mr_image_detach_profile (gimp_item_get_image (MR_ITEM (drawable)));
  g_autoptr (GeglBuffer) buffer = gimp_drawable_get_buffer (drawable);
  const int band_height = (int) gimp_tile_height ();

  for (int y = 0; y < page->layout.height; y += band_height)
    {
      const GeglRectangle band = { 0, y, page->layout.width,
                                   MIN (band_height, page->layout.height - y) };

      if (is_writing)
        gegl_buffer_set (buffer, &band, 0, NULL, mr_page_get_row (page, y), GEGL_AUTO_ROWSTRIDE);
      else
        gegl_buffer_get (buffer, &band, 1, NULL, mr_page_get_row (page, y), GEGL_AUTO_ROWSTRIDE,
                         GEGL_ABYSS_NONE);
    }
}

static gboolean
is_opaque (const MrPage *page)
{
  const int channel_count = mr_layout_get_channel_count (&page->layout);
  g_autofree float *samples = g_new (float, (size_t) page->layout.width *channel_count);

  for (int y = 0; y < page->layout.height; y++)
    {
      mr_layout_decode_row (&page->layout, mr_page_get_row (page, y), samples);
      for (size_t x = 1; x <= (size_t) page->layout.width; x++)
        if (samples[x * channel_count - 1] < 1)
          return FALSE;
    }
  return TRUE;
}

gboolean
mr_layer_read_page (MrGimpDrawable layer, MrPage *page, GError **error)
{
  MrGimpImage image = gimp_item_get_image (MR_ITEM (layer));

  page->layout = (MrPixelLayout){
    .width = gimp_drawable_get_width (layer),
    .height = gimp_drawable_get_height (layer),
    .color_model = gimp_drawable_is_gray (layer) ? MR_COLOR_MODEL_GRAY : MR_COLOR_MODEL_RGB,
    .has_alpha = gimp_drawable_has_alpha (layer),
    .sample_type = get_sample_type (gimp_image_get_precision (image)),
  };
  read_profile (image, page);
  if (!mr_page_allocate (page, 0, error))
    return FALSE;
  transfer_rows (layer, page, FALSE);
  return TRUE;
}

void
mr_layer_write_page (MrGimpDrawable layer, const MrPage *page)
{
  transfer_rows (layer, page, TRUE);
  gimp_drawable_update (layer, 0, 0, page->layout.width, page->layout.height);
}

MrGimpDrawable
mr_image_add_merged_layer (MrGimpImage image)
{
  MrGimpLayer visible = gimp_layer_new_from_visible (image, image, _ ("Visible"));

  gimp_image_insert_layer (image, visible, MR_NO_LAYER, 0);
  return MR_DRAWABLE (visible);
}

gboolean
mr_image_read_page (MrGimpImage image, MrPage *page, GError **error)
{
  if (gimp_image_get_base_type (image) == GIMP_INDEXED)
    gimp_image_convert_rgb (image);

  const gboolean needs_alpha =
      mr_image_count_layers (image) == 1
      && gimp_drawable_has_alpha (MR_DRAWABLE (mr_image_get_top_layer (image)));
  MrGimpDrawable drawable = mr_image_add_merged_layer (image);

  if (!mr_gimp_check_result (gimp_item_is_valid (MR_ITEM (drawable)), error)
      || !mr_layer_read_page (drawable, page, error))
    return FALSE;
  gimp_image_get_resolution (image, &page->resolution[0], &page->resolution[1]);

  MrPixelLayout layout = page->layout;

  layout.has_alpha = FALSE;
  return needs_alpha || !page->layout.has_alpha || !is_opaque (page)
         || mr_page_replace_pixels (page, &layout, mr_page_copy_channels, NULL, error);
}

MrGimpImage
mr_image_new_from_page (const MrPage *page, GError **error)
{
  const MrPixelLayout *layout = &page->layout;
  const gboolean is_gray = layout->color_model == MR_COLOR_MODEL_GRAY;
  GimpColorProfile *profile =
      mr_page_has_usable_profile (page) ? gimp_color_profile_new_from_icc_profile (
          g_bytes_get_data (page->profile, NULL), g_bytes_get_size (page->profile), NULL)
                                        : NULL;
  MrGimpImage image = gimp_image_new_with_precision (
      layout->width, layout->height, is_gray ? GIMP_GRAY : GIMP_RGB,
      precisions[layout->sample_type][profile && gimp_color_profile_is_linear (profile)]);
  const gboolean ok = mr_gimp_check_result (
      image != MR_NO_IMAGE && (!profile || gimp_image_set_color_profile (image, profile)), error);

  g_clear_object (&profile);
  if (!ok)
    {
      gimp_image_delete (image);
      return MR_NO_IMAGE;
    }

  const GimpImageType type = is_gray ? (layout->has_alpha ? GIMP_GRAYA_IMAGE : GIMP_GRAY_IMAGE)
                                     : (layout->has_alpha ? GIMP_RGBA_IMAGE : GIMP_RGB_IMAGE);
  MrGimpLayer layer = gimp_layer_new (image, _ ("Background"), layout->width, layout->height, type,
                                      100, GIMP_LAYER_MODE_NORMAL);

  gimp_image_undo_disable (image);
  gimp_image_detach_parasite (image, "gimp-comment");
  gimp_image_insert_layer (image, layer, MR_NO_LAYER, 0);
  if (page->resolution_unit != MR_RESOLUTION_RELATIVE
      && MIN (page->resolution[0], page->resolution[1]) >= 1)
    gimp_image_set_resolution (image, mr_page_get_pixels_per_inch (page, 0),
                               mr_page_get_pixels_per_inch (page, 1));
  mr_layer_write_page (MR_DRAWABLE (layer), page);
  return image;
}
