#include "model/batch/working-format.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>

#include "kernel/srgb.h"
#include "model/batch/babl-lock.h"
#include "model/batch/color.h"
#include "ops/bridge/alpha.h"

/* Curves that differ by less than this in linear light count as equal. It covers the rounding of
 * exponents and tables in ICC profiles. */
#define CURVE_TOLERANCE 5e-4
#define CURVE_TEST_POINT_COUNT 64

#define SEGMENT_COUNT 4096
/* Keeps a re-encoding invertible where the profile's curve is flat. */
#define MIN_SLOPE (1.0f / 64)

typedef struct
{
  const char *name;
  double chromaticities[8];   /* x and y of white, red, green and blue; 0 if built into babl */
  double gamma;               /* 0 for the sRGB curve */
  double red_luma, blue_luma; /* adapted to D50, like a profile's colorants */
} FixedSpace;

static const FixedSpace fixed_spaces[] = {
  { "sRGB", { 0 }, 0, 0.2225, 0.0606 },
  { "ProPhoto", { 0 }, 1.8, 0.2880, 0.0001 },
  { "Display P3", { 0.3127, 0.3290, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06 }, 0, 0.2412, 0.0666 },
  { "Adobe RGB", { 0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06 }, 2.2, 0.3111, 0.0632 },
};

/* The sRGB-encoded values of equally spaced samples from 0 to 1; strictly increasing. */
typedef struct
{
  float values[SEGMENT_COUNT + 1];
} CurveTable;

struct MrWorkingFormat
{
  const MrPage *page;
  const FixedSpace *fixed_space;
  gboolean is_linear;
  CurveTable *tables; /* one for each color channel; NULL unless the samples are re-encoded */

  MrBablLock *lock;
  const Babl *babl_format;
  const Babl *to_float_fish, *from_float_fish; /* with `tables` */
};

static double
decode_value (double value, double gamma)
{
  if (gamma > 0)
    return pow (value, gamma);
  return value <= MR_SRGB_TOE_END
             ? value / MR_SRGB_TOE_SLOPE
             : pow ((value + MR_SRGB_OFFSET) / MR_SRGB_SCALE, MR_SRGB_EXPONENT);
}

static double
encode_srgb (double value)
{
  return value <= MR_SRGB_TOE_END / MR_SRGB_TOE_SLOPE
             ? value * MR_SRGB_TOE_SLOPE
             : pow (value, 1.0 / MR_SRGB_EXPONENT) * MR_SRGB_SCALE - MR_SRGB_OFFSET;
}

static gboolean
match_curves (const cmsToneCurve *const *curves, int curve_count, double gamma)
{
  for (int channel = 0; channel < curve_count; channel++)
    for (int i = 0; i <= CURVE_TEST_POINT_COUNT; i++)
      {
        const float value = (float) i / CURVE_TEST_POINT_COUNT;

        if (fabs (cmsEvalToneCurveFloat (curves[channel], value) - decode_value (value, gamma))
            > CURVE_TOLERANCE)
          return FALSE;
      }
  return TRUE;
}

static void
fill_table (CurveTable *table, const cmsToneCurve *curve)
{
  for (int i = 0; i <= SEGMENT_COUNT; i++)
    {
      const double linear = cmsEvalToneCurveFloat (curve, (float) i / SEGMENT_COUNT);

      table->values[i] = fmaxf ((float) encode_srgb (fmin (linear, 1)),
                                i > 0 ? table->values[i - 1] + MIN_SLOPE / SEGMENT_COUNT : 0);
    }
}

/* Outside 0 to 1, the curve continues with a slope of 1. */
static float
apply_table (const CurveTable *table, float sample)
{
  const float *values = table->values;

  if (!(sample > 0))
    return values[0] + sample;
  if (sample >= 1)
    return values[SEGMENT_COUNT] + (sample - 1);

  const float position = sample * SEGMENT_COUNT;
  const int index = (int) position;

  return values[index] + (values[index + 1] - values[index]) * (position - (float) index);
}

static float
apply_inverse_table (const CurveTable *table, float value)
{
  const float *values = table->values;
  int index = 0;

  if (!(value > values[0]))
    return value - values[0];
  if (value >= values[SEGMENT_COUNT])
    return 1 + (value - values[SEGMENT_COUNT]);
  for (int step = SEGMENT_COUNT / 2; step > 0; step /= 2)
    index += values[index + step] <= value ? step : 0;
  return ((float) index + (value - values[index]) / (values[index + 1] - values[index]))
         / SEGMENT_COUNT;
}

static const FixedSpace *
find_space_by_luma (cmsHPROFILE profile)
{
  const cmsCIEXYZ *red = cmsReadTag (profile, cmsSigRedColorantTag),
                  *blue = cmsReadTag (profile, cmsSigBlueColorantTag);
  const FixedSpace *nearest = fixed_spaces;
  double min_distance = INFINITY;

  for (size_t i = 0; red && blue && i < G_N_ELEMENTS (fixed_spaces); i++)
    {
      const double distance =
          hypot (red->Y - fixed_spaces[i].red_luma, blue->Y - fixed_spaces[i].blue_luma);

      if (distance < min_distance)
        {
          min_distance = distance;
          nearest = &fixed_spaces[i];
        }
    }
  return nearest;
}

static const FixedSpace *
find_space_by_curve (const cmsToneCurve *curve)
{
  for (size_t i = 0; i < G_N_ELEMENTS (fixed_spaces); i++)
    if (match_curves (&curve, 1, fixed_spaces[i].gamma))
      return &fixed_spaces[i];
  return fixed_spaces;
}

/* Leaves `format` as sRGB if the gray or RGB `profile` lacks increasing curves. */
static void
choose_encoding (MrWorkingFormat *format, cmsHPROFILE profile)
{
  static const cmsTagSignature tags[] = { cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag };
  const gboolean is_gray = format->page->layout.color_model == MR_COLOR_MODEL_GRAY;
  const int curve_count = is_gray ? 1 : 3;
  const cmsToneCurve *curves[3] = { NULL };

  for (int channel = 0; channel < curve_count; channel++)
    {
      const cmsToneCurve *curve = cmsReadTag (profile, is_gray ? cmsSigGrayTRCTag : tags[channel]);

      if (!curve || !(cmsEvalToneCurveFloat (curve, 0) < cmsEvalToneCurveFloat (curve, 1)))
        return;
      curves[channel] = curve;
    }
  format->fixed_space = is_gray ? find_space_by_curve (curves[0]) : find_space_by_luma (profile);
  format->is_linear = match_curves (curves, curve_count, 1);
  if (format->is_linear || match_curves (curves, curve_count, format->fixed_space->gamma))
    return;
  format->tables = g_new (CurveTable, curve_count);
  for (int channel = 0; channel < curve_count; channel++)
    fill_table (&format->tables[channel], curves[channel]);
}

/* Registers the space if babl lacks it. The caller holds the babl lock. */
static const Babl *
get_fixed_space (const FixedSpace *space)
{
  const double *xy = space->chromaticities;
  const Babl *existing = babl_space (space->name);

  return existing ? existing
                  : babl_space_from_chromaticities (
                      space->name, xy[0], xy[1], xy[2], xy[3], xy[4], xy[5], xy[6], xy[7],
                      space->gamma > 0 ? babl_trc_gamma (space->gamma) : babl_trc ("sRGB"), NULL,
                      NULL, BABL_SPACE_FLAG_NONE);
}

MrWorkingFormat *
mr_working_format_new (const MrPage *page)
{
  const MrPixelLayout *layout = &page->layout;
  MrWorkingFormat *format = g_new0 (MrWorkingFormat, 1);
  cmsHPROFILE profile = mr_page_open_profile (page);

  format->page = page;
  format->fixed_space = fixed_spaces;
  if (profile && layout->color_model != MR_COLOR_MODEL_CMYK)
    choose_encoding (format, profile);
  g_clear_pointer (&profile, cmsCloseProfile);

  g_autofree char *key = g_strdup_printf (
      "%s %d %d %d %d %d", format->fixed_space->name, (int) layout->color_model, layout->has_alpha,
      (int) layout->sample_type, format->is_linear, format->tables != NULL);

  format->lock = mr_babl_lock_acquire (key);

  const Babl *space = get_fixed_space (format->fixed_space);

  format->babl_format = mr_layout_get_format (layout, space);
  if (format->is_linear)
    format->babl_format =
        mr_get_babl_format ((int) layout->color_model, "", layout->has_alpha,
                            babl_get_name (babl_format_get_type (format->babl_format, 0)), space);
  if (format->tables)
    {
      format->babl_format =
          mr_get_babl_format ((int) layout->color_model, "~", layout->has_alpha, "float", space);
      format->to_float_fish = mr_get_sample_fish (layout->sample_type, MR_PAGE_FLOAT);
      format->from_float_fish = mr_get_sample_fish (MR_PAGE_FLOAT, layout->sample_type);
    }
  return format;
}

void
mr_working_format_free (MrWorkingFormat *format)
{
  g_clear_pointer (&format->lock, mr_babl_lock_release);
  g_free (format->tables);
  g_free (format);
}

const Babl *
mr_working_format_get_babl_format (const MrWorkingFormat *format)
{
  return format->babl_format;
}

gboolean
mr_working_format_matches_page (const MrWorkingFormat *format)
{
  return !format->tables && format->page->layout.extra_channel_count == 0;
}

static void
copy_strided (guint8 *target, size_t target_step, const guint8 *source, size_t source_step,
              int pixel_count)
{
  for (int x = 0; x < pixel_count; x++)
    memcpy (target + x * target_step, source + x * source_step, MIN (source_step, target_step));
}

/* Returns the page's layout without the extra channels. */
static MrPixelLayout
get_packed_layout (const MrWorkingFormat *format)
{
  MrPixelLayout layout = format->page->layout;

  layout.extra_channel_count = 0;
  return layout;
}

void
mr_working_format_read_row (const MrWorkingFormat *format, int y, void *pixels)
{
  const MrPixelLayout layout = get_packed_layout (format);
  const long channel_count = mr_layout_get_channel_count (&layout);
  g_autofree guint8 *packed = format->tables ? g_malloc (mr_layout_get_row_size (&layout)) : NULL;
  float *samples = pixels;

  copy_strided (packed ? packed : pixels, mr_layout_get_pixel_size (&layout),
                mr_page_get_row (format->page, y), mr_layout_get_pixel_size (&format->page->layout),
                layout.width);
  if (!format->tables)
    return;
  babl_process (format->to_float_fish, packed, samples, layout.width * channel_count);
  for (int x = 0; x < layout.width; x++, samples += channel_count)
    for (int channel = 0; channel < (int) layout.color_model; channel++)
      samples[channel] = apply_table (&format->tables[channel], samples[channel]);
}

void
mr_working_format_write_row (const MrWorkingFormat *format, int y, const void *pixels)
{
  const MrPixelLayout layout = get_packed_layout (format);
  const long channel_count = mr_layout_get_channel_count (&layout),
             sample_count = layout.width * channel_count;
  g_autofree guint8 *packed = format->tables ? g_malloc (mr_layout_get_row_size (&layout)) : NULL;

  if (format->tables)
    {
      g_autofree float *samples = g_memdup2 (pixels, sample_count * sizeof (float));

      for (float *pixel = samples; pixel < samples + sample_count; pixel += channel_count)
        for (int channel = 0; channel < (int) layout.color_model; channel++)
          pixel[channel] = apply_inverse_table (&format->tables[channel], pixel[channel]);
      babl_process (format->from_float_fish, samples, packed, sample_count);
    }
  copy_strided (mr_page_get_row (format->page, y), mr_layout_get_pixel_size (&format->page->layout),
                packed ? packed : pixels, mr_layout_get_pixel_size (&layout), layout.width);
}
