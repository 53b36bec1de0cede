/* The mock driver's streams, copies and events. */
#include "tests/mock-driver/internal.h"

/* An operation runs only when something waits for it, so a missing wait gives wrong output. */
struct CUstream_st
{
  GQueue pending; /* StreamOperation */
  int enqueued_count;
  double elapsed_seconds; /* simulated; only linear copies take time */
};

typedef struct
{
  void (*run) (const void *data);
  max_align_t data[];
} StreamOperation;

/* One mutex guards all streams, because any stream can wait for another. */
static GMutex mutex;

struct CUevent_st
{
  CUstream stream;
  int position;           /* the stream's enqueued_count when the event was recorded */
  double elapsed_seconds; /* and its elapsed_seconds */
};

CUresult
cuStreamCreate (CUstream *stream, unsigned flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  *stream = object_new (sizeof **stream);
  return CUDA_SUCCESS;
}

CUresult
cuStreamDestroy (CUstream stream)
{
  g_queue_clear_full (&stream->pending, g_free);
  return object_free (stream);
}

void
enqueue_operation (CUstream stream, void (*run) (const void *data), const void *data, size_t size)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  StreamOperation *operation = g_malloc (sizeof (StreamOperation) + size);

  operation->run = run;
  memcpy (operation->data, data, size);
  g_queue_push_tail (&stream->pending, operation);
  stream->enqueued_count++;
}

static void
run_until_event (const void *data)
{
  const struct CUevent_st *event = data;
  CUstream stream = event->stream;

  while (stream
         && stream->enqueued_count - (int) stream->pending.length
                < MIN (event->position, stream->enqueued_count))
    {
      g_autofree StreamOperation *operation = g_queue_pop_head (&stream->pending);

      operation->run (operation->data);
    }
}

static void
run_copy (const void *data)
{
  const CUDA_MEMCPY2D *copy = data;
  const char *from = copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost
                                                               : get_host_pointer (copy->srcDevice);
  char *to = copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost
                                                       : get_host_pointer (copy->dstDevice);

  for (size_t y = 0; y < copy->Height; y++)
    memcpy (to + y * copy->dstPitch, from + y * copy->srcPitch, copy->WidthInBytes);
}

CUresult
cuMemcpy2DAsync (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  RETURN_IF_FAILURE_INJECTED ();
  enqueue_operation (stream, run_copy, copy, sizeof *copy);
  return CUDA_SUCCESS;
}

/* Linear copies serve only to measure the bandwidth, so they move no data. */
static CUresult
simulate_linear_copy (size_t bytes, CUstream stream)
{
  stream->elapsed_seconds += (double) bytes / MOCK_TRANSFER_BANDWIDTH;
  return count_call ();
}

CUresult
cuMemcpyHtoDAsync (CUdeviceptr destination, const void *source, size_t bytes, CUstream stream)
{
  return simulate_linear_copy (bytes, stream);
}

CUresult
cuMemcpyDtoHAsync (void *destination, CUdeviceptr source, size_t bytes, CUstream stream)
{
  return simulate_linear_copy (bytes, stream);
}

CUresult
cuStreamSynchronize (CUstream stream)
{
  return cuEventSynchronize (&(struct CUevent_st){ stream, G_MAXINT, 0 });
}

CUresult
cuEventRecord (CUevent event, CUstream stream)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  *event = (struct CUevent_st){ stream, stream->enqueued_count, stream->elapsed_seconds };
  return count_call ();
}

CUresult
cuEventSynchronize (CUevent event)
{
  RETURN_IF_FAILURE_INJECTED ();
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  run_until_event (event);
  return CUDA_SUCCESS;
}

CUresult
cuStreamWaitEvent (CUstream stream, CUevent event, unsigned flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  enqueue_operation (stream, run_until_event, event, sizeof *event);
  return CUDA_SUCCESS;
}

CUresult
cuEventCreate (CUevent *event, unsigned flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  *event = object_new (sizeof **event);
  return CUDA_SUCCESS;
}

CUresult
cuEventDestroy (CUevent event)
{
  return object_free (event);
}

CUresult
cuEventElapsedTime (float *milliseconds, CUevent start, CUevent end)
{
  *milliseconds = (float) (1e3 * (end->elapsed_seconds - start->elapsed_seconds));
  return count_call ();
}
