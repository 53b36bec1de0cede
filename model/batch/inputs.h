/* Finds the files of a batch. */
#pragma once

#include "model/batch/settings.h"

typedef struct
{
  char *path;
  char *relative_path; /* from the input directory; the output mirrors it */
  char *file_id;       /* equal for links and other spellings of one path; may be NULL */
  goffset size;
} MrBatchInput;

/* Returns the MrBatchInputs that settings->inputs name, each directory's sorted by name. Finding
 * none is an error. ignored_count, which may be NULL, gets the number of files in directories that
 * are not images. */
GPtrArray *mr_batch_list_inputs (const MrBatchSettings *settings, guint *ignored_count,
                                 GError **error);

/* NULL if there is no such file. */
char *mr_query_file_id (const char *path);
