/* The JPEG thumbnail in an EXIF block. */
#pragma once

#include "model/batch/page.h"

/* `page` has 8-bit samples and no alpha. The result is padded to exactly byte_count. Returns NULL
 * for CMYK, or if no quality gives so small a file. */
GBytes *mr_page_create_thumbnail (const MrPage *page, size_t byte_count);
