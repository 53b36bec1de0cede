#include "ops/bridge/alpha.h"

#include <string.h>

#include "core/portable.h"

int
mr_count_color_components (const Babl *format)
{
  return babl_format_get_n_components (format) - (babl_format_has_alpha (format) != 0);
}

gboolean
mr_format_is_cmyk (const Babl *format)
{
  return (babl_get_model_flags (format) & BABL_MODEL_FLAG_CMYK) != 0;
}

static const Babl *
get_format (const char *model_name, gboolean has_alpha, const char *type, const Babl *space)
{
  g_autofree char *name = g_strconcat (model_name, has_alpha ? "A " : " ", type, NULL);

  return babl_format_with_space (name, space);
}

const Babl *
mr_get_babl_format (int color_count, const char *trc_suffix, gboolean has_alpha, const char *type,
                    const Babl *space)
{
  g_autofree char *model_name =
      color_count == 1 ? g_strconcat ("Y", trc_suffix, NULL)
                       : g_strconcat ("R", trc_suffix, "G", trc_suffix, "B", trc_suffix, NULL);

  return get_format (model_name, has_alpha, type, space);
}

const Babl *
mr_derive_format (const Babl *base, gboolean has_alpha, const Babl *type)
{
  const BablModelFlag flags = babl_get_model_flags (base);
  const char *trc_suffix = flags & BABL_MODEL_FLAG_PERCEPTUAL ? "~"
                           : flags & BABL_MODEL_FLAG_LINEAR   ? ""
                                                              : "'";

  if (mr_format_is_cmyk (base))
    return get_format (flags & BABL_MODEL_FLAG_INVERTED ? "cmyk" : "CMYK", has_alpha,
                       babl_get_name (type), babl_format_get_space (base));
  return mr_get_babl_format (mr_count_color_components (base), trc_suffix, has_alpha,
                             babl_get_name (type), babl_format_get_space (base));
}

static const Babl *
get_component_type (const Babl *format)
{
  return babl_format_get_type (format, 0);
}

const Babl *
mr_derive_format_with_alpha (const Babl *format, gboolean has_alpha)
{
  return mr_derive_format (format, has_alpha, get_component_type (format));
}

/* Appends the component `opaque` to each pixel, or removes the last component if `opaque` is NULL.
 * `color_size` is the size of all color components together; both sizes are in bytes. */
MR_INLINE void
repack_pixels (size_t color_size, size_t component_size, const void *opaque, const guint8 *in,
               guint8 *out, int pixel_count)
{
  if (opaque)
    for (int i = 0; i < pixel_count; i++, in += color_size, out += color_size + component_size)
      {
        memcpy (out, in, color_size);
        memcpy (out + color_size, opaque, component_size);
      }
  else
    for (int i = 0; i < pixel_count; i++, in += color_size + component_size, out += color_size)
      memcpy (out, in, color_size);
}

static const void *
get_opaque_alpha (const Babl *type)
{
  static const guint32 opaque_integer = G_MAXUINT32;
  static const guint16 opaque_half = 0x3c00;
  static const float opaque_float = 1;
  static const double opaque_double = 1;

  return type == babl_type ("half")     ? (const void *) &opaque_half
         : type == babl_type ("float")  ? (const void *) &opaque_float
         : type == babl_type ("double") ? (const void *) &opaque_double
                                        : (const void *) &opaque_integer;
}

void
mr_change_alpha (const Babl *output_format, const void *in, void *out, int pixel_count)
{
  const void *opaque = babl_format_has_alpha (output_format)
                           ? get_opaque_alpha (get_component_type (output_format))
                           : NULL;
  const size_t component_size = babl_format_get_bytes_per_pixel (output_format)
                                / babl_format_get_n_components (output_format);
  const size_t color_size = component_size * mr_count_color_components (output_format);

  /* Constant sizes let the compiler replace each memcpy with move instructions. */
  if (color_size == 3)
    repack_pixels (3, 1, opaque, in, out, pixel_count);
  else if (color_size == 6)
    repack_pixels (6, 2, opaque, in, out, pixel_count);
  else if (color_size == 12)
    repack_pixels (12, 4, opaque, in, out, pixel_count);
  else
    repack_pixels (color_size, component_size, opaque, in, out, pixel_count);
}
