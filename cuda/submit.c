#include "cuda/submit.h"

#define MIN_TILES_PER_CHUNK 4

typedef struct
{
  MrTransfer transfer;
  const MrPixelAccessor *source; /* NULL in a download */
  int list_index;
} Chunk;

/* The chunks of one transfer direction, in the order of their command lists. */
typedef struct
{
  GArray *chunks;
  guint next_index;
  int *pending_counts; /* for each command list, the chunks whose transfer is not yet enqueued */
} ChunkQueue;

typedef struct
{
  const MrCudaSession *session;
  const GPtrArray *command_lists;
  int max_in_flight;
  const MrRunContext *context;
  const MrTuning *tuning;

  GMutex mutex; /* guards the remaining fields */
  GCond state_changed;
  ChunkQueue uploads, downloads;
  int launched_count;
  bool is_launching;
  GError *error; /* the first error of any thread */
} Submission;

/* Splits `transfer` into chunks. A chunk is a row of image tiles, or several rows if the image is
 * narrow. A small image gets small chunks, so that several threads share the work. */
static void
add_chunks (ChunkQueue *queue, const MrTransfer *transfer, const MrPixelAccessor *source,
            int list_index, int thread_count)
{
  const MrView *view = &transfer->view;
  const int64_t total_tile_count = (int64_t) mr_ceil_div (view->rect.width, MR_BUFFER_TILE_SIZE)
                                   * mr_ceil_div (view->rect.height, MR_BUFFER_TILE_SIZE);
  const int max_tile_count =
      (int) (MR_STAGING_SLOT_BYTES
             / ((size_t) MR_BUFFER_TILE_SIZE * MR_BUFFER_TILE_SIZE * view->pixel_bytes));
  const int tile_count =
      (int) CLAMP (total_tile_count / thread_count, MIN_TILES_PER_CHUNK, max_tile_count);
  const int column_count = mr_ceil_div (view->rect.width, MR_BUFFER_TILE_SIZE);
  const int chunk_column_count = mr_ceil_div (column_count, mr_ceil_div (column_count, tile_count));
  const MrGrid grid = mr_make_grid (view->rect, chunk_column_count * MR_BUFFER_TILE_SIZE,
                                    tile_count / chunk_column_count * MR_BUFFER_TILE_SIZE);

  for (int i = 0; i < mr_grid_count_tiles (&grid); i++)
    {
      Chunk chunk = { *transfer, source, list_index };

      chunk.transfer.view = mr_view_crop (view, mr_grid_get_tile (&grid, i));
      g_array_append_val (queue->chunks, chunk);
    }
  queue->pending_counts[list_index] += mr_grid_count_tiles (&grid);
}

static const Chunk *
peek_chunk (const ChunkQueue *queue)
{
  return queue->next_index < queue->chunks->len
             ? &g_array_index (queue->chunks, Chunk, queue->next_index)
             : NULL;
}

/* Returns whether the kernels and downloads of the previous user of this list's device memory have
 * all been enqueued. */
static bool
can_reuse_memory (const Submission *submission, int list_index)
{
  const int previous_user = list_index - submission->max_in_flight;

  return previous_user < 0
         || (previous_user < submission->launched_count
             && submission->downloads.pending_counts[previous_user] == 0);
}

/* Makes later uploads wait until the previous user of this list's device memory has finished. */
static gboolean
wait_for_memory (const Submission *submission, int list_index, GError **error)
{
  const MrStagingRing *ring = submission->session->ring;
  const int previous_user = list_index - submission->max_in_flight;

  return previous_user < 0
         || (mr_staging_ring_wait_for_kernels (ring, ring->upload_stream, previous_user, error)
             && mr_staging_ring_wait_for_downloads (ring, error));
}

/* A stream dependency is added only before a command list's first chunk. Adding it earlier would
 * delay the chunks of the preceding list. */
static gboolean
pop_chunk (Submission *submission, ChunkQueue *queue, const Chunk **popped_chunk, GError **error)
{
  const MrStagingRing *ring = submission->session->ring;
  const Chunk *chunk = *popped_chunk = peek_chunk (queue);

  if (queue->next_index++ > 0 && chunk[-1].list_index == chunk->list_index)
    return TRUE;
  return chunk->source ? wait_for_memory (submission, chunk->list_index, error)
                       : mr_staging_ring_wait_for_kernels (ring, ring->download_stream,
                                                           chunk->list_index, error);
}

static bool
can_launch (const Submission *submission, int list_index)
{
  return !submission->is_launching && list_index < (int) submission->command_lists->len
         && submission->uploads.pending_counts[list_index] == 0
         && can_reuse_memory (submission, list_index);
}

/* The caller holds submission->mutex, which is released during each launch. */
static gboolean
launch_ready_lists (Submission *submission, GError **error)
{
  const MrCudaSession *session = submission->session;
  gboolean ok = TRUE;

  while (ok && can_launch (submission, submission->launched_count))
    {
      const int list_index = submission->launched_count;
      const MrCommandList *command_list = submission->command_lists->pdata[list_index];

      ok =
          command_list->input_transfers->len > 0 || wait_for_memory (submission, list_index, error);
      submission->is_launching = true;
      g_mutex_unlock (&submission->mutex);
      ok = ok && mr_staging_ring_wait_for_uploads (session->ring, session->device->stream, error)
           && mr_graph_cache_launch (session->graph_cache, command_list->calls, submission->tuning,
                                     error)
           && mr_staging_ring_record_kernel_event (session->ring, session->device->stream,
                                                   list_index, error);
      g_mutex_lock (&submission->mutex);
      submission->is_launching = !ok;
      submission->launched_count += ok;
      g_cond_broadcast (&submission->state_changed);
    }
  return ok;
}

/* On entry, `chunk` is the chunk that this thread has just enqueued, or NULL. It receives the next
 * one, or NULL when none is left. A thread alternates between uploads and downloads, so that both
 * PCIe directions are in use. */
static gboolean
acquire_next_chunk (Submission *submission, const Chunk **chunk, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&submission->mutex);
  const bool has_uploaded = *chunk && (*chunk)->source;
  ChunkQueue *previous_queue = has_uploaded ? &submission->uploads : &submission->downloads;

  if (*chunk && --previous_queue->pending_counts[(*chunk)->list_index] == 0 && !has_uploaded)
    g_cond_broadcast (&submission->state_changed);
  *chunk = NULL;
  if (!launch_ready_lists (submission, error))
    return FALSE;
  while (!submission->error)
    {
      const Chunk *upload = peek_chunk (&submission->uploads),
                  *download = peek_chunk (&submission->downloads);
      const bool can_upload = upload && can_reuse_memory (submission, upload->list_index);

      if (download && download->list_index < submission->launched_count
          && (has_uploaded || !can_upload))
        return pop_chunk (submission, &submission->downloads, chunk, error);
      if (can_upload)
        return pop_chunk (submission, &submission->uploads, chunk, error);
      if (!upload && !download)
        break;
      g_cond_wait (&submission->state_changed, &submission->mutex);
    }
  return TRUE;
}

static gboolean
transfer_chunks (Submission *submission, MrStagingSlot slots[MR_STAGING_SLOTS_PER_THREAD],
                 GError **error)
{
  const MrStagingRing *ring = submission->session->ring;
  const MrPixelAccessor *sink = &submission->context->sink;
  const Chunk *chunk = NULL;

  for (int slot_index = 0;; slot_index = !slot_index)
    {
      if (!mr_staging_slot_finish (&slots[slot_index], sink, error)
          || !acquire_next_chunk (submission, &chunk, error))
        return FALSE;
      if (!chunk)
        return mr_staging_slot_finish (&slots[!slot_index], sink, error);
      if (!(chunk->source
                ? mr_staging_slot_upload (ring, &slots[slot_index], chunk->source, &chunk->transfer,
                                          error)
                : mr_staging_slot_download (ring, &slots[slot_index], &chunk->transfer, error)))
        return FALSE;
    }
}

static void
run_transfer_thread (int thread_index, int thread_count G_GNUC_UNUSED, void *data)
{
  Submission *submission = data;
  g_autoptr (GError) error = NULL;

  if (mr_cuda_device_make_current (submission->session->device, &error)
      && transfer_chunks (submission, submission->session->ring->slots[thread_index], &error))
    return;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&submission->mutex);
  if (!submission->error)
    submission->error = g_steal_pointer (&error);
  g_cond_broadcast (&submission->state_changed);
}

gboolean
mr_cuda_submit_command_lists (const MrCudaSession *session, const GPtrArray *command_lists,
                              int max_in_flight, const MrRunContext *context,
                              const MrTuning *tuning, GError **error)
{
  const int thread_count = session->ring->thread_count, list_count = (int) command_lists->len;
  g_autoptr (GArray) uploads = g_array_new (FALSE, FALSE, sizeof (Chunk));
  g_autoptr (GArray) downloads = g_array_new (FALSE, FALSE, sizeof (Chunk));
  g_autofree int *pending_counts = g_new0 (int, 2 * list_count);
  Submission submission = { session,
                            command_lists,
                            max_in_flight,
                            context,
                            tuning,
                            .uploads = { uploads, .pending_counts = pending_counts },
                            .downloads = { downloads,
                                           .pending_counts = pending_counts + list_count } };

  for (int i = 0; i < list_count; i++)
    {
      const MrCommandList *command_list = command_lists->pdata[i];

      for (guint f = 0; f < command_list->input_transfers->len; f++)
        {
          const MrTransfer *input_transfer = mr_get_transfer (command_list->input_transfers, f);
          add_chunks (&submission.uploads, input_transfer, &context->sources[input_transfer->pad],
                      i, thread_count);
        }
      for (guint d = 0; d < command_list->output_transfers->len; d++)
        add_chunks (&submission.downloads, mr_get_transfer (command_list->output_transfers, d),
                    NULL, i, thread_count);
    }
  g_mutex_init (&submission.mutex);
  g_cond_init (&submission.state_changed);
  context->threads.distribute (CLAMP ((int) MAX (uploads->len, downloads->len), 1, thread_count),
                               run_transfer_thread, &submission);
  g_cond_clear (&submission.state_changed);
  g_mutex_clear (&submission.mutex);
  if (submission.error)
    g_propagate_error (error, submission.error);
  return !submission.error && mr_cuda_device_synchronize (session->device, error);
}
