#include "engine/device-selection.h"

#include <glib/gi18n-lib.h>

/* For a shorter CPU run, a GPU estimate costs more time than the GPU could save. */
#define MIN_CPU_SECONDS 100e-6

/* No GPU estimate is made until CPU runs have taken this fraction of the GPU's startup time. */
#define DEFERRAL_FRACTION 0.1

static struct
{
  GMutex mutex;
  double accumulated_saving; /* the seconds that a ready GPU would have saved */
} selector_state;

/* Returns true if the GPU estimate should be skipped, and then counts all of `cpu_seconds` as a
 * saving. A small first run would otherwise spend a fifth of its time on that estimate. */
static bool
defer_gpu_estimate (double cpu_seconds, double startup_seconds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&selector_state.mutex);
  const bool is_deferred =
      selector_state.accumulated_saving + cpu_seconds < DEFERRAL_FRACTION * startup_seconds;

  selector_state.accumulated_saving += is_deferred ? cpu_seconds : 0;
  return is_deferred;
}

/* Adds `saving_seconds` to accumulated_saving. Returns true, and resets the sum, once it exceeds
 * `startup_seconds`. This break-even rule costs at most twice the optimal time. */
static bool
accumulate_saving (double saving_seconds, double startup_seconds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&selector_state.mutex);
  const double total_seconds = selector_state.accumulated_saving + saving_seconds;
  const bool exceeds_startup = total_seconds > startup_seconds;

  selector_state.accumulated_saving = exceeds_startup ? 0 : total_seconds;
  return exceeds_startup;
}

MrDeviceSelection
mr_select_device (MrBackend cpu, MrBackend gpu, const MrPlan *plan, MrRect region, int thread_count,
                  guint run_count)
{
  MrBackendStatus status = gpu.table->get_status (gpu.instance);

  status.startup_seconds /= MAX (run_count, 1);

  /* The attempt fails immediately, and its error becomes the reason. */
  if (status.state == MR_BACKEND_FAILED)
    return (MrDeviceSelection){ true, "" };
  if (status.state == MR_BACKEND_STARTING)
    return (MrDeviceSelection){ false, _ ("the GPU is starting") };

  const double cpu_seconds = cpu.table->estimate_seconds (cpu.instance, plan, region, thread_count);
  const MrDeviceSelection startup_too_slow = { false, _ ("done sooner than a GPU could start") };

  if (defer_gpu_estimate (cpu_seconds, status.startup_seconds))
    return startup_too_slow;

  const double saving_seconds =
      cpu_seconds > MIN_CPU_SECONDS
          ? cpu_seconds - gpu.table->estimate_seconds (gpu.instance, plan, region, thread_count)
          : 0;

  if (saving_seconds > status.startup_seconds)
    return (MrDeviceSelection){ true, _ ("the GPU is faster") };
  if (saving_seconds <= 0)
    return (MrDeviceSelection){ false, _ ("the CPU is faster at this size") };
  if (accumulate_saving (saving_seconds, status.startup_seconds))
    gpu.table->initialize_async (gpu.instance, thread_count);
  return startup_too_slow;
}
