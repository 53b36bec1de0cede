/* Conversion between pixels and the opponent color space Y, U, V, in whose channels noise is nearly
 * independent. */
#pragma once

#include "filters/noise/params.h"
#include "kernel/pixel.h"

/* A sample within this distance of black or white counts as clipped. */
#define MR_CLIP_TOLERANCE (1.0f / 131072.0f)

/* The gain of the show-noise view, which is centered on middle gray. */
#define MR_NOISE_VIEW_GAIN 4.0f

/* Initializes an array with Y, U and V. White noise of σ in each of R, G and B has σ/√3 in each of
 * these, and gray has exactly zero chroma. This is a macro because the noise estimator also applies
 * it to scalars. */
#define MR_TO_OPPONENT(r, g, b)                                                                    \
  {                                                                                                \
    (g) + (((r) - (g)) + ((b) - (g))) * (1.0f / 3.0f), ((r) - (b)) * 0.408248290f,                 \
        (((r) - (g)) + ((b) - (g))) * 0.235702260f                                                 \
  }

/* Moves a clipped `value` outward by `declip_offset`, to its expected value before clipping. This
 * removes the bias that clipping adds to the mean. */
MR_INLINE MrFloatVector
mr_declip_sample (MrFloatVector value, float declip_offset)
{
  return value
         + mr_select (
             value >= 1.0f - MR_CLIP_TOLERANCE, mr_splat (declip_offset),
             mr_select (value <= MR_CLIP_TOLERANCE, mr_splat (-declip_offset), mr_splat (0.0f)));
}

/* Reverses mr_declip_sample: moves a `value` outside 0…1 back by at most `declip_offset`. */
MR_INLINE MrFloatVector
mr_reclip_sample (MrFloatVector value, float declip_offset)
{
  return value - mr_clamp (value - 1.0f, 0.0f, declip_offset)
         + mr_clamp (-value, 0.0f, declip_offset);
}

/* An opponent plane has the color channels of `format`, followed by a weight if it is weighted. */
MR_INLINE int
mr_count_opponent_channels (const MrFormat *format)
{
  return format->colors + mr_format_is_weighted (format);
}

/* Converts `count` `pixels` to opponent color. `planes` is indexed by channel, then by pixel. All
 * channels of an invalid pixel are 0. */
MR_INLINE void
mr_pixels_to_opponent (const MrFormat *format, const MrOpponentParams *params, int count,
                       const MrPixel *pixels, MrFloatVector planes[4][MR_SPAN_VECTOR_COUNT])
{
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];

  mr_pixels_decode (format, count, pixels, decoded);
  MR_FOR_EACH (i, count)
    {
      const MrFloatVector weight =
          mr_select (decoded[i].alpha > 0.0f, mr_splat (1.0f), mr_splat (0.0f));
      const MrFloatVector r = mr_declip_sample (decoded[i].color[0], params->declip_offset),
                          g = mr_declip_sample (decoded[i].color[1], params->declip_offset),
                          b = mr_declip_sample (decoded[i].color[2], params->declip_offset);
      const MrFloatVector opponent[3] = MR_TO_OPPONENT (r, g, b);

      MR_UNROLL
      for (int c = 0; c < 3; c++)
        planes[c][i] = opponent[c] * weight;
      planes[format->colors][i] = weight;
    }
}

/* Subtracts `noise` from `count` `pixels` in place. `noise` is in opponent color, and is indexed by
 * channel, then by pixel. */
MR_INLINE void
mr_pixels_subtract_noise (const MrFormat *format, const MrOpponentParams *params, int count,
                          MrFloatVector noise[3][MR_SPAN_VECTOR_COUNT], MrPixel *pixels)
{
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];

  mr_pixels_decode (format, count, pixels, decoded);
  MR_FOR_EACH (i, count)
    {
      const MrFloatVector y = noise[0][i];
      const MrFloatVector u = format->colors == 3 ? noise[1][i] * 1.22474487f : mr_splat (0.0f);
      const MrFloatVector v = format->colors == 3 ? noise[2][i] * 0.707106781f : mr_splat (0.0f);
      const MrFloatVector rgb[3] = { y + v + u, y - 2.0f * v, y + v - u };

      MR_UNROLL
      for (int c = 0; c < 3; c++)
        {
          const MrFloatVector noisy = decoded[i].color[c];
          const MrFloatVector clean = mr_reclip_sample (
              mr_declip_sample (noisy, params->declip_offset) - rgb[c], params->declip_offset);

          decoded[i].color[c] =
              params->show_noise ? 0.5f + MR_NOISE_VIEW_GAIN * (noisy - clean) : clean;
        }
    }
  mr_pixels_encode (format, count, decoded, pixels);
}
