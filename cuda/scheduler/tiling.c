#include "cuda/scheduler/tiling.h"

#include "cuda/scheduler/strips.h"

/* The time to wake the host's threads and wait for PCIe, once for each strip and direction. */
#define TRANSFER_LATENCY_SECONDS 40e-6

/* In pixels. A smaller tile does not fill any GPU, and so would finish no sooner. */
#define MIN_WATCHDOG_TILE_SIZE 128

/* There are two workers, so that one tile is downloaded and refilled while the kernels process
 * the other. */
static const MrTilingLimits gpu_limits = { .worker_count = 2,
                                           .tile_width = MR_GPU_MAX_TILE_WIDTH,
                                           .tile_height = MR_GPU_MAX_TILE_HEIGHT,
                                           .transfer_cost = 500,
                                           .call_cost = 200e6 };

bool
mr_tiling_fits_budget (const MrTiling *tiling, size_t budget_bytes)
{
  return mr_tiling_get_bytes (tiling) <= budget_bytes
         && tiling->plan->image.height < MR_GPU_MAX_TILE_HEIGHT;
}

MrTiling *
mr_tiling_new_for_gpu (const MrPlan *plan, MrRect region, size_t budget_bytes, int max_tile_size,
                       GError **error)
{
  MrTilingLimits limits = gpu_limits;

  limits.budget_bytes = budget_bytes;
  if (max_tile_size > 0)
    limits.tile_width = limits.tile_height = max_tile_size;
  return mr_tiling_new (plan, region, &limits, error);
}

MrCommandList *
mr_command_list_new_for_prediction (const MrPlan *plan, MrRect region)
{
  g_autoptr (MrTiling) tiling = mr_tiling_new_unaliased (plan, region);

  return mr_tiling_create_command_list (tiling, mr_tiling_get_stage (tiling, 0), 0, 0,
                                        GSIZE_TO_POINTER (1 << 20));
}

double
mr_predict_serial_seconds (const GArray *calls, const MrGpuProperties *gpu)
{
  double seconds = 0;

  for (guint i = 0; i < calls->len; i++)
    {
      const MrKernelArguments *call = &g_array_index (calls, MrKernelArguments, i);

      seconds += mr_predict_kernel_cost (gpu, call, mr_compute_grid_size (gpu, call, 1, 1))
                     .isolated_seconds;
    }
  return seconds;
}

int
mr_get_watchdog_tile_size (const MrPlan *plan, MrRect region, const MrGpuProperties *gpu)
{
  if (!gpu->has_watchdog)
    return 0;

  g_autoptr (MrCommandList) commands = mr_command_list_new_for_prediction (plan, region);
  const double seconds = mr_predict_serial_seconds (commands->calls, gpu);
  double pixel_count = 0;
  int tile_size = MR_GPU_MAX_TILE_HEIGHT;

  if (seconds <= MR_GPU_MAX_TILE_SECONDS)
    return 0;
  /* A small region can depend on the whole image. */
  for (guint i = 0; i < commands->input_transfers->len; i++)
    {
      const MrRect rect = mr_get_transfer (commands->input_transfers, i)->view.rect;

      pixel_count = MAX (pixel_count, (double) rect.width * rect.height);
    }
  while (tile_size > MIN_WATCHDOG_TILE_SIZE
         && (double) tile_size * tile_size / pixel_count * seconds > MR_GPU_MAX_TILE_SECONDS)
    tile_size /= 2;
  return tile_size;
}

static double
predict_transfer_seconds (const MrGpuProperties *gpu, const GArray *transfers)
{
  double bytes = 0;

  for (guint i = 0; i < transfers->len; i++)
    {
      const MrView *view = &mr_get_transfer (transfers, i)->view;
      bytes += (double) view->rect.width * view->rect.height * view->pixel_bytes;
    }
  return TRANSFER_LATENCY_SECONDS + bytes / gpu->transfer_bandwidth;
}

/* The upload, compute and download streams each process the strips in order. A stream starts a
 * strip when the preceding stream has finished it. */
double
mr_predict_gpu_time (const MrPlan *plan, const MrCommandList *commands, const MrGpuProperties *gpu,
                     const MrTuning *tuning)
{
  g_autoptr (GPtrArray) strips =
      mr_command_list_split_strips (plan, commands, tuning->max_strip_count);
  double upload_end = 0, compute_end = 0, download_end = 0;

  for (guint s = 0; s < strips->len; s++)
    {
      const MrCommandList *strip = strips->pdata[s];
      g_autofree MrSchedule *schedule = mr_schedule_new (strip->calls, gpu, tuning);

      upload_end += predict_transfer_seconds (gpu, strip->input_transfers);
      compute_end = MAX (compute_end, upload_end)
                    + gpu->launch_overhead_seconds * schedule->launch_count + schedule->seconds;
      download_end =
          MAX (download_end, compute_end) + predict_transfer_seconds (gpu, strip->output_transfers);
    }
  return download_end;
}
