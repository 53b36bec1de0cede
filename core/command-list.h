/* A command list is one tile of an MrTiling, bound to memory: the transfers from the sources,
 * the kernel calls, and the transfers to the sink. */
#pragma once

#include "core/tiling.h"
#include "core/transfer.h"

typedef struct
{
  GArray *input_transfers;  /* MrTransfer, ordered by the first call that reads each */
  GArray *calls;            /* MrKernelArguments, in execution order */
  GArray *output_transfers; /* MrTransfer; empty except in the last stage */
} MrCommandList;

MrCommandList *mr_command_list_new (void);
void mr_command_list_free (MrCommandList *commands);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCommandList, mr_command_list_free)

/* Returns a new command list for tile `tile_index` of `stage`, which uses the scratch memory of
 * worker `worker_index`. `memory` has mr_tiling_get_bytes() bytes and is aligned to 64 bytes. It
 * is not dereferenced, so it may be a device address. The caller frees the result. */
MrCommandList *mr_tiling_create_command_list (const MrTiling *tiling, const MrStage *stage,
                                              int tile_index, int worker_index, char *memory);

/* Like mr_tiling_create_command_list, but overwrites `commands` and reuses its arrays. */
void mr_tiling_fill_command_list (const MrTiling *tiling, const MrStage *stage, int tile_index,
                                  int worker_index, char *memory, MrCommandList *commands);

static inline const MrTransfer *
mr_get_transfer (const GArray *transfers, guint index)
{
  return &g_array_index (transfers, MrTransfer, index);
}
