#include "model/batch/color.h"

#include <glib/gi18n-lib.h>
#include <lcms2.h>
#include <math.h>
#include <string.h>

#include "core/error.h"

const double mr_srgb_chromaticities[] = { 0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06 };

typedef void *Profile;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Profile, cmsCloseProfile, NULL)

void *
mr_page_open_profile (const MrPage *page)
{
  static const cmsColorSpaceSignature signatures[] = { [MR_COLOR_MODEL_GRAY] = cmsSigGrayData,
                                                       [MR_COLOR_MODEL_RGB] = cmsSigRgbData,
                                                       [MR_COLOR_MODEL_CMYK] = cmsSigCmykData };
  Profile profile = page->profile ? cmsOpenProfileFromMem (g_bytes_get_data (page->profile, NULL),
                                                           g_bytes_get_size (page->profile))
                                  : NULL;

  if (profile && cmsGetColorSpace (profile) != signatures[page->layout.color_model])
    g_clear_pointer (&profile, cmsCloseProfile);
  return profile;
}

gboolean
mr_page_has_usable_profile (const MrPage *page)
{
  g_auto (Profile) profile = mr_page_open_profile (page);

  return profile != NULL;
}

static void
store_profile (MrPage *page, Profile profile)
{
  enum
  {
    DATE_OFFSET = 24
  };
  static const guint8 fixed_date[12] = { 2000 >> 8, 2000 & 0xff, 0, 1, 0, 1 };
  cmsUInt32Number size = 0;

  if (!profile || !cmsSaveProfileToMem (profile, NULL, &size))
    return;

  g_autofree guint8 *icc_data = g_malloc (size);

  cmsSaveProfileToMem (profile, icc_data, &size);
  /* lcms stamps the current time, which would make the output differ between runs. */
  memcpy (icc_data + DATE_OFFSET, fixed_date, sizeof fixed_date);
  mr_page_set_profile (page, icc_data, size);
}

static cmsToneCurve *
create_curve (double gamma)
{
  static const double srgb[] = { 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045 };

  return gamma > 0 ? cmsBuildGamma (NULL, gamma) : cmsBuildParametricToneCurve (NULL, 4, srgb);
}

static Profile
create_profile (gboolean is_gray, const double *xy, double gamma)
{
  xy = xy ? xy : mr_srgb_chromaticities;

  const cmsCIExyY white = { xy[0], xy[1], 1 };
  const cmsCIExyYTRIPLE primaries = { { xy[2], xy[3], 1 },
                                      { xy[4], xy[5], 1 },
                                      { xy[6], xy[7], 1 } };
  cmsToneCurve *curve = create_curve (gamma);
  Profile profile =
      is_gray ? cmsCreateGrayProfile (cmsD50_xyY (), curve)
              : cmsCreateRGBProfile (&white, &primaries, (cmsToneCurve *[]){ curve, curve, curve });

  cmsFreeToneCurve (curve);
  return profile;
}

void
mr_page_create_profile (MrPage *page, const double *chromaticities, double gamma)
{
  g_auto (Profile) profile =
      create_profile (page->layout.color_model == MR_COLOR_MODEL_GRAY, chromaticities, gamma);

  store_profile (page, profile);
}

typedef struct
{
  cmsHTRANSFORM transform; /* NULL for CMYK without a profile */
  float *source_samples, *target_samples;
} Converter;

static void
write_converted_row (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                     void *data)
{
  const Converter *converter = data;
  const int source_stride = mr_layout_get_channel_count (&page->layout),
            target_stride = mr_layout_get_channel_count (layout);
  const gboolean is_cmyk = page->layout.color_model == MR_COLOR_MODEL_CMYK;
  float *source = converter->source_samples, *target = converter->target_samples;

  mr_layout_decode_row (&page->layout, mr_page_get_row (page, y), source);
  for (int x = 0; x < layout->width; x++, source += source_stride, target += target_stride)
    {
      memcpy (target + layout->color_model, source + page->layout.color_model,
              (target_stride - layout->color_model) * sizeof *target);
      for (int channel = 0; is_cmyk && channel < 3; channel++)
        target[channel] = (1 - source[channel]) * (1 - source[3]);
      /* lcms takes floating-point ink as a percentage. */
      for (int channel = 0; is_cmyk && channel < 4; channel++)
        source[channel] *= 100;
    }
  if (converter->transform)
    cmsDoTransform (converter->transform, converter->source_samples, converter->target_samples,
                    layout->width);
  mr_layout_encode_row (layout, converter->target_samples, row);
}

static void
write_integer_row (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                   void *transform)
{
  cmsDoTransform (transform, mr_page_get_row (page, y), row, layout->width);
}

static cmsUInt32Number
get_lcms_format (const MrPixelLayout *layout, gboolean is_integer)
{
  static const int spaces[] = {
    [MR_COLOR_MODEL_GRAY] = PT_GRAY, [MR_COLOR_MODEL_RGB] = PT_RGB, [MR_COLOR_MODEL_CMYK] = PT_CMYK
  };

  return COLORSPACE_SH (spaces[layout->color_model]) | CHANNELS_SH (layout->color_model)
         | EXTRA_SH (layout->has_alpha ? 1 : 0) | FLOAT_SH (is_integer ? 0 : 1)
         | BYTES_SH (is_integer ? mr_layout_get_sample_size (layout) : sizeof (float));
}

static cmsHTRANSFORM
create_transform (Profile source, cmsUInt32Number source_format, Profile target,
                  cmsUInt32Number target_format)
{
  return cmsCreateTransform (source, source_format, target, target_format,
                             INTENT_RELATIVE_COLORIMETRIC,
                             cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_COPY_ALPHA);
}

/* The page must have no extra channels. `source` is NULL for CMYK without a profile. */
static gboolean
convert_colors (MrPage *page, Profile source, Profile target, GError **error)
{
  MrPixelLayout layout = page->layout;
  /* lcms's 8-bit path is many times faster, and as exact as its output. */
  const gboolean is_integer = source && layout.sample_type == MR_PAGE_U8;

  layout.color_model = MIN (layout.color_model, MR_COLOR_MODEL_RGB);

  g_autofree float *source_samples =
      g_new (float, (size_t) layout.width *mr_layout_get_channel_count (&page->layout));
  g_autofree float *target_samples =
      g_new (float, (size_t) layout.width *mr_layout_get_channel_count (&layout));
  Converter converter = { NULL, source_samples, target_samples };

  if (source)
    converter.transform = create_transform (source, get_lcms_format (&page->layout, is_integer),
                                            target, get_lcms_format (&layout, is_integer));
  if (source && !converter.transform)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT,
                           _ ("The ICC profile is damaged, so the colours cannot be converted"));
      return FALSE;
    }

  const gboolean ok =
      is_integer
          ? mr_page_replace_pixels (page, &layout, write_integer_row, converter.transform, error)
          : mr_page_replace_pixels (page, &layout, write_converted_row, &converter, error);

  g_clear_pointer (&converter.transform, cmsDeleteTransform);
  return ok;
}

gboolean
mr_page_convert_to_srgb (MrPage *page, GError **error)
{
  g_auto (Profile) source = mr_page_open_profile (page);
  g_auto (Profile) target =
      create_profile (page->layout.color_model == MR_COLOR_MODEL_GRAY, NULL, 0);

  mr_page_set_profile (page, NULL, 0);
  return (!source && page->layout.color_model != MR_COLOR_MODEL_CMYK)
         || convert_colors (page, source, target, error);
}

gboolean
mr_page_remove_linear_encoding (MrPage *page, GError **error)
{
  static const cmsTagSignature colorants[] = { cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                               cmsSigBlueColorantTag };
  const gboolean is_gray = page->layout.color_model == MR_COLOR_MODEL_GRAY;
  g_auto (Profile) source = mr_page_open_profile (page);
  const cmsToneCurve *curve =
      source && cmsIsMatrixShaper (source)
          ? cmsReadTag (source, is_gray ? cmsSigGrayTRCTag : cmsSigGreenTRCTag)
          : NULL;

  if (!curve || !cmsIsToneCurveLinear (curve))
    return TRUE;

  g_auto (Profile) target = create_profile (is_gray, NULL, 0);
  gboolean has_srgb_primaries = TRUE;

  for (size_t i = 0; !is_gray && i < G_N_ELEMENTS (colorants); i++)
    {
      const cmsCIEXYZ *colorant = cmsReadTag (source, colorants[i]),
                      *srgb = cmsReadTag (target, colorants[i]);

      if (colorant
          && fabs (colorant->X - srgb->X) + fabs (colorant->Y - srgb->Y)
                     + fabs (colorant->Z - srgb->Z)
                 > 0.002)
        {
          has_srgb_primaries = FALSE;
          cmsWriteTag (target, colorants[i], colorant);
        }
    }
  cmsWriteTag (target, cmsSigChromaticityTag, NULL);
  mr_page_set_profile (page, NULL, 0);
  if (!has_srgb_primaries)
    store_profile (page, target);
  return convert_colors (page, source, target, error);
}

static void
apply_transform (const void *transform, const void *source, void *target, int pixel_count)
{
  cmsDoTransform ((cmsHTRANSFORM) transform, source, target, pixel_count);
}

MrInkModel *
mr_page_create_ink_model (const MrPage *page)
{
  /* With PT_CMYK, the inks would be percentages. */
  const cmsUInt32Number ink_format = FLOAT_SH (1) | CHANNELS_SH (MR_INK_COUNT) | EXTRA_SH (1),
                        rgb_format = TYPE_RGB_DBL | EXTRA_SH (1);
  g_auto (Profile) press =
      page->layout.color_model == MR_COLOR_MODEL_CMYK ? mr_page_open_profile (page) : NULL;

  if (!press)
    return NULL;

  g_auto (Profile) srgb = create_profile (FALSE, NULL, 0);
  cmsHTRANSFORM to_srgb = create_transform (press, ink_format, srgb, rgb_format),
                to_inks = create_transform (srgb, rgb_format, press, ink_format);
  MrInkModel *model = to_srgb ? g_new0 (MrInkModel, 1) : NULL;

  if (model)
    mr_ink_model_calibrate (model, &(MrInkTransforms){ apply_transform, to_srgb, to_inks });
  g_clear_pointer (&to_srgb, cmsDeleteTransform);
  g_clear_pointer (&to_inks, cmsDeleteTransform);
  return model;
}
