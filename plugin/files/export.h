/* Exports an image through GIMP with its metadata, and reads the file back. */
#pragma once

#include "plugin/files/compat.h"

/* `output` gives the path, the quality and the metadata, which may be NULL. May change the image.
 */
gboolean mr_gimp_export_file (MrGimpImage image, const MrImageFile *output, gboolean is_animation,
                              GError **error);
