#define _DEFAULT_SOURCE /* for madvise */

#include "cpu/cpu.h"

#include <glib/gi18n-lib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/command-list.h"
#include "core/error.h"

#define PAGE_BYTES 4096
#define HUGE_PAGE_BYTES ((size_t) 2 << 20)
#define HEADROOM_BYTES ((size_t) 512 << 10)

const MrIsa *const *
mr_cpu_list_isas (void)
{
  static const MrIsa *const isas[] = {
#ifdef MR_HAS_X86_DISPATCH
    &mr_isa_avx512, &mr_isa_avx2,
#endif
    &mr_isa_baseline, NULL
  };

#ifdef MR_HAS_X86_DISPATCH
  if (!__builtin_cpu_supports ("avx2") || !__builtin_cpu_supports ("fma"))
    return isas + 2;
  if (!__builtin_cpu_supports ("avx512bw") || !__builtin_cpu_supports ("avx512dq")
      || !__builtin_cpu_supports ("avx512vl"))
    return isas + 1;
#endif
  return isas;
}

typedef struct
{
  const MrIsa *isa;
  const MrRunContext *context;
  const MrTiling *tiling;
  const MrStage *stage;
  char *memory;
  GPtrArray *command_lists; /* one MrCommandList for each worker */
} CpuRun;

/* Returns NULL if the allocation fails. The command lists are first sized for the largest stage, so
 * that they need not grow after the planes have taken the remaining memory. */
static char *
try_allocate_planes (const MrTiling *tiling, size_t alignment, GPtrArray *command_lists)
{
  guint max_call_count = 0;

  for (int s = 0; s < (int) tiling->stages->len; s++)
    max_call_count = MAX (max_call_count, mr_tiling_get_stage (tiling, s)->pass_indices->len);
  for (int worker = 0; worker < tiling->worker_count; worker++)
    g_array_set_size (((MrCommandList *) command_lists->pdata[worker])->calls, max_call_count);
  return g_try_malloc (mr_tiling_get_bytes (tiling) + alignment);
}

static void
run_tile (int tile, int worker, void *data)
{
  const CpuRun *run = data;
  MrCommandList *command_list = run->command_lists->pdata[worker];

  mr_tiling_fill_command_list (run->tiling, run->stage, tile, worker, run->memory, command_list);

  for (guint call_index = 0, input_index = 0; call_index < command_list->calls->len; call_index++)
    {
      const MrKernelArguments *call =
          &g_array_index (command_list->calls, MrKernelArguments, call_index);

      for (; input_index < command_list->input_transfers->len
             && mr_get_transfer (command_list->input_transfers, input_index)->next_call_index
                    == call_index;
           input_index++)
        {
          const MrTransfer *input_transfer =
              mr_get_transfer (command_list->input_transfers, input_index);
          mr_accessor_copy (&run->context->sources[input_transfer->pad], input_transfer->frame,
                            &input_transfer->view);
        }
      run->isa->kernels[call->kernel_index](call);
    }
  for (guint output_index = 0; output_index < command_list->output_transfers->len; output_index++)
    {
      const MrTransfer *output_transfer =
          mr_get_transfer (command_list->output_transfers, output_index);
      mr_accessor_copy (&run->context->sink, output_transfer->frame, &output_transfer->view);
    }
}

gboolean
mr_cpu_run (const MrPlan *plan, MrRect region, const MrRunContext *context,
            const MrCpuOptions *options, GError **error)
{
  MrTilingLimits limits = {
    .budget_bytes = options->budget_bytes,
    .worker_count = context->threads.count,
    .tile_width = options->tile_width,
    .tile_height = options->tile_height,
    .transfer_cost = 3,
    /* The operating system must zero new pages, and they are not in the caches. */
    .memory_cost = 10.0 / MIN (context->threads.count, 3),
    .call_cost = 20e3,
    .reads_sources_lazily = true,
  };
  g_autoptr (MrTiling) tiling = mr_tiling_new (plan, region, &limits, error);
  g_autoptr (GPtrArray) command_lists =
      g_ptr_array_new_with_free_func ((GDestroyNotify) mr_command_list_free);
  g_autofree char *allocation = NULL;
  /* This reserves memory for the small allocations that follow, whose failure would abort. */
  void *volatile headroom = g_try_malloc (HEADROOM_BYTES);
  size_t alignment = HUGE_PAGE_BYTES;

  for (int worker = 0; worker < context->threads.count; worker++)
    g_ptr_array_add (command_lists, mr_command_list_new ());
  /* The system may grant less than the budget. A smaller tiling gives the same result. */
  while (tiling && !(allocation = try_allocate_planes (tiling, alignment, command_lists)))
    {
      const size_t failed_bytes = mr_tiling_get_bytes (tiling);

      limits.budget_bytes = failed_bytes / 4 * 3;
      alignment = PAGE_BYTES;
      mr_tiling_free (tiling);
      tiling = mr_tiling_new (plan, region, &limits, NULL);
      if (!tiling)
        g_set_error (error, MR_ERROR, MR_ERROR_MEMORY,
                     _ ("There is not enough free memory: this image needs %.0f MiB"),
                     (double) ((failed_bytes >> 20) + 1));
    }
  g_free (headroom);
  if (!tiling)
    return FALSE;

  CpuRun run = {
    options->isa, context, tiling, NULL, allocation + -(uintptr_t) allocation % alignment,
    command_lists
  };
#ifdef MADV_HUGEPAGE
  /* Without huge pages, page faults on the planes take a fifth of a run. */
  madvise (run.memory, mr_tiling_get_bytes (tiling) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
           MADV_HUGEPAGE);
#endif
  for (int s = 0; s < (int) tiling->stages->len; s++)
    {
      run.stage = mr_tiling_get_stage (tiling, s);
      mr_parallel_for (&context->threads, tiling->worker_count,
                       mr_grid_count_tiles (&run.stage->tiles), run_tile, &run);
    }
  return TRUE;
}
