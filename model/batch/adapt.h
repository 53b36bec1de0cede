/* Converts a page to what an output format can store. */
#pragma once

#include "model/batch/codec.h"

/* Fails, before any work is spent on the page, if `codec` cannot store it without changing what it
 * shows. */
gboolean mr_page_check_storable (const MrPage *page, const MrCodec *codec, GError **error);

/* Transparency that the format lacks becomes white, and a profile or CMYK that it lacks, sRGB. */
gboolean mr_page_adapt (MrPage *page, const MrCodec *codec, GError **error);

/* Keeps the first channels of each pixel, as many as `layout` has. */
void mr_page_copy_channels (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row,
                            void *unused);
