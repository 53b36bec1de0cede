/* The caller's thread pool, and a parallel loop that runs on it. */
#pragma once

typedef void (*MrThreadFunc) (int thread_index, int thread_count, void *data);

typedef struct
{
  int count;
  /* Calls `func` on at most `max_thread_count` threads, including the calling thread, and waits
   * for all of them. */
  void (*distribute) (int max_thread_count, MrThreadFunc func, void *data);
} MrThreads;

typedef void (*MrItemFunc) (int item_index, int worker_index, void *data);

/* Calls `func` for each item from 0 to `item_count` - 1 on at most `max_worker_count` threads, and
 * waits for them. Items are assigned in order, each to the next thread that becomes idle. */
void mr_parallel_for (const MrThreads *threads, int max_worker_count, int item_count,
                      MrItemFunc func, void *data);
