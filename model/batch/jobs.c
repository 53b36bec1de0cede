#include "model/batch/jobs.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/batch/codec.h"

static void
free_job (void *data)
{
  MrBatchJob *job = data;

  g_free (job->output_path);
  g_free (job->claimed_output_id);
  g_free (job);
}

/* Of a camera's raw file and JPEG, the JPEG goes first. */
static void
link_job (GHashTable *first_jobs, MrBatchJob *job)
{
  g_autofree char *display_name = g_filename_display_name (job->output_path);
  g_autofree char *key = g_utf8_casefold (display_name, -1);
  const gboolean is_native = mr_codec_find_by_extension (job->input->path) != NULL;

  job->next = g_hash_table_lookup (first_jobs, key);
  while (job->next && (!is_native || mr_codec_find_by_extension (job->next->input->path)))
    {
      job->previous = job->next;
      job->next = job->next->next;
    }
  if (job->next)
    job->next->previous = job;
  if (job->previous)
    job->previous->next = job;
  else
    g_hash_table_insert (first_jobs, g_steal_pointer (&key), job);
}

GPtrArray *
mr_batch_create_jobs (const MrBatchSettings *settings, const GPtrArray *inputs,
                      guint *earlier_output_count)
{
  g_autoptr (GPtrArray) candidates = g_ptr_array_new ();
  g_autoptr (GHashTable) input_ids = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) input_paths = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) output_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) first_jobs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *jobs = g_ptr_array_new_with_free_func (free_job);

  for (guint i = 0; i < inputs->len; i++)
    if (((MrBatchInput *) inputs->pdata[i])->file_id)
      g_hash_table_add (input_ids, ((MrBatchInput *) inputs->pdata[i])->file_id);
  for (guint i = 0; i < inputs->len; i++)
    {
      MrBatchJob job = { .input = inputs->pdata[i] };

      if (!g_hash_table_add (input_paths, job.input->path))
        continue;
      job.output_path = mr_batch_get_output_path (settings, job.input->relative_path);

      g_autofree char *output_id = mr_query_file_id (job.output_path);

      job.output_exists = output_id != NULL;
      job.output_is_input = output_id && g_hash_table_contains (input_ids, output_id);
      if (job.output_is_input && *settings->suffix
          && g_strcmp0 (output_id, job.input->file_id) != 0)
        {
          /* An earlier run wrote it beside its input. It is still never replaced. */
          job.output_is_input = FALSE;
          job.output_is_earlier_output = TRUE;
          g_hash_table_add (output_ids, g_steal_pointer (&output_id));
        }
      g_ptr_array_add (candidates, g_memdup2 (&job, sizeof job));
    }
  *earlier_output_count = 0;
  for (guint i = 0; i < candidates->len; i++)
    {
      MrBatchJob *job = candidates->pdata[i];

      if (job->input->file_id && g_hash_table_contains (output_ids, job->input->file_id))
        {
          (*earlier_output_count)++;
          free_job (job);
        }
      else
        {
          link_job (first_jobs, job);
          g_ptr_array_add (jobs, job);
        }
    }
  return jobs;
}

gboolean
mr_batch_job_check (const MrBatchJob *job, gboolean overwrites, gboolean *is_complete,
                    GError **error)
{
  g_autofree char *output_id = job->previous ? mr_query_file_id (job->output_path) : NULL;

  if (job->output_is_earlier_output && overwrites)
    {
      g_autofree char *name = g_filename_display_name (job->output_path);

      g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                   _ ("“%s” is among the inputs, so it is not replaced. If it is an earlier "
                      "output, delete it first"),
                   name);
      return FALSE;
    }
  if (job->output_is_input)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING,
                           _ ("The output would replace an input. Choose another output directory "
                              "or suffix"));
      return FALSE;
    }
  for (const MrBatchJob *earlier = job->previous; output_id && earlier; earlier = earlier->previous)
    if (g_strcmp0 (earlier->claimed_output_id, output_id) == 0)
      {
        g_autofree char *name = g_filename_display_name (earlier->input->path);

        g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                     _ ("The output would have the same name as that of “%s”"), name);
        return FALSE;
      }
  if (job->output_exists && g_file_test (job->output_path, G_FILE_TEST_IS_DIR))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                           _ ("A directory has the output’s name"));
      return FALSE;
    }
  *is_complete = job->output_exists && !overwrites;
  return TRUE;
}
