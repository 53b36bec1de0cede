/* What every CUDA kernel needs: its declaration, the rows of its thread block, and the wait for
 * its inputs. */
#pragma once

#include "core/call.h"
#include "kernel/launch-config.h"

/* Sets [`top`, `bottom`) to the rows of this thread block. The rows of the call's rectangle,
 * plus `overhang`, are divided evenly among gridDim.y blocks. */
MR_INLINE void
mr_get_block_rows (const MrKernelArguments *call, int overhang, int *top, int *bottom)
{
  const int first_row = call->rect.y, row_count = call->rect.height + overhang;
  const int rows_per_block = mr_ceil_div (row_count, (int) gridDim.y);

  /* Levels alternate in direction, so that each starts with the rows that the previous one left
   * in the cache. */
  *top = first_row
         + (int) (call->level % 2 ? blockIdx.y : gridDim.y - 1 - blockIdx.y) * rows_per_block;
  *bottom = mr_imin (*top + rows_per_block, first_row + row_count);
}

/* Every thread must call this before it accesses a plane. On Hopper and later GPUs, a kernel may
 * start while the preceding ones finish (programmatic dependent launch), which hides its launch
 * latency; see cuda/graph.c. Planes are therefore never read through the read-only cache. A
 * small grid leaves multiprocessors free, so it lets the next kernel start immediately. */
MR_INLINE void
mr_wait_for_dependencies (void)
{
#if __CUDA_ARCH__ >= 900
  unsigned multiprocessor_count;

  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessor_count));
  if (gridDim.x * gridDim.y <= multiprocessor_count)
    asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;\n\tgriddepcontrol.launch_dependents;" : : : "memory");
#endif
}

/* A kernel's resident_block_count limits its registers to what was fastest on an H100, even where a
 * few values then spill. That suits the architectures with a similar multiprocessor. The others
 * hold as little as half the threads and shared memory, and have little cache for spilled values,
 * so they get half the blocks and twice the registers. cuda/device.c queries the resulting
 * occupancy. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ / 100 == 9 || __CUDA_ARCH__ / 100 == 10
#define MR_SCALE_BLOCK_COUNT(resident_block_count) (resident_block_count)
#else
#define MR_SCALE_BLOCK_COUNT(resident_block_count) (((resident_block_count) + 1) / 2)
#endif

/* Lets a kernel take the address of its argument without first copying it to local memory. */
#if __CUDA_ARCH__ >= 700
#define MR_GRID_CONSTANT __grid_constant__
#else
#define MR_GRID_CONSTANT
#endif

#define MR_CUDA_KERNEL(name, thread_count, resident_block_count)                                   \
  MR_CUDA_KERNEL_WITH_ARGUMENT (name, thread_count, resident_block_count, MrKernelArguments)
#define MR_CUDA_KERNEL_WITH_ARGUMENT(name, thread_count, resident_block_count, Argument)           \
  extern "C" __global__ void __launch_bounds__ (                                                   \
      thread_count, MR_SCALE_BLOCK_COUNT (resident_block_count)) mr_##name (const Argument call)
