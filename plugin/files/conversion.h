/* The batch's callbacks for formats other than JPEG, PNG and TIFF: see MrBatchCallbacks. */
#pragma once

#include "model/batch/conversion.h"

gboolean mr_gimp_check_format (const char *path, GError **error);
gboolean mr_gimp_convert_file (const MrConversion *conversion, const MrCodec *input_codec,
                               const MrCodec *output_codec, GError **error);
