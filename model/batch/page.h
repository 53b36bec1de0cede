/* One decoded image of a file: interleaved pixels in contiguous memory, and their properties. */
#pragma once

#include <babl/babl.h>
#include <gio/gio.h>

#include "model/batch/memory-budget.h"

/* The values are the numbers of color channels. */
typedef enum
{
  MR_COLOR_MODEL_GRAY = 1,
  MR_COLOR_MODEL_RGB = 3,
  MR_COLOR_MODEL_CMYK = 4 /* 0 is no ink */
} MrColorModel;

typedef enum
{
  MR_PAGE_U8,
  MR_PAGE_U16,
  MR_PAGE_U32,
  MR_PAGE_HALF,
  MR_PAGE_FLOAT,
  MR_PAGE_DOUBLE
} MrPageSampleType;

/* A pixel holds the color channels, then unassociated alpha, then the extra channels. */
typedef struct
{
  int width, height;
  MrColorModel color_model;
  gboolean has_alpha;
  int extra_channel_count;
  MrPageSampleType sample_type;
} MrPixelLayout;

typedef enum
{
  MR_RESOLUTION_PER_INCH,
  MR_RESOLUTION_PER_CENTIMETER,
  MR_RESOLUTION_RELATIVE /* gives only the pixels' aspect ratio */
} MrResolutionUnit;

/* From the tag ResolutionUnit of TIFF and EXIF. */
static inline MrResolutionUnit
mr_resolution_unit_from_tiff (long value)
{
  return value == 1   ? MR_RESOLUTION_RELATIVE
         : value == 3 ? MR_RESOLUTION_PER_CENTIMETER
                      : MR_RESOLUTION_PER_INCH;
}

/* A JPEG marker, PNG chunk or TIFF tag that is copied to an output of the same format. */
typedef struct
{
  guint32 id;
  GBytes *content;
} MrRawRecord;

/* UTF-8 text under a PNG keyword, such as "Comment" or "Author". */
typedef struct
{
  char *keyword, *value;
  char *language;     /* may be NULL */
  char *stored_value; /* the bytes in a PNG input's tEXt or zTXt chunk; otherwise NULL */
} MrTextRecord;

typedef struct
{
  MrPixelLayout layout;
  guint8 *pixels;

  GBytes *profile;             /* ICC; NULL for sRGB or uncalibrated CMYK */
  gboolean is_profile_implied; /* derived from other metadata, not embedded in the input */
  double resolution[2];        /* in x and y; 0 if unknown */
  MrResolutionUnit resolution_unit;
  int orientation;       /* EXIF value, 1 to 8; 0 if the codec does not know it */
  gboolean is_signed;    /* the file's samples are `pixels` minus half the range */
  gboolean is_min_white; /* the file's gray samples are inverted */
  GArray *raw_records, *text_records;

  MrMemoryBudget *budget; /* may be NULL */
  size_t reserved_bytes;
} MrPage;

MrPage *mr_page_new (MrMemoryBudget *budget);
void mr_page_free (MrPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPage, mr_page_free)

int mr_layout_get_channel_count (const MrPixelLayout *layout);
size_t mr_layout_get_sample_size (const MrPixelLayout *layout);
size_t mr_layout_get_pixel_size (const MrPixelLayout *layout);
size_t mr_layout_get_row_size (const MrPixelLayout *layout);

/* The babl format of the color and alpha channels. `space` may be NULL for sRGB. */
const Babl *mr_layout_get_format (const MrPixelLayout *layout, const Babl *space);

/* The fish that converts single samples. The caller holds the babl lock. */
const Babl *mr_get_sample_fish (MrPageSampleType source_type, MrPageSampleType target_type);

/* Convert one row to and from floats, on which an integer type's range is 0 to 1. They acquire the
 * babl lock. */
void mr_layout_decode_row (const MrPixelLayout *layout, const void *row, float *samples);
void mr_layout_encode_row (const MrPixelLayout *layout, const float *samples, void *row);

/* Returns uninitialized memory for g_free, or NULL with an error. */
void *mr_allocate_pixels (size_t byte_count, GError **error);

/* Rejects dimensions past the limits, or that a file of file_size bytes cannot hold; a file_size of
 * 0 skips the latter check. */
gboolean mr_layout_check_size (const MrPixelLayout *layout, goffset file_size, GError **error);

/* Checks the size of `layout`, waits for the budget, and allocates `pixels`. */
gboolean mr_page_allocate (MrPage *page, goffset file_size, GError **error);

guint8 *mr_page_get_row (const MrPage *page, int y);

/* Pixels per inch, or the relative value, along axis 0 (x) or 1 (y). */
double mr_page_get_pixels_per_inch (const MrPage *page, int axis);

/* Writes row y of a new image of `layout`. */
typedef void (*MrRowWriter) (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                             void *user_data);

/* Replaces the page's pixels and layout with the rows that write_row produces, top first. */
gboolean mr_page_replace_pixels (MrPage *page, const MrPixelLayout *layout, MrRowWriter write_row,
                                 void *user_data, GError **error);

/* Copies the profile; a size of 0 removes it. */
void mr_page_set_profile (MrPage *page, const void *icc_data, size_t size);

void mr_page_add_raw_record (MrPage *page, guint32 id, const void *content, size_t size);

/* Text that is not valid UTF-8 is read as Latin-1. */
MrTextRecord *mr_page_add_text (MrPage *page, const char *keyword, const char *value);
