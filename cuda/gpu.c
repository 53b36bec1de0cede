/* A device's session is opened on first use or by its worker thread, releases its memory when idle,
 * and is closed after a fault and at exit. */
#include "cuda/gpu.h"

#include <stdlib.h>
#ifdef G_OS_WIN32
#include <corecrt_startup.h>
#endif

#include "core/error.h"
#include "cuda/execute.h"

#define IDLE_TIMEOUT (5 * G_TIME_SPAN_SECOND)

/* Long enough that a faulty device does not slow every run, yet one that recovers is used again. */
static _Atomic GTimeSpan retry_interval = G_TIME_SPAN_MINUTE;

struct MrGpu
{
  int ordinal;
  MrGpu *next; /* in the registry; constant */

  /* Held for as long as the driver is in use. */
  GMutex session_mutex;
  MrCudaSession session;
  GError *last_error;
  bool is_unreported;
  bool has_exit_handler;

  /* Held only briefly. A thread that holds it must not lock session_mutex. */
  GMutex state_mutex;
  GCond state_changed;
  MrBackendState state;
  gint64 state_time; /* the monotonic time of the last use or failure */
  MrGpuProperties properties;
  int requested_thread_count; /* of a pending mr_gpu_initialize_async; 0 if there is none */
  GThread *worker_thread;
  bool is_exiting;
  bool is_unusable; /* the failure is permanent */
};

/* Instances are only ever prepended, so the list can be traversed without the mutex. No other mutex
 * is locked while this one is held. */
static struct
{
  GMutex mutex;
  MrGpu *first;
  bool is_exiting;
} registry;

MrGpu *
mr_gpu_get (int ordinal)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry.mutex);

  for (MrGpu *gpu = registry.first; gpu; gpu = gpu->next)
    if (gpu->ordinal == ordinal)
      return gpu;

  MrGpu *gpu = g_new0 (MrGpu, 1);
  gpu->ordinal = ordinal;
  gpu->next = registry.first;
  gpu->properties = mr_gpu_properties_get_default ();
  gpu->is_exiting = registry.is_exiting;
  g_mutex_init (&gpu->session_mutex);
  g_mutex_init (&gpu->state_mutex);
  g_cond_init (&gpu->state_changed);
  registry.first = gpu;
  return gpu;
}

static MrGpu *
get_first_gpu (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&registry.mutex);

  return registry.first;
}

/* The caller holds session_mutex. */
static void
set_state (MrGpu *gpu, MrBackendState state)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->state_mutex);

  gpu->state = state;
  gpu->state_time = g_get_monotonic_time ();
  gpu->is_unusable = g_error_matches (gpu->last_error, MR_ERROR, MR_ERROR_GPU_UNUSABLE);
  if (gpu->session.device)
    gpu->properties = gpu->session.device->properties;
  g_cond_signal (&gpu->state_changed);
}

MrBackendState
mr_gpu_get_state (MrGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->state_mutex);
  const bool can_retry = gpu->state == MR_BACKEND_FAILED && !gpu->is_unusable
                         && g_get_monotonic_time () > gpu->state_time + retry_interval;

  return can_retry ? MR_BACKEND_UNINITIALIZED : gpu->state;
}

void
mr_gpu_set_retry_interval (GTimeSpan interval)
{
  retry_interval = interval;
}

MrGpuProperties
mr_gpu_get_properties (MrGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->state_mutex);

  return gpu->properties;
}

static void
stop_worker (MrGpu *gpu)
{
  g_mutex_lock (&gpu->state_mutex);
  GThread *worker_thread = g_steal_pointer (&gpu->worker_thread);
  gpu->is_exiting = true;
  g_cond_signal (&gpu->state_changed);
  g_mutex_unlock (&gpu->state_mutex);
  if (worker_thread)
    g_thread_join (worker_thread);
}

/* It may be registered, and so run, several times. */
static void
close_at_exit (void)
{
  g_mutex_lock (&registry.mutex);
  registry.is_exiting = true;
  g_mutex_unlock (&registry.mutex);
  for (MrGpu *gpu = get_first_gpu (); gpu; gpu = gpu->next)
    stop_worker (gpu);
  mr_gpu_close_all ();
}

/* In a DLL, atexit defers the handler until the DLL is detached. By then Windows has terminated the
 * worker thread and detached the driver. _crt_atexit adds it to the program's own handlers. */
static bool
register_exit_handler (void)
{
#ifdef G_OS_WIN32
  return _crt_atexit (close_at_exit) == 0;
#else
  return atexit (close_at_exit) == 0;
#endif
}

static void start_worker (MrGpu *gpu);

/* The caller holds session_mutex. */
static gboolean
ensure_session (MrGpu *gpu, GError **error)
{
  if (gpu->session.device)
    return TRUE;
  if (!mr_driver_open (error))
    return FALSE;
  /* Exit handlers run in reverse order, and this one must run before the driver's own. */
  if (!gpu->has_exit_handler)
    gpu->has_exit_handler = register_exit_handler ();
  if (!mr_cuda_session_open (&gpu->session, gpu->ordinal, error))
    return FALSE;
  start_worker (gpu);
  return TRUE;
}

/* Takes ownership of `error`, which is NULL after a success. The caller holds session_mutex. */
static void
record_result (MrGpu *gpu, GError *error)
{
  if (error)
    {
      gpu->is_unreported = gpu->is_unreported || !gpu->last_error
                           || !g_str_equal (gpu->last_error->message, error->message);
      /* The session stays open after MR_ERROR_MEMORY, because the next image may fit. */
      if (error->code != MR_ERROR_MEMORY)
        mr_cuda_session_close (&gpu->session);
    }
  g_clear_error (&gpu->last_error);
  gpu->last_error = error;
  set_state (gpu, !gpu->session.device ? MR_BACKEND_FAILED
                  : gpu->session.ring  ? MR_BACKEND_READY
                                       : MR_BACKEND_IDLE);
}

static void
initialize_session (MrGpu *gpu, int thread_count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->session_mutex);
  GError *error = NULL;

  if (ensure_session (gpu, &error))
    mr_cuda_session_prepare (&gpu->session, thread_count, &error);
  record_result (gpu, error);
}

static void
release_memory_if_idle (MrGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->session_mutex);

  /* A run may have used the device while this thread waited for session_mutex. */
  g_mutex_lock (&gpu->state_mutex);
  const bool is_idle =
      gpu->state == MR_BACKEND_READY && g_get_monotonic_time () >= gpu->state_time + IDLE_TIMEOUT;
  g_mutex_unlock (&gpu->state_mutex);
  if (is_idle)
    {
      set_state (gpu, MR_BACKEND_IDLE);
      mr_cuda_session_release_memory (&gpu->session);
    }
}

/* Serves mr_gpu_initialize_async requests and the idle timeout until the process exits. */
static void *
run_worker (void *data)
{
  MrGpu *gpu = data;

  g_mutex_lock (&gpu->state_mutex);
  while (!gpu->is_exiting)
    {
      const int thread_count = gpu->requested_thread_count;

      if (thread_count == 0 && gpu->state != MR_BACKEND_READY)
        g_cond_wait (&gpu->state_changed, &gpu->state_mutex);
      else if (thread_count > 0
               || !g_cond_wait_until (&gpu->state_changed, &gpu->state_mutex,
                                      gpu->state_time + IDLE_TIMEOUT))
        {
          /* Subtracting preserves a request that arrived during the timed wait. */
          gpu->requested_thread_count -= thread_count;
          g_mutex_unlock (&gpu->state_mutex);
          if (thread_count > 0)
            initialize_session (gpu, thread_count);
          else
            release_memory_if_idle (gpu);
          g_mutex_lock (&gpu->state_mutex);
        }
    }
  g_mutex_unlock (&gpu->state_mutex);
  return NULL;
}

static void
start_worker (MrGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->state_mutex);

  /* Without the exit handler, the driver could be torn down while the thread is calling it. */
  if (!gpu->worker_thread && !gpu->is_exiting && register_exit_handler ())
    gpu->worker_thread = g_thread_new ("multires-gpu", run_worker, gpu);
}

void
mr_gpu_initialize_async (MrGpu *gpu, int thread_count)
{
  start_worker (gpu);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->state_mutex);
  gpu->state = MR_BACKEND_STARTING;
  gpu->requested_thread_count = thread_count;
  g_cond_signal (&gpu->state_changed);
}

/* Locks and opens the session, and runs `plan` unless it is NULL. */
static gboolean
run_locked (MrGpu *gpu, const MrPlan *plan, MrRect region, const MrRunContext *context,
            const MrRunOptions *options, MrGpuInfo *info, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->session_mutex);

  if (mr_gpu_get_state (gpu) != MR_BACKEND_FAILED)
    {
      GError *run_error = NULL;

      if (ensure_session (gpu, &run_error) && plan)
        mr_cuda_execute_plan (&gpu->session, plan, region, context, options, &run_error);
      record_result (gpu, run_error);
    }
  if (gpu->last_error)
    {
      info->properties = mr_gpu_get_properties (gpu);
      info->device.is_unreported = gpu->is_unreported;
      gpu->is_unreported = false;
      g_propagate_error (error, g_error_copy (gpu->last_error));
      return FALSE;
    }

  const MrCudaDevice *device = gpu->session.device;
  *info = (MrGpuInfo){ { .driver_version = device->driver_version },
                       device->properties,
                       device->total_bytes };
  g_strlcpy (info->device.name, device->properties.name, sizeof info->device.name);
  return TRUE;
}

gboolean
mr_gpu_open (MrGpu *gpu, MrGpuInfo *info, GError **error)
{
  return run_locked (gpu, NULL, (MrRect){ 0 }, NULL, NULL, info, error);
}

gboolean
mr_gpu_run (MrGpu *gpu, const MrPlan *plan, MrRect region, const MrRunContext *context,
            const MrRunOptions *options, MrGpuInfo *info, GError **error)
{
  return run_locked (gpu, plan, region, context, options, info, error);
}

void
mr_gpu_close_all (void)
{
  for (MrGpu *gpu = get_first_gpu (); gpu; gpu = gpu->next)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->session_mutex);

      mr_cuda_session_close (&gpu->session);
      g_clear_error (&gpu->last_error);
      gpu->is_unreported = false;
      set_state (gpu, MR_BACKEND_UNINITIALIZED);
    }
}
