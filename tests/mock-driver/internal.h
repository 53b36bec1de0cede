/* Declarations shared by the mock driver's source files. */
#pragma once

#include <string.h>

#include "cpu/cpu.h"
#include "cuda/driver.h"
#include "tests/mock-driver/mock-driver.h"

/* Increments call_count, and returns an error if a failure is to be injected into this call. */
G_GNUC_INTERNAL CUresult count_call (void);

/* These maintain live_object_count. */
G_GNUC_INTERNAL void *object_new (size_t size);
G_GNUC_INTERNAL CUresult object_free (void *object);

/* Appends an operation to `stream`. `run` later receives a copy of the `size` bytes at `data`. */
G_GNUC_INTERNAL void enqueue_operation (CUstream stream, void (*run) (const void *data),
                                        const void *data, size_t size);

/* Functions that release a resource do not use this: they are not counted, and never fail. */
#define RETURN_IF_FAILURE_INJECTED()                                                               \
  G_STMT_START                                                                                     \
  {                                                                                                \
    const CUresult injected_result = count_call ();                                                \
    if (injected_result != CUDA_SUCCESS)                                                           \
      return injected_result;                                                                      \
  }                                                                                                \
  G_STMT_END

static inline char *
get_host_pointer (CUdeviceptr pointer)
{
  return (char *) (uintptr_t) pointer;
}
