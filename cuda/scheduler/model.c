#include "cuda/scheduler/model.h"

#include <math.h>

#include "core/error.h"
#include "cuda/scheduler/model-constants.h"

#define SCHEDULERS_PER_MULTIPROCESSOR 4

/* The bandwidth of the L2 cache relative to device memory. */
#define CACHE_SPEEDUP 2.0

/* Used for a kernel that has no entry in model-constants.h, until the model is refitted. */
static const MrKernelCycles default_cycles = { 500, 100, 2500, 300 };

MrGpuProperties
mr_gpu_properties_get_default (void)
{
  MrGpuProperties gpu = { "H100", 132, 1.98e9, 2.65e12, 50 << 20, 45e9, 3e-6, true, false, { 0 } };

  for (int kernel = 0; kernel < MR_KERNEL_COUNT; kernel++)
    gpu.resident_block_counts[kernel] = mr_kernels[kernel]->resident_block_count;
  return gpu;
}

gboolean
mr_gpu_properties_parse (MrGpuProperties *gpu, const char *description, GError **error)
{
  double multiprocessor_count = gpu->multiprocessor_count;
  const struct
  {
    const char *key;
    double *field, unit;
  } fields[] = {
    { "multiprocessors", &multiprocessor_count, 1 },
    { "clock", &gpu->clock_hz, 1e6 },
    { "bandwidth", &gpu->memory_bandwidth, 1e9 },
    { "cache", &gpu->cache_bytes, 1 << 20 },
    { "link", &gpu->transfer_bandwidth, 1e9 },
    { "launch", &gpu->launch_overhead_seconds, 1e-6 },
  };
  g_auto (GStrv) items = g_strsplit (description, ",", -1);

  for (char **item = items; *item; item++)
    {
      g_auto (GStrv) pair = g_strsplit (*item, "=", 2);
      char *end = NULL;
      const double value = pair[0] && pair[1] ? g_ascii_strtod (pair[1], &end) : 0;
      size_t i = 0;

      while (i < G_N_ELEMENTS (fields) && g_strcmp0 (fields[i].key, pair[0]) != 0)
        i++;
      if (i == G_N_ELEMENTS (fields) || !(value > 0 && value < 1e6) || *end)
        {
          g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                       "Invalid GPU property “%s”: expected a positive multiprocessors=N, "
                       "clock=MHZ, "
                       "bandwidth=GB/S, cache=MIB, link=GB/S or launch=MICROSECONDS",
                       *item);
          return FALSE;
        }
      *fields[i].field = value * fields[i].unit;
    }
  gpu->multiprocessor_count = (int) ceil (multiprocessor_count);
  g_strlcpy (gpu->name, "a user-specified GPU", sizeof gpu->name);
  return TRUE;
}

MrGridSize
mr_compute_grid_size (const MrGpuProperties *gpu, const MrKernelArguments *call,
                      double height_fraction, double gpu_fraction)
{
  const MrLaunchConfig launch = mr_kernels[call->kernel_index]->launch;
  const int height = call->rect.height + launch.overhang;
  const int column_count = mr_ceil_div (
      call->rect.x % launch.alignment + call->rect.width + launch.overhang, launch.block_width);
  /* CUDA limits gridDim.y to 65535. */
  const int max_block_height = mr_iclamp (
      MAX ((int) (launch.max_block_height * height_fraction), mr_ceil_div (height, G_MAXUINT16)),
      launch.min_block_height, launch.max_block_height);
  /* Tall blocks spend the least time on halos, but only whole waves of blocks keep the GPU fully
   * occupied. */
  const int resident_block_count = gpu->resident_block_counts[call->kernel_index];
  const int wave_count = mr_ceil_div (column_count * mr_ceil_div (height, max_block_height),
                                      resident_block_count * gpu->multiprocessor_count);
  const int block_count = gpu->multiprocessor_count
                          * (wave_count > 1 ? wave_count * resident_block_count
                                            : MAX ((int) (resident_block_count * gpu_fraction), 1));
  const int block_height = mr_iclamp (mr_ceil_div (height, MAX (block_count / column_count, 1)),
                                      launch.min_block_height, max_block_height);

  return (MrGridSize){ column_count, mr_ceil_div (height, block_height) };
}

/* Returns the bytes in at most `max_row_count` rows of `view`. */
static double
get_view_bytes (const MrView *view, int max_row_count)
{
  return (double) view->rect.width * MIN (max_row_count, view->rect.height) * view->pixel_bytes
         * view->channels;
}

MrKernelLoad
mr_compute_kernel_load (const MrGpuProperties *gpu, const MrKernelArguments *call,
                        MrGridSize grid_size)
{
  const MrLaunchConfig launch = mr_kernels[call->kernel_index]->launch;
  const double block_count = (double) grid_size.column_count * grid_size.row_count;
  double bytes = 0;

  for (int w = 0; w < MR_MAX_WRITES; w++)
    bytes += get_view_bytes (&call->writes[w], G_MAXINT);
  /* A strip reads only its own rows of a plane. */
  for (int r = 0; r < call->read_count; r++)
    bytes +=
        get_view_bytes (&call->reads[r], (int) ceil ((double) call->rect.height
                                                     * call->reads[r].height / call->level_height));

  const double cached_fraction = MIN (gpu->cache_bytes / 2 / bytes, 1);
  return (MrKernelLoad){
    .row_count = call->repeat_count
                 * (mr_ceil_div (call->rect.height + launch.overhang, grid_size.row_count)
                    + launch.halo_rows),
    .warp_count = ceil (block_count / gpu->multiprocessor_count) * launch.thread_count
                  / MR_CUDA_WARP_SIZE / SCHEDULERS_PER_MULTIPROCESSOR,
    .wave_count = MAX (block_count / gpu->multiprocessor_count
                           / gpu->resident_block_counts[call->kernel_index],
                       1),
    .memory_seconds =
        bytes / gpu->memory_bandwidth * (1 - cached_fraction + cached_fraction / CACHE_SPEEDUP),
  };
}

/* Returns the 4-norm of three time limits. The largest dominates, but they do not overlap
 * perfectly. */
static double
compute_soft_maximum (double a, double b, double c)
{
  return sqrt (sqrt (pow (a, 4) + pow (b, 4) + pow (c, 4)));
}

MrKernelCost
mr_predict_kernel_cost (const MrGpuProperties *gpu, const MrKernelArguments *call,
                        MrGridSize grid_size)
{
  const MrKernelCycles *cycles = mr_kernel_cycles[call->kernel_index].latency_fixed > 0
                                     ? &mr_kernel_cycles[call->kernel_index]
                                     : &default_cycles;
  const MrKernelLoad load = mr_compute_kernel_load (gpu, call, grid_size);
  const double issue_seconds = load.warp_count
                               * (cycles->issue_fixed + load.row_count * cycles->issue_per_row)
                               / gpu->clock_hz;
  const double stall_seconds =
      load.wave_count * load.row_count * cycles->latency_per_row / gpu->clock_hz;
  const double blocks_per_multiprocessor =
      (double) grid_size.column_count * grid_size.row_count / gpu->multiprocessor_count;
  const double fixed_seconds = cycles->latency_fixed / gpu->clock_hz;
  const double isolated_seconds =
      fixed_seconds + compute_soft_maximum (issue_seconds, load.memory_seconds, stall_seconds);
  const MrLaunchConfig launch = mr_kernels[call->kernel_index]->launch;

  return (MrKernelCost){
    .latency_seconds = fixed_seconds
                       + call->repeat_count * (launch.min_block_height + launch.halo_rows)
                             * MAX (cycles->latency_per_row, cycles->issue_per_row) / gpu->clock_hz,
    /* The busiest multiprocessor determines the duration, but the others are available to other
     * calls. */
    .work_seconds = compute_soft_maximum (issue_seconds * blocks_per_multiprocessor
                                              / ceil (blocks_per_multiprocessor),
                                          load.memory_seconds, 0),
    .isolated_seconds = isolated_seconds,
    .wave_seconds = isolated_seconds / load.wave_count,
  };
}
