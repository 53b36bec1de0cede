/* Like kernel/cpu/triples.h, for 32-bit float components. */
#pragma once

#include "kernel/cpu/triples.h"

/* In the three 128-bit vectors that hold four pixels, each color occurs once in each lane:
 *
 *   r0 g0 b0 r1   g1 b1 r2 g2   b2 r3 g3 b3
 *
 * Blends can therefore gather one color, but in the wrong lane order. These permutations correct
 * the order, and each is its own inverse. */
MR_INLINE void
mr_swap_triple_lanes (MrBits colors[3])
{
  colors[0] = __builtin_shufflevector (colors[0], colors[0], 0, 3, 2, 1, 4, 7, 6, 5);
  colors[1] = __builtin_shufflevector (colors[1], colors[1], 1, 0, 3, 2, 5, 4, 7, 6);
  colors[2] = __builtin_shufflevector (colors[2], colors[2], 2, 1, 0, 3, 6, 5, 4, 7);
}

/* Returns lanes 0 and 3 of `outer`, lane 1 of `second` and lane 2 of `third`, in each 128-bit
 * half. */
MR_INLINE MrBits
mr_blend_triple_lanes (MrBits outer, MrBits second, MrBits third)
{
  return (MrBits) _mm256_blend_epi32 (_mm256_blend_epi32 ((__m256i) outer, (__m256i) second, 0x22),
                                      (__m256i) third, 0x44);
}

MR_INLINE void
mr_load_float_triples (const char *source, MrBits bits[3])
{
  MrBits parts[3];

  MR_UNROLL
  for (ptrdiff_t i = 0; i < 3; i++)
    parts[i] = (MrBits) mr_load_halves (source + 16 * i, source + 16 * i + 48);
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    bits[c] = mr_blend_triple_lanes (parts[c], parts[(c + 2) % 3], parts[(c + 1) % 3]);
  mr_swap_triple_lanes (bits);
}

MR_INLINE void
mr_store_float_triples (char *destination, const MrBits bits[3])
{
  MrBits colors[3] = { bits[0], bits[1], bits[2] };

  mr_swap_triple_lanes (colors);
  MR_UNROLL
  for (ptrdiff_t i = 0; i < 3; i++)
    _mm256_storeu2_m128i (
        (__m128i_u *) (destination + 16 * i + 48), (__m128i_u *) (destination + 16 * i),
        (__m256i) mr_blend_triple_lanes (colors[i], colors[(i + 1) % 3], colors[(i + 2) % 3]));
}
