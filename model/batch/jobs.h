/* Decides what happens to each input of a batch before any is filtered. */
#pragma once

#include "model/batch/inputs.h"

typedef struct MrBatchJob MrBatchJob;

struct MrBatchJob
{
  const MrBatchInput *input;
  char *output_path;
  gboolean output_exists, output_is_input;
  gboolean output_is_earlier_output; /* it is listed as an input, but has the suffix */

  /* The jobs whose outputs have the same name, ignoring case, form a list and run in its order. */
  MrBatchJob *previous, *next;
  char *claimed_output_id; /* set once the job has written or found its output */
};

/* Returns an MrBatchJob for each input, except repeated ones and the outputs of other inputs.
 * earlier_output_count gets the number of the latter. */
GPtrArray *mr_batch_create_jobs (const MrBatchSettings *settings, const GPtrArray *inputs,
                                 guint *earlier_output_count);

/* Fails if the output is an input, or belongs to an earlier job. Otherwise sets is_complete to
 * whether the output is to be left as it is. Call it after the previous job has finished. */
gboolean mr_batch_job_check (const MrBatchJob *job, gboolean overwrites, gboolean *is_complete,
                             GError **error);
