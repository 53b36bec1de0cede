#include "tests/support/cmyk.h"

#include <lcms2.h>
#include <math.h>

#define GRID_POINT_COUNT 9

/* The fraction of linear ProPhoto RGB that each solid ink transmits. */
static const double transmittances[4][3] = {
  { 0.16, 0.36, 0.74 }, { 0.50, 0.10, 0.22 }, { 0.86, 0.92, 0.12 }, { 0.03, 0.03, 0.03 }
};

/* An lcms sampler, from inks to encoded L*a*b*. */
static int
sample_color (const cmsUInt16Number inks[], cmsUInt16Number encoded[], void *data G_GNUC_UNUSED)
{
  double rgb[3] = { 1, 1, 1 };

  for (int ink = 0; ink < 4; ink++)
    for (int c = 0; c < 3; c++)
      rgb[c] *= pow (1 - inks[ink] / 65535.0 * (1 - sqrt (transmittances[ink][c])), 2);

  const cmsCIEXYZ xyz = { 0.7977 * rgb[0] + 0.1352 * rgb[1] + 0.0313 * rgb[2],
                          0.2880 * rgb[0] + 0.7119 * rgb[1] + 0.0001 * rgb[2], 0.8249 * rgb[2] };
  cmsCIELab lab;

  cmsXYZ2Lab (NULL, &lab, &xyz);
  cmsFloat2LabEncoded (encoded, &lab);
  return TRUE;
}

/* The reverse table separates only lightness. Its black has 300% of ink. */
static int
sample_inks (const cmsUInt16Number encoded[], cmsUInt16Number inks[], void *data G_GNUC_UNUSED)
{
  for (int ink = 0; ink < 4; ink++)
    inks[ink] = (65535 - encoded[0]) * (ink == 3 ? 9 : 7) / 10;
  return TRUE;
}

static void
write_table (cmsHPROFILE profile, cmsTagSignature tag, int input_count, int output_count,
             cmsSAMPLER16 sampler)
{
  cmsPipeline *pipeline = cmsPipelineAlloc (NULL, input_count, output_count);
  cmsStage *table =
      cmsStageAllocCLut16bit (NULL, GRID_POINT_COUNT, input_count, output_count, NULL);

  g_assert_true (cmsStageSampleCLut16bit (table, sampler, NULL, 0));
  cmsPipelineInsertStage (pipeline, cmsAT_END, cmsStageAllocToneCurves (NULL, input_count, NULL));
  cmsPipelineInsertStage (pipeline, cmsAT_END, table);
  cmsPipelineInsertStage (pipeline, cmsAT_END, cmsStageAllocToneCurves (NULL, output_count, NULL));
  g_assert_true (cmsWriteTag (profile, tag, pipeline));
  cmsPipelineFree (pipeline);
}

const Babl *
get_press_space (void)
{
  static const Babl *space;

  if (space)
    return space;

  cmsHPROFILE profile = cmsCreateProfilePlaceholder (NULL);
  cmsUInt32Number size = 0;
  const char *error = NULL;

  cmsSetProfileVersion (profile, 4.3);
  cmsSetDeviceClass (profile, cmsSigOutputClass);
  cmsSetColorSpace (profile, cmsSigCmykData);
  cmsSetPCS (profile, cmsSigLabData);
  write_table (profile, cmsSigAToB0Tag, 4, 3, sample_color);
  write_table (profile, cmsSigBToA0Tag, 3, 4, sample_inks);
  g_assert_true (cmsSaveProfileToMem (profile, NULL, &size));

  g_autofree char *icc = g_malloc (size);

  g_assert_true (cmsSaveProfileToMem (profile, icc, &size));
  cmsCloseProfile (profile);
  space = babl_space_from_icc (icc, (int) size, BABL_ICC_INTENT_RELATIVE_COLORIMETRIC, &error);
  g_assert_true (space && babl_space_is_cmyk (space));
  return space;
}

float *
get_ink_pixel (const TestImage *image, int x, int y)
{
  return (float *) (void *) image->pixels + 5 * ((size_t) y * image->width + x);
}

double
get_ink_difference (const TestImage *a, const TestImage *b)
{
  g_autoptr (TestImage) first = image_convert_encoding (a, "CMYKA float");
  g_autoptr (TestImage) second = image_convert_encoding (b, "CMYKA float");
  double largest = 0;

  g_assert_true (first->format == second->format);
  g_assert_true (a->width == b->width && a->height == b->height);
  for (int y = 0; y < a->height; y++)
    for (int x = 0; x < a->width; x++)
      for (int ink = 0; ink < 4; ink++)
        {
          const double difference =
              fabsf (get_ink_pixel (first, x, y)[ink] - get_ink_pixel (second, x, y)[ink]);

          largest = isnan (difference) ? INFINITY : MAX (largest, difference);
        }
  return largest;
}
