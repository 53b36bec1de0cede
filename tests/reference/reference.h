/* Double-precision reference implementations of the filters, written from their definitions in
 * docs/. They share no code with the product, only its structs of settings and estimates. Images
 * are in WORKING_FORMAT and must be finite. Several inputs are stacked vertically in one image, in
 * pad order. The caller frees the result. */
#pragma once

#include "core/filter.h"
#include "tests/support/image.h"

/* Resamples a single frame by the homography in `estimates`. */
TestImage *reference_resample (const TestImage *image, const MrEstimates *estimates);

TestImage *reference_align (const TestImage *image, const void *settings,
                            const MrEstimates *estimates);
TestImage *reference_local_laplacian (const TestImage *image, const void *settings,
                                      const MrEstimates *estimates);
TestImage *reference_wavelet_sharpen (const TestImage *image, const void *settings,
                                      const MrEstimates *estimates);
TestImage *reference_gradient_adaptive (const TestImage *image, const void *settings,
                                        const MrEstimates *estimates);
TestImage *reference_wavelet_denoise (const TestImage *image, const void *settings,
                                      const MrEstimates *estimates);
TestImage *reference_bilateral_denoise (const TestImage *image, const void *settings,
                                        const MrEstimates *estimates);
TestImage *reference_stack_denoise (const TestImage *image, const void *settings,
                                    const MrEstimates *estimates);

TestImage *reference_blend (const TestImage *inputs, const void *settings,
                            const MrEstimates *estimates);
TestImage *reference_fuse (const TestImage *stack, const void *settings,
                           const MrEstimates *estimates);

/* Maps `index` into 0 to `size` - 1 by mirroring at the borders; the edge sample is repeated. */
static inline int
reference_mirror_index (int index, int size)
{
  while (index < 0 || index >= size)
    index = index < 0 ? -1 - index : 2 * size - 1 - index;
  return index;
}
