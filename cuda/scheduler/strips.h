/* Splits an untiled, unaliased command list into horizontal strips that run from top to bottom.
 *
 * A strip computes only the rows of each plane that no earlier strip has computed, and it reads
 * only source rows that have been uploaded by then. */
#pragma once

#include "core/command-list.h"

/* Returns an array of at most `max_strip_count` MrCommandList, or of one if the first rows
 * depend on the whole source. The caller frees it with g_ptr_array_unref. */
GPtrArray *mr_command_list_split_strips (const MrPlan *plan, const MrCommandList *commands,
                                         int max_strip_count);
