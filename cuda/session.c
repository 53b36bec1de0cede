#include "cuda/session.h"

#include "cuda/bandwidth.h"

gboolean
mr_cuda_session_open (MrCudaSession *session, int ordinal, GError **error)
{
  session->device = mr_cuda_device_open (ordinal, error);
  if (session->device && !mr_cuda_device_measure_bandwidth (session->device, error))
    g_clear_pointer (&session->device, mr_cuda_device_close);
  if (!session->device)
    return FALSE;
  session->graph_cache = mr_graph_cache_new (session->device);
  return TRUE;
}

gboolean
mr_cuda_session_prepare (MrCudaSession *session, int thread_count, GError **error)
{
  if (!mr_cuda_device_make_current (session->device, error))
    return FALSE;
  if (!session->ring)
    session->ring = mr_staging_ring_new (thread_count, error);
  return session->ring != NULL;
}

void
mr_cuda_session_release_memory (MrCudaSession *session)
{
  if (!session->device)
    return;
  mr_cuda_device_make_current (session->device, NULL);
  g_clear_pointer (&session->ring, mr_staging_ring_free);
  mr_cuda_device_release_memory (session->device);
}

void
mr_cuda_session_close (MrCudaSession *session)
{
  mr_cuda_session_release_memory (session);
  g_clear_pointer (&session->graph_cache, mr_graph_cache_free);
  g_clear_pointer (&session->device, mr_cuda_device_close);
}
