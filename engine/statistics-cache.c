#include "engine/statistics-cache.h"

#include <math.h>
#include <string.h>

#define MAX_BLOCK_COUNT 1024

struct MrBlockStatisticsCache
{
  GMutex mutex;
  const MrEstimator *estimator;
  MrImage image;
  int column_count, row_count; /* of the grid of blocks */
  float *statistics;           /* estimator->statistic_count floats per block */
  int dirty_blocks[MAX_BLOCK_COUNT], dirty_count;
  bool is_dirty[MAX_BLOCK_COUNT];
  MrEstimates estimates; /* valid if no block is dirty */
};

MrBlockStatisticsCache *
mr_statistics_cache_new (void)
{
  MrBlockStatisticsCache *cache = g_new0 (MrBlockStatisticsCache, 1);

  g_mutex_init (&cache->mutex);
  return cache;
}

void
mr_statistics_cache_free (MrBlockStatisticsCache *cache)
{
  g_mutex_clear (&cache->mutex);
  g_free (cache->statistics);
  g_free (cache);
}

static MrRect
get_block_rect (const MrBlockStatisticsCache *cache, int block_index)
{
  const MrImage *image = &cache->image;

  return (MrRect){
    mr_get_block_start (block_index % cache->column_count, cache->column_count, image->width),
    mr_get_block_start (block_index / cache->column_count, cache->row_count, image->height),
    MIN (MR_PIXEL_BLOCK_SIZE, image->width), MIN (MR_PIXEL_BLOCK_SIZE, image->height)
  };
}

static void
mark_dirty (MrBlockStatisticsCache *cache, MrRect rect)
{
  for (int block_index = 0; block_index < cache->column_count * cache->row_count; block_index++)
    if (!cache->is_dirty[block_index]
        && !mr_rect_is_empty (mr_rect_intersect (get_block_rect (cache, block_index), rect)))
      {
        cache->is_dirty[block_index] = true;
        cache->dirty_blocks[cache->dirty_count++] = block_index;
      }
}

void
mr_statistics_cache_invalidate (MrBlockStatisticsCache *cache, MrRect rect)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->mutex);

  mark_dirty (cache, rect);
}

static void
mark_all_clean (MrBlockStatisticsCache *cache)
{
  memset (cache->is_dirty, 0, sizeof cache->is_dirty);
  cache->dirty_count = 0;
}

static void
reset_cache (MrBlockStatisticsCache *cache, const MrEstimator *estimator, const MrImage *image)
{
  const int max_columns = MAX (image->width / MR_PIXEL_BLOCK_SIZE, 1),
            max_rows = MAX (image->height / MR_PIXEL_BLOCK_SIZE, 1);
  const double sampling_ratio =
      MIN (sqrt (MAX_BLOCK_COUNT / ((double) max_columns * max_rows)), 1.0);

  cache->estimator = estimator;
  cache->image = *image;
  cache->column_count = CLAMP ((int) (max_columns * sampling_ratio), 1, MAX_BLOCK_COUNT);
  cache->row_count = MIN (max_rows, MAX_BLOCK_COUNT / cache->column_count);
  cache->statistics =
      g_renew (float, cache->statistics,
               (size_t) cache->column_count * cache->row_count * estimator->statistic_count);
  mark_all_clean (cache);
  mark_dirty (cache, (MrRect){ 0, 0, image->width, image->height });
}

typedef struct
{
  MrBlockStatisticsCache *cache;
  const MrRunContext *run_context;
  const MrIsa *isa;
} MeasureTask;

void
mr_read_pixel_block (const MrPixelAccessor *accessor, const MrFormat *format, MrRect rect,
                     const MrIsa *isa, MrPixelBlock *block)
{
  const int pixel_bytes = mr_format_get_pixel_bytes (format);
  _Alignas(float) char pixels[MR_PIXEL_BLOCK_SIZE * MR_PIXEL_BLOCK_SIZE * MR_MAX_PIXEL_BYTES];
  const MrView view = {
    .data = pixels,
    .row_stride = (int64_t) MR_PIXEL_BLOCK_SIZE * pixel_bytes,
    .rect = { 0, 0, rect.width, rect.height },
    .width = rect.width,
    .height = rect.height,
    .pixel_bytes = pixel_bytes,
  };

  accessor->copy (accessor->image, rect, view.data, view.row_stride);
  isa->decode_block (&view, format, block);
}

static void
measure_dirty_block (int dirty_index, int worker G_GNUC_UNUSED, void *data)
{
  const MeasureTask *task = data;
  const MrBlockStatisticsCache *cache = task->cache;
  const int block_index = cache->dirty_blocks[dirty_index];
  MrPixelBlock block;

  mr_read_pixel_block (&task->run_context->sources[MR_PAD_INPUT], &cache->image.format,
                       get_block_rect (cache, block_index), task->isa, &block);
  cache->estimator->measure_block (
      &block, cache->statistics + (size_t) block_index * cache->estimator->statistic_count);
}

static bool
is_same_image (const MrImage *a, const MrImage *b)
{
  return a->width == b->width && a->height == b->height && a->format.type == b->format.type
         && mr_format_get_channel_count (&a->format) == mr_format_get_channel_count (&b->format)
         && a->format.gamma == b->format.gamma && a->format.luma[0] == b->format.luma[0];
}

static void
set_estimator (MrBlockStatisticsCache *cache, const MrEstimator *estimator, const MrImage *image)
{
  if (cache->estimator != estimator || !is_same_image (&cache->image, image))
    reset_cache (cache, estimator, image);
}

MrRect
mr_statistics_cache_get_dirty_rect (MrBlockStatisticsCache *cache, const MrEstimator *estimator,
                                    const MrImage *image)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->mutex);
  MrRect dirty_rect = { 0 };

  set_estimator (cache, estimator, image);
  for (int i = 0; i < cache->dirty_count; i++)
    dirty_rect = mr_rect_union (dirty_rect, get_block_rect (cache, cache->dirty_blocks[i]));
  return dirty_rect;
}

MrEstimates
mr_statistics_cache_estimate (MrBlockStatisticsCache *cache, const MrEstimator *estimator,
                              const MrImage *image, const MrRunContext *run_context,
                              const MrIsa *isa)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&cache->mutex);
  MeasureTask task = { cache, run_context, isa };

  set_estimator (cache, estimator, image);
  if (cache->dirty_count > 0)
    {
      /* Waking a thread costs as much as measuring several blocks. */
      mr_parallel_for (&run_context->threads, mr_ceil_div (cache->dirty_count, 16),
                       cache->dirty_count, measure_dirty_block, &task);
      estimator->reduce_statistics (cache->statistics, cache->column_count * cache->row_count,
                                    &cache->estimates);
      mark_all_clean (cache);
    }
  return cache->estimates;
}
