/* Names for functions that are compiled once for each ISA. The build defines MR_ISA as the
 * suffix. */
#pragma once

#include <glib.h>

#include "core/call.h"

#define MR_FOR_ISA(name) G_PASTE (name##_, MR_ISA)

#define MR_CPU_KERNEL_PROTOTYPE(name) void MR_FOR_ISA (mr_##name) (const MrKernelArguments *call)

/* Starts the definition of a kernel's entry point. */
#define MR_CPU_KERNEL(name)                                                                        \
  MR_CPU_KERNEL_PROTOTYPE (name);                                                                  \
  MR_CPU_KERNEL_PROTOTYPE (name)
