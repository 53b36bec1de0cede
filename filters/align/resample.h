/* Resampling by a homography. The source is a float plane with the color channels and, if the
 * format is weighted, a weight channel.
 *
 * The result is the natural cubic spline through the 6×6 nearest pixels (Spline36), clamped to the
 * range of the four nearest to prevent ringing. */
#pragma once

#include "core/view.h"
#include "filters/align/params.h"
#include "kernel/pixel.h"

#ifdef __CUDACC__
#define MR_RESAMPLE_LANES 1
#else
#define MR_RESAMPLE_LANES MR_LANE_COUNT
#endif

/* A neighbor whose bilinear weight is at least this extends the clamping range fully; below it,
 * proportionally. Without this ramp, the result would be discontinuous where the source position
 * crosses a pixel center. */
#define MR_RESAMPLE_RAMP_WEIGHT (1.0f / 8)

/* The offset from an output pixel to its source position, along one axis. */
typedef struct
{
  MrFloatVector integer, fraction; /* the floor of the offset, and the remainder */
  MrFloatVector coverage;          /* 1 inside the source, falling to 0 one pixel outside it */
} MrResampleAxis;

/* Splits the `offset` of the output pixel at `coordinate`, for a source axis of `size` pixels. */
MR_INLINE MrResampleAxis
mr_resample_split_offset (MrFloatVector coordinate, MrFloatVector offset, int size)
{
  /* Adding and subtracting 1.5 · 2^23 rounds to the nearest integer. */
  const MrFloatVector nearest = (mr_clamp (offset, -4e6f, 4e6f) + 12582912.0f) - 12582912.0f;
  MrResampleAxis axis;

  axis.integer = mr_select (nearest > offset, nearest - 1.0f, nearest);
  axis.fraction = mr_saturate (offset - axis.integer);
  axis.coverage = mr_saturate (mr_min ((coordinate + axis.integer + 1.0f) + axis.fraction,
                                       ((float) size - coordinate - axis.integer) - axis.fraction));
  return axis;
}

/* Computes the source offsets in `plane` of the output pixels at (`x`, `y`). */
MR_INLINE void
mr_resample_map_position (const MrResampleParams *params, const MrView *plane, MrFloatVector x,
                          float y, MrResampleAxis *x_axis, MrResampleAxis *y_axis)
{
  const float *h = params->matrix_delta;
  const MrFloatVector perspective = h[6] * x + h[7] * y;

  *x_axis = mr_resample_split_offset (
      x, ((h[0] - perspective) * x + (h[1] * y + h[2])) / (1.0f + perspective), plane->width);
  *y_axis = mr_resample_split_offset (
      mr_splat (y), (h[3] * x + ((h[4] - perspective) * y + h[5])) / (1.0f + perspective),
      plane->height);
}

/* The address and strides of a 6×6 neighborhood. Consecutive lanes are one float apart. */
typedef struct
{
  const float *first;
  ptrdiff_t row_stride, channel_stride; /* in floats */
} MrResampleTaps;

typedef float MrResampleScratch[4][MR_RESAMPLE_TAP_COUNT]
                               [MR_RESAMPLE_TAP_COUNT + MR_RESAMPLE_LANES - 1];

/* In the next three functions, (`x`, `y`) is the position of the first lane's first tap. */
MR_INLINE bool
mr_resample_taps_are_inside (const MrView *plane, int x, int y)
{
  return x >= plane->rect.x && y >= plane->rect.y
         && x + MR_RESAMPLE_TAP_COUNT + MR_RESAMPLE_LANES - 1 <= plane->rect.x + plane->rect.width
         && y + MR_RESAMPLE_TAP_COUNT <= plane->rect.y + plane->rect.height;
}

MR_INLINE MrResampleTaps
mr_resample_get_direct_taps (const MrView *plane, int x, int y)
{
  const MrResampleTaps taps = { (const float *) mr_view_get_address (plane, 0, x, y),
                                plane->row_stride / 4, plane->channel_stride / 4 };
  return taps;
}

/* Copies the neighborhood to `scratch`, mirroring at the borders. The result points into it. */
MR_INLINE MrResampleTaps
mr_resample_get_mirrored_taps (const MrView *plane, int x, int y, MrResampleScratch scratch)
{
  const ptrdiff_t width = MR_RESAMPLE_TAP_COUNT + MR_RESAMPLE_LANES - 1;
  const MrResampleTaps taps = { scratch[0][0], width, width * MR_RESAMPLE_TAP_COUNT };

  for (int row = 0; row < MR_RESAMPLE_TAP_COUNT; row++)
    for (int i = 0; i < width; i++)
      {
        const char *source = mr_view_get_address (plane, 0, mr_view_mirror_x (plane, x + i),
                                                  mr_view_mirror_y (plane, y + row));

        for (int c = 0; c < plane->channels; c++)
          scratch[c][row][i] = *(const float *) (source + c * plane->channel_stride);
      }
  return taps;
}

MR_INLINE MrFloatVector
mr_resample_load_tap (MrResampleTaps taps, int channel, int column, int row)
{
  const float *address =
      taps.first + channel * taps.channel_stride + row * taps.row_stride + column;
#ifdef __CUDACC__
  return *address;
#else
  MrFloatVector values;

  __builtin_memcpy (&values, address, sizeof values);
  return values;
#endif
}

/* Computes the six Spline36 weights for a position `fraction` pixels after the third tap. */
MR_INLINE void
mr_resample_compute_weights (MrFloatVector fraction, MrFloatVector weights[MR_RESAMPLE_TAP_COUNT])
{
  MR_UNROLL
  for (int side = 0; side < 2; side++)
    {
      const MrFloatVector t = side ? 1.0f - fraction : fraction;
      const MrFloatVector outer_weight = ((t * (1.0f / 11) - 45.0f / 209) * t + 26.0f / 209) * t;

      weights[side ? 5 : 0] = outer_weight;
      weights[side ? 4 : 1] = -6.0f * outer_weight;
      weights[side ? 3 : 2] = ((t * (13.0f / 11) - 453.0f / 209) * t - 3.0f / 209) * t + 1.0f;
    }
}

/* Loads pixel `k` (0 to 3, row-major) of the 2×2 nearest. */
MR_INLINE MrFloatVector
mr_resample_load_nearest (MrResampleTaps taps, int channel, int k)
{
  return mr_resample_load_tap (taps, channel, MR_RESAMPLE_TAPS_BEFORE + k % 2,
                               MR_RESAMPLE_TAPS_BEFORE + k / 2);
}

MR_INLINE MrFloatVector
mr_resample_interpolate_bilinear (MrResampleTaps taps, int channel,
                                  const MrFloatVector bilinear_weights[4])
{
  return (bilinear_weights[0] * mr_resample_load_nearest (taps, channel, 0)
          + bilinear_weights[1] * mr_resample_load_nearest (taps, channel, 1))
         + (bilinear_weights[2] * mr_resample_load_nearest (taps, channel, 2)
            + bilinear_weights[3] * mr_resample_load_nearest (taps, channel, 3));
}

/* Returns `mean` + `detail`, clamped to the range of the four nearest pixels. */
MR_INLINE MrFloatVector
mr_resample_clamp_overshoot (MrResampleTaps taps, int channel,
                             const MrFloatVector bilinear_weights[4], MrFloatVector mean,
                             MrFloatVector detail)
{
  MrFloatVector lower_limit = mr_splat (0.0f), upper_limit = lower_limit;

  MR_UNROLL
  for (int k = 0; k < 4; k++)
    {
      const MrFloatVector deviation =
          (mr_resample_load_nearest (taps, channel, k) - mean)
          * mr_min (bilinear_weights[k] * (1 / MR_RESAMPLE_RAMP_WEIGHT), mr_splat (1.0f));

      lower_limit = mr_min (lower_limit, deviation);
      upper_limit = mr_max (upper_limit, deviation);
    }
  return mean + mr_min (mr_max (detail, lower_limit), upper_limit);
}

/* Interpolates each color times its weight into `sums`. If `is_weighted`, sums[colors] receives the
 * interpolated weight. */
MR_INLINE void
mr_resample_interpolate_spline (int colors, bool is_weighted, MrResampleTaps taps,
                                MrFloatVector x_fraction, MrFloatVector y_fraction,
                                MrFloatVector sums[4])
{
  MrFloatVector x_weights[MR_RESAMPLE_TAP_COUNT], y_weights[MR_RESAMPLE_TAP_COUNT];

  mr_resample_compute_weights (x_fraction, x_weights);
  mr_resample_compute_weights (y_fraction, y_weights);
  MR_UNROLL
  for (int row = 0; row < MR_RESAMPLE_TAP_COUNT; row++)
    {
      MrFloatVector row_sums[4];

      MR_UNROLL
      for (int i = 0; i < MR_RESAMPLE_TAP_COUNT; i++)
        {
          const MrFloatVector weight =
              is_weighted ? x_weights[i] * mr_resample_load_tap (taps, colors, i, row)
                          : x_weights[i];

          MR_UNROLL
          for (int c = 0; c < colors + is_weighted; c++)
            {
              const MrFloatVector term =
                  c < colors ? weight * mr_resample_load_tap (taps, c, i, row) : weight;
              row_sums[c] = i ? row_sums[c] + term : term;
            }
        }
      MR_UNROLL
      for (int c = 0; c < colors + is_weighted; c++)
        sums[c] = row ? sums[c] + y_weights[row] * row_sums[c] : y_weights[row] * row_sums[c];
    }
}

/* Interpolates one pixel. `colors` and `is_weighted` must be compile-time constants. The result's
 * alpha does not include the coverage. */
MR_INLINE MrPixel
mr_resample_interpolate_pixel (int colors, bool is_weighted, MrResampleTaps taps,
                               MrFloatVector x_fraction, MrFloatVector y_fraction)
{
  MrFloatVector bilinear_weights[4] = { (1.0f - x_fraction) * (1.0f - y_fraction),
                                        x_fraction * (1.0f - y_fraction),
                                        (1.0f - x_fraction) * y_fraction, x_fraction * y_fraction };
  MrFloatVector sums[4], scale = mr_splat (1.0f);
  MrPixel pixel;

  mr_resample_interpolate_spline (colors, is_weighted, taps, x_fraction, y_fraction, sums);
  pixel.alpha = mr_splat (1.0f);
  if (is_weighted)
    {
      const MrFloatVector mean = mr_resample_interpolate_bilinear (taps, colors, bilinear_weights),
                          inverse_mean = mr_divide (mr_splat (1.0f), mean + 1e-30f);

      pixel.alpha =
          mr_resample_clamp_overshoot (taps, colors, bilinear_weights, mean, sums[colors] - mean);
      /* Next to transparent pixels the spline weights can nearly cancel, so the divisor has a lower
       * bound. */
      scale = mr_divide (mr_splat (1.0f), mr_max (sums[colors], 0.5f * mean) + 1e-30f);
      MR_UNROLL
      for (int k = 0; k < 4; k++)
        bilinear_weights[k] *= mr_resample_load_nearest (taps, colors, k) * inverse_mean;
    }
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    if (c < colors)
      {
        const MrFloatVector mean = mr_resample_interpolate_bilinear (taps, c, bilinear_weights);

        pixel.color[c] = mr_resample_clamp_overshoot (
            taps, c, bilinear_weights, mean,
            is_weighted ? (sums[c] - mean * sums[colors]) * scale : sums[c] - mean);
      }
    else
      pixel.color[c] = pixel.color[0];
  return pixel;
}

/* As mr_resample_interpolate_pixel, but an integer shift copies the source pixel. */
MR_INLINE MrPixel
mr_resample_compute_pixel (int colors, bool is_weighted, const MrResampleParams *params,
                           MrResampleTaps taps, MrFloatVector x_fraction, MrFloatVector y_fraction)
{
  MrPixel pixel;

  if (!params->is_integer_shift)
    return mr_resample_interpolate_pixel (colors, is_weighted, taps, x_fraction, y_fraction);
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    pixel.color[c] = mr_resample_load_nearest (taps, c < colors ? c : 0, 0);
  pixel.alpha = is_weighted ? mr_resample_load_nearest (taps, colors, 0) : mr_splat (1.0f);
  return pixel;
}

/* Converts `count` pixels in place from the sRGB curve to the transfer curve of `format`. */
MR_INLINE void
mr_resample_encode_pixels (const MrFormat *format, const MrResampleParams *params, int count,
                           MrPixel *pixels)
{
  MrPixel perceptual[MR_SPAN_VECTOR_COUNT];

  if (params->is_integer_shift || format->gamma == MR_GAMMA_SRGB)
    return;
  MR_FOR_EACH (i, count)
    {
      perceptual[i] = pixels[i];
      perceptual[i].alpha = mr_splat (1.0f);
    }
  mr_pixels_encode (format, count, perceptual, pixels);
}

/* Calls `function (colors, is_weighted, …)` with the first two arguments as compile-time
 * constants. */
#define MR_RESAMPLE_SPECIALIZE(format, function, ...)                                              \
  ((format)->colors == 1 ? mr_format_is_weighted (format) ? function (1, true, __VA_ARGS__)        \
                                                          : function (1, false, __VA_ARGS__)       \
   : mr_format_is_weighted (format) ? function (3, true, __VA_ARGS__)                              \
                                    : function (3, false, __VA_ARGS__))
