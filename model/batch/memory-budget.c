#include "model/batch/memory-budget.h"

typedef struct
{
  void *memory;
  size_t byte_count;
} Block;

struct MrMemoryBudget
{
  GMutex mutex;
  GCond changed;
  size_t limit_bytes, reserved_bytes;
  guint next_ticket, served_ticket;
  Block spare;
};

MrMemoryBudget *
mr_memory_budget_new (size_t limit_bytes)
{
  MrMemoryBudget *budget = g_new0 (MrMemoryBudget, 1);

  g_mutex_init (&budget->mutex);
  g_cond_init (&budget->changed);
  budget->limit_bytes = limit_bytes;
  return budget;
}

void
mr_memory_budget_free (MrMemoryBudget *budget)
{
  g_free (budget->spare.memory);
  g_cond_clear (&budget->changed);
  g_mutex_clear (&budget->mutex);
  g_free (budget);
}

void
mr_memory_budget_reserve (MrMemoryBudget *budget, size_t byte_count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&budget->mutex);
  const guint ticket = budget->next_ticket++;

  while (
      ticket != budget->served_ticket
      || (budget->reserved_bytes > 0 && budget->reserved_bytes + byte_count > budget->limit_bytes))
    g_cond_wait (&budget->changed, &budget->mutex);
  budget->reserved_bytes += byte_count;
  budget->served_ticket++;
  g_cond_broadcast (&budget->changed);
}

void
mr_memory_budget_release (MrMemoryBudget *budget, size_t byte_count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&budget->mutex);

  budget->reserved_bytes -= byte_count;
  g_cond_broadcast (&budget->changed);
}

static void
swap_spare (MrMemoryBudget *budget, Block *block)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&budget->mutex);
  const Block previous = budget->spare;

  budget->spare = *block;
  *block = previous;
}

void
mr_memory_budget_recycle (MrMemoryBudget *budget, void *memory, size_t byte_count)
{
  Block block = { memory, byte_count };

  swap_spare (budget, &block);
  g_free (block.memory);
}

void *
mr_memory_budget_take_recycled (MrMemoryBudget *budget, size_t byte_count)
{
  Block block = { 0 };

  swap_spare (budget, &block);
  if (block.byte_count != byte_count)
    g_clear_pointer (&block.memory, g_free);
  return block.memory;
}
