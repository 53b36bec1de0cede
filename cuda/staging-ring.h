/* A small ring of pinned host memory, through which host threads upload and download pixels.
 *
 * Each thread has two slots: while one is transferred over PCIe, the thread copies image tiles into
 * or out of the other. Pinning a whole image would take longer than transferring it. */
#pragma once

#include "core/run-context.h"
#include "cuda/device.h"

#define MR_STAGING_SLOT_BYTES ((size_t) 2 << 20)
#define MR_STAGING_SLOTS_PER_THREAD 2
#define MR_STAGING_MAX_THREADS 16

/* Command lists reuse the kernel events cyclically, so waiting for a list that is this many behind
 * waits for the kernels of a later one. */
#define MR_STAGING_KERNEL_EVENT_COUNT 4

typedef struct
{
  char *pixels;
  CUevent copy_event;
  MrView pending_download; /* not yet copied to the sink; empty if there is none */
  int frame;               /* of pending_download */
} MrStagingSlot;

typedef struct
{
  int thread_count;
  void *pinned_memory;
  CUstream upload_stream, download_stream;
  CUevent upload_event, download_event;
  CUevent kernel_events[MR_STAGING_KERNEL_EVENT_COUNT];
  MrStagingSlot slots[MR_STAGING_MAX_THREADS][MR_STAGING_SLOTS_PER_THREAD];
} MrStagingRing;

/* Allocates slots for up to MR_STAGING_MAX_THREADS threads, in the current context. */
MrStagingRing *mr_staging_ring_new (int thread_count, GError **error);

/* Waits for the device, and zeroes the slots before freeing them. */
void mr_staging_ring_free (MrStagingRing *ring);

/* Blocks until the slot's transfer is complete, and copies a pending download to `sink`. */
gboolean mr_staging_slot_finish (MrStagingSlot *slot, const MrPixelAccessor *sink, GError **error);

/* Both enqueue a transfer through a finished `slot`. `chunk` is a view of device memory, and must
 * fit in MR_STAGING_SLOT_BYTES. */
gboolean mr_staging_slot_upload (const MrStagingRing *ring, MrStagingSlot *slot,
                                 const MrPixelAccessor *source, const MrTransfer *chunk,
                                 GError **error);
gboolean mr_staging_slot_download (const MrStagingRing *ring, MrStagingSlot *slot,
                                   const MrTransfer *chunk, GError **error);

/* Records the end of the kernels of command list `list_index`, which were enqueued on `stream`. */
gboolean mr_staging_ring_record_kernel_event (const MrStagingRing *ring, CUstream stream,
                                              int list_index, GError **error);

/* These make later work on `stream` wait for that event, or for all uploads enqueued so far. They
 * do not block the calling thread. */
gboolean mr_staging_ring_wait_for_kernels (const MrStagingRing *ring, CUstream stream,
                                           int list_index, GError **error);
gboolean mr_staging_ring_wait_for_uploads (const MrStagingRing *ring, CUstream stream,
                                           GError **error);

/* Makes later uploads wait for all downloads enqueued so far. */
gboolean mr_staging_ring_wait_for_downloads (const MrStagingRing *ring, GError **error);
