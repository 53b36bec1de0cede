/* Runs a multi-layer filter and caches the results: the preview reuses the alignment when the
 * filter's settings change, and the filtered pixels when the view pans. Only one thread may use a
 * job at a time. */
#pragma once

#include "model/alignment.h"

typedef struct
{
  char *alignment; /* the serialized align node, which runs first; or NULL */
  char *filter;    /* the serialized filter node, which runs second; or NULL */
  int layer_index; /* the reference, or a stack's previewed layer; negative for automatic */
} MrLayerSettings;

void mr_layer_settings_clear (MrLayerSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrLayerSettings, mr_layer_settings_clear)

/* The job owns these members. They are valid until its next run. */
typedef struct
{
  const MrLayerAlignment *alignment; /* NULL if no alignment was requested */
  const MrLayers *layers;            /* the layers after alignment */
  GeglBuffer *pixels;                /* the filter's output: one image or a whole stack */
  GVariant *report;                  /* may be NULL */
} MrLayerResult;

typedef struct MrLayerJob MrLayerJob;

/* `layers` must outlive the job. */
MrLayerJob *mr_layer_job_new (const MrLayers *layers);
void mr_layer_job_free (MrLayerJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLayerJob, mr_layer_job_free)

/* Makes the current run fail at its next pair of layers, and prevents further runs. Thread-safe. */
void mr_layer_job_cancel (MrLayerJob *job);

/* Aligns and filters the layers as `settings` specify, and fills in `result`. Errors are cached
 * like results. `progress` may be NULL; its fraction restarts from 0 after the alignment. */
gboolean mr_layer_job_run (MrLayerJob *job, const MrLayerSettings *settings,
                           MrProgressFunc progress, MrLayerResult *result, GError **error);
