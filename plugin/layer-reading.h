/* Reads the selected layers from GIMP in the form that an MrOperationKind requires. */
#pragma once

#include "model/catalog.h"
#include "model/layers.h"
#include "plugin/layer-selection.h"

/* Returns a new MrLayers, or NULL on error. If `kind` creates a layer, the layers' editable filters
 * and masks are applied to the pixels. If it modifies layers, their own pixels are read. */
MrLayers *mr_read_layers (const MrLayerSelection *selection, MrOperationKind kind, GError **error);
