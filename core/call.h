/* MrKernelArguments, the only argument of every kernel: a pass that is bound to a rectangle and
 * to memory. */
#pragma once

#include "core/format.h"
#include "core/opaque.h"
#include "core/view.h"

#define MR_MAX_LEVELS 16
#define MR_MAX_READS MR_MAX_LEVELS
#define MR_MAX_WRITES 2

/* Opaque storage for a kernel's parameters. Only the filter knows their type, and it accesses
 * them with the macros below. */
#define MR_PARAMS_BYTES 220
typedef struct
{
  __attribute__ ((aligned (4))) unsigned char bytes[MR_PARAMS_BYTES];
} MrParams;

/* The parameters of `owner`, an MrKernelArguments or an MrPass, as a pointer to `Type`. */
#define MR_PARAMS_AS(Type, owner) MR_BYTES_AS (Type, MrParams, (owner)->params.bytes)
#define MR_GET_PARAMS(Type, call) MR_PARAMS_AS (const Type, call)

typedef struct
{
  int kernel_index; /* MrKernel.index */
  int pass;         /* the pass's index in the whole plan */
  int level, level_height;
  MrRect rect;     /* the output pixels, in coordinates of `level` */
  MrFormat format; /* the pixel format of the sources */

  int repeat_count; /* at least 1; see MrPass */
  int read_count;
  MrParams params;
  MrView writes[MR_MAX_WRITES]; /* a view is empty if that output is not required */
  MrView reads[MR_MAX_READS];
} MrKernelArguments;
