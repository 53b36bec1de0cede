/* Applies an MrEstimator to a grid of blocks sampled from an image, and caches each block's
 * statistics.
 *
 * It always runs on the CPU: the blocks are a small fraction of a large image, and both back ends
 * then use identical estimates. */
#pragma once

#include "core/filter.h"
#include "cpu/isa.h"

typedef struct MrBlockStatisticsCache MrBlockStatisticsCache;

MrBlockStatisticsCache *mr_statistics_cache_new (void);
void mr_statistics_cache_free (MrBlockStatisticsCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBlockStatisticsCache, mr_statistics_cache_free)

/* Marks the blocks that intersect `rect` as dirty. May be called from any thread, at any time. */
void mr_statistics_cache_invalidate (MrBlockStatisticsCache *cache, MrRect rect);

/* Returns the bounding box of the blocks that mr_statistics_cache_estimate would read now. Both
 * functions reset the cache if `estimator` or `image` differs from that of the previous call. */
MrRect mr_statistics_cache_get_dirty_rect (MrBlockStatisticsCache *cache,
                                           const MrEstimator *estimator, const MrImage *image);

/* Measures the dirty blocks of the input pad, and returns the estimates for the whole image. */
MrEstimates mr_statistics_cache_estimate (MrBlockStatisticsCache *cache,
                                          const MrEstimator *estimator, const MrImage *image,
                                          const MrRunContext *run_context, const MrIsa *isa);

/* Reads and decodes `rect`, whose sides are at most MR_PIXEL_BLOCK_SIZE. */
void mr_read_pixel_block (const MrPixelAccessor *accessor, const MrFormat *format, MrRect rect,
                          const MrIsa *isa, MrPixelBlock *block);
