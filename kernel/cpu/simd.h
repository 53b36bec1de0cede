/* Defines MrFloatVector as the widest vector of the target ISA. Include kernel/simd.h instead of
 * this file. */
#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#define MR_NEON
#endif

/* Intrinsics are used only where the compiler's vector extensions have no operator. */
#if defined(__AVX512F__)
#define MR_LANE_COUNT 16
#define MR_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define MR_LANE_COUNT 8
#define MR_X86(name) _mm256_##name
#elif defined(__SSE2__)
#define MR_LANE_COUNT 4
#define MR_X86(name) _mm_##name
#else
#define MR_LANE_COUNT 4
#endif

typedef float MrFloatVector __attribute__ ((vector_size (4 * MR_LANE_COUNT)));
typedef uint32_t MrBits __attribute__ ((vector_size (4 * MR_LANE_COUNT)));
typedef int32_t MrMask __attribute__ ((vector_size (4 * MR_LANE_COUNT)));

#define MR_USES_FAST_PATHS true

#define MR_SPAN_VECTOR_COUNT (128 / MR_LANE_COUNT)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is being declared. */
#define MR_FOR_EACH(index, count) for (int index = 0; (index) < (count); (index)++)

MR_INLINE MrFloatVector
mr_splat (float value)
{
  return value - (MrFloatVector){ 0 };
}

MR_INLINE MrBits
mr_to_bits (MrFloatVector value)
{
  return (MrBits) value;
}

MR_INLINE MrFloatVector
mr_from_bits (MrBits bits)
{
  return (MrFloatVector) bits;
}

MR_INLINE MrFloatVector
mr_select (MrMask mask, MrFloatVector if_true, MrFloatVector if_false)
{
  return (MrFloatVector) ((mask & (MrMask) if_true) | (~mask & (MrMask) if_false));
}

/* Returns true if any lane of `mask` is set. Use it to skip work that no lane needs. */
MR_INLINE bool
mr_any_lane (MrMask mask)
{
#if MR_LANE_COUNT == 16
  return _mm512_movepi32_mask ((__m512i) mask) != 0;
#elif defined(MR_X86)
  return MR_X86 (movemask_ps) ((MrFloatVector) mask) != 0;
#elif defined(MR_NEON)
  return vmaxvq_u32 ((MrBits) mask) != 0;
#else
  return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

/* Like mr_max, this returns `b` if `a` is a quiet NaN. */
MR_INLINE MrFloatVector
mr_min (MrFloatVector a, MrFloatVector b)
{
#ifdef MR_X86
  return MR_X86 (min_ps) (a, b);
#elif defined(MR_NEON)
  return vminnmq_f32 (a, b);
#else
  return mr_select (a < b, a, b);
#endif
}

MR_INLINE MrFloatVector
mr_max (MrFloatVector a, MrFloatVector b)
{
#ifdef MR_X86
  return MR_X86 (max_ps) (a, b);
#elif defined(MR_NEON)
  return vmaxnmq_f32 (a, b);
#else
  return mr_select (a > b, a, b);
#endif
}

MR_INLINE MrFloatVector
mr_abs (MrFloatVector value)
{
  return (MrFloatVector) (mr_to_bits (value) & 0x7fffffffu);
}

MR_INLINE MrFloatVector
mr_saturate (MrFloatVector value)
{
  return mr_min (mr_max (value, mr_splat (0.0f)), mr_splat (1.0f));
}

MR_INLINE MrFloatVector
mr_divide (MrFloatVector a, MrFloatVector b)
{
  return a / b;
}

MR_INLINE MrFloatVector
mr_sqrt (MrFloatVector value)
{
#ifdef MR_X86
  return MR_X86 (sqrt_ps) (value);
#elif defined(MR_NEON)
  return vsqrtq_f32 (value);
#else
  for (int lane = 0; lane < MR_LANE_COUNT; lane++)
    value[lane] = __builtin_sqrtf (value[lane]);
  return value;
#endif
}

/* Adding 1.5 · 2^23 rounds a value of either sign to an integer, which is then in the low bits
 * of the sum. */
#define MR_ROUNDING_BIAS 12582912.0f

/* mr_log2, mr_bounded_exp2 and mr_cos_sin use minimax polynomials with an error of about 1e-6. */

/* `value` must be positive and normal. */
MR_INLINE MrFloatVector
mr_log2 (MrFloatVector value)
{
  const uint32_t sqrt_half_bits = 0x3f3504f3u;
  const MrBits shifted = mr_to_bits (value) - sqrt_half_bits;
  const MrFloatVector exponent = __builtin_convertvector((MrMask) shifted >> 23, MrFloatVector);
  const MrFloatVector x = mr_from_bits ((shifted & 0x007fffffu) + sqrt_half_bits) - 1.0f;
  const MrFloatVector x2 = x * x;

  return exponent
         + x
               * ((1.44269973f + x * -0.721375871f)
                  + x2
                        * ((0.48046501f + x * -0.35896187f)
                           + x2 * ((0.29726295f + x * -0.272697777f) + x2 * 0.170632984f)));
}

/* `value` must be within ±120. */
MR_INLINE MrFloatVector
mr_bounded_exp2 (MrFloatVector value)
{
  const MrFloatVector rounded = value + MR_ROUNDING_BIAS;
  const MrFloatVector x = value - (rounded - MR_ROUNDING_BIAS);
  const MrFloatVector x2 = x * x;
  const MrFloatVector power =
      (1.0f + x * 0.693147215f)
      + x2 * ((0.240222346f + x * 0.0555030837f) + x2 * (0.00967187567f + x * 0.00134072559f));

  return mr_from_bits (mr_to_bits (power) + (mr_to_bits (rounded) << 23));
}

MR_INLINE MrFloatVector
mr_exp2 (MrFloatVector value)
{
  return mr_bounded_exp2 (mr_min (mr_max (value, mr_splat (-120.0f)), mr_splat (120.0f)));
}

/* Computes the cosine and sine of 2π · `value` · `frequency`. */
MR_INLINE void
mr_cos_sin (MrFloatVector value, float frequency, MrFloatVector *cosine, MrFloatVector *sine)
{
  const MrFloatVector turns = value * frequency;
  /* Evaluating at half the angle avoids a reduction by quadrant. */
  const MrFloatVector x = turns - ((turns + MR_ROUNDING_BIAS) - MR_ROUNDING_BIAS);
  const MrFloatVector x2 = x * x;
  const MrFloatVector s =
      x * (3.14158202f + x2 * (-5.16714281f + x2 * (2.5418991f + x2 * -0.554636324f)));
  const MrFloatVector c =
      1.0f + x2 * (-4.93479552f + x2 * (4.05845134f + x2 * (-1.33209387f + x2 * 0.220080649f)));

  *cosine = (c + c) * c - 1.0f;
  *sine = (c + c) * s;
}

/* Packs the low 16 bits of `low` and of `high` into one 32-bit word. */
MR_INLINE MrBits
mr_pack_u16_pair (MrBits low, MrBits high)
{
  return (low & 0xffffu) | (high << 16);
}

MR_INLINE MrFloatVector
mr_from_half (MrBits bits)
{
#ifdef MR_NEON
  return vcvt_f32_f16 (vreinterpret_f16_u16 (vmovn_u32 (bits)));
#else
  const MrBits shifted = (bits & 0x7fffu) << 13;
  const MrMask magnitude = (MrMask) (bits & 0x7fffu);
  const MrFloatVector subnormal = __builtin_convertvector(magnitude, MrFloatVector) * 0x1p-24f;
  const MrFloatVector large = mr_select (magnitude >= 0x7c00, mr_from_bits (shifted | 0x7f800000u),
                                         mr_from_bits (shifted + (112u << 23)));

  return mr_from_bits (mr_to_bits (mr_select (magnitude < 0x0400, subnormal, large))
                       | (bits & 0x8000u) << 16);
#endif
}

/* Converts to half precision, rounding to nearest even. Finite values must be within its range. */
MR_INLINE MrBits
mr_to_half (MrFloatVector value)
{
#ifdef MR_NEON
  return vmovl_u16 (vreinterpret_u16_f16 (vcvt_f16_f32 (value)));
#else
  const MrFloatVector magnitude = mr_abs (value);
  const MrBits bits = mr_to_bits (magnitude);
  const MrBits subnormal = mr_to_bits (magnitude + 0.5f) - 0x3f000000u;
  const MrBits normal = (bits - (112u << 23) + 0x0fffu + (bits >> 13 & 1u)) >> 13;
  const MrBits special = 0x7c00u | ((MrBits) ((MrMask) bits > 0x7f800000) & 0x0200u);
  const MrFloatVector half =
      mr_select (magnitude < 0x1p-14f, (MrFloatVector) subnormal,
                 mr_select (magnitude < 65520.0f, (MrFloatVector) normal, (MrFloatVector) special));

  return mr_to_bits (half) | (mr_to_bits (value) >> 16 & 0x8000u);
#endif
}

/* Returns the 16-bit unsigned integers in `bits`, multiplied by `scale`. */
MR_INLINE MrFloatVector
mr_scale_u16 (MrBits bits, float scale)
{
  return __builtin_convertvector((MrMask) bits, MrFloatVector) * scale;
}

/* On the CPU every loop iteration runs the same code, so a plain product suffices; see
 * kernel/cuda/simd.cuh. */
MR_INLINE MrFloatVector
mr_multiply_unfused (MrFloatVector a, MrFloatVector b)
{
  return a * b;
}

/* The result is accurate to 12 bits. */
MR_INLINE MrFloatVector
mr_approximate_reciprocal (MrFloatVector value)
{
#if MR_LANE_COUNT == 16
  return _mm512_rcp14_ps (value);
#elif defined(MR_X86)
  return MR_X86 (rcp_ps) (value);
#elif defined(MR_NEON)
  /* The estimate has 8 bits, which one Newton step doubles. */
  const MrFloatVector estimate = vrecpeq_f32 (value);

  return estimate * vrecpsq_f32 (value, estimate);
#else
  return 1.0f / value;
#endif
}

/* Clamps negative values to 0. `value` must not exceed 1, because the back ends differ above
 * that. */
MR_INLINE MrFloatVector
mr_clamp_fraction (MrFloatVector value)
{
  return mr_max (value, mr_splat (0.0f));
}
