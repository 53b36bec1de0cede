/* The preview source of a multi-layer filter. */
#pragma once

#include "model/catalog.h"
#include "model/layer-job.h"
#include "ui/preview-source.h"

typedef struct
{
  MrPreviewSource base;
  MrOperationKind kind;
  const MrLayers *layers;
  MrLayerJob *job;
  MrFilterGraph *frame_graph; /* renders the visible part of one frame of a stack */
} MrLayerPreviewSource;

/* `layers` must outlive the source. */
MrLayerPreviewSource mr_layer_preview_source_new (MrOperationKind kind, const MrLayers *layers);
void mr_layer_preview_source_clear (MrLayerPreviewSource *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrLayerPreviewSource, mr_layer_preview_source_clear)

/* Returns `settings` as a floating variant of the type that this source expects. */
GVariant *mr_layer_settings_to_variant (const MrLayerSettings *settings);

/* Returns a new string that lists each layer's name and, unless `alignment` is NULL, its
 * transform. */
char *mr_layers_describe (const MrLayers *layers, const MrLayerAlignment *alignment);
