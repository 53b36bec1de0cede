/* Defines MrFloatVector as one CUDA thread's float. Include kernel/simd.h instead of this file.
 * kernel/cpu/simd.h documents the functions. */
#pragma once

#include <cuda_fp16.h>

typedef float MrFloatVector;
typedef uint32_t MrBits;
typedef bool MrMask;

/* On the GPU, powers are cheap, and the fast paths that avoid them need too many registers. */
#define MR_USES_FAST_PATHS false

#define MR_SPAN_VECTOR_COUNT 4
#define MR_FOR_EACH(index, count)                                                                  \
  MR_UNROLL                                                                                        \
  for (int index = 0; index < (count); index++)

MR_INLINE MrFloatVector
mr_splat (float value)
{
  return value;
}

MR_INLINE MrBits
mr_to_bits (MrFloatVector value)
{
  return __float_as_uint (value);
}

MR_INLINE MrFloatVector
mr_from_bits (MrBits bits)
{
  return __uint_as_float (bits);
}

MR_INLINE MrFloatVector
mr_select (MrMask mask, MrFloatVector if_true, MrFloatVector if_false)
{
  return mask ? if_true : if_false;
}

MR_INLINE bool
mr_any_lane (MrMask mask)
{
  return mask;
}

MR_INLINE MrFloatVector
mr_min (MrFloatVector a, MrFloatVector b)
{
  return fminf (a, b);
}

MR_INLINE MrFloatVector
mr_max (MrFloatVector a, MrFloatVector b)
{
  return fmaxf (a, b);
}

MR_INLINE MrFloatVector
mr_abs (MrFloatVector value)
{
  return fabsf (value);
}

MR_INLINE MrFloatVector
mr_saturate (MrFloatVector value)
{
  return __saturatef (value);
}

MR_INLINE MrFloatVector
mr_divide (MrFloatVector a, MrFloatVector b)
{
  return __fdividef (a, b);
}

MR_INLINE MrFloatVector
mr_sqrt (MrFloatVector value)
{
  float root;

  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(value));
  return root;
}

MR_INLINE MrFloatVector
mr_log2 (MrFloatVector value)
{
  return __log2f (value);
}

MR_INLINE MrFloatVector
mr_bounded_exp2 (MrFloatVector value)
{
  return exp2f (value);
}

MR_INLINE MrFloatVector
mr_exp2 (MrFloatVector value)
{
  return exp2f (value);
}

MR_INLINE void
mr_cos_sin (MrFloatVector value, float frequency, MrFloatVector *cosine, MrFloatVector *sine)
{
  __sincosf (value * (frequency * 6.28318531f), sine, cosine);
}

/* Packs the low 16 bits of `low` and of `high` into one 32-bit word. */
MR_INLINE MrBits
mr_pack_u16_pair (MrBits low, MrBits high)
{
  return __byte_perm (low, high, 0x5410);
}

MR_INLINE MrFloatVector
mr_from_half (MrBits bits)
{
  return __half2float (__ushort_as_half ((unsigned short) bits));
}

MR_INLINE MrBits
mr_to_half (MrFloatVector value)
{
  return __half_as_ushort (__float2half_rn (value));
}

/* This is exact and takes two instructions: the offset 2^23 · `scale` cancels inside the fused
 * multiply-add. */
MR_INLINE MrFloatVector
mr_scale_u16 (MrBits bits, float scale)
{
  return fmaf (__uint_as_float (bits | 0x4b000000u), scale, -8388608.0f * scale);
}

/* Returns a product that is never fused into a later addition. Whether the compiler fuses a
 * product that is carried between loop iterations depends on the iteration, and results must
 * not. */
MR_INLINE MrFloatVector
mr_multiply_unfused (MrFloatVector a, MrFloatVector b)
{
  return __fmul_rn (a, b);
}

MR_INLINE MrFloatVector
mr_approximate_reciprocal (MrFloatVector value)
{
  return __fdividef (1.0f, value);
}

/* Clamps negative values to 0. `value` must not exceed 1, because the back ends differ above
 * that. */
MR_INLINE MrFloatVector
mr_clamp_fraction (MrFloatVector value)
{
  return __saturatef (value);
}
