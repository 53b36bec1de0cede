/* The cost model, which predicts the duration of a kernel call on a GPU. It needs no driver. See
 * docs/scheduler.md. */
#pragma once

#include <glib.h>

#include "core/call.h"
#include "filters/registry.h"

typedef struct
{
  char name[64];
  int multiprocessor_count;
  double clock_hz;
  double memory_bandwidth;        /* bytes read plus written per second, in a large copy */
  double cache_bytes;             /* the size of the L2 cache */
  double transfer_bandwidth;      /* PCIe bytes per second, in each direction */
  double launch_overhead_seconds; /* host time for each launch */
  bool uses_dependent_launch;     /* see mr_wait_for_dependencies */
  bool has_watchdog; /* the driver resets the GPU if a launch takes seconds, as it drives a display
                      */
  int resident_block_counts[MR_KERNEL_COUNT]; /* for each kernel, per multiprocessor */
} MrGpuProperties;

/* Returns the properties of the H100, on which the kernels' constants were fitted. Opening a
 * device replaces them with its own. */
MrGpuProperties mr_gpu_properties_get_default (void);

/* Overrides the fields of `gpu` that are named in `description`, for example
 * "multiprocessors=28,bandwidth=360". Returns FALSE with MR_ERROR_SETTING for an unknown key or
 * an invalid value. */
gboolean mr_gpu_properties_parse (MrGpuProperties *gpu, const char *description, GError **error);

typedef struct
{
  int column_count, row_count; /* gridDim.x and gridDim.y */
} MrGridSize;

/* Returns the CUDA grid for `call`. `height_fraction` scales the kernel's max_block_height. A
 * call that fits in one wave of blocks uses `gpu_fraction` of the GPU, leaving the rest to
 * concurrent calls. */
MrGridSize mr_compute_grid_size (const MrGpuProperties *gpu, const MrKernelArguments *call,
                                 double height_fraction, double gpu_fraction);

/* The predicted cost of one kernel call. */
typedef struct
{
  double latency_seconds;  /* the duration with unlimited multiprocessors */
  double work_seconds;     /* the time for which it would occupy the whole GPU */
  double isolated_seconds; /* the duration without concurrent calls */
  double wave_seconds;     /* the part of isolated_seconds for one wave of blocks */
} MrKernelCost;

/* The inputs from which mr_predict_kernel_cost computes an MrKernelCost. */
typedef struct
{
  double row_count;  /* rows that a block traverses, including the halo */
  double warp_count; /* per warp scheduler */
  double wave_count; /* a wave is as many blocks as can be resident at once */
  double memory_seconds;
} MrKernelLoad;

MrKernelLoad mr_compute_kernel_load (const MrGpuProperties *gpu, const MrKernelArguments *call,
                                     MrGridSize grid_size);
MrKernelCost mr_predict_kernel_cost (const MrGpuProperties *gpu, const MrKernelArguments *call,
                                     MrGridSize grid_size);
