/* Limits the pixel memory of the files that are in flight. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct MrMemoryBudget MrMemoryBudget;

MrMemoryBudget *mr_memory_budget_new (size_t limit_bytes);
void mr_memory_budget_free (MrMemoryBudget *budget);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrMemoryBudget, mr_memory_budget_free)

/* Blocks until byte_count fits. Requests are served in order, and one that exceeds the limit is
 * granted when nothing else is reserved. A thread must hold at most one reservation. */
void mr_memory_budget_reserve (MrMemoryBudget *budget, size_t byte_count);
void mr_memory_budget_release (MrMemoryBudget *budget, size_t byte_count);

/* Takes ownership of `memory`, which is from g_malloc. The latest block is kept for the next file,
 * so that the operating system need not map and zero its pages again. */
void mr_memory_budget_recycle (MrMemoryBudget *budget, void *memory, size_t byte_count);

/* Returns the kept block if it has byte_count bytes. Otherwise frees it, and returns NULL. */
void *mr_memory_budget_take_recycled (MrMemoryBudget *budget, size_t byte_count);
