/* The constants and parameters of the alignment kernels. */
#pragma once

#include <stdbool.h>

/* The pyramid level that the align_luma kernel writes. */
#define MR_ALIGN_LUMA_LEVEL 2

/* The number of spline taps along an axis, and how many of them precede floor (position). */
#define MR_RESAMPLE_TAP_COUNT 6
#define MR_RESAMPLE_TAPS_BEFORE 2

typedef struct
{
  /* The first eight elements of the homography minus the identity. This form preserves float
   * precision far from the origin. */
  float matrix_delta[8];
  bool is_integer_shift; /* if true, the stored samples are copied without interpolation */
} MrResampleParams;

/* Read indices of align_luma. */
enum
{
  MR_ALIGN_LUMA_READ_INPUT,
  MR_ALIGN_LUMA_READ_AUX
};
