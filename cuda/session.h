/* The resources of one device that persist between runs. The caller serializes all access. */
#pragma once

#include "cuda/graph-cache.h"
#include "cuda/staging-ring.h"

/* A zeroed session is closed. */
typedef struct
{
  MrCudaDevice *device;
  MrStagingRing *ring; /* NULL until the session is prepared, and after its memory is released */
  MrGraphCache *graph_cache;
} MrCudaSession;

/* Opens a closed session on the device with this `ordinal`. mr_driver_open must have succeeded. */
gboolean mr_cuda_session_open (MrCudaSession *session, int ordinal, GError **error);

/* Makes the device's context current on this thread. If the session has no staging ring, allocates
 * one for `thread_count` threads. */
gboolean mr_cuda_session_prepare (MrCudaSession *session, int thread_count, GError **error);

/* Zeroes and frees the staging ring and the device's working memory. The session stays open. */
void mr_cuda_session_release_memory (MrCudaSession *session);

/* Releases all resources. Does nothing if the session is already closed. */
void mr_cuda_session_close (MrCudaSession *session);
