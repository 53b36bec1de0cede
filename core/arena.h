/* Packs allocations with known lifetimes into one memory arena. */
#pragma once

#include <stddef.h>

typedef struct
{
  size_t bytes;              /* 0 if the allocation is unused */
  int first_step, last_step; /* the lifetime, inclusive */
  size_t offset;             /* in bytes; set by mr_arena_assign_offsets */
} MrAllocation;

/* Sets each allocation's `offset` so that allocations with overlapping lifetimes do not overlap
 * in memory. Returns the size of the arena in bytes. */
size_t mr_arena_assign_offsets (MrAllocation *allocations, int allocation_count);
