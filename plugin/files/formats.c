#include "plugin/files/formats.h"

#include <libgimp/gimp.h>

#define COLOR (MR_CODEC_ALPHA | MR_CODEC_PROFILE)

/* GIMP 2.10's exporters of these formats convert from sRGB to the profile's space, although the
 * samples are already in that. */
#define COLOR_IF_GIMP_3 (GIMP_MAJOR_VERSION >= 3 ? COLOR : MR_CODEC_ALPHA)

static const MrGimpFormat formats[] = {
  { "avif", MR_EXPORTER_AVIF, COLOR_IF_GIMP_3, MR_PAGE_U16, MR_FORMAT_GIMP_TAGS },
  { "bmp pcx ras sgi tga xwd", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA, MR_PAGE_U8, MR_FORMAT_LENIENT },
  { "cur dds icns ico", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA, MR_PAGE_U8, MR_FORMAT_VARIANTS },
  { "eps pdf ps", MR_EXPORTER_DEFAULT, 0, MR_PAGE_U8, MR_FORMAT_SCALABLE | MR_FORMAT_VARIANTS },
  { "exr", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA, MR_PAGE_FLOAT, MR_FORMAT_LINEAR },
  { "fit fits", MR_EXPORTER_DEFAULT, 0, MR_PAGE_FLOAT, MR_FORMAT_LENIENT | MR_FORMAT_VARIANTS },
  { "flc fli", MR_EXPORTER_DEFAULT, 0, MR_PAGE_U8, MR_FORMAT_FRAMES | MR_FORMAT_INDEXED },
  { "gif", MR_EXPORTER_GIF, MR_CODEC_ALPHA, MR_PAGE_U8,
    MR_FORMAT_FRAMES | MR_FORMAT_INDEXED | MR_FORMAT_LENIENT },
  { "hdr pfm", MR_EXPORTER_DEFAULT, 0, MR_PAGE_FLOAT, MR_FORMAT_LINEAR | MR_FORMAT_LENIENT },
  { "heic heif", MR_EXPORTER_HEIF, COLOR_IF_GIMP_3, MR_PAGE_U16, MR_FORMAT_GIMP_TAGS },
  { "jxl", MR_EXPORTER_JPEG_XL, COLOR_IF_GIMP_3, MR_PAGE_U16, MR_FORMAT_GIMP_TAGS },
  { "ora", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA | MR_CODEC_LAYERS, MR_PAGE_U8, 0 },
  { "pam", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA, MR_PAGE_U16, MR_FORMAT_LENIENT },
  { "pbm pgm", MR_EXPORTER_DEFAULT, 0, MR_PAGE_U16, MR_FORMAT_GRAY | MR_FORMAT_LENIENT },
  { "pnm ppm", MR_EXPORTER_DEFAULT, 0, MR_PAGE_U16, MR_FORMAT_LENIENT },
  { "psd", MR_EXPORTER_PSD, COLOR | MR_CODEC_GRAY_PROFILE | MR_CODEC_CMYK | MR_CODEC_LAYERS,
    MR_PAGE_U16, MR_FORMAT_EXIV2_TAGS },
  { "webp", MR_EXPORTER_WEBP, COLOR, MR_PAGE_U8, MR_FORMAT_FRAMES | MR_FORMAT_EXIV2_TAGS },
  { "xcf", MR_EXPORTER_XCF, COLOR | MR_CODEC_GRAY_PROFILE | MR_CODEC_LAYERS, MR_PAGE_DOUBLE,
    MR_FORMAT_GIMP_TAGS },
};

const MrGimpFormat *
mr_gimp_format_find (const char *path)
{
  static const MrGimpFormat unknown = { "", MR_EXPORTER_DEFAULT, MR_CODEC_ALPHA, MR_PAGE_U8, 0 };
  g_autofree char *extension = mr_path_get_extension (path);

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_auto (GStrv) extensions = g_strsplit (formats[i].extensions, " ", -1);

      if (g_strv_contains ((const char *const *) extensions, extension))
        return &formats[i];
    }
  return &unknown;
}
