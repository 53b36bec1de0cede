/* Filters a page's rows for PNG, and compresses them with libdeflate, at several times zlib's
 * speed. */
#pragma once

#include "model/batch/page.h"

/* Returns the zlib stream of the IDAT chunks. The page has 8 or 16 bits. */
GBytes *mr_png_compress_pixels (const MrPage *page, GError **error);
