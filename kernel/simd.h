/* Filter arithmetic is written in MrFloatVector, which is one float in a CUDA thread and a SIMD
 * vector on the CPU. Operators work on both. The two headers included below define the other
 * operations under the same names.
 *
 * A function whose control flow depends on the settings takes up to MR_SPAN_VECTOR_COUNT
 * vectors, and loops over them with MR_FOR_EACH inside each branch. The branch is then evaluated
 * once per span, and the work on different vectors overlaps. */
#pragma once

#include "core/portable.h"

#ifdef __CUDACC__
#include "kernel/cuda/simd.cuh"
#else
#include "kernel/cpu/simd.h"
#endif

#define MR_FLOATS_PER_VECTOR ((int) (sizeof (MrFloatVector) / sizeof (float)))

MR_INLINE MrFloatVector
mr_clamp (MrFloatVector value, float low, float high)
{
  return mr_min (mr_max (value, mr_splat (low)), mr_splat (high));
}

/* Returns the non-negative `magnitude` with the sign bit of `sign`. */
MR_INLINE MrFloatVector
mr_copy_sign (MrFloatVector magnitude, MrFloatVector sign)
{
  return mr_from_bits (mr_to_bits (magnitude) | (mr_to_bits (sign) & 0x80000000u));
}

/* Adding 2^23 to a small non-negative number puts its nearest integer in the low mantissa bits.
 * That takes one addition; on a GPU, conversion instructions have a quarter of that throughput
 * or less. */
#define MR_TWO_POW_23 8388608.0f

/* Rounds `value` to the nearest integer. Only the low 16 bits of the result are defined. */
MR_INLINE MrBits
mr_round_to_u16 (MrFloatVector value)
{
  return mr_to_bits (value + MR_TWO_POW_23);
}

/* Planes store bounded values as 16-bit fixed point with a bias of 2^15. Half floats are too
 * coarse: their rounding causes visible banding in a 16-bit sky. */
#define MR_FIXED_MAX 32767.0f

MR_INLINE MrBits
mr_to_fixed (MrFloatVector units)
{
  return mr_to_bits (units + (MR_TWO_POW_23 + 32768.0f));
}

MR_INLINE MrFloatVector
mr_from_fixed (MrBits bits)
{
  return mr_from_bits (bits | 0x4b000000u) - (MR_TWO_POW_23 + 32768.0f);
}
