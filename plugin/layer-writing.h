/* Writes a multi-layer filter's finished result to the image. Each function is one undo step and
 * does no filtering. */
#pragma once

#include "model/layer-job.h"
#include "plugin/layer-selection.h"

/* Inserts a layer called `name` with `pixels` above the layers in `selection`. Returns the layer,
 * or MR_NO_LAYER on error. */
MrGimpLayer mr_insert_result_layer (const MrLayerSelection *selection, const char *name,
                                    GeglBuffer *pixels, GError **error);

/* Replaces the bounds, pixels and mask of each resampled layer. The layers keep their identity. */
gboolean mr_write_aligned_layers (const MrLayerSelection *selection,
                                  const MrLayerAlignment *alignment, GError **error);

/* Replaces the selected pixels of each layer with its frame of result->pixels. */
gboolean mr_write_filtered_layers (const MrLayerSelection *selection, const MrLayerResult *result,
                                   GError **error);
