/* Conversions between a layer's stored components and the perceptual values that filters
 * process. */
#pragma once

#include <float.h>

#include "core/format.h"
#include "kernel/curve.h"

/* One pixel in each lane. A gray pixel has the same value in all three color channels. */
typedef struct
{
  MrFloatVector color[3];
  MrFloatVector alpha;
} MrPixel;

/* A pixel whose components sum to this magnitude or more is treated as corrupt. It passes
 * through unchanged, like NaN. */
#define MR_MAX_VALID_COMPONENT 1e12f
#define MR_MAX_HALF 65504.0f

/* Below this alpha a pixel is invisible at any bit depth, and its weight could underflow. */
#define MR_MIN_WEIGHT 1e-6f

/* Converts the `bits` of a stored component to a float. Integer types are scaled to [0, 1]. */
MR_INLINE MrFloatVector
mr_component_from_bits (MrComponentType type, MrBits bits)
{
  switch (type)
    {
    case MR_U8:
      return mr_scale_u16 (bits, 1.0f / 255.0f);
    case MR_U16:
      return mr_scale_u16 (bits, 1.0f / 65535.0f);
    case MR_HALF:
      return mr_from_half (bits);
    default:
      return mr_from_bits (bits);
    }
}

/* Converts `value` to a stored component. `type` is that of a sink, so it is never MR_U8. The
 * bits above the component's size are undefined. */
MR_INLINE MrBits
mr_component_to_bits (MrComponentType type, MrFloatVector value)
{
  switch (type)
    {

    case MR_U16:
      return mr_round_to_u16 (mr_saturate (value) * 65535.0f);
    case MR_HALF:
      return mr_to_half (mr_select (mr_abs (value) <= FLT_MAX,
                                    mr_clamp (value, -MR_MAX_HALF, MR_MAX_HALF), value));
    default:
      return mr_to_bits (value);
    }
}

MR_INLINE MrPixel
mr_pixel_from_bits (MrComponentType type, int channels, const MrBits bits[4])
{
  MrPixel pixel;

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    pixel.color[c] = mr_component_from_bits (type, bits[channels < 3 ? 0 : c]);
  pixel.alpha = channels % 2 ? mr_splat (1.0f) : mr_component_from_bits (type, bits[channels - 1]);
  return pixel;
}

MR_INLINE void
mr_pixel_to_bits (MrComponentType type, int channels, const MrPixel *pixel, MrBits bits[4])
{
  const int colors = channels < 3 ? 1 : 3;

  MR_UNROLL
  for (int c = 0; c < colors; c++)
    bits[c] = mr_component_to_bits (type, pixel->color[c]);
  if (channels % 2 == 0)
    bits[channels - 1] = mr_component_to_bits (type, pixel->alpha);
}

/* Returns the weight of `pixel` in averages over its neighborhood: its alpha, or 0 if it is
 * invisible, non-finite or corrupt. */
MR_INLINE MrFloatVector
mr_pixel_get_weight (const MrPixel *pixel)
{
  const MrFloatVector magnitude =
      mr_abs (pixel->color[0]) + mr_abs (pixel->color[1]) + mr_abs (pixel->color[2]);

  return mr_select ((magnitude < MR_MAX_VALID_COMPONENT) & (pixel->alpha > MR_MIN_WEIGHT),
                    mr_saturate (pixel->alpha), mr_splat (0.0f));
}

/* The GPU converts one color channel at a time, interleaved with other work. The CPU converts
 * all channels in one call. */
#ifdef __CUDACC__
MR_INLINE void
mr_color_to_perceptual (const MrFormat *format, int count, int c, MrPixel *pixels)
{
  MR_FOR_EACH (i, count)
    pixels[i].color[c] = mr_power_to_perceptual (pixels[i].color[c], format->gamma);
}

MR_INLINE void
mr_color_to_power (const MrFormat *format, int count, int c, MrPixel *pixels)
{
  MR_FOR_EACH (i, count)
    pixels[i].color[c] = mr_perceptual_to_power (pixels[i].color[c], format->gamma);
}
#else
#include "kernel/cpu/curve.h"
#endif

/* Converts `count` `stored` pixels to perceptual colors in `decoded`, whose alpha receives the
 * weight. Pixels of weight 0 become black. */
MR_INLINE void
mr_pixels_decode (const MrFormat *format, int count, const MrPixel *stored, MrPixel *decoded)
{
  if (mr_format_is_weighted (format))
    MR_FOR_EACH (i, count)
      {
        decoded[i].alpha = mr_pixel_get_weight (&stored[i]);
        MR_UNROLL
        for (int c = 0; c < 3; c++)
          decoded[i].color[c] =
              mr_select (decoded[i].alpha > 0.0f, stored[i].color[c], mr_splat (0.0f));
      }
  else
    MR_FOR_EACH (i, count)
      decoded[i] = stored[i];

  if (format->gamma == MR_GAMMA_SRGB)
    return;
#ifdef __CUDACC__
  mr_color_to_perceptual (format, count, 0, decoded);
  MR_UNROLL
  for (int c = 1; c < 3; c++)
    {
      if (format->colors == 3)
        mr_color_to_perceptual (format, count, c, decoded);
      else
        MR_FOR_EACH (i, count)
          decoded[i].color[c] = decoded[i].color[0];
    }
#else
  mr_colors_to_perceptual (format->gamma, format->colors, count, decoded);
#endif
}

/* The inverse of mr_pixels_decode; it overwrites `decoded`. The alpha of `stored`, and its
 * pixels of weight 0, are unchanged. */
MR_INLINE void
mr_pixels_encode (const MrFormat *format, int count, MrPixel *decoded, MrPixel *stored)
{
#ifndef __CUDACC__
  if (format->gamma != MR_GAMMA_SRGB)
    mr_colors_to_power (format->gamma, format->colors, count, decoded);
#endif
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    {
#ifdef __CUDACC__
      if (format->gamma != MR_GAMMA_SRGB && c < format->colors)
        mr_color_to_power (format, count, c, decoded);
#endif
      MR_FOR_EACH (i, count)
        stored[i].color[c] =
            mr_select (decoded[i].alpha > 0.0f, decoded[i].color[c], stored[i].color[c]);
    }
}

/* Returns the luma of `color`. The sum is relative to green, so that the luma of a gray pixel
 * equals its value exactly. */
MR_INLINE MrFloatVector
mr_compute_luma (const MrFormat *format, const MrFloatVector color[3])
{
  return color[1] + format->luma[0] * (color[0] - color[1])
         + format->luma[2] * (color[2] - color[1]);
}
