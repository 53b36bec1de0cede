#include "core/arena.h"

#include <glib.h>

/* In bytes. It is a multiple of every cache line size and of the GPU's widest memory
 * transaction. */
#define ALIGNMENT 256

static size_t
get_aligned_end (const MrAllocation *allocation)
{
  return allocation->offset + (allocation->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static int
compare_first_steps (const void *a, const void *b)
{
  return (*(MrAllocation *const *) a)->first_step - (*(MrAllocation *const *) b)->first_step;
}

/* Gives `allocation` the lowest offset at which it fits (first fit) and inserts it into `live`,
 * which is sorted by offset. Allocations whose lifetimes have ended are first removed from
 * `live`. */
static void
assign_offset (MrAllocation *allocation, GPtrArray *live)
{
  guint live_count = 0, position = 0;

  for (guint i = 0; i < live->len; i++)
    if (((MrAllocation *) live->pdata[i])->last_step >= allocation->first_step)
      live->pdata[live_count++] = live->pdata[i];
  g_ptr_array_set_size (live, (int) live_count);
  for (; position < live_count
         && get_aligned_end (allocation) > ((MrAllocation *) live->pdata[position])->offset;
       position++)
    allocation->offset = get_aligned_end (live->pdata[position]);
  g_ptr_array_insert (live, (int) position, allocation);
}

size_t
mr_arena_assign_offsets (MrAllocation *allocations, int allocation_count)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_sized_new (allocation_count);
  g_autoptr (GPtrArray) live = g_ptr_array_new ();
  size_t total_bytes = 0;

  for (MrAllocation *allocation = allocations; allocation < allocations + allocation_count;
       allocation++)
    {
      allocation->offset = 0;
      if (allocation->bytes > 0)
        g_ptr_array_add (sorted, allocation);
    }
  g_ptr_array_sort (sorted, compare_first_steps);
  for (guint i = 0; i < sorted->len; i++)
    {
      assign_offset (sorted->pdata[i], live);
      total_bytes = MAX (total_bytes, get_aligned_end (sorted->pdata[i]));
    }
  return total_bytes;
}
