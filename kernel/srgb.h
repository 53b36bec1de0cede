/* The constants of the sRGB curve, in double precision. An encoded value is
 *
 *   MR_SRGB_TOE_SLOPE · light                                        on the linear toe
 *   MR_SRGB_SCALE · light ^ (1 / MR_SRGB_EXPONENT) - MR_SRGB_OFFSET  above it
 *
 * Kernels must cast them to float. */
#pragma once

#define MR_SRGB_EXPONENT 2.4
#define MR_SRGB_SCALE 1.055
#define MR_SRGB_OFFSET 0.055
#define MR_SRGB_TOE_SLOPE 12.92

/* The end of the toe: as an encoded value, as linear light, and as the log2 of linear light. */
#define MR_SRGB_TOE_END 0.04045
#define MR_SRGB_LINEAR_TOE_END 0.0031308
#define MR_SRGB_LOG2_LINEAR_TOE_END (-8.31925)
