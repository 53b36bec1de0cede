/* Loads a file through GIMP, and rejects one that is truncated. */
#pragma once

#include "plugin/files/compat.h"

/* May write a temporary file beside draft_path. Returns MR_NO_IMAGE on failure. */
MrGimpImage mr_gimp_load_file (const char *path, const char *draft_path, GError **error);

guint mr_image_count_layers (MrGimpImage image);
MrGimpLayer mr_image_get_top_layer (MrGimpImage image);

/* Whether the file's signature is that of PSD or PSB in CMYK mode. GIMP loads those as RGB, and
 * does not say so. */
gboolean mr_file_is_cmyk_psd (const char *path);
