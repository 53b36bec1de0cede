/* Helpers for span kernels whose output pixels are 4×4 blocks, and which also read or write
 * full-resolution pixels. Such a kernel processes its span of blocks in chunks. A chunk is four
 * rows of one ordinary span of full-resolution pixels. */
#pragma once

#include <math.h>
#include <string.h>

#include "filters/stack-denoise/params.h"
#include "kernel/span.h"

/* A chunk's width in pixels, its block count, and the vectors that hold one value per block. */
#define MR_CHUNK_WIDTH (MR_SPAN_VECTOR_COUNT * MR_FLOATS_PER_VECTOR)
#define MR_CHUNK_BLOCK_COUNT (MR_CHUNK_WIDTH / MR_STACK_BLOCK_SIZE)
#define MR_CHUNK_BLOCK_VECTORS (MR_SPAN_VECTOR_COUNT / MR_STACK_BLOCK_SIZE)

/* One channel of a chunk's pixels. */
typedef MrFloatVector MrChunkRows[MR_STACK_BLOCK_SIZE][MR_SPAN_VECTOR_COUNT];

/* Returns the number of chunks in block_span that intersect the call's rectangle. */
MR_INLINE int
mr_count_chunks (const MrKernelArguments *call, MrSpan block_span)
{
  return mr_iclamp (
      mr_ceil_div (call->rect.x + call->rect.width - block_span.x, MR_CHUNK_BLOCK_COUNT), 0,
      mr_ceil_div (block_span.count * MR_FLOATS_PER_VECTOR, MR_CHUNK_BLOCK_COUNT));
}

/* Returns the full-resolution span of the top row of the chunk with index `chunk`. */
MR_INLINE MrSpan
mr_get_chunk_span (const MrKernelArguments *call, MrSpan block_span, int chunk)
{
  MrSpan pixel_span = block_span;

  pixel_span.x = block_span.x * MR_STACK_BLOCK_SIZE + chunk * MR_CHUNK_WIDTH;
  pixel_span.y = block_span.y * MR_STACK_BLOCK_SIZE;
  /* On a GPU, every span of pixels has the same length. */
  pixel_span.count = MR_SPAN_VECTOR_COUNT;
  if (MR_FLOATS_PER_VECTOR > 1)
    pixel_span.count = mr_imin (
        mr_ceil_div ((call->rect.x + call->rect.width) * MR_STACK_BLOCK_SIZE - pixel_span.x,
                     MR_FLOATS_PER_VECTOR),
        MR_SPAN_VECTOR_COUNT);
  return pixel_span;
}

/* Adds each four adjacent column_sums into one of a chunk's block_sums. All MR_SPAN_VECTOR_COUNT
 * vectors of column_sums must be initialized. */
MR_INLINE void
mr_sum_block_columns (const MrFloatVector *column_sums, MrFloatVector *block_sums)
{
  const float *source = (const float *) column_sums;
  float *destination = (float *) block_sums;

  MR_FOR_EACH (block, MR_CHUNK_BLOCK_COUNT)
    {
      const float *columns = source + (ptrdiff_t) block * MR_STACK_BLOCK_SIZE;
      destination[block] = (columns[0] + columns[1]) + (columns[2] + columns[3]);
    }
}

/* Interpolates linearly between the values of three adjacent blocks, at the pixel with pixel_index
 * (0 to 3) in the center block. */
MR_INLINE MrFloatVector
mr_interpolate_in_block (MrFloatVector previous, MrFloatVector center, MrFloatVector next,
                         int pixel_index)
{
  const float distance =
      pixel_index == 0 || pixel_index == MR_STACK_BLOCK_SIZE - 1 ? 0.375f : 0.125f;

  return mr_multiply_unfused (center, mr_splat (1.0f - distance))
         + distance * (pixel_index < MR_STACK_BLOCK_SIZE / 2 ? previous : next);
}

/* Upsamples a plane with one value per block to a chunk's pixels, bilinearly. The pass must read
 * `view` with a radius of 1. */
MR_INLINE void
mr_expand_blocks (MrSpan block_span, int chunk, const MrView *view, int channel,
                  MrChunkRows expanded)
{
  MrFloatVector expanded_rows[3][MR_SPAN_VECTOR_COUNT];
  MrRow rows[3];

  block_span.count = MR_CHUNK_BLOCK_VECTORS;
  mr_span_load_rows (block_span, view, channel, chunk * MR_CHUNK_BLOCK_COUNT, -1, 3, 1, rows);
  MR_UNROLL
  for (int r = 0; r < 3; r++)
    {
      const MrRow *row = &rows[r];
      MrFloatVector phases[MR_STACK_BLOCK_SIZE][MR_CHUNK_BLOCK_VECTORS];

      MR_FOR_EACH (i, MR_CHUNK_BLOCK_VECTORS)
        MR_FOR_EACH (p, MR_STACK_BLOCK_SIZE)
          phases[p][i] = mr_interpolate_in_block (mr_row_get (row, i, -1), mr_row_get (row, i, 0),
                                                  mr_row_get (row, i, 1), p);
      MR_FOR_EACH (block, MR_CHUNK_BLOCK_COUNT)
        MR_FOR_EACH (p, MR_STACK_BLOCK_SIZE)
          ((float *) expanded_rows[r])[block * MR_STACK_BLOCK_SIZE + p] =
              ((const float *) phases[p])[block];
    }
  MR_FOR_EACH (i, MR_SPAN_VECTOR_COUNT)
    MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
      expanded[y][i] = mr_interpolate_in_block (expanded_rows[0][i], expanded_rows[1][i],
                                                expanded_rows[2][i], y);
}

/* Loads the four rows of a chunk, displaced by dx and dy pixels. */
MR_INLINE void
mr_load_chunk_rows (MrSpan pixel_span, const MrView *view, int channel, int dx, int dy,
                    MrRow rows[MR_STACK_BLOCK_SIZE])
{
  mr_span_load_rows (pixel_span, view, channel, dx, dy, MR_STACK_BLOCK_SIZE, 0, rows);
}

MR_INLINE void
mr_store_chunk_rows (MrSpan pixel_span, const MrView *view, int channel, MrChunkRows rows)
{
  MR_FOR_EACH (y, MR_STACK_BLOCK_SIZE)
    {
      mr_span_store (pixel_span, view, channel, rows[y]);
      pixel_span.y++;
    }
}
