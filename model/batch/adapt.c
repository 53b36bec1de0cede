#include "model/batch/adapt.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/color.h"

/* Highlights above 1 are clipped as a display would clip them. Beyond this fraction of the samples,
 * the image is on another scale and would be lost. */
#define MAX_CLIPPED_FRACTION 0.25
#define CLIPPING_MARGIN 0.05f

static float *
allocate_row (const MrPixelLayout *layout)
{
  return g_new (float, (size_t) layout->width *mr_layout_get_channel_count (layout));
}

gboolean
mr_page_check_storable (const MrPage *page, const MrCodec *codec, GError **error)
{
  if (page->is_signed && !(codec->features & MR_CODEC_ANY_CHANNELS))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                   _ ("The samples are signed, which %s cannot store. Choose the format tif"),
                   codec->name);
      return FALSE;
    }
  return TRUE;
}

static gboolean
check_value_range (const MrPage *page, const MrCodec *codec, GError **error)
{
  const MrPixelLayout *layout = &page->layout;
  const size_t length = (size_t) layout->width * mr_layout_get_channel_count (layout);
  g_autofree float *samples = allocate_row (layout);
  size_t clipped_count = 0;

  for (int y = 0; y < layout->height; y++)
    {
      mr_layout_decode_row (layout, mr_page_get_row (page, y), samples);
      for (size_t i = 0; i < length; i++)
        clipped_count += samples[i] < -CLIPPING_MARGIN || samples[i] > 1 + CLIPPING_MARGIN;
    }

  const double fraction =
      (double) clipped_count / layout->width / layout->height / layout->color_model;

  if (fraction > MAX_CLIPPED_FRACTION)
    g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                 _ ("%.0f%% of the samples are outside 0 to 1, the range of %s. Choose the format "
                    "tif, or map the tones first"),
                 100 * fraction, codec->name);
  return fraction <= MAX_CLIPPED_FRACTION;
}

void
mr_page_copy_channels (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                       void *unused G_GNUC_UNUSED)
{
  const size_t source_size = mr_layout_get_pixel_size (&page->layout),
               target_size = mr_layout_get_pixel_size (layout);
  const guint8 *source = mr_page_get_row (page, y);

  for (int x = 0; x < layout->width; x++)
    memcpy (row + x * target_size, source + x * source_size, target_size);
}

/* Changes the sample type, and composites over white if `layout` has no alpha. */
static void
write_reduced_row (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row, void *data)
{
  const size_t color_count = layout->color_model;
  const float white = layout->color_model == MR_COLOR_MODEL_CMYK ? 0 : 1;
  float *samples = data;

  mr_layout_decode_row (&page->layout, mr_page_get_row (page, y), samples);
  for (int x = 0; page->layout.has_alpha && !layout->has_alpha && x < layout->width; x++)
    {
      const float *pixel = samples + x * (color_count + 1);
      const float alpha = pixel[color_count];

      for (size_t channel = 0; channel < color_count; channel++)
        samples[x * color_count + channel] = white + alpha * (pixel[channel] - white);
    }
  mr_layout_encode_row (layout, samples, row);
}

static gboolean
drop_extra_channels (MrPage *page, GError **error)
{
  MrPixelLayout layout = page->layout;

  layout.extra_channel_count = 0;
  return page->layout.extra_channel_count == 0
         || mr_page_replace_pixels (page, &layout, mr_page_copy_channels, NULL, error);
}

static gboolean
adapt_colors (MrPage *page, const MrCodec *codec, GError **error)
{
  const gboolean loses_bits = page->layout.sample_type > codec->widest_sample_type;

  if (page->layout.color_model == MR_COLOR_MODEL_CMYK && !(codec->features & MR_CODEC_CMYK))
    return mr_page_convert_to_srgb (page, error);
  if (page->layout.color_model == MR_COLOR_MODEL_GRAY ? !(codec->features & MR_CODEC_GRAY_PROFILE)
                                                      : !(codec->features & MR_CODEC_PROFILE))
    return mr_page_convert_to_srgb (page, error);
  return !loses_bits || mr_page_remove_linear_encoding (page, error);
}

gboolean
mr_page_adapt (MrPage *page, const MrCodec *codec, GError **error)
{
  if (codec->features & MR_CODEC_ANY_CHANNELS)
    return TRUE;
  if (!drop_extra_channels (page, error)
      || (page->layout.sample_type >= MR_PAGE_HALF && codec->widest_sample_type < MR_PAGE_HALF
          && !check_value_range (page, codec, error))
      || !adapt_colors (page, codec, error))
    return FALSE;

  MrPixelLayout layout = page->layout;
  g_autofree float *samples = allocate_row (&layout);

  layout.sample_type = MIN (layout.sample_type, codec->widest_sample_type);
  layout.has_alpha = layout.has_alpha && (codec->features & MR_CODEC_ALPHA);
  return mr_layout_get_pixel_size (&layout) == mr_layout_get_pixel_size (&page->layout)
                 && layout.sample_type == page->layout.sample_type
             ? TRUE
             : mr_page_replace_pixels (page, &layout, write_reduced_row, samples, error);
}
