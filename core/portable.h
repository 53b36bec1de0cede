/* Macros and integer functions for headers that both the C compiler and nvcc compile. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define MR_INLINE static __device__ __forceinline__
#define MR_UNROLL _Pragma ("unroll")
#define MR_NO_UNROLL _Pragma ("unroll 1")
#else
#define MR_INLINE static inline __attribute__ ((always_inline))
#define MR_UNROLL _Pragma ("GCC unroll 16")
#define MR_NO_UNROLL
#endif

MR_INLINE int
mr_imin (int a, int b)
{
  return a < b ? a : b;
}

MR_INLINE int
mr_imax (int a, int b)
{
  return a > b ? a : b;
}

MR_INLINE int
mr_iclamp (int value, int low, int high)
{
  return mr_imin (mr_imax (value, low), high);
}

/* Returns `value` / `divisor`, rounded up. `value` is non-negative and `divisor` is positive. */
MR_INLINE int
mr_ceil_div (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

MR_INLINE int
mr_round_up (int value, int multiple)
{
  return mr_ceil_div (value, multiple) * multiple;
}
