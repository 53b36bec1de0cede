/* Converts aligned groups of four interleaved pixels in any MrFormat to and from registers. */
#pragma once

#include "kernel/cuda/launch.cuh"
#include "kernel/pixel.h"

/* A group has as many 32-bit words as one pixel has bytes. */
#define MR_GROUP_MAX_WORDS 16

#define MR_ALL_LANES 0xffffffffu

/* The part of a thread block's rectangle that one thread processes: every MR_GROUP_WARP_COUNT-th
 * row of one column of groups. */
typedef struct
{
  MrRect block; /* the thread block's rectangle */
  int left;     /* the x coordinate of the warp's first group */
  /* The x coordinate of this thread's group. A thread beyond the rectangle repeats the last
   * group. */
  int x;
  bool is_inside; /* false if the thread repeats the last group */
  int top, bottom;
} MrGroupTraversal;

/* Returns the calling thread's traversal, for groups of `group_size` pixels. */
MR_INLINE MrGroupTraversal
mr_get_group_traversal (const MrKernelArguments *call, int group_size)
{
  const int last_x = (call->rect.x + call->rect.width - 1) & -group_size;
  MrGroupTraversal traversal;

  mr_get_block_rows (call, 0, &traversal.top, &traversal.bottom);
  traversal.left =
      (call->rect.x & -MR_VIEW_ALIGNMENT) + blockIdx.x * MR_CUDA_WARP_SIZE * group_size;
  traversal.block = mr_rect_intersect (
      mr_rect_from_edges (traversal.left, traversal.top,
                          traversal.left + MR_CUDA_WARP_SIZE * group_size, traversal.bottom),
      call->rect);
  traversal.x = traversal.left + threadIdx.x % MR_CUDA_WARP_SIZE * group_size;
  traversal.is_inside = traversal.x <= last_x;
  traversal.x = mr_imin (traversal.x, last_x);
  traversal.top += threadIdx.x / MR_CUDA_WARP_SIZE;
  return traversal;
}

/* Loads `word_count` words, using the widest accesses that are aligned for a group of that size. */
MR_INLINE void
mr_load_words (const char *source, int word_count, uint32_t *words)
{
  MR_UNROLL
  for (int i = 0; i < word_count; i++)
    {
      if (word_count % 4 == 0 && i % 4 == 0)
        *(uint4 *) &words[i] = ((const uint4 *) source)[i / 4];
      else if (word_count % 4 == 2 && i % 2 == 0)
        *(uint2 *) &words[i] = ((const uint2 *) source)[i / 2];
      else if (word_count % 2)
        words[i] = ((const uint32_t *) source)[i];
    }
}

MR_INLINE void
mr_store_words (const uint32_t *words, int word_count, uint32_t *destination)
{
  MR_UNROLL
  for (int i = 0; i < word_count; i++)
    {
      if (word_count % 4 == 0 && i % 4 == 0)
        *(uint4 *) &destination[i] =
            make_uint4 (words[i], words[i + 1], words[i + 2], words[i + 3]);
      else if (word_count % 4 == 2 && i % 2 == 0)
        *(uint2 *) &destination[i] = make_uint2 (words[i], words[i + 1]);
      else if (word_count % 2)
        destination[i] = words[i];
    }
}

typedef struct
{
  __align__ (16) uint32_t words[MR_GROUP_MAX_WORDS];
} MrRawGroup;

/* In this function and those below, `format` comes from MR_SPECIALIZE. The group must be within
 * the padded rows of its view. */
MR_INLINE void
mr_load_group (const MrFormat *format, const char *source, MrRawGroup *raw)
{
  mr_load_words (source, mr_format_get_pixel_bytes (format), raw->words);
}

MR_INLINE void
mr_unpack_group (const MrFormat *format, const MrRawGroup *raw, MrPixel pixels[MR_GROUP_SIZE])
{
  const int component_bytes = mr_get_component_bytes (format->type),
            channel_count = mr_format_get_channel_count (format);

  MR_UNROLL
  for (int p = 0; p < MR_GROUP_SIZE; p++)
    {
      MrBits bits[4];

      MR_UNROLL
      for (int c = 0; c < channel_count; c++)
        {
          const int byte_offset = (p * channel_count + c) * component_bytes;
          bits[c] = raw->words[byte_offset / 4] >> byte_offset % 4 * 8
                    & 0xffffffffu >> (32 - 8 * component_bytes);
        }
      pixels[p] = mr_pixel_from_bits (format->type, channel_count, bits);
    }
}

/* The shared memory through which a warp stores its groups. */
typedef uint4 MrWarpStoreBuffer[MR_CUDA_WARP_SIZE * MR_GROUP_MAX_WORDS / 4];

/* Stores a warp's groups in `sink`, starting at `x`, which is a multiple of MR_VIEW_ALIGNMENT.
 * All lanes must call it. The groups pass through `buffer`, because storing six-byte pixels
 * directly from registers would write each memory sector three times. */
MR_INLINE void
mr_store_groups (const MrFormat *source_format, const MrView *sink, int x, int y,
                 const MrPixel pixels[MR_GROUP_SIZE], MrWarpStoreBuffer buffer)
{
  const MrComponentType type = mr_get_sink_format (source_format).type;
  const int channel_count = mr_format_get_channel_count (source_format),
            component_bytes = mr_get_component_bytes (type), lane = threadIdx.x % MR_CUDA_WARP_SIZE;
  const int run_bytes =
      mr_imin (MR_CUDA_WARP_SIZE * MR_GROUP_SIZE, sink->rect.x + sink->rect.width - x)
      * channel_count * component_bytes;
  uint4 *destination = (uint4 *) mr_view_get_address (sink, 0, x, y);
  MrBits components[MR_GROUP_MAX_WORDS];
  uint32_t words[MR_GROUP_MAX_WORDS];

  MR_UNROLL
  for (int p = 0; p < MR_GROUP_SIZE; p++)
    mr_pixel_to_bits (type, channel_count, &pixels[p], &components[p * channel_count]);
  MR_UNROLL
  for (int i = 0; i < component_bytes * channel_count; i++)
    words[i] = component_bytes == 4 ? components[i]
                                    : mr_pack_u16_pair (components[2 * i], components[2 * i + 1]);
  mr_store_words (words, component_bytes * channel_count,
                  (uint32_t *) buffer + lane * component_bytes * channel_count);
  __syncwarp ();
  MR_UNROLL
  for (int i = 0; 4 * i < component_bytes * channel_count; i++)
    if ((i * MR_CUDA_WARP_SIZE + lane) * (int) sizeof (uint4) < run_bytes)
      __stcs (&destination[i * MR_CUDA_WARP_SIZE + lane], buffer[i * MR_CUDA_WARP_SIZE + lane]);
  __syncwarp ();
}

/* Prefetches the first `row_count` rows of `rect` into the L2 cache, using one thread for each
 * row. */
MR_INLINE void
mr_prefetch_rows (const MrView *view, MrRect rect, int row_count)
{
#if __CUDA_ARCH__ >= 900
  rect = mr_rect_intersect (rect, view->rect);
  if (threadIdx.x >= mr_imin (row_count, rect.height))
    return;
  const uint64_t address = (uint64_t) mr_view_get_address (view, 0, rect.x, rect.y + threadIdx.x);
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;"
               :
               : "l"(address & -16ull), "r"(rect.width * view->pixel_bytes & -16));
#endif
}
