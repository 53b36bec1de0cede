/* The local Laplacian filter's per-pixel steps: exposure, tone curves, detail and saturation.
 * docs/local-laplacian.md defines them. All values are perceptual. */
#pragma once

#include "filters/common/rolloff.h"
#include "filters/local-laplacian/params.h"
#include "kernel/pixel.h"

/* The fraction of the distance to black or white that added detail can use. The coarse bands shift
 * whole regions, and this leaves such a region at least half of its own contrast. */
#define MR_DETAIL_HEADROOM_FRACTION 0.5f

/* The fraction of its saturation that a color keeps under an unbounded change of brightness. */
#define MR_MIN_SATURATION_SCALE 0.7f

/* The smallest divisor of a brightness ratio: a quarter of an 8-bit level. */
#define MR_MIN_BRIGHTNESS 1e-3f

/* Returns whether `format` has integers with the sRGB curve, and every step of `curve` is off. */
MR_INLINE bool
mr_is_detail_only (const MrFormat *format, const MrToneCurve *curve)
{
  return !mr_format_is_floating (format) && format->gamma == MR_GAMMA_SRGB
         && curve->exposure.gain == 1.0f && !curve->changes_tones && curve->saturation == 0.0f;
}

/* Returns `curve` with every step off as a compile-time constant, so that no code is emitted. */
MR_INLINE MrToneCurve
mr_get_neutral_curve (const MrToneCurve *curve)
{
  const MrToneCurve neutral = { .exposure = { .gain = 1.0f }, .ceiling = curve->ceiling };

  return neutral;
}

MR_INLINE MrFloatVector
mr_apply_exposure (const MrExposureCurve *curve, MrFloatVector value)
{
  const MrFloatVector affine = curve->slope * value + curve->intercept;
  const MrMask is_dark = value < curve->affine_start;

  if (!mr_any_lane (is_dark))
    return affine;

  const MrFloatVector base = mr_max (value, mr_splat (curve->linear_end)) + curve->power_offset;
  const MrFloatVector power =
      curve->power_scale * mr_bounded_exp2 (curve->exponent * mr_log2 (base)) + curve->power_bias;
  return mr_select (is_dark, mr_select (value > curve->linear_end, power, curve->gain * value),
                    affine);
}

/* As mr_pixels_decode, followed by the exposure. */
MR_INLINE void
mr_decode_with_exposure (const MrFormat *format, const MrToneCurve *curve, int count,
                         const MrPixel *pixels, MrPixel *decoded)
{
  mr_pixels_decode (format, count, pixels, decoded);
  if (curve->exposure.gain != 1.0f)
    MR_FOR_EACH (i, count)
      {
        MR_UNROLL
        for (int c = 0; c < 3; c++)
          decoded[i].color[c] = mr_apply_exposure (&curve->exposure, decoded[i].color[c]);
      }
}

/* Applies the HDR compression, and then the shoulder. Negative values stay as they are. */
MR_INLINE void
mr_compress_tones (const MrToneCurve *curve, int count, MrFloatVector *tones)
{
  if (curve->knee > 0.0f)
    MR_FOR_EACH (i, count)
      tones[i] = curve->scale * mr_log2 (1.0f + curve->knee * mr_max (tones[i], mr_splat (0.0f)))
                 + mr_min (tones[i], mr_splat (0.0f));
  if (curve->shoulder_curvature > 0.0f)
    MR_FOR_EACH (i, count)
      {
        const MrFloatVector excess =
            mr_clamp (tones[i] - MR_SHOULDER_START, 0.0f, curve->shoulder_end - MR_SHOULDER_START);

        tones[i] =
            mr_min (tones[i], mr_splat (MR_SHOULDER_START))
            + mr_divide (excess, 1.0f + curve->shoulder_curvature * excess)
            + curve->shoulder_end_ratio * mr_max (tones[i] - curve->shoulder_end, mr_splat (0.0f));
      }
}

/* Applies `shadows` and `highlights`. Values outside 0 to 1 stay as they are. */
MR_INLINE void
mr_bend_tones (const MrToneCurve *curve, int count, MrFloatVector *tones)
{
  if (curve->shadows != 0.0f || curve->highlights != 0.0f)
    MR_FOR_EACH (i, count)
      {
        const MrFloatVector light = mr_saturate (tones[i]), dark = 1.0f - light;

        tones[i] +=
            light * dark
            * (curve->shadows * (dark * dark * dark) - curve->highlights * (light * light * light));
      }
}

/* Computes the pyramid's input `intensities` and `weights` from `count` vectors of stored `pixels`.
 * Intensity is logarithmic above white, so the threshold is a contrast ratio there. */
MR_INLINE void
mr_compute_intensities (const MrFormat *format, const MrLaplacianParams *params, int count,
                        const MrPixel *pixels, MrFloatVector *intensities, MrFloatVector *weights)
{
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];

  mr_decode_with_exposure (format, &params->tone, count, pixels, decoded);
  MR_FOR_EACH (i, count)
    {
      intensities[i] = mr_compute_luma (format, decoded[i].color);
      weights[i] = decoded[i].alpha;
    }
  mr_compress_tones (&params->tone, count, intensities);
  if (!mr_format_is_floating (format))
    return;
  if (params->high > 1.0f)
    MR_FOR_EACH (i, count)
      intensities[i] = mr_min (intensities[i], mr_splat (1.0f))
                       + 0.693147181f * mr_log2 (mr_max (intensities[i], mr_splat (1.0f)));
  MR_FOR_EACH (i, count)
    intensities[i] = mr_clamp (intensities[i], params->low, params->high);
}

/* The divisor that turns a change of luma into a ratio. Deep blue has almost no luma, and a ratio
 * to that alone would amplify its noise. */
MR_INLINE MrFloatVector
mr_get_brightness (MrFloatVector luma, MrChannelRange range)
{
  return mr_max (luma, (range.max - range.min) * (1.0f / 3.0f));
}

/* The derivative of a perceptual value by the logarithm of its light. A change of exposure scales
 * chroma by the ratio of two of these. */
MR_INLINE MrFloatVector
mr_get_log_slope (MrFloatVector value)
{
  return mr_min (value, (value + 0.055f) * (1.0f / 2.4f));
}

/* Moves `color` to the luma `tone`. Its chroma scales as under a change of exposure, less some
 * saturation. The curve's own values for its smallest and largest channel, `mapped`, are within
 * range, so the two are rolled off from there. */
MR_INLINE void
mr_set_tone (const MrFormat *format, const MrToneCurve *curve, MrFloatVector tone,
             MrChannelRange mapped, MrFloatVector color[3])
{
  const MrChannelRange range = mr_get_channel_range (color);
  const MrFloatVector luma = mr_compute_luma (format, color);
  const MrFloatVector brightness = mr_get_brightness (mr_abs (luma), range) + MR_MIN_BRIGHTNESS;
  const MrFloatVector ratio =
      mr_divide (mr_get_log_slope (brightness + (tone - luma)), mr_get_log_slope (brightness));
  const MrFloatVector scale =
      MR_MIN_SATURATION_SCALE * ratio
      + (1.0f - MR_MIN_SATURATION_SCALE) * mr_min (ratio * ratio, mr_splat (1.0f));
  const MrChannelRange target = {
    mr_add_with_rolloff (mapped.min, tone + scale * (range.min - luma) - mapped.min,
                         curve->ceiling),
    mr_add_with_rolloff (mapped.max, tone + scale * (range.max - luma) - mapped.max,
                         curve->ceiling),
  };

  mr_set_channel_range (color, range, target);
}

MR_INLINE void
mr_apply_tone_curves (const MrFormat *format, const MrToneCurve *curve, int count, MrPixel *pixels)
{
  MrFloatVector tones[3]
                     [MR_SPAN_VECTOR_COUNT]; /* of the luma, the smallest channel and the largest */

  MR_FOR_EACH (i, count)
    {
      const MrChannelRange range = mr_get_channel_range (pixels[i].color);

      tones[0][i] = mr_compute_luma (format, pixels[i].color);
      tones[1][i] = range.min;
      tones[2][i] = range.max;
    }
  MR_FOR_EACH (row, 3)
    {
      mr_compress_tones (curve, count, tones[row]);
      mr_bend_tones (curve, count, tones[row]);
      if (curve->fits_display)
        MR_FOR_EACH (i, count)
          tones[row][i] = mr_saturate (tones[row][i]);
    }
  MR_FOR_EACH (i, count)
    {
      const MrChannelRange mapped = { tones[1][i], tones[2][i] };

      mr_set_tone (format, curve, tones[0][i], mapped, pixels[i].color);
    }
}

/* Adds `change`, the collapsed pyramid, to the luma of `color` by scaling all channels alike. The
 * factor is rolled off before the largest channel clips, so hue and saturation stay as they are. */
MR_INLINE void
mr_add_detail (const MrFormat *format, const MrToneCurve *curve, MrFloatVector change,
               MrFloatVector color[3])
{
  const bool is_floating = mr_format_is_floating (format);
  const MrChannelRange range = mr_get_channel_range (color);
  const MrFloatVector luma = mr_compute_luma (format, color);
  /* Negative data is scaled about a point below it. */
  const MrFloatVector black =
      is_floating ? mr_min (range.min, 2.0f * mr_min (luma, mr_splat (0.0f))) : mr_splat (0.0f);
  const MrFloatVector brightness = mr_get_brightness (luma - black, range);
  const MrFloatVector divisor = mr_max (brightness, mr_splat (MR_MIN_BRIGHTNESS));
  const MrMask brightens = change > 0.0f;
  /* No factor lifts pure black, so brightening scales about a point just below it. */
  const MrFloatVector origin = black - mr_select (brightens, divisor - brightness, mr_splat (0.0f));
  const MrFloatVector headroom =
      mr_divide (mr_get_headroom (curve->ceiling, range.max), mr_max (range.max - origin, divisor));
  const MrFloatVector excess = mr_roll_off (
      mr_divide (is_floating ? change * mr_max (luma, mr_splat (1.0f)) : change, divisor),
      MR_DETAIL_HEADROOM_FRACTION * mr_select (brightens, headroom, mr_splat (1.0f)));

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] += excess * (color[c] - origin);
}

/* Scales the chroma of `color` by 1 + `saturation`. An increase is rolled off before a channel
 * clips. */
MR_INLINE void
mr_apply_saturation (const MrFormat *format, const MrToneCurve *curve, MrFloatVector color[3])
{
  const MrFloatVector luma = mr_compute_luma (format, color);
  MrFloatVector excess = mr_splat (curve->saturation);

  if (curve->saturation > 0.0f)
    {
      const MrChannelRange range = mr_get_channel_range (color);
      const MrFloatVector headroom =
          mr_min (mr_divide (mr_get_headroom (curve->ceiling, range.max),
                             mr_abs (range.max - luma) + 1e-12f),
                  mr_divide (range.min, mr_abs (luma - range.min) + 1e-12f));

      excess = mr_roll_off (excess, MR_HEADROOM_FRACTION * mr_max (headroom, mr_splat (0.0f)));
    }
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    color[c] += excess * (color[c] - luma);
}

/* Applies all steps to `pixels`, which are as stored. `changes` is the collapsed pyramid. */
MR_INLINE void
mr_laplacian_finish_pixels (const MrFormat *format, const MrToneCurve *curve, int count,
                            const MrFloatVector *changes, MrPixel *pixels)
{
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];

  mr_decode_with_exposure (format, curve, count, pixels, decoded);
  if (curve->changes_tones)
    mr_apply_tone_curves (format, curve, count, decoded);
  MR_FOR_EACH (i, count)
    mr_add_detail (format, curve, changes[i], decoded[i].color);
  if (curve->saturation != 0.0f)
    MR_FOR_EACH (i, count)
      mr_apply_saturation (format, curve, decoded[i].color);
  mr_pixels_encode (format, count, decoded, pixels);
}
