/* The bilateral pass. A block loads its tile into shared memory. Each thread filters four rows of
 * one column, so that each pixel it reads is used in up to four windows. A warp always accesses
 * consecutive words, which avoids bank conflicts. */
#pragma once

#include "filters/denoise/bilateral.h"
#include "filters/denoise/kernels.h"
#include "kernel/cuda/pyramid.cuh"

#define MR_BILATERAL_PITCH (MR_CUDA_WARP_SIZE + 2 * MR_BILATERAL_RADIUS)
#define MR_BILATERAL_TILE_AREA                                                                     \
  (MR_BILATERAL_PITCH * (MR_BILATERAL_TILE_HEIGHT + 2 * MR_BILATERAL_RADIUS))
#define MR_BILATERAL_THREAD_COUNT (MR_BILATERAL_WARP_COUNT * MR_CUDA_WARP_SIZE)
#define MR_BILATERAL_ROWS_PER_THREAD (MR_BILATERAL_TILE_HEIGHT / MR_BILATERAL_WARP_COUNT)

typedef struct
{
  float guide[3][MR_BILATERAL_TILE_AREA], value[3][MR_BILATERAL_TILE_AREA];
  float noise[3][MR_BILATERAL_TILE_HEIGHT][MR_CUDA_WARP_SIZE];
} MrBilateralTile;

MR_INLINE void
mr_bilateral_load_tile (const MrKernelArguments *call, int color_count, bool is_signal_dependent,
                        int left, int top, MrBilateralTile *tile)
{
  const MrView *level = &call->reads[MR_BILATERAL_READ_LEVEL],
               *noise = &call->reads[MR_BILATERAL_READ_NOISE];

#pragma unroll 2
  for (int i = threadIdx.x; i < MR_BILATERAL_TILE_AREA; i += MR_BILATERAL_THREAD_COUNT)
    {
      const int column = i % MR_BILATERAL_PITCH - MR_BILATERAL_RADIUS,
                row = i / MR_BILATERAL_PITCH - MR_BILATERAL_RADIUS;
      /* The level's view covers every pixel of the noise view. */
      const int x = mr_view_mirror_x (noise, left + column),
                y = mr_view_mirror_y (noise, top + row);
      float sums[3], sigma;

      MR_FOR_EACH (c, color_count)
        sums[c] = *(const float *) mr_view_get_address (noise, c, x, y);
      if (call->read_count > MR_BILATERAL_READ_COARSER_NOISE)
        MR_FOR_EACH (c, color_count)
          sums[c] += mr_expand_pixel (
              &call->reads[MR_BILATERAL_READ_COARSER_NOISE], c,
              mr_get_parent_columns (&call->reads[MR_BILATERAL_READ_COARSER_NOISE], x), y);
      MR_FOR_EACH (c, color_count)
        {
          mr_bilateral_prepare_channel (MR_GET_PARAMS (MrBilateralParams, call),
                                        is_signal_dependent, c,
                                        *(const float *) mr_view_get_address (level, c, x, y),
                                        sums[c], &sigma, &tile->guide[c][i], &tile->value[c][i]);
          if ((unsigned) column < MR_CUDA_WARP_SIZE && (unsigned) row < MR_BILATERAL_TILE_HEIGHT)
            tile->noise[c][row][column] = sums[c];
        }
    }
  __syncthreads ();
}

MR_INLINE MrBilateralPixel
mr_bilateral_get_pixel (const MrBilateralTile *tile, int color_count, int index)
{
  MrBilateralPixel pixel;

  MR_FOR_EACH (c, color_count)
    {
      pixel.guide[c] = tile->guide[c][index];
      pixel.value[c] = tile->value[c][index];
    }
  return pixel;
}

MR_INLINE void
mr_bilateral_filter_tile (const MrKernelArguments *call, int color_count, bool is_signal_dependent,
                          MrBilateralTile *tile)
{
  const int left = (call->rect.x & -MR_VIEW_ALIGNMENT) + blockIdx.x * MR_CUDA_WARP_SIZE,
            lane = threadIdx.x % MR_CUDA_WARP_SIZE;
  const int first_row = threadIdx.x / MR_CUDA_WARP_SIZE * MR_BILATERAL_ROWS_PER_THREAD;
  const int origin =
      (first_row + MR_BILATERAL_RADIUS) * MR_BILATERAL_PITCH + lane + MR_BILATERAL_RADIUS;
  MrBilateralPixel centers[MR_BILATERAL_ROWS_PER_THREAD];
  MrBilateralSum sums[MR_BILATERAL_ROWS_PER_THREAD] = {};
  int top, bottom;

  mr_get_block_rows (call, 0, &top, &bottom);
  mr_wait_for_dependencies ();
  mr_bilateral_load_tile (call, color_count, is_signal_dependent, left, top, tile);
  if (top + first_row >= bottom || !mr_rect_has_column (call->rect, left + lane))
    return;

  MR_FOR_EACH (r, MR_BILATERAL_ROWS_PER_THREAD)
    centers[r] = mr_bilateral_get_pixel (tile, color_count, origin + r * MR_BILATERAL_PITCH);
  MR_FOR_EACH (row, MR_BILATERAL_ROWS_PER_THREAD + 2 * MR_BILATERAL_RADIUS)
    MR_FOR_EACH (column, 2 * MR_BILATERAL_RADIUS + 1)
      {
        const int dx = column - MR_BILATERAL_RADIUS, dy = row - MR_BILATERAL_RADIUS;
        const MrBilateralPixel neighbor =
            mr_bilateral_get_pixel (tile, color_count, origin + dy * MR_BILATERAL_PITCH + dx);

        MR_FOR_EACH (r, MR_BILATERAL_ROWS_PER_THREAD)
          if (mr_bilateral_get_spatial_weight (dx, dy - r) > 0)
            mr_bilateral_accumulate (color_count, mr_bilateral_get_spatial_weight (dx, dy - r),
                                     &centers[r], &neighbor, &sums[r]);
      }
  MR_FOR_EACH (r, MR_BILATERAL_ROWS_PER_THREAD)
    MR_FOR_EACH (c, color_count)
      {
        const int x = left + lane, y = top + first_row + r;

        if (y < bottom)
          *(float *) mr_view_get_address (&call->writes[0], c, x, y) = mr_bilateral_update_noise (
              MR_GET_PARAMS (MrBilateralParams, call), c, tile->noise[c][first_row + r][lane],
              &centers[r], &sums[r]);
      }
}

MR_INLINE void
mr_dispatch_bilateral (const MrKernelArguments *call, bool is_signal_dependent)
{
  __shared__ MrBilateralTile tile;

  if (call->format.colors == 3)
    mr_bilateral_filter_tile (call, 3, is_signal_dependent, &tile);
  else
    mr_bilateral_filter_tile (call, 1, is_signal_dependent, &tile);
}

MR_CUDA_KERNEL (bilateral, MR_BILATERAL_THREAD_COUNT, 4) { mr_dispatch_bilateral (&call, false); }

MR_CUDA_KERNEL (bilateral_photons, MR_BILATERAL_THREAD_COUNT, 4)
{
  mr_dispatch_bilateral (&call, true);
}
