#include "model/batch/tiff-pixels.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/adapt.h"
#include "model/batch/tiff-colors.h"

/* Bounds what a header can make the decoder allocate beside the image. */
#define MAX_TILE_BYTES ((tmsize_t) 1 << 30)
#define MAX_CHANNEL_COUNT 1024

static MrTiffEncoding
read_encoding (TIFF *tiff)
{
  MrTiffEncoding encoding = { 0 };

  TIFFGetFieldDefaulted (tiff, TIFFTAG_COMPRESSION, &encoding.compression);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLESPERPIXEL, &encoding.channel_count);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_PLANARCONFIG, &encoding.planar_config);
  if (!TIFFGetField (tiff, TIFFTAG_PHOTOMETRIC, &encoding.photometric))
    encoding.photometric = encoding.channel_count < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
  if (encoding.photometric == PHOTOMETRIC_YCBCR && encoding.compression == COMPRESSION_JPEG
      && encoding.planar_config == PLANARCONFIG_CONTIG
      && TIFFSetField (tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
    encoding.photometric = PHOTOMETRIC_RGB;
  if (encoding.compression == COMPRESSION_SGILOG || encoding.compression == COMPRESSION_SGILOG24)
    TIFFSetField (tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_BITSPERSAMPLE, &encoding.bit_count);
  TIFFGetFieldDefaulted (tiff, TIFFTAG_SAMPLEFORMAT, &encoding.sample_format);
  if (encoding.sample_format == SAMPLEFORMAT_VOID)
    encoding.sample_format = SAMPLEFORMAT_UINT;
  return encoding;
}

static gboolean
choose_sample_type (const MrTiffEncoding *encoding, MrPageSampleType *type)
{
  const int bit_count = encoding->bit_count;

  if (encoding->sample_format == SAMPLEFORMAT_IEEEFP)
    {
      *type = bit_count == 16 ? MR_PAGE_HALF : bit_count == 32 ? MR_PAGE_FLOAT : MR_PAGE_DOUBLE;
      return (bit_count == 16 || bit_count == 32 || bit_count == 64)
             && encoding->photometric != PHOTOMETRIC_MINISWHITE
             && encoding->photometric != PHOTOMETRIC_PALETTE;
    }
  *type = bit_count <= 8 ? MR_PAGE_U8 : bit_count <= 16 ? MR_PAGE_U16 : MR_PAGE_U32;
  return (encoding->sample_format == SAMPLEFORMAT_UINT
          || encoding->sample_format == SAMPLEFORMAT_INT)
         && bit_count >= 1 && bit_count <= (encoding->photometric == PHOTOMETRIC_PALETTE ? 16 : 32);
}

/* 0 if the photometric interpretation is not supported. */
static int
count_color_channels (TIFF *tiff, const MrTiffEncoding *encoding)
{
  uint16_t ink_set = INKSET_CMYK, subsampling[2] = { 1, 1 };

  switch (encoding->photometric)
    {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
    case PHOTOMETRIC_LOGL:
      return MR_COLOR_MODEL_GRAY;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_LOGLUV:
      return MR_COLOR_MODEL_RGB;
    case PHOTOMETRIC_YCBCR:
      /* libtiff loses the end of each strip if four rows are not a multiple of four bytes. */
      TIFFGetFieldDefaulted (tiff, TIFFTAG_YCBCRSUBSAMPLING, &subsampling[0], &subsampling[1]);
      return subsampling[1] < 4 || TIFFIsTiled (tiff) || TIFFVStripSize (tiff, 4) % 4 == 0
                 ? MR_COLOR_MODEL_RGB
                 : 0;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
      return encoding->bit_count == 8 || encoding->bit_count == 16 ? MR_COLOR_MODEL_RGB : 0;
    case PHOTOMETRIC_SEPARATED:
      TIFFGetField (tiff, TIFFTAG_INKSET, &ink_set);
      return ink_set == INKSET_CMYK ? MR_COLOR_MODEL_CMYK : 0;
    default:
      return 0;
    }
}

static gboolean
choose_layout (TIFF *tiff, MrTiffEncoding *encoding, MrPixelLayout *layout, GError **error)
{
  const int color_count = count_color_channels (tiff, encoding);
  uint32_t width = 0, height = 0;
  uint16_t extra_count = 0;
  const uint16_t *extra_types = NULL;

  if (!choose_sample_type (encoding, &layout->sample_type) || color_count == 0
      || encoding->channel_count < color_count || encoding->channel_count > MAX_CHANNEL_COUNT)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
                   _ ("This kind of TIFF is not supported: PhotometricInterpretation %d, "
                      "SamplesPerPixel %d, BitsPerSample %d, SampleFormat %d"),
                   encoding->photometric, encoding->channel_count, encoding->bit_count,
                   encoding->sample_format);
      return FALSE;
    }
  TIFFGetField (tiff, TIFFTAG_IMAGEWIDTH, &width);
  TIFFGetField (tiff, TIFFTAG_IMAGELENGTH, &height);
  TIFFGetField (tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extra_types);
  layout->width = (int) width;
  layout->height = (int) height;
  layout->color_model = (MrColorModel) color_count;
  layout->has_alpha = encoding->channel_count > color_count && extra_count > 0
                      && extra_types[0] != EXTRASAMPLE_UNSPECIFIED;
  layout->extra_channel_count = encoding->channel_count - color_count - layout->has_alpha;
  encoding->has_associated_alpha = layout->has_alpha && extra_types[0] == EXTRASAMPLE_ASSOCALPHA;
  return TRUE;
}

/* libtiff has put 24-bit samples in native byte order. Other sizes are a big-endian bit stream. */
static guint32
read_packed_sample (const guint8 *row, size_t index, int bit_count)
{
  const size_t first_bit = index * bit_count, last_bit = first_bit + bit_count - 1;
  guint64 bits = 0;

  if (bit_count == 24 && G_BYTE_ORDER == G_LITTLE_ENDIAN)
    return row[3 * index] | row[3 * index + 1] << 8 | row[3 * index + 2] << 16;
  for (size_t i = first_bit / 8; i <= last_bit / 8; i++)
    bits = bits << 8 | row[i];
  return (bits >> (7 - last_bit % 8)) & ((G_GUINT64_CONSTANT (1) << bit_count) - 1);
}

/* Copies sample_count samples to every target_step-th sample of `target`, scaled to its range. */
static void
unpack_samples (const guint8 *source, int bit_count, size_t sample_count, guint8 *target,
                size_t sample_size, size_t target_step)
{
  const gboolean is_whole = (size_t) bit_count == 8 * sample_size;
  const double scale = (ldexp (1, 8 * (int) sample_size) - 1) / (ldexp (1, bit_count) - 1);

  if (is_whole && target_step == 1)
    {
      memcpy (target, source, sample_count * sample_size);
      return;
    }
  for (size_t i = 0; i < sample_count; i++, target += target_step * sample_size)
    if (is_whole)
      memcpy (target, source + i * sample_size, sample_size);
    else
      {
        const guint32 value = (guint32) llrint (read_packed_sample (source, i, bit_count) * scale);

        if (sample_size == 1)
          *target = (guint8) value;
        else if (sample_size == 2)
          *(guint16 *) target = (guint16) value;
        else
          *(guint32 *) target = value;
      }
}

/* A block is a strip or a tile. */
typedef struct
{
  uint32_t width, height;
  tmsize_t row_size;
  int plane_count;
  guint8 *bytes;
} Block;

static gboolean
read_block (MrTiffStream *stream, const MrTiffEncoding *encoding, const Block *block, uint32_t x,
            uint32_t y, int plane, MrPage *page)
{
  TIFF *tiff = stream->tiff;
  const MrPixelLayout *layout = &page->layout;
  const size_t sample_size = mr_layout_get_sample_size (layout);
  const uint32_t row_count = MIN (block->height, layout->height - y),
                 column_count = MIN (block->width, layout->width - x);
  const tmsize_t size = block->row_size * (TIFFIsTiled (tiff) ? block->height : row_count);
  guint8 *bytes = block->bytes ? block->bytes : mr_page_get_row (page, (int) y);
  const tmsize_t decoded_size =
      TIFFIsTiled (tiff)
          ? TIFFReadEncodedTile (tiff, TIFFComputeTile (tiff, x, y, 0, plane), bytes, size)
          : TIFFReadEncodedStrip (tiff, TIFFComputeStrip (tiff, y, plane), bytes, size);

  if (decoded_size != size || stream->error)
    return FALSE;
  for (uint32_t row = 0; block->bytes && row < row_count; row++)
    unpack_samples (bytes + row * block->row_size, encoding->bit_count,
                    (size_t) column_count * encoding->channel_count / block->plane_count,
                    mr_page_get_row (page, (int) (y + row))
                        + ((size_t) x * encoding->channel_count + plane) * sample_size,
                    sample_size, block->plane_count);
  return TRUE;
}

static gboolean
read_blocks (MrTiffStream *stream, const MrTiffEncoding *encoding, MrPage *page, GError **error)
{
  TIFF *tiff = stream->tiff;
  const MrPixelLayout *layout = &page->layout;
  Block block = { layout->width, layout->height, TIFFScanlineSize (tiff),
                  encoding->planar_config == PLANARCONFIG_SEPARATE ? encoding->channel_count : 1,
                  NULL };
  g_autofree guint8 *bytes = NULL;

  if (TIFFIsTiled (tiff))
    {
      TIFFGetField (tiff, TIFFTAG_TILEWIDTH, &block.width);
      TIFFGetField (tiff, TIFFTAG_TILELENGTH, &block.height);
      block.row_size = TIFFTileSize (tiff) <= MAX_TILE_BYTES ? TIFFTileRowSize (tiff) : 0;
    }
  else if (TIFFGetField (tiff, TIFFTAG_ROWSPERSTRIP, &block.height))
    block.height = MIN (block.height, (uint32_t) layout->height);
  if (block.width == 0 || block.height == 0 || stream->error
      || block.row_size * 8 * block.plane_count
             < (tmsize_t) block.width * encoding->channel_count * encoding->bit_count)
    return mr_tiff_stream_propagate_error (stream, error);
  /* Strips that already have the page's layout are decoded in place. */
  if (TIFFIsTiled (tiff) || (size_t) block.row_size != mr_layout_get_row_size (layout)
      || encoding->bit_count != 8 * mr_layout_get_sample_size (layout))
    {
      block.bytes = bytes = mr_allocate_pixels (block.row_size * block.height, error);
      if (!bytes)
        return FALSE;
    }
  for (int plane = 0; plane < block.plane_count; plane++)
    for (gint64 y = 0; y < layout->height; y += block.height)
      for (gint64 x = 0; x < layout->width; x += block.width)
        if (!read_block (stream, encoding, &block, x, y, plane, page))
          return mr_tiff_stream_propagate_error (stream, error);
  return TRUE;
}

/* Subsampled YCbCr and old-style JPEG, which libtiff converts to 8-bit RGBA. */
static gboolean
read_as_rgba (MrTiffStream *stream, goffset file_size, MrPage *page, GError **error)
{
  MrPixelLayout layout = { .width = page->layout.width,
                           .height = page->layout.height,
                           .color_model = MR_COLOR_MODEL_RGB,
                           .has_alpha = TRUE };
  uint16_t orientation = ORIENTATION_TOPLEFT;

  page->layout = layout;
  if (!mr_page_allocate (page, file_size, error))
    return FALSE;

  uint32_t *raster = (uint32_t *) page->pixels;

  /* Requesting the stored orientation keeps libtiff from flipping the image. */
  TIFFGetField (stream->tiff, TIFFTAG_ORIENTATION, &orientation);
  if (!TIFFReadRGBAImageOriented (stream->tiff, layout.width, layout.height, raster, orientation,
                                  TRUE)
      || stream->error)
    return mr_tiff_stream_propagate_error (stream, error);
  for (size_t i = 0; i < (size_t) layout.width * layout.height; i++)
    raster[i] = GUINT32_TO_LE (raster[i]);
  layout.has_alpha = FALSE;
  return mr_page_replace_pixels (page, &layout, mr_page_copy_channels, NULL, error);
}

gboolean
mr_tiff_read_pixels (MrTiffStream *stream, goffset file_size, MrPage *page, GError **error)
{
  MrTiffEncoding encoding = read_encoding (stream->tiff);

  if (!choose_layout (stream->tiff, &encoding, &page->layout, error))
    return FALSE;
  mr_tiff_stream_clear_error (stream);
  if (encoding.photometric == PHOTOMETRIC_YCBCR || encoding.compression == COMPRESSION_OJPEG)
    return read_as_rgba (stream, file_size, page, error);
  if (!mr_page_allocate (page, file_size, error) || !read_blocks (stream, &encoding, page, error))
    return FALSE;
  page->is_min_white = encoding.photometric == PHOTOMETRIC_MINISWHITE;
  page->is_signed = encoding.sample_format == SAMPLEFORMAT_INT
                    && (page->is_min_white || encoding.photometric == PHOTOMETRIC_MINISBLACK
                        || encoding.photometric == PHOTOMETRIC_RGB);
  mr_tiff_toggle_encoding (page, page->pixels, page->layout.height);
  return mr_tiff_convert_colors (stream, &encoding, page, error);
}
