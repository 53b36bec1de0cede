/* The babl format in which a page is filtered.
 *
 * babl cannot free a space, and overflows a static array at about the tenth. The filters need only
 * the transfer curve and the luma weights, so gray and RGB pages use one of four fixed spaces: that
 * with the nearest luma weights. Samples whose curve is neither that space's nor linear are
 * re-encoded as floats with the sRGB curve. The choice depends on the page alone. CMYK
 * pages use the uncalibrated space, and their profile reaches the filters as an ink model. */
#pragma once

#include "model/batch/page.h"

typedef struct MrWorkingFormat MrWorkingFormat;

/* Holds the babl lock until it is freed, and `page` must outlive it. */
MrWorkingFormat *mr_working_format_new (const MrPage *page);
void mr_working_format_free (MrWorkingFormat *format);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrWorkingFormat, mr_working_format_free)

/* Of the color and alpha channels. */
const Babl *mr_working_format_get_babl_format (const MrWorkingFormat *format);

/* Whether the page's pixels are in the babl format as they are. */
gboolean mr_working_format_matches_page (const MrWorkingFormat *format);

/* Convert between row y of the page and `pixels` in the babl format. Extra channels are left as
 * they are. Any thread may call them. */
void mr_working_format_read_row (const MrWorkingFormat *format, int y, void *pixels);
void mr_working_format_write_row (const MrWorkingFormat *format, int y, const void *pixels);
