/* The descriptor of a kernel, which every back end implements.
 *
 * A filter lists its kernels once, in filters/NAME/kernels.h, as rows of
 *
 *   X (name, KIND, operation_count, resident_block_count, designated initializers of MrKernel …)
 *
 * The descriptors, the declarations and the span kernels' entry points are expanded from those
 * rows. kernel/launch-config.h describes each KIND. */
#pragma once

#include <stdbool.h>

/* How a CUDA kernel divides its rectangle among thread blocks. Sizes are in pixels of the pass's
 * level. */
typedef struct
{
  int thread_count;
  int block_width;
  /* The scheduler chooses a height in this range, so that small levels also fill the GPU. */
  int min_block_height, max_block_height;
  /* The first block starts at the rectangle's left edge, rounded down to a multiple of this. */
  int alignment;
  int overhang;  /* pixels traversed beyond the rectangle's right and bottom edges */
  int halo_rows; /* rows that a block traverses beyond its own */
} MrLaunchConfig;

typedef struct
{
  const char *name;
  int index;           /* unique among all filters; indexes the back ends' tables */
  int operation_count; /* arithmetic operations for each pixel of the pass's level */
  /* The number of blocks that are resident on one multiprocessor of an H100. For a span kernel
   * it is also the second argument of __launch_bounds__. */
  int resident_block_count;
  MrLaunchConfig launch;
  /* True if the kernel does work before it calls mr_wait_for_dependencies. */
  bool has_prologue;
} MrKernel;

#define MR_DECLARE_KERNEL(name, ...) extern const MrKernel mr_kernel_##name;
