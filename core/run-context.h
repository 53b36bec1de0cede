/* The resources that the caller provides to a run: pixel access, threads and memory. */
#pragma once

#include "core/threads.h"
#include "core/transfer.h"

typedef struct
{
  MrPixelAccessor sources[MR_PAD_COUNT];
  /* It must not alias a source, because a failed run is repeated from the sources. */
  MrPixelAccessor sink;
  MrThreads threads;
  /* The bytes that the caller may use for pixels, of which a run uses a fraction; 0 if unknown. */
  size_t memory_bytes;
} MrRunContext;
