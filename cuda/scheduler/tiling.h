/* The tiling of a plan for GPU memory, and the prediction of a whole run's duration. It needs no
 * driver. */
#pragma once

#include "core/command-list.h"
#include "cuda/scheduler/schedule.h"

/* In pixels. A taller tile would exceed CUDA's limit on gridDim.y. */
#define MR_GPU_MAX_TILE_HEIGHT (1 << 18)
#define MR_GPU_MAX_TILE_WIDTH (1 << 19)

/* Returns true if a GPU can run `tiling`, from mr_tiling_new_unaliased, within `budget_bytes`.
 * Unaliased planes let independent passes and strips run concurrently. */
bool mr_tiling_fits_budget (const MrTiling *tiling, size_t budget_bytes);

/* A display's watchdog resets the GPU after 2 s on Windows, and later on Linux. A tile's kernels
 * may be one launch of a graph, so their predicted total is limited to this. */
#define MR_GPU_MAX_TILE_SECONDS 0.1

/* Returns the sum of the predicted durations of `calls`, an array of MrKernelArguments. */
double mr_predict_serial_seconds (const GArray *calls, const MrGpuProperties *gpu);

/* Returns the side of the largest square tile, a power of two, whose kernels take at most
 * MR_GPU_MAX_TILE_SECONDS. Returns 0 for no limit: if `gpu` has no watchdog, or if the whole of
 * `region` takes less. */
int mr_get_watchdog_tile_size (const MrPlan *plan, MrRect region, const MrGpuProperties *gpu);

/* Returns a tiling for when the unaliased one does not fit: planes share memory and, if that is
 * not enough, the image is tiled. `max_tile_size` is from mr_get_watchdog_tile_size. Returns NULL
 * with MR_ERROR_MEMORY if none fits `budget_bytes`. */
MrTiling *mr_tiling_new_for_gpu (const MrPlan *plan, MrRect region, size_t budget_bytes,
                                 int max_tile_size, GError **error);

/* Returns a new untiled, unaliased command list with dummy addresses. It can be scheduled but
 * not run. */
MrCommandList *mr_command_list_new_for_prediction (const MrPlan *plan, MrRect region);

/* Returns the predicted seconds from the first upload to the last download, assuming that the
 * host's threads are not the bottleneck. */
double mr_predict_gpu_time (const MrPlan *plan, const MrCommandList *commands,
                            const MrGpuProperties *gpu, const MrTuning *tuning);
