#include "cpu/cpu.h"
#include "engine/preferences.h"
#include "ops/bridge/accessors.h"
#include "tools/multires/commands.h"
#include "tools/multires/workload.h"

static void
print_gpu (int ordinal, const MrGpuInfo *gpu)
{
  g_print ("cuda:%d  %s: %d multiprocessors, %.1f GiB, about %.0f GB/s, transfers at %.1f GB/s, "
           "driver for CUDA %d.%d\n",
           ordinal, gpu->properties.name, gpu->properties.multiprocessor_count,
           (double) gpu->memory_bytes / (1 << 30), gpu->properties.memory_bandwidth / 1e9,
           gpu->properties.transfer_bandwidth / 1e9, gpu->device.driver_version / 1000,
           gpu->device.driver_version % 1000 / 10);
}

gboolean
mr_command_devices (int argc G_GNUC_UNUSED, char **argv G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  g_autoptr (GError) preferences_error = NULL;
  g_autoptr (GError) gpu_error = NULL;
  MrPreferences preferences;
  MrGpuInfo gpu;

  if (!mr_preferences_load (&preferences, &preferences_error))
    g_print ("%s\n", preferences_error->message);
  g_print ("cpu     %d threads, %s\n", mr_get_gegl_threads ().count, mr_cpu_list_isas ()[0]->name);
  if (preferences.device == MR_DEVICE_CPU)
    {
      g_print (
          "No GPU is used or probed, because MULTIRES_DEVICE or the preferences select cpu.\n");
      return TRUE;
    }

  for (int ordinal = 0; mr_gpu_open (mr_gpu_get (ordinal), &gpu, NULL); ordinal++)
    print_gpu (ordinal, &gpu);
  mr_gpu_close_all ();
  if (!mr_gpu_open (mr_gpu_get (preferences.gpu_ordinal), &gpu, &gpu_error))
    g_print ("No GPU is used, because %s.\n", gpu_error->message);
  else if (preferences.device == MR_DEVICE_CUDA)
    g_print ("Every run uses cuda:%d, as MULTIRES_DEVICE or the preferences specify.\n",
             preferences.gpu_ordinal);
  else
    g_print ("Heavy or repeated work uses cuda:%d. A single small job stays on the CPU, which "
             "finishes it sooner than CUDA starts.\n",
             preferences.gpu_ordinal);
  return TRUE;
}
