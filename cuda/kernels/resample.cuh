/* Resampling by a homography on the GPU, with one thread for each pixel. The rows of a thread block
 * share their taps through the L1 cache. */
#pragma once

#include "filters/align/kernels.h"
#include "filters/align/resample.h"
#include "kernel/cuda/pixels.cuh"

MR_INLINE MrPixel
mr_resample_at_position (int colors, bool is_weighted, const MrKernelArguments *call, int x, int y)
{
  const MrView *plane = &call->reads[0];
  const MrResampleParams *params = MR_GET_PARAMS (MrResampleParams, call);
  MrResampleAxis x_axis, y_axis;
  MrResampleScratch scratch;
  MrPixel pixel = {};

  mr_resample_map_position (params, plane, (float) x, (float) y, &x_axis, &y_axis);
  const float coverage = x_axis.coverage * y_axis.coverage;
  const int left = x + (int) x_axis.integer - MR_RESAMPLE_TAPS_BEFORE,
            top = y + (int) y_axis.integer - MR_RESAMPLE_TAPS_BEFORE;

  if (coverage <= 0.0f)
    return pixel;
  /* The call is duplicated so that the compiler knows that the first one reads global memory. */
  if (mr_resample_taps_are_inside (plane, left, top))
    pixel = mr_resample_compute_pixel (colors, is_weighted, params,
                                       mr_resample_get_direct_taps (plane, left, top),
                                       x_axis.fraction, y_axis.fraction);
  else
    pixel = mr_resample_compute_pixel (colors, is_weighted, params,
                                       mr_resample_get_mirrored_taps (plane, left, top, scratch),
                                       x_axis.fraction, y_axis.fraction);
  pixel.alpha *= coverage;
  return pixel;
}

/* Stores `pixel` at `destination`. With alpha, a pixel has 4, 8 or 16 bytes, so a warp's stores
 * fill whole memory sectors without staging. */
MR_INLINE void
mr_resample_store_pixel (MrFormat format, const MrPixel *pixel, char *destination)
{
  const MrComponentType type = mr_get_sink_format (&format).type;
  const int channels = mr_format_get_channel_count (&format), bytes = mr_get_component_bytes (type);
  MrBits samples[4];
  uint32_t words[4];

  if (!format.has_alpha)
    __builtin_unreachable ();
  mr_pixel_to_bits (type, channels, pixel, samples);
  MR_FOR_EACH (i, channels * bytes / 4)
    words[i] = bytes == 4 ? samples[i] : mr_pack_u16_pair (samples[2 * i], samples[2 * i + 1]);
  mr_store_words (words, channels * bytes / 4, (uint32_t *) destination);
}

MR_CUDA_KERNEL (resample, MR_RESAMPLE_WARPS_PER_BLOCK *MR_CUDA_WARP_SIZE, 3)
{
  const int x = (call.rect.x & -MR_VIEW_ALIGNMENT) + blockIdx.x * MR_CUDA_WARP_SIZE
                + threadIdx.x % MR_CUDA_WARP_SIZE;
  MrFormat with_alpha = call.format;
  int top, bottom;

  with_alpha.has_alpha = true;
  mr_get_block_rows (&call, 0, &top, &bottom);
  mr_wait_for_dependencies ();
#pragma unroll 1
  for (int y = top + threadIdx.x / MR_CUDA_WARP_SIZE;
       y < bottom && mr_rect_has_column (call.rect, x); y += MR_RESAMPLE_WARPS_PER_BLOCK)
    {
      MrPixel pixel = MR_RESAMPLE_SPECIALIZE (&call.format, mr_resample_at_position, &call, x, y);

      mr_resample_encode_pixels (&call.format, MR_GET_PARAMS (MrResampleParams, &call), 1, &pixel);
      MR_SPECIALIZE (&with_alpha, mr_resample_store_pixel, &pixel,
                     mr_view_get_address (&call.writes[0], 0, x, y));
    }
}
