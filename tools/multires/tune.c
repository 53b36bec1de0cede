#include "engine/tuning.h"
#include "tools/multires/commands.h"
#include "tools/multires/tuner.h"

static void
print_result (const MrTuningResult *result)
{
  g_print (" (%d trials, %.2f times the default's speed)\n", result->timed_count, result->speedup);
}

/* Tunes `filter` and saves the settings. If `gpu` is NULL, only the CPU is tuned. */
static gboolean
tune_filter (const char *filter, const MrGpuInfo *gpu, GError **error)
{
  MrTuning tuning = MR_DEFAULT_TUNING;
  MrTuningResult result;

  if (!mr_tune_tiles (filter, &tuning, &result, error))
    return FALSE;
  g_print ("  CPU tiles of %dx%d", tuning.tile_width, tuning.tile_height);
  print_result (&result);
  if (gpu)
    {
      if (!mr_tune_kernels (filter, &gpu->properties, false, &tuning, &result, error))
        return FALSE;
      g_print ("  %d streams, blocks at %d/8 of their height", tuning.max_stream_count,
               tuning.block_height_eighths);
      print_result (&result);
      if (!mr_tune_strips (filter, &gpu->properties, &tuning, &result, error))
        return FALSE;
      g_print ("  %d strips", tuning.max_strip_count);
      print_result (&result);
    }
  return mr_tuning_save (filter, gpu ? &gpu->device : NULL, &tuning, error);
}

gboolean
mr_command_tune (int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED, GError **error)
{
  g_auto (GStrv) filters = mr_workload_list_filters ();
  g_autofree char *path = mr_tuning_get_path ();
  g_autoptr (GError) failure = NULL;
  MrGpuInfo gpu;

  if (!mr_check_operations_loaded (error))
    return FALSE;
  if (!mr_open_preferred_gpu (&gpu, &failure))
    g_print ("Tuning only the CPU, because %s.\n", failure->message);
  for (guint i = 0; filters[i]; i++)
    {
      g_print ("[%u/%u] %s\n", i + 1, g_strv_length (filters), filters[i]);
      if (!tune_filter (filters[i], failure ? NULL : &gpu, error))
        return FALSE;
    }
  g_print ("Saved in %s\n", path);
  return TRUE;
}
