/* Written by tools/fit/kernels.py. */
#pragma once

#include "filters/registry.h"

/* In GPU clock cycles. The issue terms are a warp scheduler's time for each warp, and the
 * latency terms are the time that a thread block stalls. */
typedef struct
{
  double issue_fixed, issue_per_row, latency_fixed, latency_per_row;
} MrKernelCycles;

static const MrKernelCycles mr_kernel_cycles[MR_KERNEL_COUNT] = {
  [MR_KERNEL_INDEX_adaptive_band] = { 7, 7, 4030, 33 },
  [MR_KERNEL_INDEX_adaptive_finish] = { 16, 483, 14271, 29 },
  [MR_KERNEL_INDEX_adaptive_orient] = { 10, 166, 3270, 231 },
  [MR_KERNEL_INDEX_adaptive_smooth] = { 78, 498, 5482, 66 },
  [MR_KERNEL_INDEX_add_noise] = { 16, 8, 7, 834 },
  [MR_KERNEL_INDEX_band_energy] = { 10, 1178, 8524, 7 },
  [MR_KERNEL_INDEX_bilateral] = { 1659, 103, 6253, 34 },
  [MR_KERNEL_INDEX_bilateral_photons] = { 2858, 67, 5312, 271 },
  [MR_KERNEL_INDEX_blend_difference] = { 16, 2908, 56, 9045 },
  [MR_KERNEL_INDEX_blend_level] = { 23, 182, 82, 888 },
  [MR_KERNEL_INDEX_blend_pixels] = { 26, 323, 41, 1459 },
  [MR_KERNEL_INDEX_blur_5] = { 1020, 126, 643, 515 },
  [MR_KERNEL_INDEX_blur_7] = { 8, 120, 14461, 16 },
  [MR_KERNEL_INDEX_blur_9] = { 296, 163, 5446, 45 },
  [MR_KERNEL_INDEX_compare_frames] = { 61, 7, 13753, 8 },
  [MR_KERNEL_INDEX_compare_photons] = { 20, 7, 16423, 7 },
  [MR_KERNEL_INDEX_components] = { 13, 7, 2322, 95 },
  [MR_KERNEL_INDEX_fill] = { 469, 7, 3068, 176 },
  [MR_KERNEL_INDEX_fuse_level] = { 59, 143, 3173, 507 },
  [MR_KERNEL_INDEX_fuse_pixels] = { 39, 166, 1416, 636 },
  [MR_KERNEL_INDEX_fuse_weigh] = { 23, 1315, 84, 3908 },
  [MR_KERNEL_INDEX_laplacian_finish] = { 966, 81, 3491, 586 },
  [MR_KERNEL_INDEX_laplacian_level] = { 75, 585, 2127, 644 },
  [MR_KERNEL_INDEX_laplacian_level_weighted] = { 33, 1031, 3015, 29 },
  [MR_KERNEL_INDEX_laplacian_pixels] = { 722, 506, 2768, 18 },
  [MR_KERNEL_INDEX_laplacian_pixels_weighted] = { 2477, 677, 479, 8 },
  [MR_KERNEL_INDEX_merge_frames] = { 24, 7, 14970, 8 },
  [MR_KERNEL_INDEX_opponent] = { 7, 7, 2689, 8 },
  [MR_KERNEL_INDEX_reduce] = { 360, 7, 4428, 29 },
  [MR_KERNEL_INDEX_sharpen_band] = { 7, 57, 2720, 15 },
  [MR_KERNEL_INDEX_sharpen_finish] = { 2395, 246, 12438, 15 },
  [MR_KERNEL_INDEX_shrink] = { 247, 637, 3086, 69 },
  [MR_KERNEL_INDEX_shrink_photons] = { 27, 685, 3409, 77 },
  [MR_KERNEL_INDEX_subtract_from_frames] = { 236, 84, 3811, 31 },
  [MR_KERNEL_INDEX_subtract_noise] = { 964, 7, 1627, 355 },
  [MR_KERNEL_INDEX_resample] = { 34, 8, 59874, 477 },
  [MR_KERNEL_INDEX_resample_unpack] = { 9, 7, 2706, 8 },
  [MR_KERNEL_INDEX_weigh_frames] = { 24, 118, 5565, 12 },
};
