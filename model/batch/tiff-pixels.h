/* Decodes the pixels of a TIFF directory. */
#pragma once

#include "model/batch/tiff-stream.h"

/* Sets the page's layout, pixels and sample encoding. Lab and LogLuv also replace its profile. */
gboolean mr_tiff_read_pixels (MrTiffStream *stream, goffset file_size, MrPage *page,
                              GError **error);
