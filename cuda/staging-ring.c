#include "cuda/staging-ring.h"

#include <string.h>

static size_t
get_pinned_bytes (const MrStagingRing *ring)
{
  return MR_STAGING_SLOT_BYTES * MR_STAGING_SLOTS_PER_THREAD * ring->thread_count;
}

static gboolean
create_event (CUevent *event, GError **error)
{
  return MR_CU (error, cuEventCreate, event, CU_EVENT_DISABLE_TIMING);
}

MrStagingRing *
mr_staging_ring_new (int thread_count, GError **error)
{
  MrStagingRing *ring = g_new0 (MrStagingRing, 1);

  ring->thread_count = MIN (thread_count, MR_STAGING_MAX_THREADS);
  gboolean ok = MR_CU (error, cuMemHostAlloc, &ring->pinned_memory, get_pinned_bytes (ring), 0)
                && MR_CU (error, cuStreamCreate, &ring->upload_stream, CU_STREAM_NON_BLOCKING)
                && MR_CU (error, cuStreamCreate, &ring->download_stream, CU_STREAM_NON_BLOCKING)
                && create_event (&ring->upload_event, error)
                && create_event (&ring->download_event, error);
  for (int i = 0; ok && i < MR_STAGING_KERNEL_EVENT_COUNT; i++)
    ok = create_event (&ring->kernel_events[i], error);
  for (int i = 0; ok && i < ring->thread_count * MR_STAGING_SLOTS_PER_THREAD; i++)
    {
      MrStagingSlot *slot =
          &ring->slots[i / MR_STAGING_SLOTS_PER_THREAD][i % MR_STAGING_SLOTS_PER_THREAD];

      slot->pixels = (char *) ring->pinned_memory + i * MR_STAGING_SLOT_BYTES;
      ok = create_event (&slot->copy_event, error);
    }
  if (!ok)
    g_clear_pointer (&ring, mr_staging_ring_free);
  return ring;
}

void
mr_staging_ring_free (MrStagingRing *ring)
{
  mr_driver.cuCtxSynchronize ();
  for (int t = 0; t < ring->thread_count; t++)
    for (int s = 0; s < MR_STAGING_SLOTS_PER_THREAD; s++)
      g_clear_pointer (&ring->slots[t][s].copy_event, mr_driver.cuEventDestroy);
  for (int i = 0; i < MR_STAGING_KERNEL_EVENT_COUNT; i++)
    g_clear_pointer (&ring->kernel_events[i], mr_driver.cuEventDestroy);
  g_clear_pointer (&ring->upload_event, mr_driver.cuEventDestroy);
  g_clear_pointer (&ring->download_event, mr_driver.cuEventDestroy);
  g_clear_pointer (&ring->upload_stream, mr_driver.cuStreamDestroy);
  g_clear_pointer (&ring->download_stream, mr_driver.cuStreamDestroy);
  if (ring->pinned_memory)
    {
      memset (ring->pinned_memory, 0, get_pinned_bytes (ring));
      mr_driver.cuMemFreeHost (ring->pinned_memory);
    }
  g_free (ring);
}

gboolean
mr_staging_slot_finish (MrStagingSlot *slot, const MrPixelAccessor *sink, GError **error)
{
  if (!MR_CU (error, cuEventSynchronize, slot->copy_event))
    return FALSE;
  mr_accessor_copy (sink, slot->frame, &slot->pending_download);
  slot->pending_download.rect = (MrRect){ 0 };
  return TRUE;
}

static MrView
get_slot_view (const MrStagingSlot *slot, const MrView *chunk)
{
  return (MrView){ .data = slot->pixels,
                   .row_stride = (int64_t) chunk->rect.width * chunk->pixel_bytes,
                   .rect = chunk->rect,
                   .height = chunk->height };
}

static gboolean
enqueue_copy (const MrStagingSlot *slot, const MrView *from, const MrView *to, bool is_upload,
              CUstream stream, GError **error)
{
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = is_upload ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE,
    .srcHost = from->data,
    .srcDevice = (uintptr_t) from->data,
    .srcPitch = from->row_stride,
    .dstMemoryType = is_upload ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .dstHost = to->data,
    .dstDevice = (uintptr_t) to->data,
    .dstPitch = to->row_stride,
    .WidthInBytes = (is_upload ? from : to)->row_stride,
    .Height = from->rect.height,
  };

  return MR_CU (error, cuMemcpy2DAsync, &copy, stream)
         && MR_CU (error, cuEventRecord, slot->copy_event, stream);
}

gboolean
mr_staging_slot_upload (const MrStagingRing *ring, MrStagingSlot *slot,
                        const MrPixelAccessor *source, const MrTransfer *chunk, GError **error)
{
  const MrView slot_view = get_slot_view (slot, &chunk->view);

  mr_accessor_copy (source, chunk->frame, &slot_view);
  return enqueue_copy (slot, &slot_view, &chunk->view, true, ring->upload_stream, error);
}

gboolean
mr_staging_slot_download (const MrStagingRing *ring, MrStagingSlot *slot, const MrTransfer *chunk,
                          GError **error)
{
  slot->pending_download = get_slot_view (slot, &chunk->view);
  slot->frame = chunk->frame;
  return enqueue_copy (slot, &chunk->view, &slot->pending_download, false, ring->download_stream,
                       error);
}

gboolean
mr_staging_ring_record_kernel_event (const MrStagingRing *ring, CUstream stream, int list_index,
                                     GError **error)
{
  return MR_CU (error, cuEventRecord,
                ring->kernel_events[list_index % MR_STAGING_KERNEL_EVENT_COUNT], stream);
}

gboolean
mr_staging_ring_wait_for_kernels (const MrStagingRing *ring, CUstream stream, int list_index,
                                  GError **error)
{
  return MR_CU (error, cuStreamWaitEvent, stream,
                ring->kernel_events[list_index % MR_STAGING_KERNEL_EVENT_COUNT], 0);
}

static gboolean
add_stream_dependency (CUevent event, CUstream producer, CUstream consumer, GError **error)
{
  return MR_CU (error, cuEventRecord, event, producer)
         && MR_CU (error, cuStreamWaitEvent, consumer, event, 0);
}

gboolean
mr_staging_ring_wait_for_uploads (const MrStagingRing *ring, CUstream stream, GError **error)
{
  return add_stream_dependency (ring->upload_event, ring->upload_stream, stream, error);
}

gboolean
mr_staging_ring_wait_for_downloads (const MrStagingRing *ring, GError **error)
{
  return add_stream_dependency (ring->download_event, ring->download_stream, ring->upload_stream,
                                error);
}
