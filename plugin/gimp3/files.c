#include "plugin/files/compat.h"

/* Before 3.2.6, the PSD plug-in takes a file's samples for sRGB whatever its profile, and converts
 * them to or from the image's space. This undoes that after loading, or ahead of exporting. */
static void
compensate_psd_conversion (GimpImage *image, const char *path, gboolean is_export)
{
  if (mr_gimp_format_find (path)->exporter != MR_EXPORTER_PSD
      || gimp_major_version * 10000 + gimp_minor_version * 100 + gimp_micro_version >= 30206)
    return;

  g_autoptr (GimpColorProfile) profile = gimp_image_get_color_profile (image);
  g_autoptr (GimpColorProfile) srgb = gimp_image_get_base_type (image) == GIMP_GRAY
                                          ? gimp_color_profile_new_d65_gray_srgb_trc ()
                                          : gimp_color_profile_new_rgb_srgb ();

  if (!profile || gimp_color_profile_is_linear (profile))
    return;
  if (is_export)
    gimp_image_set_color_profile (image, srgb);
  gimp_image_convert_color_profile (image, is_export ? profile : srgb,
                                    GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, FALSE);
  gimp_image_set_color_profile (image, profile);
}

MrGimpImage
mr_gimp_load_image (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  GimpImage *image = gimp_file_load (GIMP_RUN_NONINTERACTIVE, file);

  if (image)
    compensate_psd_conversion (image, path, FALSE);
  return image;
}

MrGimpImage
mr_gimp_unoptimize_animation (MrGimpImage image, MrGimpLayer any_layer)
{
  GimpValueArray *results = gimp_procedure_run (
      gimp_pdb_lookup_procedure (gimp_get_pdb (), "plug-in-animationunoptimize"), "run-mode",
      GIMP_RUN_NONINTERACTIVE, "image", image, "drawables",
      (GimpDrawable *[]){ GIMP_DRAWABLE (any_layer), NULL }, NULL);
  GimpImage *copy = GIMP_VALUES_GET_ENUM (results, 0) == GIMP_PDB_SUCCESS
                        ? GIMP_VALUES_GET_IMAGE (results, 1)
                        : NULL;

  gimp_value_array_unref (results);
  return copy;
}

/* libjxl's mapping from a JPEG-like quality to its distance, within the exporter's range. */
static double
convert_quality_to_distance (int quality)
{
  return quality >= 30 ? 0.1 + (100 - quality) * 0.09
                       : MIN (53.0 / 3000 * quality * quality - 23.0 / 20 * quality + 25, 15);
}

static void
set_arguments (GimpProcedureConfig *config, MrExporter exporter, gboolean is_deep, int quality,
               gboolean is_animation)
{
  if (exporter == MR_EXPORTER_WEBP)
    g_object_set (config, "quality", (double) quality, "animation", is_animation, "minimize-size",
                  FALSE, "default-delay", MR_DEFAULT_FRAME_DELAY_MS, NULL);
  if (exporter == MR_EXPORTER_WEBP || exporter == MR_EXPORTER_PSD)
    g_object_set (config, "include-color-profile", TRUE, "include-exif", FALSE, "include-xmp",
                  FALSE, "include-iptc", FALSE, "include-thumbnail", FALSE, NULL);
  if (exporter == MR_EXPORTER_HEIF || exporter == MR_EXPORTER_AVIF)
    g_object_set (config, "quality", quality, "save-bit-depth", is_deep ? 10 : 8,
                  "include-color-profile", TRUE, "include-exif", TRUE, "include-xmp", TRUE, NULL);
  if (exporter == MR_EXPORTER_JPEG_XL)
    g_object_set (config, "compression", convert_quality_to_distance (quality), "lossless", FALSE,
                  "save-bit-depth", is_deep ? 16 : 8, "include-exif", TRUE, "include-xmp", TRUE,
                  NULL);
  if (exporter == MR_EXPORTER_GIF)
    g_object_set (config, "as-animation", is_animation, "default-delay", MR_DEFAULT_FRAME_DELAY_MS,
                  "default-dispose", "replace", "force-dispose", TRUE, NULL);
}

gboolean
mr_gimp_export_image (MrGimpImage image, MrGimpLayer any_layer G_GNUC_UNUSED, const char *path,
                      int quality, gboolean is_animation)
{
  static const char *const procedure_names[] = {
    [MR_EXPORTER_AVIF] = "file-heif-av1-export",
    [MR_EXPORTER_GIF] = "file-gif-export",
    [MR_EXPORTER_HEIF] = "file-heif-export",
    [MR_EXPORTER_JPEG_XL] = "file-jpegxl-export",
    [MR_EXPORTER_PSD] = "file-psd-export",
    [MR_EXPORTER_WEBP] = "file-webp-export",
    [MR_EXPORTER_XCF] = NULL,
  };
  const MrExporter exporter = mr_gimp_format_find (path)->exporter;
  const char *name = procedure_names[exporter];
  g_autoptr (GFile) file = g_file_new_for_path (path);

  /* This also gives the error for an exporter that is not installed. */
  if (!name || !gimp_pdb_procedure_exists (gimp_get_pdb (), name))
    return gimp_file_save (GIMP_RUN_NONINTERACTIVE, image, file, NULL);

  GimpProcedure *procedure = gimp_pdb_lookup_procedure (gimp_get_pdb (), name);
  g_autoptr (GimpProcedureConfig) config = gimp_procedure_create_config (procedure);

  compensate_psd_conversion (image, path, TRUE);
  g_object_set (config, "run-mode", GIMP_RUN_NONINTERACTIVE, "image", image, "file", file, NULL);
  set_arguments (config, exporter, gimp_image_get_precision (image) >= GIMP_PRECISION_U16_LINEAR,
                 quality, is_animation);

  GimpValueArray *results = gimp_procedure_run_config (procedure, config);
  const gboolean ok = GIMP_VALUES_GET_ENUM (results, 0) == GIMP_PDB_SUCCESS;

  gimp_value_array_unref (results);
  return ok;
}
