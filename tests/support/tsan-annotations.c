/* GLib's locks are futexes and GEGL joins its threads with an atomic counter, all in code that
 * ThreadSanitizer does not instrument. The functions here interpose those of the libraries, call
 * the real ones, and annotate exactly the happens-before order that each one guarantees. */
#define _GNU_SOURCE /* for RTLD_NEXT */

#include <dlfcn.h>
#include <gegl.h>
#include <sanitizer/tsan_interface.h>

#define REAL(function)                                                                             \
  __extension__({                                                                                  \
    static void *cached_address;                                                                   \
    void *address = __atomic_load_n (&cached_address, __ATOMIC_RELAXED);                           \
                                                                                                   \
    if (!address)                                                                                  \
      __atomic_store_n (&cached_address, address = dlsym (RTLD_NEXT, #function),                   \
                        __ATOMIC_RELAXED);                                                         \
    (__typeof__ (function) *) address;                                                             \
  })

void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

gboolean
g_mutex_trylock (GMutex *mutex)
{
  const gboolean locked = REAL (g_mutex_trylock) (mutex);

  if (locked)
    __tsan_acquire (mutex);
  return locked;
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  __tsan_release (mutex);
  const gboolean signaled = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signaled;
}

typedef struct
{
  GeglParallelDistributeFunc func;
  void *data;
} DistributedCall;

static void
run_distributed_call (int index, int thread_count, void *data)
{
  DistributedCall *call = data;

  call->func (index, thread_count, call->data);
  __tsan_release (call);
}

void
gegl_parallel_distribute (int max_thread_count, GeglParallelDistributeFunc func, void *data)
{
  DistributedCall call = { func, data };

  REAL (gegl_parallel_distribute) (max_thread_count, run_distributed_call, &call);
  __tsan_acquire (&call);
}

/* GEGL also recycles tiles between threads with atomics, so its writes to tiles would be reported
 * as races. They are ignored, and only its accesses to the caller's memory are annotated. */
void AnnotateIgnoreWritesBegin (const char *file, int line);
void AnnotateIgnoreWritesEnd (const char *file, int line);
void __tsan_read_range (void *address, unsigned long size);
void __tsan_write_range (void *address, unsigned long size);

static void
annotate_rows (void (*annotate_range) (void *, unsigned long), const GeglRectangle *rect,
               const Babl *format, const void *pixels, int row_stride)
{
  const size_t row_bytes = (size_t) rect->width * babl_format_get_bytes_per_pixel (format);

  for (size_t y = 0; y < (size_t) rect->height; y++)
    annotate_range ((char *) pixels + y * (row_stride ? (size_t) row_stride : row_bytes),
                    row_bytes);
}

void
gegl_buffer_get (GeglBuffer *buffer, const GeglRectangle *rect, double scale, const Babl *format,
                 void *pixels, int row_stride, GeglAbyssPolicy abyss)
{
  AnnotateIgnoreWritesBegin (__FILE__, __LINE__);
  REAL (gegl_buffer_get) (buffer, rect, scale, format, pixels, row_stride, abyss);
  AnnotateIgnoreWritesEnd (__FILE__, __LINE__);
  if (rect && format)
    annotate_rows (__tsan_write_range, rect, format, pixels, row_stride);
}

void
gegl_buffer_set (GeglBuffer *buffer, const GeglRectangle *rect, int level, const Babl *format,
                 const void *pixels, int row_stride)
{
  if (rect && format)
    annotate_rows (__tsan_read_range, rect, format, pixels, row_stride);
  AnnotateIgnoreWritesBegin (__FILE__, __LINE__);
  REAL (gegl_buffer_set) (buffer, rect, level, format, pixels, row_stride);
  AnnotateIgnoreWritesEnd (__FILE__, __LINE__);
}
