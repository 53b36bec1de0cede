#include "ops/bridge/formats.h"

#include <glib.h>
#include <math.h>

#include "kernel/srgb.h"
#include "ops/bridge/alpha.h"

static const char *const type_names[] = { "u8", "u16", "half", "float" };

/* A kernel format, with the additional parameters that identify a babl format. */
typedef struct
{
  MrFormat format;
  const char *trc_suffix; /* babl's notation for the transfer curve; see mr_get_babl_format */
  const Babl *space;
} Encoding;

static const Babl *
get_babl_format (const MrFormat *format, const Encoding *encoding)
{
  return mr_get_babl_format (format->colors, encoding->trc_suffix, format->has_alpha,
                             type_names[format->type], encoding->space);
}

static double
decode_srgb (double value)
{
  return value <= MR_SRGB_TOE_END
             ? value / MR_SRGB_TOE_SLOPE
             : pow ((value + MR_SRGB_OFFSET) / MR_SRGB_SCALE, MR_SRGB_EXPONENT);
}

/* babl has no accessor for a space's transfer curve, so this samples the curve. Returns TRUE and
 * sets `gamma` if it is the sRGB curve (MR_GAMMA_SRGB) or a power function with an exponent between
 * 0.5 and 3. */
static gboolean
detect_gamma (const Babl *space, float *gamma)
{
  static const double values[] = { 0.5, 0.02, 0.1, 0.25, 0.9 };
  double encoded[G_N_ELEMENTS (values)][4], linear[G_N_ELEMENTS (values)][4];
  gboolean is_srgb = TRUE, is_power = TRUE;

  for (size_t i = 0; i < G_N_ELEMENTS (values) * 4; i++)
    encoded[i / 4][i % 4] = values[i / 4];
  babl_process (babl_fish (babl_format_with_space ("R'G'B'A double", space),
                           babl_format_with_space ("RGBA double", space)),
                encoded, linear, G_N_ELEMENTS (values));

  const double exponent = -log2 (linear[0][1]);
  for (size_t i = 0; i < G_N_ELEMENTS (values); i++)
    for (int c = 0; c < 3; c++)
      {
        is_srgb &= fabs (linear[i][c] - decode_srgb (values[i])) < 2e-4;
        is_power &= fabs (linear[i][c] - pow (values[i], exponent)) < 2e-4;
      }
  *gamma = is_srgb ? MR_GAMMA_SRGB : (float) exponent;
  return is_srgb || (is_power && exponent > 0.5 && exponent < 3);
}

static MrComponentType
get_component_type (const Babl *source)
{
  for (MrComponentType type = MR_U8; type < MR_FLOAT; type++)
    if (babl_format_get_type (source, 0) == babl_type (type_names[type]))
      return type;
  return MR_FLOAT;
}

static void
get_luma_weights (const Babl *space, float luma[3])
{
  double red = 0, green = 0, blue = 0;

  babl_space_get_rgb_luminance (babl_space_is_gray (space) ? babl_space ("sRGB") : space, &red,
                                &green, &blue);
  /* Imaginary primaries can have a negative weight, which would put luma outside the range of the
   * three channels. */
  luma[0] = (float) CLAMP (red, 0, 0.5);
  luma[2] = (float) CLAMP (blue, 0, 0.5);
  luma[1] = 1 - luma[0] - luma[2];
}

static Encoding
choose_encoding (const Babl *source)
{
  const BablModelFlag flags = babl_get_model_flags (source);
  const gboolean is_palette = babl_format_is_palette (source);
  const gboolean is_rgb_or_gray =
      is_palette || (flags & (BABL_MODEL_FLAG_RGB | BABL_MODEL_FLAG_GRAY));
  const Babl *space = babl_format_get_space (source);
  MrFormat format = {
    /* Unpremultiplying alpha in an integer type would quantize the color. */
    .type = is_rgb_or_gray && !(flags & BABL_MODEL_FLAG_ASSOCIATED) ? get_component_type (source)
                                                                    : MR_FLOAT,
    .colors = !is_palette && (flags & BABL_MODEL_FLAG_GRAY) ? 1 : 3,
    .has_alpha = babl_format_has_alpha (source) != 0,
    .gamma = MR_GAMMA_SRGB,
  };
  const char *trc_suffix = "'";

  if (babl_space_is_cmyk (space) || mr_format_is_cmyk (source))
    space = babl_space ("sRGB");
  get_luma_weights (space, format.luma);

  if (!is_palette && (flags & BABL_MODEL_FLAG_PERCEPTUAL))
    trc_suffix = "~";
  else if (is_rgb_or_gray && !is_palette && (flags & BABL_MODEL_FLAG_LINEAR))
    {
      trc_suffix = "";
      format.gamma = 1;
    }
  else if (!detect_gamma (space, &format.gamma))
    {
      trc_suffix = "";
      format.gamma = 1;
      format.type = MR_FLOAT;
    }

  return (Encoding){ format, trc_suffix, space };
}

static Encoding
merge_encodings (Encoding first, Encoding second)
{
  Encoding merged = second.format.colors > first.format.colors ? second : first;
  const bool has_same_color_encoding =
      first.space == second.space && first.format.gamma == second.format.gamma;
  const MrComponentType wider_type = MAX (first.format.type, second.format.type);

  merged.format.has_alpha = first.format.has_alpha || second.format.has_alpha;
  merged.format.type =
      has_same_color_encoding && (first.format.type == second.format.type || wider_type == MR_U16)
          ? wider_type
          : MR_FLOAT;
  return merged;
}

/* Returns the narrowest type that holds the inks of `source` after conversion to the space of
 * `target`. */
static MrComponentType
get_ink_type (const Babl *source, const Babl *target)
{
  const gboolean needs_conversion =
      !mr_format_is_cmyk (source)
      || babl_format_get_space (source) != babl_format_get_space (target)
      || (babl_get_model_flags (source) & BABL_MODEL_FLAG_ASSOCIATED);

  return needs_conversion || get_component_type (source) == MR_HALF ? MR_FLOAT
                                                                    : get_component_type (source);
}

MrFormats
mr_choose_filter_formats (const MrFilter *filter, const Babl *input, const Babl *aux,
                          bool needs_alpha)
{
  Encoding encoding = aux ? merge_encodings (choose_encoding (input), choose_encoding (aux))
                          : choose_encoding (input);

  encoding.format.has_alpha |= needs_alpha;
  const MrFormat sink_format = mr_filter_get_sink_format (filter, &encoding.format);
  MrFormats formats = { .input = get_babl_format (&encoding.format, &encoding),
                        .output = get_babl_format (&sink_format, &encoding),
                        .format = encoding.format };

  if (mr_format_is_cmyk (input))
    {
      const MrComponentType type =
          MAX (get_ink_type (input, input), get_ink_type (aux ? aux : input, input));

      formats.cmyk_input =
          mr_derive_format (input, encoding.format.has_alpha, babl_type (type_names[type]));
      formats.cmyk_output = mr_derive_format (input, sink_format.has_alpha,
                                              babl_type (type_names[MAX (type, MR_U16)]));
    }
  return formats;
}

MrFormats
mr_choose_formats (const Babl *source)
{
  return mr_choose_filter_formats (&(MrFilter){ 0 }, source, NULL, false);
}
