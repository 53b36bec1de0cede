/* Worker threads each take one file through decoding, filtering and encoding. The calling thread
 * counts their results, and converts the files that need an external codec. */
#include "model/batch/batch.h"

#include <glib/gi18n-lib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/error.h"
#include "engine/preferences.h"
#include "model/batch/draft.h"
#include "model/batch/jobs.h"
#include "model/chain.h"
#include "ops/bridge/accessors.h"

#define PROGRESS_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define MMAP_THRESHOLD (1 << 20)

typedef enum
{
  TASK_WRITTEN,
  TASK_EXISTING,
  TASK_FAILED,
  TASK_EXTERNAL /* the calling thread must convert it */
} TaskResult;

typedef struct
{
  MrBatchJob *job;
  const MrCodec *input_codec, *output_codec;
  TaskResult result;
  GError *error;
} Task;

typedef struct
{
  MrConversion conversion; /* without paths */
  const MrBatchCallbacks *callbacks;
  MrBatchStatus *status;
  GThreadPool *workers;
  GAsyncQueue *finished_tasks;
  GQueue external_tasks;
  guint unfinished_count;
  double total_bytes, finished_bytes;
  gint64 start_time;
} Batch;

static void
free_failure (void *data)
{
  MrBatchFailure *failure = data;

  g_free (failure->path);
  g_free (failure->name);
  g_free (failure->cause);
  g_free (failure);
}

static gboolean
check_external_format (const MrBatchCallbacks *callbacks, const char *path, GError **error)
{
  g_autofree char *extension = mr_path_get_extension (path);

  if (callbacks->check_external_format)
    return callbacks->check_external_format (path, error);
  g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
               _ ("Writing “%s” files needs GIMP. Choose the format jpg, png or tif, or run the "
                  "batch in GIMP"),
               extension);
  return FALSE;
}

static gboolean
convert_to_draft (const Batch *batch, const Task *task, const char *draft_path, GError **error)
{
  const MrBatchCallbacks *callbacks = batch->callbacks;
  g_autofree char *input_path = mr_make_absolute_path (task->job->input->path);
  g_auto (MrImageFile) input = { .codec = task->input_codec };
  MrConversion conversion = batch->conversion;

  conversion.input_path = input_path;
  conversion.output_path = draft_path;
  if (task->input_codec && task->output_codec)
    return mr_convert_file (&conversion, &input, task->output_codec, error);
  return (task->output_codec || check_external_format (callbacks, draft_path, error))
         && callbacks->convert_externally (&conversion, task->input_codec, task->output_codec,
                                           error);
}

static TaskResult
write_output (const Batch *batch, Task *task)
{
  if (g_cancellable_set_error_if_cancelled (batch->conversion.cancellable, &task->error))
    return TASK_FAILED;

  g_autoptr (MrDraft) draft = mr_draft_new (task->job->output_path, &task->error);

  return draft && convert_to_draft (batch, task, mr_draft_get_path (draft), &task->error)
                 && mr_draft_publish (draft, batch->conversion.settings->overwrites, &task->error)
             ? TASK_WRITTEN
             : TASK_FAILED;
}

static TaskResult
run_task (const Batch *batch, Task *task)
{
  const MrBatchJob *job = task->job;
  g_autofree char *extension = mr_path_get_extension (job->output_path);
  gboolean is_complete = FALSE;

  if (g_cancellable_set_error_if_cancelled (batch->conversion.cancellable, &task->error)
      || !mr_batch_job_check (job, batch->conversion.settings->overwrites, &is_complete,
                              &task->error))
    return TASK_FAILED;
  if (is_complete)
    return TASK_EXISTING;
  if (!mr_codec_detect (job->input->path, &task->input_codec, &task->error))
    return TASK_FAILED;
  task->output_codec = *extension || task->input_codec == &mr_radiance_codec
                           ? mr_codec_find_by_extension (job->output_path)
                           : task->input_codec;
  if (!task->input_codec && !batch->callbacks->convert_externally)
    {
      g_set_error_literal (&task->error, MR_ERROR, MR_ERROR_CONTENT,
                           _ ("The file is not JPEG, PNG or TIFF. Other formats need the batch in "
                              "GIMP"));
      return TASK_FAILED;
    }
  return task->input_codec && task->output_codec ? write_output (batch, task) : TASK_EXTERNAL;
}

static void
run_worker (void *data, void *user_data)
{
  const Batch *batch = user_data;
  Task *task = data;

  task->result = run_task (batch, task);
  g_async_queue_push (batch->finished_tasks, task);
}

static void
submit_job (Batch *batch, MrBatchJob *job)
{
  Task *task = g_new0 (Task, 1);

  task->job = job;
  batch->unfinished_count++;
  g_thread_pool_push (batch->workers, task, NULL);
}

/* The job's share of the work. */
static double
get_job_weight (const Batch *batch, const MrBatchJob *job)
{
  return job->output_exists && !batch->conversion.settings->overwrites
             ? 0
             : (double) job->input->size + 1;
}

static void
finish_task (Batch *batch, Task *task)
{
  MrBatchStatus *status = batch->status;
  MrBatchJob *job = task->job;

  status->written_count += task->result == TASK_WRITTEN;
  status->existing_count += task->result == TASK_EXISTING;
  if (task->result == TASK_FAILED
      && !g_error_matches (task->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      const MrBatchFailure failure = { g_strdup (job->input->path),
                                       g_filename_display_name (job->input->relative_path),
                                       g_utf8_make_valid (task->error->message, -1) };

      g_ptr_array_add (status->failures, g_memdup2 (&failure, sizeof failure));
    }
  if (job->next)
    {
      job->claimed_output_id =
          task->result == TASK_FAILED ? NULL : mr_query_file_id (job->output_path);
      submit_job (batch, job->next);
    }
  batch->finished_bytes += get_job_weight (batch, job);
  batch->unfinished_count--;
  g_clear_error (&task->error);
  g_free (task);
}

static void
report_progress (const Batch *batch, gint64 last_finish_time)
{
  MrBatchStatus *status = batch->status;
  const double elapsed = (double) (g_get_monotonic_time () - batch->start_time) / G_USEC_PER_SEC;
  const double measured = (double) (last_finish_time - batch->start_time) / G_USEC_PER_SEC;

  status->fraction = batch->total_bytes > 0 ? batch->finished_bytes / batch->total_bytes : 1;
  status->seconds_left =
      status->written_count > 0 ? MAX (measured / status->fraction - elapsed, 0) : -1;
  if (batch->callbacks->report_progress)
    batch->callbacks->report_progress (status, batch->callbacks->user_data);
}

static void
collect_results (Batch *batch)
{
  gint64 last_finish_time = batch->start_time;
  gint64 last_report_time = batch->start_time;

  report_progress (batch, last_finish_time);
  while (batch->unfinished_count > 0)
    {
      /* An external codec uses babl without the babl lock, so it runs only while no worker does. */
      const gboolean are_workers_idle = batch->unfinished_count == batch->external_tasks.length;
      Task *task = are_workers_idle
                       ? g_queue_pop_head (&batch->external_tasks)
                       : g_async_queue_timeout_pop (batch->finished_tasks, PROGRESS_INTERVAL);

      if (are_workers_idle)
        task->result = write_output (batch, task);
      else if (task && task->result == TASK_EXTERNAL)
        {
          g_queue_push_tail (&batch->external_tasks, task);
          continue;
        }
      if (task)
        {
          finish_task (batch, task);
          last_finish_time = g_get_monotonic_time ();
        }
      if (batch->unfinished_count == 0
          || g_get_monotonic_time () >= last_report_time + PROGRESS_INTERVAL)
        {
          report_progress (batch, last_finish_time);
          last_report_time = g_get_monotonic_time ();
        }
    }
}

/* GEGL's tile cache defaults to the available memory. The other half is for the filters. */
static size_t
get_memory_limit (void)
{
  MrPreferences preferences;

  mr_preferences_load (&preferences, NULL);
  return preferences.budget_bytes > 0 ? preferences.budget_bytes : mr_get_gegl_cache_size () / 2;
}

static void
run_jobs (Batch *batch, const GPtrArray *jobs)
{
  g_autoptr (MrMemoryBudget) budget = mr_memory_budget_new (get_memory_limit ());
  g_autoptr (MrPageFilter) filter = mr_page_filter_new (batch->conversion.chain);
  g_autoptr (GAsyncQueue) finished_tasks = g_async_queue_new ();

#ifdef __GLIBC__
  /* By default glibc raises this to 32 MiB. Each thread's arena then keeps the freed planes of
   * small images, and the process grows with their fragmentation. */
  mallopt (M_MMAP_THRESHOLD, MMAP_THRESHOLD);
#endif
  for (guint i = 0; i < jobs->len; i++)
    {
      batch->total_bytes += get_job_weight (batch, jobs->pdata[i]);
      batch->conversion.file_count += get_job_weight (batch, jobs->pdata[i]) > 0;
    }
  batch->conversion.budget = budget;
  batch->conversion.filter = filter;
  batch->finished_tasks = finished_tasks;
  batch->start_time = g_get_monotonic_time ();
  batch->status->file_count = jobs->len;
  /* One more than the cores, since a worker also waits for the disk. */
  batch->workers =
      g_thread_pool_new (run_worker, batch, mr_get_gegl_threads ().count + 1, FALSE, NULL);
  for (guint i = 0; i < jobs->len; i++)
    if (!((MrBatchJob *) jobs->pdata[i])->previous)
      submit_job (batch, jobs->pdata[i]);
  collect_results (batch);
  g_thread_pool_free (batch->workers, FALSE, TRUE);
}

static gboolean
check_output_format (const MrBatchSettings *settings, const MrBatchCallbacks *callbacks,
                     GError **error)
{
  g_autofree char *path = mr_batch_get_output_path (settings, ".multires-trial");

  if (!*settings->format || mr_codec_find_by_extension (path))
    return TRUE;
  if (!callbacks->check_external_format)
    return check_external_format (callbacks, path, error);

  g_autoptr (MrDraft) draft = mr_draft_new (path, error);

  return draft && check_external_format (callbacks, mr_draft_get_path (draft), error);
}

gboolean
mr_batch_run (const MrBatchSettings *settings, const MrBatchCallbacks *callbacks,
              GCancellable *cancellable, MrBatchStatus *status, GError **error)
{
  g_autoptr (GPtrArray) chain = NULL;
  g_autoptr (GPtrArray) inputs = NULL;

  status->failures = g_ptr_array_new_with_free_func (free_failure);
  if (!mr_batch_settings_check (settings, error))
    return FALSE;
  if (!(chain = mr_chain_parse (settings->filters, error)))
    g_prefix_error (error, "filters: ");
  else if (!(inputs = mr_batch_list_inputs (settings, &status->ignored_count, error)))
    g_prefix_error (error, "input: ");
  else if (!check_output_format (settings, callbacks, error))
    g_prefix_error (error, "format: ");
  else if (!mr_create_directory (settings->output_directory, error))
    g_prefix_error (error, "output: ");
  else
    {
      g_autoptr (GPtrArray) jobs =
          mr_batch_create_jobs (settings, inputs, &status->earlier_output_count);
      Batch batch = { .conversion = { settings, chain, .cancellable = cancellable },
                      .callbacks = callbacks,
                      .status = status };

      run_jobs (&batch, jobs);
      return !g_cancellable_set_error_if_cancelled (cancellable, error);
    }
  return FALSE;
}
