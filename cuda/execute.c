#include "cuda/execute.h"

#include "cuda/scheduler/strips.h"
#include "cuda/scheduler/tiling.h"
#include "cuda/submit.h"

/* This limit bounds the host memory for the tiles' command lists. */
#define MAX_TILES_PER_SUBMISSION 32

/* Returns the command lists of up to `tile_count` tiles of `stage`, from `first_tile` on. */
static GPtrArray *
bind_tiles (const MrCudaDevice *device, const MrTiling *tiling, const MrStage *stage,
            int first_tile, int tile_count)
{
  GPtrArray *tiles = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_command_list_free);
  const int end_tile = MIN (first_tile + tile_count, mr_grid_count_tiles (&stage->tiles));

  for (int tile = first_tile; tile < end_tile; tile++)
    g_ptr_array_add (tiles, mr_tiling_create_command_list (tiling, stage, tile,
                                                           tile % tiling->worker_count,
                                                           (char *) (uintptr_t) device->memory));
  return tiles;
}

/* An unaliased tiling has one tile. It is split into strips, which share no memory and so can all
 * be in flight at once. */
static gboolean
run_tiles (MrCudaSession *session, const MrTiling *tiling, const GPtrArray *tiles,
           bool is_unaliased, const MrRunContext *context, const MrRunOptions *options,
           GError **error)
{
  const MrProfiler *profiler = &options->profiler;
  g_autoptr (GPtrArray) strips = is_unaliased ? mr_command_list_split_strips (
                                     tiling->plan, tiles->pdata[0], options->tuning.max_strip_count)
                                              : NULL;
  gboolean ok = mr_cuda_submit_command_lists (session, strips ? strips : tiles,
                                              strips ? (int) strips->len : tiling->worker_count,
                                              context, &options->tuning, error);

  for (guint i = 0; ok && profiler->profile_tile && i < tiles->len; i++)
    ok = profiler->profile_tile (session->device, ((MrCommandList *) tiles->pdata[i])->calls,
                                 &options->tuning, profiler->user_data, error);
  return ok;
}

/* Returns the unaliased tiling if it fits the memory and the watchdog, and otherwise an aliased
 * one. The existing allocation is tried first, because querying free memory takes longer than
 * filtering a small image. */
static MrTiling *
select_tiling (const MrCudaDevice *device, const MrPlan *plan, MrRect region, size_t budget_bytes,
               bool *is_unaliased, GError **error)
{
  g_autoptr (MrTiling) unaliased = mr_tiling_new_unaliased (plan, region);
  const int max_tile_size = mr_get_watchdog_tile_size (plan, region, &device->properties);
  const size_t reusable_bytes =
      budget_bytes ? MIN (budget_bytes, device->memory_bytes) : device->memory_bytes;

  if (mr_tiling_fits_budget (unaliased, reusable_bytes))
    budget_bytes = reusable_bytes;
  else if (!mr_cuda_device_limit_budget (device, &budget_bytes, error))
    return NULL;
  *is_unaliased = max_tile_size == 0 && mr_tiling_fits_budget (unaliased, budget_bytes);
  return *is_unaliased ? g_steal_pointer (&unaliased)
                       : mr_tiling_new_for_gpu (plan, region, budget_bytes, max_tile_size, error);
}

gboolean
mr_cuda_execute_plan (MrCudaSession *session, const MrPlan *plan, MrRect region,
                      const MrRunContext *context, const MrRunOptions *options, GError **error)
{
  bool is_unaliased = false;

  if (!mr_cuda_session_prepare (session, context->threads.count, error))
    return FALSE;
  g_autoptr (MrTiling) tiling =
      select_tiling (session->device, plan, region, options->budget_bytes, &is_unaliased, error);
  if (!tiling
      || !mr_cuda_device_reserve_memory (session->device, mr_tiling_get_bytes (tiling), error))
    return FALSE;

  /* A profiler may run a tile's kernels again, so no later tile may have overwritten its memory. */
  const int tile_count = options->profiler.profile_tile ? 1 : MAX_TILES_PER_SUBMISSION;
  for (int s = 0; s < (int) tiling->stages->len; s++)
    {
      const MrStage *stage = mr_tiling_get_stage (tiling, s);

      for (int first_tile = 0; first_tile < mr_grid_count_tiles (&stage->tiles);
           first_tile += tile_count)
        {
          g_autoptr (GPtrArray) tiles =
              bind_tiles (session->device, tiling, stage, first_tile, tile_count);

          if (!run_tiles (session, tiling, tiles, is_unaliased, context, options, error))
            return FALSE;
        }
    }
  return TRUE;
}
