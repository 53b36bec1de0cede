#include "plugin/files/compat.h"

MrGimpImage
mr_gimp_load_image (const char *path)
{
  const MrGimpImage image = gimp_file_load (GIMP_RUN_NONINTERACTIVE, path, path);

  return image > 0 ? image : MR_NO_IMAGE;
}

MrGimpImage
mr_gimp_unoptimize_animation (MrGimpImage image, MrGimpLayer any_layer)
{
  int count = 0;
  GimpParam *results = gimp_run_procedure ("plug-in-animationunoptimize", &count, GIMP_PDB_INT32,
                                           GIMP_RUN_NONINTERACTIVE, GIMP_PDB_IMAGE, image,
                                           GIMP_PDB_DRAWABLE, any_layer, GIMP_PDB_END);
  const MrGimpImage copy =
      results[0].data.d_status == GIMP_PDB_SUCCESS ? results[1].data.d_image : MR_NO_IMAGE;

  gimp_destroy_params (results, count);
  return copy;
}

#define INTEGER(value) GIMP_PDB_INT32, (value)
#define TARGET(name)                                                                               \
  &count, INTEGER (GIMP_RUN_NONINTERACTIVE), GIMP_PDB_IMAGE, image, GIMP_PDB_DRAWABLE, any_layer,  \
      GIMP_PDB_STRING, name, GIMP_PDB_STRING, name

/* gimp-file-save passes 0 for every argument of an exporter, including the quality. */
gboolean
mr_gimp_export_image (MrGimpImage image, MrGimpLayer any_layer, const char *path, int quality,
                      gboolean is_animation)
{
  enum
  {
    WEBP_DEFAULT_PRESET = 0,
    WEBP_KEYFRAME_DISTANCE = 50,
    GIF_REPLACE_FRAME = 2
  };
  const MrExporter exporter = mr_gimp_format_find (path)->exporter;
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  int count = 0;
  GimpParam *results;

  if (exporter == MR_EXPORTER_WEBP)
    results = gimp_run_procedure (
        "file-webp-save", TARGET (path), INTEGER (WEBP_DEFAULT_PRESET), /* lossless */ INTEGER (0),
        GIMP_PDB_FLOAT, (double) quality, /* alpha-quality */ GIMP_PDB_FLOAT, 100.0,
        INTEGER (is_animation), /* anim-loop */ INTEGER (1), /* minimize-size */ INTEGER (0),
        INTEGER (WEBP_KEYFRAME_DISTANCE), /* exif, iptc, xmp */ INTEGER (0), INTEGER (0),
        INTEGER (0), INTEGER (MR_DEFAULT_FRAME_DELAY_MS), /* force-delay */ INTEGER (0),
        GIMP_PDB_END);
  else if (exporter == MR_EXPORTER_HEIF || exporter == MR_EXPORTER_AVIF)
    results = gimp_run_procedure (
        exporter == MR_EXPORTER_HEIF ? "file-heif-save" : "file-heif-av1-save", TARGET (uri),
        INTEGER (quality), /* lossless */ INTEGER (0), GIMP_PDB_END);
  else if (exporter == MR_EXPORTER_GIF)
    results = gimp_run_procedure (
        "file-gif-save2", TARGET (uri), /* interlace */ INTEGER (0), /* loop */ INTEGER (1),
        INTEGER (MR_DEFAULT_FRAME_DELAY_MS), INTEGER (GIF_REPLACE_FRAME), INTEGER (is_animation),
        /* force-delay */ INTEGER (0), /* force-dispose */ INTEGER (1), GIMP_PDB_END);
  else
    results = gimp_run_procedure ("gimp-file-save", TARGET (path), GIMP_PDB_END);

  const gboolean ok = results[0].data.d_status == GIMP_PDB_SUCCESS;

  gimp_destroy_params (results, count);
  return ok;
}
