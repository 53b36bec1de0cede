/* A filter with its default settings on synthetic 16-bit RGB pixels, for predicting or measuring
 * its time. A filter of stacked frames gets three. */
#pragma once

#include <gegl.h>

#include "cuda/gpu.h"
#include "cuda/scheduler/tiling.h"
#include "cuda/timing.h"

typedef struct
{
  MrPlan *plan;
  MrRect region;
  MrCommandList *command_list; /* as the GPU would run it */
  MrRunContext context;
  guint16 *bands; /* a source band and a sink band, each repeated down the image */
} MrWorkload;

/* Returns the names of the installed filters, without "multires:". Free them with g_strfreev. */
char **mr_workload_list_filters (void);

/* `filter` may omit the prefix "multires:". Returns NULL and sets `error` if GEGL lacks the filter
 * or has loaded it from a different build. */
MrWorkload *mr_workload_new (const char *filter, int width, int height, GError **error);
void mr_workload_free (MrWorkload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrWorkload, mr_workload_free)

/* These run `workload` once with `tuning`, on the preferred GPU or on the CPU. `timing` may be
 * NULL. */
gboolean mr_workload_run_on_gpu (const MrWorkload *workload, const MrTuning *tuning,
                                 MrGpuTiming *timing, GError **error);
gboolean mr_workload_run_on_cpu (const MrWorkload *workload, const MrTuning *tuning,
                                 GError **error);

/* Opens the GPU that the preferences select, and describes it in `gpu`. */
gboolean mr_open_preferred_gpu (MrGpuInfo *gpu, GError **error);

/* Fails if GEGL has not found the module. */
gboolean mr_check_operations_loaded (GError **error);
