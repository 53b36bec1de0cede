/* Rotates and downscales pages. */
#pragma once

#include "model/batch/page.h"

/* Rearranges the pixels as page->orientation says, and sets that to 1. */
gboolean mr_page_apply_orientation (MrPage *page, GError **error);

/* Scales width and height so that neither exceeds max_size, where 0 means no limit. Returns whether
 * they changed. */
gboolean mr_fit_size (int max_size, int *width, int *height);

/* Downscales to such a size, with a Lanczos-3 kernel on alpha-weighted samples. */
gboolean mr_page_downscale (MrPage *page, int max_size, GError **error);
