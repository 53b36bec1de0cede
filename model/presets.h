/* Named sets of filter settings. A filter need not have any. */
#pragma once

typedef struct
{
  const char *label;       /* an untranslated message ID */
  const char *filter_text; /* a serialized filter node; see model/chain.h */
} MrPreset;

/* Terminated by an entry whose label is NULL. */
extern const MrPreset mr_presets[];
