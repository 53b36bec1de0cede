#include "model/batch/tiff-colors.h"

#include <math.h>
#include <string.h>

#include "model/batch/color.h"

typedef struct PixelConverter PixelConverter;

/* Maps each pixel's color channels; the others are copied. */
struct PixelConverter
{
  void (*convert_pixel) (const PixelConverter *converter, const float *source, float *target);
  const MrTiffEncoding *encoding;
  int color_count;
  const uint16_t *palette[3];
  float palette_scale;
  float *source_row, *target_row;
};

static void
write_converted_row (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                     void *data)
{
  const PixelConverter *converter = data;
  const size_t source_step = mr_layout_get_channel_count (&page->layout),
               target_step = mr_layout_get_channel_count (layout);

  mr_layout_decode_row (&page->layout, mr_page_get_row (page, y), converter->source_row);
  for (int x = 0; x < layout->width; x++)
    {
      const float *source = converter->source_row + x * source_step;
      float *target = converter->target_row + x * target_step;

      converter->convert_pixel (converter, source, target);
      memcpy (target + layout->color_model, source + page->layout.color_model,
              (target_step - layout->color_model) * sizeof *target);
    }
  mr_layout_encode_row (layout, converter->target_row, row);
}

static gboolean
convert_pixels (MrPage *page, PixelConverter converter, MrColorModel color_model,
                MrPageSampleType sample_type, GError **error)
{
  MrPixelLayout layout = page->layout;

  layout.color_model = color_model;
  layout.sample_type = sample_type;

  const size_t length = (size_t) layout.width * mr_layout_get_channel_count (&layout);
  g_autofree float *rows = g_new (float, 2 * length);

  converter.color_count = (int) color_model;
  converter.source_row = rows;
  converter.target_row = rows + length;
  return mr_page_replace_pixels (page, &layout, write_converted_row, &converter, error);
}

static void
unassociate_alpha (const PixelConverter *converter, const float *source, float *target)
{
  const float alpha = source[converter->color_count];

  for (int channel = 0; channel < converter->color_count; channel++)
    target[channel] = alpha > 0 ? source[channel] / alpha : source[channel];
}

static void
look_up_palette (const PixelConverter *converter, const float *source, float *target)
{
  const long index = lrintf (source[0] * (float) ((1 << converter->encoding->bit_count) - 1));

  for (int channel = 0; channel < 3; channel++)
    target[channel] = (float) converter->palette[channel][index] * converter->palette_scale;
}

static gboolean
expand_palette (MrTiffStream *stream, const MrTiffEncoding *encoding, MrPage *page, GError **error)
{
  PixelConverter converter = { .convert_pixel = look_up_palette, .encoding = encoding };
  unsigned all_bits = 0;
  gboolean has_8_bit_entries = TRUE;

  if (!TIFFGetField (stream->tiff, TIFFTAG_COLORMAP, &converter.palette[0], &converter.palette[1],
                     &converter.palette[2]))
    return mr_tiff_stream_propagate_error (stream, error);
  for (int channel = 0; channel < 3; channel++)
    for (int i = 0; i < 1 << encoding->bit_count; i++)
      {
        all_bits |= converter.palette[channel][i];
        has_8_bit_entries &= converter.palette[channel][i] % 257 == 0;
      }
  /* Some writers leave 8-bit entries in the low or the high byte. */
  converter.palette_scale = 1.0f
                            / (float) (all_bits <= 0xff  ? 0xff
                                       : all_bits & 0xff ? 0xffff
                                                         : 0xff00);
  has_8_bit_entries |= all_bits <= 0xff || !(all_bits & 0xff);
  return convert_pixels (page, converter, MR_COLOR_MODEL_RGB,
                         has_8_bit_entries ? page->layout.sample_type : MR_PAGE_U16, error);
}

static void
multiply_matrix (const float matrix[3][3], const float *source, float *target)
{
  for (int i = 0; i < 3; i++)
    target[i] = matrix[i][0] * source[0] + matrix[i][1] * source[1] + matrix[i][2] * source[2];
}

/* LogLuv's white is equal energy. The target has sRGB's primaries. */
static void
convert_xyz (const PixelConverter *converter G_GNUC_UNUSED, const float *source, float *target)
{
  static const float matrix[3][3] = { { 2.690f, -1.276f, -0.414f },
                                      { -1.022f, 1.978f, 0.044f },
                                      { 0.061f, -0.224f, 1.163f } };

  multiply_matrix (matrix, source, target);
}

/* To ProPhoto RGB, which holds nearly all of Lab and has the same white, D50. */
static void
convert_lab (const PixelConverter *converter, const float *source, float *target)
{
  static const float matrix[3][3] = { { 1.2977f, -0.2556f, -0.0422f },
                                      { -0.5251f, 1.5082f, 0.0169f },
                                      { 0, 0, 1 } };
  const float max_value = converter->encoding->bit_count == 8 ? 255 : 65535.0f / 256;
  const float lightness = (100 * source[0] + 16) / 116;
  float chroma[2], xyz[3];

  for (int i = 0; i < 2; i++)
    {
      chroma[i] = source[1 + i] * max_value;
      chroma[i] -= converter->encoding->photometric == PHOTOMETRIC_ICCLAB ? 128.0f
                   : chroma[i] > 127.998f                                 ? 256.0f
                                                                          : 0.0f;
    }

  const float roots[] = { lightness + chroma[0] / 500, lightness, lightness - chroma[1] / 200 };

  for (int i = 0; i < 3; i++)
    xyz[i] =
        roots[i] > 6.0f / 29 ? roots[i] * roots[i] * roots[i] : (roots[i] - 4.0f / 29) * 108 / 841;
  multiply_matrix (matrix, xyz, target);
  for (int i = 0; i < 3; i++)
    target[i] = powf (MAX (target[i], 0), 1 / 1.8f);
}

static gboolean
convert_color_model (MrTiffStream *stream, const MrTiffEncoding *encoding, MrPage *page,
                     GError **error)
{
  static const double prophoto_xy[] = { 0.3457, 0.3585, 0.7347, 0.2653,
                                        0.1596, 0.8404, 0.0366, 0.0001 };
  PixelConverter converter = { .encoding = encoding };

  switch (encoding->photometric)
    {
    case PHOTOMETRIC_PALETTE:
      return expand_palette (stream, encoding, page, error);
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
      mr_page_create_profile (page, prophoto_xy, 1.8);
      converter.convert_pixel = convert_lab;
      return convert_pixels (page, converter, MR_COLOR_MODEL_RGB, MR_PAGE_U16, error);
    case PHOTOMETRIC_LOGL:
      mr_page_create_profile (page, NULL, 1);
      return TRUE;
    case PHOTOMETRIC_LOGLUV:
      mr_page_create_profile (page, NULL, 1);
      converter.convert_pixel = convert_xyz;
      return convert_pixels (page, converter, MR_COLOR_MODEL_RGB, MR_PAGE_FLOAT, error);
    default:
      return TRUE;
    }
}

gboolean
mr_tiff_convert_colors (MrTiffStream *stream, const MrTiffEncoding *encoding, MrPage *page,
                        GError **error)
{
  return convert_color_model (stream, encoding, page, error)
         && (!encoding->has_associated_alpha
             || convert_pixels (page, (PixelConverter){ .convert_pixel = unassociate_alpha },
                                page->layout.color_model, page->layout.sample_type, error));
}
