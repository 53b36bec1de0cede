#include "model/batch/png-compress.h"

#include <errno.h>
#include <libdeflate.h>
#include <png.h>
#include <string.h>

#include "model/batch/codec.h"

#define COMPRESSION_LEVEL 1
#define TRIAL_BAND_COUNT 8
#define TRIAL_ROW_COUNT 8

/* `row` and `previous_row` are each preceded by pixel_size zero bytes. */
static void
apply_paeth_filter (const guint8 *restrict row, const guint8 *restrict previous_row, size_t size,
                    size_t pixel_size, guint8 *restrict residuals)
{
  const guint8 *left = row - pixel_size, *upper_left = previous_row - pixel_size;

  for (size_t i = 0; i < size; i++)
    {
      const gint16 a = left[i], b = previous_row[i], c = upper_left[i];
      const gint16 up_step = (gint16) (b - c), left_step = (gint16) (a - c),
                   both_steps = (gint16) (up_step + left_step);
      const gint16 a_error = MAX (up_step, (gint16) -up_step),
                   b_error = MAX (left_step, (gint16) -left_step),
                   c_error = MAX (both_steps, (gint16) -both_steps);
      const gint16 b_or_c = (gint16) (b_error <= c_error ? b : c);

      residuals[i] = row[i] - (a_error <= MIN (b_error, c_error) ? a : b_or_c);
    }
}

static void
copy_row_as_big_endian (const MrPage *page, int y, guint8 *target)
{
  const size_t size = mr_layout_get_row_size (&page->layout);
  const guint16 *samples = (const guint16 *) mr_page_get_row (page, y);

  if (page->layout.sample_type == MR_PAGE_U8)
    memcpy (target, mr_page_get_row (page, y), size);
  else
    for (size_t i = 0; i < size / 2; i++)
      ((guint16 *) target)[i] = GUINT16_TO_BE (samples[i]);
}

/* Writes row_count scanlines from row `top`, each with its filter byte. */
static void
filter_rows (const MrPage *page, guint8 filter, int top, int row_count, guint8 *lines)
{
  const size_t pixel_size = mr_layout_get_pixel_size (&page->layout),
               row_size = mr_layout_get_row_size (&page->layout);
  g_autofree guint8 *row_pair = g_malloc0 (2 * (pixel_size + row_size));
  guint8 *const rows[] = { row_pair + pixel_size, row_pair + 2 * pixel_size + row_size };

  if (top > 0)
    copy_row_as_big_endian (page, top - 1, rows[1]);
  for (int i = 0; i < row_count; i++, lines += row_size + 1)
    {
      lines[0] = filter;
      copy_row_as_big_endian (page, top + i, rows[i % 2]);
      if (filter == PNG_FILTER_VALUE_PAETH)
        apply_paeth_filter (rows[i % 2], rows[1 - i % 2], row_size, pixel_size, lines + 1);
      else
        memcpy (lines + 1, rows[i % 2], row_size);
    }
}

typedef struct
{
  struct libdeflate_compressor *compressor;
  guint8 *lines, *output;
  size_t output_capacity;
} Deflater;

/* Returns the size of the zlib stream in deflater->output. */
static size_t
deflate_rows (const Deflater *deflater, const MrPage *page, guint8 filter, int top, int row_count)
{
  filter_rows (page, filter, top, row_count, deflater->lines);
  return libdeflate_zlib_compress (deflater->compressor, deflater->lines,
                                   (mr_layout_get_row_size (&page->layout) + 1) * row_count,
                                   deflater->output, deflater->output_capacity);
}

/* Photographs compress better with prediction; graphics and repeating textures do without. */
static guint8
choose_filter (const Deflater *deflater, const MrPage *page)
{
  const int spacing = page->layout.height / TRIAL_BAND_COUNT;
  const int row_count =
      MIN (TRIAL_ROW_COUNT, page->layout.height - spacing * (TRIAL_BAND_COUNT - 1));
  size_t plain_size = 0, predicted_size = 0;

  for (int band = 0; band < TRIAL_BAND_COUNT; band++)
    {
      plain_size += deflate_rows (deflater, page, PNG_FILTER_VALUE_NONE, band * spacing, row_count);
      predicted_size +=
          deflate_rows (deflater, page, PNG_FILTER_VALUE_PAETH, band * spacing, row_count);
    }
  return plain_size < predicted_size ? PNG_FILTER_VALUE_NONE : PNG_FILTER_VALUE_PAETH;
}

GBytes *
mr_png_compress_pixels (const MrPage *page, GError **error)
{
  const size_t lines_size = (mr_layout_get_row_size (&page->layout) + 1) * page->layout.height;
  const size_t capacity = libdeflate_zlib_compress_bound (NULL, lines_size);
  g_autofree guint8 *lines = mr_allocate_pixels (lines_size, error);
  g_autofree guint8 *output = lines ? mr_allocate_pixels (capacity, error) : NULL;

  if (!output)
    return NULL;

  const Deflater deflater = { libdeflate_alloc_compressor (COMPRESSION_LEVEL), lines, output,
                              capacity };

  if (!deflater.compressor)
    {
      mr_set_errno_error (error, ENOMEM);
      return NULL;
    }

  const size_t size =
      deflate_rows (&deflater, page, choose_filter (&deflater, page), 0, page->layout.height);

  libdeflate_free_compressor (deflater.compressor);
  return g_bytes_new_take (g_steal_pointer (&output), size);
}
