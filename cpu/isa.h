/* The CPU kernels. Their sources are compiled once for each ISA level, with MR_ISA naming it. */
#pragma once

#include "core/call.h"
#include "core/pixel-block.h"

typedef struct
{
  const char *name;
  void (*const *kernels) (const MrKernelArguments *call); /* indexed by MrKernel.index */
  /* Decodes `view`, which is no larger than an MrPixelBlock, from `format` into `block`. */
  void (*decode_block) (const MrView *view, const MrFormat *format, MrPixelBlock *block);
} MrIsa;

extern const MrIsa mr_isa_baseline, mr_isa_avx2, mr_isa_avx512;
