#define _DEFAULT_SOURCE /* for madvise */

#include "model/batch/page.h"

#include <glib/gi18n-lib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/error.h"
#include "engine/run.h"
#include "model/batch/babl-lock.h"

#define CENTIMETERS_PER_INCH 2.54
#define HUGE_PAGE_SIZE ((size_t) 2 << 20)

/* Deflate and LZW stay below this ratio, even on a blank image. Images of less than
 * MIN_CHECKED_BYTES are cheap enough to fail during decoding. */
#define MAX_COMPRESSION_RATIO 4096
#define MIN_CHECKED_BYTES ((double) (128 << 20))

/* A page in flight needs its pixels and one copy: the filters' result, or a rotated, converted or
 * compressed version. */
#define COPIES_IN_FLIGHT 2

static const struct
{
  const char *name, *gray_format;
  size_t size;
} sample_types[] = {
  [MR_PAGE_U8] = { "u8", "Y u8", 1 },          [MR_PAGE_U16] = { "u16", "Y u16", 2 },
  [MR_PAGE_U32] = { "u32", "Y u32", 4 },       [MR_PAGE_HALF] = { "half", "Y half", 2 },
  [MR_PAGE_FLOAT] = { "float", "Y float", 4 }, [MR_PAGE_DOUBLE] = { "double", "Y double", 8 },
};

static void
clear_raw_record (void *record)
{
  g_bytes_unref (((MrRawRecord *) record)->content);
}

static void
clear_text_record (void *data)
{
  MrTextRecord *record = data;

  g_free (record->keyword);
  g_free (record->value);
  g_free (record->language);
  g_free (record->stored_value);
}

MrPage *
mr_page_new (MrMemoryBudget *budget)
{
  MrPage *page = g_new0 (MrPage, 1);

  page->budget = budget;
  page->raw_records = g_array_new (FALSE, FALSE, sizeof (MrRawRecord));
  page->text_records = g_array_new (FALSE, FALSE, sizeof (MrTextRecord));
  g_array_set_clear_func (page->raw_records, clear_raw_record);
  g_array_set_clear_func (page->text_records, clear_text_record);
  return page;
}

void
mr_page_free (MrPage *page)
{
  if (page->reserved_bytes > 0)
    {
      mr_memory_budget_recycle (page->budget, g_steal_pointer (&page->pixels),
                                mr_layout_get_row_size (&page->layout) * page->layout.height);
      mr_memory_budget_release (page->budget, page->reserved_bytes);
    }
  g_free (page->pixels);
  g_bytes_unref (page->profile);
  g_array_unref (page->raw_records);
  g_array_unref (page->text_records);
  g_free (page);
}

int
mr_layout_get_channel_count (const MrPixelLayout *layout)
{
  return (int) layout->color_model + (layout->has_alpha ? 1 : 0) + layout->extra_channel_count;
}

size_t
mr_layout_get_sample_size (const MrPixelLayout *layout)
{
  return sample_types[layout->sample_type].size;
}

size_t
mr_layout_get_pixel_size (const MrPixelLayout *layout)
{
  return mr_layout_get_sample_size (layout) * mr_layout_get_channel_count (layout);
}

size_t
mr_layout_get_row_size (const MrPixelLayout *layout)
{
  return mr_layout_get_pixel_size (layout) * layout->width;
}

const Babl *
mr_layout_get_format (const MrPixelLayout *layout, const Babl *space)
{
  static const char *const models[] = {
    [MR_COLOR_MODEL_GRAY] = "Y'", [MR_COLOR_MODEL_RGB] = "R'G'B'", [MR_COLOR_MODEL_CMYK] = "CMYK"
  };
  g_autofree char *name = g_strconcat (models[layout->color_model], layout->has_alpha ? "A " : " ",
                                       sample_types[layout->sample_type].name, NULL);

  return babl_format_with_space (name, space);
}

/* Converting samples as gray pixels serves every channel count and color space with one fish. */
const Babl *
mr_get_sample_fish (MrPageSampleType source_type, MrPageSampleType target_type)
{
  return babl_fish (babl_format (sample_types[source_type].gray_format),
                    babl_format (sample_types[target_type].gray_format));
}

static void
convert_samples (const MrPixelLayout *layout, MrPageSampleType source_type, const void *source,
                 MrPageSampleType target_type, void *target)
{
  g_autofree char *key =
      g_strconcat (sample_types[source_type].name, " to ", sample_types[target_type].name, NULL);
  MrBablLock *lock = mr_babl_lock_acquire (key);

  babl_process (mr_get_sample_fish (source_type, target_type), source, target,
                (long) layout->width * mr_layout_get_channel_count (layout));
  mr_babl_lock_release (lock);
}

void
mr_layout_decode_row (const MrPixelLayout *layout, const void *row, float *samples)
{
  convert_samples (layout, layout->sample_type, row, MR_PAGE_FLOAT, samples);
}

void
mr_layout_encode_row (const MrPixelLayout *layout, const float *samples, void *row)
{
  convert_samples (layout, MR_PAGE_FLOAT, samples, layout->sample_type, row);
}

void *
mr_allocate_pixels (size_t byte_count, GError **error)
{
  char *memory = g_try_malloc (byte_count);

  if (!memory)
    g_set_error (error, MR_ERROR, MR_ERROR_MEMORY,
                 _ ("There is not enough free memory: this image needs %.0f MiB"),
                 (double) ((byte_count >> 20) + 1));
#ifdef MADV_HUGEPAGE
  else if (byte_count >= 2 * HUGE_PAGE_SIZE)
    {
      const size_t offset = -(uintptr_t) memory % HUGE_PAGE_SIZE;

      madvise (memory + offset, (byte_count - offset) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
               MADV_HUGEPAGE);
    }
#endif
  return memory;
}

gboolean
mr_layout_check_size (const MrPixelLayout *layout, goffset file_size, GError **error)
{
  const double byte_count =
      (double) mr_layout_get_pixel_size (layout) * layout->width * layout->height;

  if (MIN (layout->width, layout->height) < 1
      || MAX (layout->width, layout->height) > MR_MAX_IMAGE_SIDE
      || byte_count > (double) (G_MAXSIZE / COPIES_IN_FLIGHT / 2))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_LIMIT,
                   _ ("The header claims %u×%u pixels; each side must be from 1 to %d"),
                   (guint) layout->width, (guint) layout->height, MR_MAX_IMAGE_SIDE);
      return FALSE;
    }
  if (file_size > 0
      && byte_count > MAX (MIN_CHECKED_BYTES, (double) file_size * MAX_COMPRESSION_RATIO))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_LIMIT,
                   _ ("The header claims %d×%d pixels, too many for a file of %.0f bytes"),
                   layout->width, layout->height, (double) file_size);
      return FALSE;
    }
  return TRUE;
}

gboolean
mr_page_allocate (MrPage *page, goffset file_size, GError **error)
{
  if (!mr_layout_check_size (&page->layout, file_size, error))
    return FALSE;

  const size_t byte_count = mr_layout_get_row_size (&page->layout) * page->layout.height;

  if (page->budget)
    {
      page->reserved_bytes = COPIES_IN_FLIGHT * byte_count;
      mr_memory_budget_reserve (page->budget, page->reserved_bytes);
      page->pixels = mr_memory_budget_take_recycled (page->budget, byte_count);
    }
  if (!page->pixels)
    page->pixels = mr_allocate_pixels (byte_count, error);
  return page->pixels != NULL;
}

guint8 *
mr_page_get_row (const MrPage *page, int y)
{
  return page->pixels + mr_layout_get_row_size (&page->layout) * y;
}

double
mr_page_get_pixels_per_inch (const MrPage *page, int axis)
{
  return page->resolution[axis]
         * (page->resolution_unit == MR_RESOLUTION_PER_CENTIMETER ? CENTIMETERS_PER_INCH : 1);
}

gboolean
mr_page_replace_pixels (MrPage *page, const MrPixelLayout *layout, MrRowWriter write_row,
                        void *user_data, GError **error)
{
  const size_t row_size = mr_layout_get_row_size (layout);
  guint8 *pixels = mr_allocate_pixels (row_size * layout->height, error);

  if (!pixels)
    return FALSE;
  for (int y = 0; y < layout->height; y++)
    write_row (page, layout, y, pixels + row_size * y, user_data);
  g_free (page->pixels);
  page->pixels = pixels;
  page->layout = *layout;
  return TRUE;
}

void
mr_page_set_profile (MrPage *page, const void *icc_data, size_t size)
{
  g_bytes_unref (page->profile);
  page->profile = size > 0 ? g_bytes_new (icc_data, size) : NULL;
  page->is_profile_implied = FALSE;
}

void
mr_page_add_raw_record (MrPage *page, guint32 id, const void *content, size_t size)
{
  const MrRawRecord record = { id, g_bytes_new (content, size) };

  g_array_append_val (page->raw_records, record);
}

static char *
convert_to_utf8 (const char *text)
{
  return g_utf8_validate (text, -1, NULL)
             ? g_strdup (text)
             : g_convert (text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

MrTextRecord *
mr_page_add_text (MrPage *page, const char *keyword, const char *value)
{
  const MrTextRecord record = { .keyword = convert_to_utf8 (keyword),
                                .value = convert_to_utf8 (value) };

  g_array_append_val (page->text_records, record);
  return &g_array_index (page->text_records, MrTextRecord, page->text_records->len - 1);
}
