/* ICC profiles of pages. Thread-safe. */
#pragma once

#include "model/batch/page.h"
#include "ops/bridge/ink-model.h"

/* x and y of white, red, green and blue. */
extern const double mr_srgb_chromaticities[8];

/* Returns a cmsHPROFILE for cmsCloseProfile, or NULL unless the page's profile is readable and of
 * its color model. */
void *mr_page_open_profile (const MrPage *page);

/* Gives the page a new profile. `chromaticities` is NULL for sRGB's; a `gamma` of 0 selects the
 * sRGB curve. */
void mr_page_create_profile (MrPage *page, const double *chromaticities, double gamma);

/* Whether the profile describes the page's color model. */
gboolean mr_page_has_usable_profile (const MrPage *page);

/* Converts the colors to sRGB, or to gray with the sRGB curve, and removes the profile. */
gboolean mr_page_convert_to_srgb (MrPage *page, GError **error);

/* If the profile is linear, re-encodes the samples with the sRGB curve in the same primaries, so
 * that integers of fewer bits show no banding. */
gboolean mr_page_remove_linear_encoding (MrPage *page, GError **error);

/* Returns a model for g_free, or NULL unless the page is CMYK with a usable profile. */
MrInkModel *mr_page_create_ink_model (const MrPage *page);
