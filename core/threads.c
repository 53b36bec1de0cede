#include "core/threads.h"

#include <glib.h>

typedef struct
{
  MrItemFunc func;
  void *data;
  int item_count;
  int next_item_index;
} ParallelLoop;

static void
process_items (int worker_index, int worker_count G_GNUC_UNUSED, void *data)
{
  ParallelLoop *loop = data;

  for (int item; (item = g_atomic_int_add (&loop->next_item_index, 1)) < loop->item_count;)
    loop->func (item, worker_index, loop->data);
}

void
mr_parallel_for (const MrThreads *threads, int max_worker_count, int item_count, MrItemFunc func,
                 void *data)
{
  ParallelLoop loop = { func, data, item_count, 0 };

  if (item_count > 0)
    threads->distribute (MIN (MIN (max_worker_count, threads->count), item_count), process_items,
                         &loop);
}
