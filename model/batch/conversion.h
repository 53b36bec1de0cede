/* Filters one file. */
#pragma once

#include "model/batch/codec.h"
#include "model/batch/page-filter.h"
#include "model/batch/settings.h"

typedef struct
{
  const MrBatchSettings *settings;
  const GPtrArray *chain;
  MrPageFilter *filter; /* of that chain */
  guint file_count;     /* that the batch will filter */
  MrMemoryBudget *budget;
  GCancellable *cancellable;
  const char *input_path, *output_path;
} MrConversion;

/* Reads, filters and writes each page in turn. `input` needs only its codec and that codec's state.
 * After a failure the output may be incomplete. Several threads may convert files at once. */
gboolean mr_convert_file (const MrConversion *conversion, MrImageFile *input,
                          const MrCodec *output_codec, GError **error);
