/* Converts eight interleaved RGB pixels to and from AVX2 vectors. AVX2 shuffles bytes only
 * within 128-bit halves, and compilers generate slow code for three channels. Here each half of
 * a vector holds four pixels. */
#pragma once

#include "kernel/simd.h"

/* Loads 16 bytes from `low` and 16 bytes from `high`. */
MR_INLINE __m256i
mr_load_halves (const char *low, const char *high)
{
  return _mm256_loadu2_m128i ((const __m128i_u *) high, (const __m128i_u *) low);
}

/* Each byte of `indices` selects a byte from the same 128-bit half of `source`. An index with
 * its top bit set selects 0. */
MR_INLINE MrBits
mr_shuffle_bytes (__m256i source, MrBits indices)
{
  return (MrBits) _mm256_shuffle_epi8 (source, (__m256i) indices);
}

MR_INLINE void
mr_load_u8_triples (const char *source, MrBits bits[3])
{
  const __m256i bytes = mr_load_halves (source, source + 8);
  const MrBits red_indices = (MrBits){ 0, 3, 6, 9, 4, 7, 10, 13 } | 0x80808000u;

  MR_UNROLL
  for (unsigned c = 0; c < 3; c++)
    bits[c] = mr_shuffle_bytes (bytes, red_indices + c);
}

/* The 24 bytes of four pixels are loaded twice: the first 16 bytes supply two pixels, and the
 * last 16 supply the other two. */
MR_INLINE void
mr_load_u16_triples (const char *source, MrBits bits[3])
{
  const __m256i first = mr_load_halves (source, source + 24),
                last = mr_load_halves (source + 8, source + 32);
  const MrBits first_indices =
                   (MrBits){ 0x0100, 0x0706, 0x8080, 0x8080, 0x0100, 0x0706, 0x8080, 0x8080 },
               last_indices =
                   (MrBits){ 0x8080, 0x8080, 0x0504, 0x0b0a, 0x8080, 0x8080, 0x0504, 0x0b0a };

  MR_UNROLL
  for (unsigned c = 0; c < 3; c++)
    bits[c] = mr_shuffle_bytes (first, first_indices + (0x80800000u + 0x0202u * c))
              | mr_shuffle_bytes (last, last_indices + (0x80800000u + 0x0202u * c));
}

/* Three 32-bit words hold two pixels: (red, green), (blue, next red) and (next green, next
 * blue). */
MR_INLINE void
mr_store_u16_triples (char *destination, const MrBits bits[3])
{
  const MrBits next_red = __builtin_shufflevector (bits[0], bits[0], 1, 0, 3, 2, 5, 4, 7, 6);
  const MrBits red_green = mr_pack_u16_pair (bits[0], bits[1]),
               green_blue = mr_pack_u16_pair (bits[1], bits[2]);
  const MrBits outer = __builtin_shufflevector (red_green, green_blue, 0, 9, 2, 11, 4, 13, 6, 15),
               inner = mr_pack_u16_pair (bits[2], next_red);
  const MrBits first = __builtin_shufflevector (outer, inner, 0, 8, 1, 2, 4, 12, 5, 6),
               last = __builtin_shufflevector (outer, inner, 1, 2, 10, 3, 5, 6, 14, 7);

  _mm256_storeu2_m128i ((__m128i_u *) (destination + 24), (__m128i_u *) destination,
                        (__m256i) first);
  _mm256_storeu2_m128i ((__m128i_u *) (destination + 32), (__m128i_u *) (destination + 8),
                        (__m256i) last);
}
