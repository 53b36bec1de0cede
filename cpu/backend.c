#include "cpu/backend.h"

#include "cpu/cost-model.h"
#include "cpu/cpu.h"

/* With tiling, even a 240 MP image fits the minimum, and is no faster beyond the maximum. */
#define MIN_DEFAULT_BUDGET_BYTES ((size_t) 128 << 20)
#define MAX_DEFAULT_BUDGET_BYTES ((size_t) 768 << 20)

static double
estimate_seconds (void *instance G_GNUC_UNUSED, const MrPlan *plan, MrRect region, int thread_count)
{
  return mr_cpu_estimate_seconds (plan, region, thread_count);
}

static gboolean
run_plan (void *instance, const MrPlan *plan, MrRect region, const MrRunContext *context,
          const MrRunOptions *options, MrDeviceInfo *info, GError **error)
{
  const MrIsa *isa = instance;
  const size_t budget_bytes =
      options->budget_bytes
          ? options->budget_bytes
          : CLAMP (context->memory_bytes / 4, MIN_DEFAULT_BUDGET_BYTES, MAX_DEFAULT_BUDGET_BYTES);
  const MrCpuOptions cpu_options = { isa, budget_bytes, options->tuning.tile_width,
                                     options->tuning.tile_height };
  const gint64 start_time = g_get_monotonic_time ();

  *info = (MrDeviceInfo){ 0 };
  g_snprintf (info->name, sizeof info->name, "%s, %d threads", isa->name, context->threads.count);
  if (!mr_cpu_run (plan, region, context, &cpu_options, error))
    return FALSE;
  mr_cpu_calibrate_cost_model (plan, region, context->threads.count,
                               (double) (g_get_monotonic_time () - start_time) / G_USEC_PER_SEC);
  return TRUE;
}

MrBackend
mr_cpu_get_backend (const MrIsa *isa)
{
  static const MrBackendTable table = { .estimate_seconds = estimate_seconds,
                                        .run_plan = run_plan };

  return (MrBackend){ &table, (void *) isa };
}
