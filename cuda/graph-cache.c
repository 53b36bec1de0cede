#include "cuda/graph-cache.h"

#include "cuda/graph.h"

/* This is enough for the strips of several chained filters. */
#define MAX_GRAPH_COUNT 32

struct MrGraphCache
{
  const MrCudaDevice *device;
  GHashTable *graphs; /* maps a key to its MrGraph, or to NULL after the key's first use */
};

static void
free_cached_graph (void *graph)
{
  if (graph)
    mr_graph_free (graph);
}

MrGraphCache *
mr_graph_cache_new (const MrCudaDevice *device)
{
  MrGraphCache *cache = g_new (MrGraphCache, 1);

  cache->device = device;
  cache->graphs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_cached_graph);
  return cache;
}

void
mr_graph_cache_free (MrGraphCache *cache)
{
  g_hash_table_unref (cache->graphs);
  g_free (cache);
}

/* The key encodes everything that mr_graph_update cannot change. */
static char *
build_cache_key (const GArray *calls, const MrSchedule *schedule)
{
  GString *key = g_string_new (NULL);

  for (const MrScheduledLaunch *launch = schedule->launches;
       launch < schedule->launches + schedule->launch_count; launch++)
    {
      g_string_append_printf (
          key, " %d/%d", g_array_index (calls, MrKernelArguments, launch->call_index).kernel_index,
          launch->stream);
      for (int w = 0; w < launch->dependency_count; w++)
        g_string_append_printf (
            key, ",%d/%d", launch->dependencies[w],
            mr_should_use_dependent_launch (launch, &schedule->launches[launch->dependencies[w]]));
    }
  return g_string_free (key, FALSE);
}

gboolean
mr_launch_kernels_directly (const MrCudaDevice *device, const GArray *calls,
                            const MrSchedule *schedule, GError **error)
{
  for (const MrScheduledLaunch *launch = schedule->launches;
       launch < schedule->launches + schedule->launch_count; launch++)
    {
      MrKernelArguments *call = &g_array_index (calls, MrKernelArguments, launch->call_index);

      if (!MR_CU (error, cuLaunchKernel, device->functions[call->kernel_index],
                  launch->grid_size.column_count, launch->grid_size.row_count, 1,
                  mr_kernels[call->kernel_index]->launch.thread_count, 1, 1, 0, device->stream,
                  (void *[]){ call }, NULL))
        return FALSE;
    }
  return TRUE;
}

gboolean
mr_graph_cache_launch (MrGraphCache *cache, const GArray *calls, const MrTuning *tuning,
                       GError **error)
{
  const MrCudaDevice *device = cache->device;
  g_autofree MrSchedule *schedule = mr_schedule_new (calls, &device->properties, tuning);

  if (calls->len > MR_MAX_SCHEDULED_CALLS)
    return mr_launch_kernels_directly (device, calls, schedule, error);

  g_autofree char *key = build_cache_key (calls, schedule);
  MrGraph *graph = NULL;

  if (!g_hash_table_lookup_extended (cache->graphs, key, NULL, (void **) &graph))
    {
      if (g_hash_table_size (cache->graphs) >= MAX_GRAPH_COUNT)
        g_hash_table_remove_all (cache->graphs);
      g_hash_table_insert (cache->graphs, g_steal_pointer (&key), NULL);
      return mr_launch_kernels_directly (device, calls, schedule, error);
    }
  if (graph)
    return mr_graph_update (graph, calls, schedule, error) && mr_graph_launch (graph, error);

  graph =
      mr_graph_new (device, calls, schedule, device->properties.uses_dependent_launch, NULL, error);
  g_hash_table_insert (cache->graphs, g_steal_pointer (&key), graph);
  return graph && mr_graph_launch (graph, error);
}
