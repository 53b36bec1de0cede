/* Converts the TIFF color models that a page cannot hold. */
#pragma once

#include "model/batch/tiff-stream.h"

/* How a directory stores its samples. */
typedef struct
{
  uint16_t photometric, compression, bit_count, sample_format, channel_count, planar_config;
  gboolean has_associated_alpha;
} MrTiffEncoding;

/* Converts the decoded samples of a palette, Lab or LogLuv page to RGB, and unassociates alpha.
 * Lab, LogL and LogLuv replace the page's profile. */
gboolean mr_tiff_convert_colors (MrTiffStream *stream, const MrTiffEncoding *encoding, MrPage *page,
                                 GError **error);
