/* Converts four interleaved RGB pixels to and from NEON vectors, like kernel/cpu/triples.h and
 * kernel/cpu/float-triples.h. */
#pragma once

#include <string.h>

#include "kernel/simd.h"

/* ld3 would read eight pixels, so this looks up bytes instead. An index above 15 selects 0. */
MR_INLINE void
mr_load_u8_triples (const char *source, MrBits bits[3])
{
  const MrBits red_indices = (MrBits){ 0, 3, 6, 9 } | 0xffffff00u;
  uint64_t first_bytes;
  uint32_t last_bytes;

  memcpy (&first_bytes, source, sizeof first_bytes);
  memcpy (&last_bytes, source + sizeof first_bytes, sizeof last_bytes);

  const uint8x16_t bytes = vcombine_u8 (vcreate_u8 (first_bytes), vcreate_u8 (last_bytes));
  MR_UNROLL
  for (unsigned c = 0; c < 3; c++)
    bits[c] = (MrBits) vqtbl1q_u8 (bytes, (uint8x16_t) (red_indices + c));
}

MR_INLINE void
mr_load_u16_triples (const char *source, MrBits bits[3])
{
  const uint16x4x3_t colors = vld3_u16 ((const uint16_t *) source);

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    bits[c] = vmovl_u16 (colors.val[c]);
}

MR_INLINE void
mr_load_float_triples (const char *source, MrBits bits[3])
{
  const float32x4x3_t colors = vld3q_f32 ((const float *) source);

  MR_UNROLL
  for (int c = 0; c < 3; c++)
    bits[c] = mr_to_bits (colors.val[c]);
}

MR_INLINE void
mr_store_u16_triples (char *destination, const MrBits bits[3])
{
  const uint16x4x3_t colors = { { vmovn_u32 (bits[0]), vmovn_u32 (bits[1]), vmovn_u32 (bits[2]) } };

  vst3_u16 ((uint16_t *) destination, colors);
}

MR_INLINE void
mr_store_float_triples (char *destination, const MrBits bits[3])
{
  const float32x4x3_t colors = { { mr_from_bits (bits[0]), mr_from_bits (bits[1]),
                                   mr_from_bits (bits[2]) } };

  vst3q_f32 ((float *) destination, colors);
}
