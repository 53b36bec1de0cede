/* The denoisers' first and last passes: conversion to opponent color, and subtraction of the
 * noise. */
#pragma once

#include "filters/noise/kernels.h"
#include "filters/noise/opponent.h"
#include "kernel/cuda/pixels.cuh"
#include "kernel/cuda/pyramid.cuh"

MR_INLINE void
mr_convert_rows_to_opponent (MrFormat format, const MrKernelArguments *call,
                             MrGroupTraversal traversal)
{
#pragma unroll 1
  for (int y = traversal.top; y < traversal.bottom && traversal.is_inside; y += MR_GROUP_WARP_COUNT)
    {
      MrRawGroup raw;
      MrPixel pixels[MR_GROUP_SIZE];
      float planes[4][MR_GROUP_SIZE];

      mr_load_group (&format, mr_view_get_address (&call->reads[0], 0, traversal.x, y), &raw);
      mr_unpack_group (&format, &raw, pixels);
      mr_pixels_to_opponent (&format, MR_GET_PARAMS (MrOpponentParams, call), MR_GROUP_SIZE, pixels,
                             planes);
      MR_FOR_EACH (c, mr_count_opponent_channels (&format))
        *(float4 *) mr_view_get_address (&call->writes[0], c, traversal.x, y) =
            make_float4 (planes[c][0], planes[c][1], planes[c][2], planes[c][3]);
    }
}

MR_CUDA_KERNEL (opponent, MR_GROUP_WARP_COUNT *MR_CUDA_WARP_SIZE, 5)
{
  const MrGroupTraversal traversal = mr_get_group_traversal (&call, MR_GROUP_SIZE);

  mr_wait_for_dependencies ();
  MR_SPECIALIZE (&call.format, mr_convert_rows_to_opponent, &call, traversal);
}

MR_INLINE void
mr_subtract_noise_from_rows (MrFormat format, const MrKernelArguments *call,
                             MrGroupTraversal traversal, MrWarpStoreBuffer store_buffer)
{
#pragma unroll 1
  for (int y = traversal.top; y < traversal.bottom; y += MR_GROUP_WARP_COUNT)
    {
      MrRawGroup raw;
      MrPixel pixels[MR_GROUP_SIZE];
      __align__ (16) float noise[3][MR_GROUP_SIZE] = {};

      mr_load_group (&format,
                     mr_view_get_address (&call->reads[MR_SUBTRACT_READ_SOURCE], 0, traversal.x, y),
                     &raw);
      if (call->read_count > MR_SUBTRACT_READ_NOISE)
        MR_FOR_EACH (c, format.colors)
          *(float4 *) noise[c] = *(const float4 *) mr_view_get_address (
              &call->reads[MR_SUBTRACT_READ_NOISE], c, traversal.x, y);
      if (call->read_count > MR_SUBTRACT_READ_COARSER_NOISE)
        MR_FOR_EACH (c, format.colors)
          MR_FOR_EACH (p, MR_GROUP_SIZE)
            noise[c][p] += mr_expand_pixel (
                &call->reads[MR_SUBTRACT_READ_COARSER_NOISE], c,
                mr_get_parent_columns (&call->reads[MR_SUBTRACT_READ_COARSER_NOISE],
                                       (traversal.x & -MR_GROUP_SIZE) + p),
                y);
      mr_unpack_group (&format, &raw, pixels);
      mr_pixels_subtract_noise (&format, MR_GET_PARAMS (MrOpponentParams, call), MR_GROUP_SIZE,
                                noise, pixels);
      mr_store_groups (&format, &call->writes[0], traversal.left, y, pixels, store_buffer);
    }
}

MR_CUDA_KERNEL (subtract_noise, MR_GROUP_WARP_COUNT *MR_CUDA_WARP_SIZE, 3)
{
  __shared__ MrWarpStoreBuffer store_buffers[MR_GROUP_WARP_COUNT];
  const MrGroupTraversal traversal = mr_get_group_traversal (&call, MR_GROUP_SIZE);

  mr_wait_for_dependencies ();
  MR_SPECIALIZE (&call.format, mr_subtract_noise_from_rows, &call, traversal,
                 store_buffers[threadIdx.x / MR_CUDA_WARP_SIZE]);
}
