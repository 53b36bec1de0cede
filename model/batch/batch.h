/* Filters many files, several at a time. */
#pragma once

#include "model/batch/conversion.h"

typedef struct
{
  char *path;  /* of the input */
  char *name;  /* that path from the input directory, in UTF-8 */
  char *cause; /* translated */
} MrBatchFailure;

typedef struct
{
  guint file_count; /* written, existing, failed or not yet finished */
  guint written_count, existing_count;
  guint ignored_count;        /* files that are not images */
  guint earlier_output_count; /* inputs that are named like another input's output */
  GPtrArray *failures;        /* MrBatchFailures, in the order in which they occurred */
  double fraction;            /* of the input bytes that need filtering */
  double seconds_left;        /* negative until it can be estimated */
} MrBatchStatus;

void mr_batch_status_clear (MrBatchStatus *status);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrBatchStatus, mr_batch_status_clear)

/* "Written: 2. Already there: 0. Failed: 1.", with further lines if files were ignored. */
char *mr_batch_format_summary (const MrBatchStatus *status);

/* "12 of 500 files, 3:20 left" */
char *mr_batch_format_progress (const MrBatchStatus *status);

/* All functions are optional, and are called on the thread of mr_batch_run. */
typedef struct
{
  /* Called at the start, at the end, and several times a second between external files. */
  void (*report_progress) (const MrBatchStatus *status, void *user_data);
  void *user_data;

  /* For formats other than JPEG, PNG and TIFF. The first fails unless the format of `path` can be
   * written, and may use that path for a trial. In the second, a codec is NULL for such a format.
   */
  gboolean (*check_external_format) (const char *path, GError **error);
  gboolean (*convert_externally) (const MrConversion *conversion, const MrCodec *input_codec,
                                  const MrCodec *output_codec, GError **error);
} MrBatchCallbacks;

/* Converts every input, continuing after those that fail. An output appears complete or not at all,
 * and never replaces an input. Returns FALSE if the batch cannot start or is cancelled. `status`
 * must be zeroed, and GEGL initialized. */
gboolean mr_batch_run (const MrBatchSettings *settings, const MrBatchCallbacks *callbacks,
                       GCancellable *cancellable, MrBatchStatus *status, GError **error);
