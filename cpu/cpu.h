/* The CPU executor: runs a plan tile by tile on the threads of an MrRunContext. */
#pragma once

#include "core/run-context.h"
#include "cpu/isa.h"

/* Returns a static, NULL-terminated array of this processor's ISA levels, fastest first. */
const MrIsa *const *mr_cpu_list_isas (void);

typedef struct
{
  const MrIsa *isa;
  size_t budget_bytes; /* the limit on working memory */
  /* The maximum tile size in pixels: large enough that the halo is a small fraction of a tile, and
   * small enough that the scratch memory stays in the caches. */
  int tile_width, tile_height;
} MrCpuOptions;

/* Computes `region` of the plan's sink. Fails with MR_ERROR_MEMORY, before writing anything, if the
 * smallest tiling exceeds the budget or cannot be allocated. */
gboolean mr_cpu_run (const MrPlan *plan, MrRect region, const MrRunContext *context,
                     const MrCpuOptions *options, GError **error);
