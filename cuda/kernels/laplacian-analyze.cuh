/* One level of the local Laplacian filter: computes the next coarser level and this level's band.
 *
 * Each lane traverses a column of quads (see kernel/pyramid.h). It keeps the previous quad and
 * coarse row in registers, and exchanges values with adjacent lanes by warp shuffles. The fine
 * level is therefore read once, and the coarse level is never read back from memory. */
#pragma once

#include "filters/local-laplacian/bands.h"
#include "filters/local-laplacian/kernels.h"
#include "kernel/cuda/pixels.cuh"

/* Level 0 is first converted to intensities in a staging tile in shared memory, because quads start
 * at odd pixels and vector loads must be aligned. The halo is two quads, and the alignment adds up
 * to one group. */
#define MR_STAGING_GROUP_COUNT ((2 * (MR_ANALYZE_COLUMNS + 2) + MR_GROUP_SIZE) / MR_GROUP_SIZE)
#define MR_STAGING_ROW_COUNT (2 * (MR_ANALYZE_ROWS + 2))

#define MR_STAGING_ROWS_PER_THREAD (MR_ANALYZE_ROWS + 2) /* an upper bound */

typedef float4 MrStagingTile[MR_STAGING_ROW_COUNT][MR_STAGING_GROUP_COUNT];

typedef struct
{
  int left, top, bottom;      /* the quads that the block owns */
  int staged_x;               /* the fine x of the staging tile's first column */
  const int64_t *row_offsets; /* bytes into the fine view, for each mirrored row */
  MrStagingTile *intensity, *weight;
} MrAnalyzeBlock;

/* Converts the block's source rows to intensities in the staging tile. Each thread issues
 * `loads_in_flight` row loads before it uses the first. */
MR_INLINE void
mr_stage_rows (const MrFormat *format, const MrLaplacianParams *params, const char *column,
               int loads_in_flight, const MrAnalyzeBlock *block)
{
  const int row_count = 2 * (block->bottom - block->top + 2);
  const int group = threadIdx.x % MR_STAGING_GROUP_COUNT,
            row_step = MR_ANALYZE_WARP_COUNT * MR_CUDA_WARP_SIZE / MR_STAGING_GROUP_COUNT;

#pragma unroll 1
  for (int first = threadIdx.x / MR_STAGING_GROUP_COUNT; first < row_count;
       first += loads_in_flight * row_step)
    {
      MrRawGroup raw[MR_STAGING_ROWS_PER_THREAD];

      MR_FOR_EACH (i, loads_in_flight)
        mr_load_group (format,
                       column + block->row_offsets[mr_imin (first + i * row_step, row_count - 1)],
                       &raw[i]);
      /* Keeps the compiler from moving the loads down to their uses. */
      __syncwarp ();
      MR_FOR_EACH (i, loads_in_flight)
        {
          const int row = first + i * row_step;
          MrPixel pixels[MR_GROUP_SIZE];
          float intensity[MR_GROUP_SIZE], weight[MR_GROUP_SIZE];

          mr_unpack_group (format, &raw[i], pixels);
          mr_compute_intensities (format, params, MR_GROUP_SIZE, pixels, intensity, weight);
          (*block->intensity)[row][group] =
              make_float4 (intensity[0], intensity[1], intensity[2], intensity[3]);
          if (mr_format_is_weighted (format))
            (*block->weight)[row][group] = make_float4 (weight[0], weight[1], weight[2], weight[3]);
        }
    }
}

MR_INLINE void
mr_stage_pixels (MrFormat format, const MrKernelArguments *call, bool is_weighted,
                 const MrAnalyzeBlock *block)
{
  const MrView *source = &call->reads[MR_ANALYZE_READ_FINE];
  const int x = mr_iclamp (block->staged_x + threadIdx.x % MR_STAGING_GROUP_COUNT * MR_GROUP_SIZE,
                           source->rect.x & -MR_GROUP_SIZE,
                           (source->rect.x + source->rect.width - 1) & -MR_GROUP_SIZE);
  const char *column = mr_view_get_address (source, 0, x, source->rect.y);
  MrLaplacianParams params = *MR_GET_PARAMS (MrLaplacianParams, call);

  if (mr_format_is_weighted (&format) != is_weighted)
    __builtin_unreachable ();
  if (!mr_is_detail_only (&format, &params.tone) || block->bottom - block->top <= 2)
    {
      mr_stage_rows (&format, &params, column, 4, block);
      return;
    }
  /* Without curves a row needs so few instructions that it is faster to issue all loads at once. */
  format.gamma = MR_GAMMA_SRGB;
  params.tone = mr_get_neutral_curve (&params.tone);
  mr_stage_rows (&format, &params, column, MR_STAGING_ROWS_PER_THREAD, block);
}

typedef struct
{
  MrLevelPixel pixel[4]; /* in row-major order */
} MrQuad;

typedef struct
{
  MrBits words[4][MR_LEVEL_WEIGHT + 1];
} MrRawQuad;

/* Loads the quad in quad row `y` into `raw`. `columns` are its two mirrored column indices: into
 * the staging tile on level 0, and otherwise into the fine view. */
MR_INLINE void
mr_fetch_quad (const MrKernelArguments *call, MrLaplacianVariant variant,
               const MrAnalyzeBlock *block, const int columns[2], int y, MrRawQuad *raw)
{
  const MrView *fine = &call->reads[MR_ANALYZE_READ_FINE];

  MR_FOR_EACH (i, 4)
    MR_FOR_EACH (c, mr_count_level_channels (variant.is_weighted))
      {
        const int row = 2 * (y - block->top + 1) + i / 2;
        const MrStagingTile *staged = c == MR_LEVEL_WEIGHT ? block->weight : block->intensity;

        if (!variant.from_pixels)
          raw->words[i][c] = *(const uint32_t *) (fine->data + block->row_offsets[row]
                                                  + 4 * columns[i % 2] + c * fine->channel_stride);
        else if (mr_level_has_channel (variant, c))
          raw->words[i][c] = ((const uint32_t *) (*staged)[row])[columns[i % 2]];
      }
}

/* Unpacks the quad in quad row `y`. Above level 0, `raw` must already hold it, and the load of the
 * next row into `raw` is then issued. */
MR_INLINE void
mr_read_quad (const MrKernelArguments *call, MrLaplacianVariant variant,
              const MrAnalyzeBlock *block, const int columns[2], int y, MrRawQuad *raw,
              MrQuad *quad)
{
  if (variant.from_pixels)
    mr_fetch_quad (call, variant, block, columns, y, raw);
  MR_FOR_EACH (i, 4)
    mr_unpack_level_pixel (MR_GET_PARAMS (MrLaplacianParams, call), variant, raw->words[i],
                           &quad->pixel[i]);
  if (!variant.from_pixels && y < block->bottom)
    mr_fetch_quad (call, variant, block, columns, y + 1, raw);
}

MR_INLINE void
mr_reduce_quads (MrLaplacianVariant variant, const MrQuad *above, const MrQuad *below,
                 MrLevelPixel *sum)
{
  const MrLevelPixel *a = above->pixel, *b = below->pixel;

  MR_UNROLL
  for (int k = 0; k < mr_count_level_values (variant); k++)
    {
      const float left = mr_reduce_level_column (variant, k, &a[0], &a[2], &b[0], &b[2]);
      const float right = mr_reduce_level_column (variant, k, &a[1], &a[3], &b[1], &b[3]);

      sum->value[k] = mr_apply_tent_taps (right, left)
                      + __shfl_down_sync (MR_ALL_LANES, mr_apply_tent_taps (left, right), 1);
    }
}

/* The basis values of a coarse row, expanded horizontally to the two columns of a quad. */
typedef struct
{
  float basis[2][MR_BASIS_COUNT];
} MrExpandedRow;

MR_INLINE void
mr_expand_horizontally (const MrCoarsePixel *coarse, MrExpandedRow *expanded_row)
{
  MR_UNROLL
  for (int w = 0; w < MR_BASIS_COUNT; w++)
    {
      const float left = __shfl_up_sync (MR_ALL_LANES, coarse->basis[w], 1);

      expanded_row->basis[0][w] = mr_apply_tent_taps (left, coarse->basis[w]);
      expanded_row->basis[1][w] = mr_apply_tent_taps (coarse->basis[w], left);
    }
}

/* The state of one lane, which processes one column of quads. */
typedef struct
{
  int columns[2]; /* see mr_fetch_quad */
  MrRawQuad raw;
  bool stores_level, stores_band[2];
  char *level, *band; /* the output addresses of the next quad row */
  const char *previous_band;
} MrLaneState;

MR_INLINE void
mr_write_band (const MrKernelArguments *call, MrLaplacianVariant variant, const MrLaneState *lane,
               int y, const MrQuad *quad, const MrExpandedRow *above, const MrExpandedRow *below)
{
  const MrView *band = &call->writes[MR_ANALYZE_WRITE_BAND];
  float coefficients[4];
  bool should_store[4];
  MrBits band_values[4];

  MR_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const int row = i / 2, column = i % 2;
      const MrExpandedRow *nearer = row ? below : above, *farther = row ? above : below;
      float expanded[MR_BASIS_COUNT];
      MrBits previous_band = 0;

      should_store[i] = lane->stores_band[column] & mr_rect_has_row (band->rect, 2 * y - 1 + row);
      if (!variant.is_first_chain && should_store[i])
        previous_band =
            *((const uint16_t *) (lane->previous_band
                                  + row * call->reads[MR_ANALYZE_READ_PREVIOUS_BAND].row_stride)
              + column);
      MR_UNROLL
      for (int w = 0; w < MR_BASIS_COUNT; w++)
        expanded[w] = mr_apply_tent_taps (nearer->basis[column][w], farther->basis[column][w]);
      coefficients[i] =
          mr_compute_laplacian_coefficient (MR_GET_PARAMS (MrLaplacianParams, call), variant,
                                            &quad->pixel[i], expanded, previous_band);
    }
  mr_compute_quad_band (MR_GET_PARAMS (MrLaplacianParams, call), quad->pixel, coefficients,
                        band_values);
  MR_UNROLL
  for (int i = 0; i < 4; i++)
    if (should_store[i])
      ((uint16_t *) (lane->band + i / 2 * band->row_stride))[i % 2] = (uint16_t) band_values[i];
}

/* The values that a lane keeps from one quad row to the next. */
typedef struct
{
  MrQuad quad;
  MrExpandedRow expanded_row;
} MrRowState;

/* Reads quad row `y` + 1, and then computes coarse row `y` and the band of quad row `y`. */
MR_INLINE void
mr_analyze_quad_row (const MrKernelArguments *call, MrLaplacianVariant variant,
                     const MrAnalyzeBlock *block, MrLaneState *lane, int y,
                     const MrRowState *previous, MrRowState *current)
{
  const MrView *level = &call->writes[MR_ANALYZE_WRITE_LEVEL];
  MrLevelPixel sum;
  MrCoarsePixel coarse;

  mr_read_quad (call, variant, block, lane->columns, y + 1, &lane->raw, &current->quad);
  mr_reduce_quads (variant, &previous->quad, &current->quad, &sum);
  mr_finish_coarse_pixel (MR_GET_PARAMS (MrLaplacianParams, call), variant, &sum, &coarse);
  mr_expand_horizontally (&coarse, &current->expanded_row);
  if (y < block->top)
    return;
  if (lane->stores_level & mr_rect_has_row (level->rect, y))
    {
      MR_UNROLL
      for (int c = 0; c < mr_count_level_channels (variant.is_weighted); c++)
        *(uint32_t *) (lane->level + c * level->channel_stride) = coarse.words[c];
    }
  mr_write_band (call, variant, lane, y, &previous->quad, &previous->expanded_row,
                 &current->expanded_row);
  lane->level += level->row_stride;
  lane->band += 2 * call->writes[MR_ANALYZE_WRITE_BAND].row_stride;
  lane->previous_band += 2 * call->reads[MR_ANALYZE_READ_PREVIOUS_BAND].row_stride;
}

MR_INLINE MrLaneState
mr_make_lane_state (const MrKernelArguments *call, MrLaplacianVariant variant,
                    const MrAnalyzeBlock *block)
{
  const MrView *fine = &call->reads[MR_ANALYZE_READ_FINE];
  const int index = threadIdx.x % MR_CUDA_WARP_SIZE;
  const int x =
      block->left + threadIdx.x / MR_CUDA_WARP_SIZE * MR_ANALYZE_QUADS_PER_WARP + index - 1;
  const bool is_halo = index == 0 || index == MR_CUDA_WARP_SIZE - 1;
  MrLaneState lane;

  MR_UNROLL
  for (int i = 0; i < 2; i++)
    {
      const int column = mr_view_mirror_x (fine, 2 * x - 1 + i);

      lane.columns[i] = variant.from_pixels ? mr_iclamp (column - block->staged_x, 0,
                                                         MR_STAGING_GROUP_COUNT * MR_GROUP_SIZE - 1)
                                            : column - fine->rect.x;
      lane.stores_band[i] =
          !is_halo && mr_rect_has_column (call->writes[MR_ANALYZE_WRITE_BAND].rect, 2 * x - 1 + i);
    }
  lane.stores_level = !is_halo && mr_rect_has_column (call->writes[MR_ANALYZE_WRITE_LEVEL].rect, x);
  lane.level = mr_view_get_address (&call->writes[MR_ANALYZE_WRITE_LEVEL], 0, x, block->top);
  lane.band =
      mr_view_get_address (&call->writes[MR_ANALYZE_WRITE_BAND], 0, 2 * x - 1, 2 * block->top - 1);
  lane.previous_band = mr_view_get_address (&call->reads[MR_ANALYZE_READ_PREVIOUS_BAND], 0,
                                            2 * x - 1, 2 * block->top - 1);
  return lane;
}

MR_INLINE void
mr_analyze_column (const MrKernelArguments *call, MrLaplacianVariant variant,
                   const MrAnalyzeBlock *block)
{
  MrLaneState lane = mr_make_lane_state (call, variant, block);
  MrRowState even, odd;

  if (!variant.from_pixels)
    mr_fetch_quad (call, variant, block, lane.columns, block->top - 1, &lane.raw);
  mr_read_quad (call, variant, block, lane.columns, block->top - 1, &lane.raw, &even.quad);
#pragma unroll 1
  for (int y = block->top - 1; y < block->bottom; y++)
    {
      mr_analyze_quad_row (call, variant, block, &lane, y, &even, &odd);
      /* Unrolling by two swaps the roles of `even` and `odd` without copying registers. */
      if (++y < block->bottom)
        mr_analyze_quad_row (call, variant, block, &lane, y, &odd, &even);
      else
        break;
    }
}

MR_INLINE void
mr_analyze_level (const MrKernelArguments *call, bool from_pixels, bool is_weighted,
                  MrStagingTile *intensity, MrStagingTile *weight)
{
  __shared__ int64_t row_offsets[MR_STAGING_ROW_COUNT];
  const MrView *fine = &call->reads[MR_ANALYZE_READ_FINE];
  MrAnalyzeBlock block;

  /* The last fine pixels of the rectangle belong to one additional quad. */
  mr_get_block_rows (call, 1, &block.top, &block.bottom);
  block.left = call->rect.x + blockIdx.x * MR_ANALYZE_COLUMNS;
  block.staged_x = (2 * block.left - 3) & -MR_GROUP_SIZE;
  block.intensity = intensity;
  block.weight = weight;
  block.row_offsets = row_offsets;

  if (threadIdx.x < MR_STAGING_ROW_COUNT)
    row_offsets[threadIdx.x] =
        (mr_view_mirror_y (fine, 2 * block.top - 3 + threadIdx.x) - fine->rect.y)
        * fine->row_stride;
  __syncthreads ();
  mr_wait_for_dependencies ();
  if (from_pixels)
    {
      MR_SPECIALIZE (&call->format, mr_stage_pixels, call, is_weighted, &block);
      __syncthreads ();
    }

  const MrLaplacianVariant first = { from_pixels, is_weighted, true },
                           later_chain = { from_pixels, is_weighted, false };
  if (MR_GET_PARAMS (MrLaplacianParams, call)->harmonic_offset == 0)
    mr_analyze_column (call, first, &block);
  else
    mr_analyze_column (call, later_chain, &block);
}

MR_CUDA_KERNEL (laplacian_pixels, MR_ANALYZE_WARP_COUNT *MR_CUDA_WARP_SIZE, 8)
{
  __shared__ MrStagingTile intensity;

  mr_analyze_level (&call, true, false, &intensity, NULL);
}

MR_CUDA_KERNEL (laplacian_pixels_weighted, MR_ANALYZE_WARP_COUNT *MR_CUDA_WARP_SIZE, 6)
{
  __shared__ MrStagingTile intensity, weight;

  mr_analyze_level (&call, true, true, &intensity, &weight);
}

MR_CUDA_KERNEL (laplacian_level, MR_ANALYZE_WARP_COUNT *MR_CUDA_WARP_SIZE, 6)
{
  mr_analyze_level (&call, false, false, NULL, NULL);
}

MR_CUDA_KERNEL (laplacian_level_weighted, MR_ANALYZE_WARP_COUNT *MR_CUDA_WARP_SIZE, 5)
{
  mr_analyze_level (&call, false, true, NULL, NULL);
}
