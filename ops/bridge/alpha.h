/* Builds babl formats, and adds or removes an alpha channel. babl can convert alpha too, but each
 * process would spend up to 0.5 s selecting a conversion path, and some paths take many seconds for
 * a photograph. */
#pragma once

#include <babl/babl.h>
#include <glib.h>

/* Returns the number of components, excluding alpha. */
int mr_count_color_components (const Babl *format);

gboolean mr_format_is_cmyk (const Babl *format);

/* Returns a gray (`color_count` 1) or RGB (3) format. `trc_suffix` is babl's notation for the
 * transfer curve: "" (linear), "'" (that of `space`) or "~" (sRGB). `type` is a babl type name. */
const Babl *mr_get_babl_format (int color_count, const char *trc_suffix, gboolean has_alpha,
                                const char *type, const Babl *space);

/* Returns the format with the color model, transfer curve and space of `base`, which must be gray,
 * RGB or CMYK, and with the component type `type`. */
const Babl *mr_derive_format (const Babl *base, gboolean has_alpha, const Babl *type);

/* Like mr_derive_format, but keeps the component type of `format`. */
const Babl *mr_derive_format_with_alpha (const Babl *format, gboolean has_alpha);

/* Copies `pixel_count` pixels from `in` to `out`, adding opaque alpha if `output_format` has alpha
 * and removing alpha otherwise. The input's format must differ from `output_format` only in that.
 */
void mr_change_alpha (const Babl *output_format, const void *in, void *out, int pixel_count);
