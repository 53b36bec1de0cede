/* Registers layers to a reference layer. Each layer is matched with the most similar layer that is
 * already aligned, and is resampled once. */
#pragma once

#include <gio/gio.h>

#include "model/filter-graph.h"
#include "model/layers.h"

typedef struct
{
  char *failure_reason;  /* NULL if the layer was matched or is the reference */
  gboolean is_resampled; /* FALSE if the layer was already aligned */
  GeglMatrix3 matrix;    /* the forward transform, as GIMP's transforms take it */
} MrLayerTransform;

typedef struct
{
  /* The aligned layers, or NULL if no layer was resampled. They have alpha, and stacked layers are
   * cropped to the stack's bounds. */
  MrLayers *layers;
  int reference_index;
  GVariant *report; /* the last match's report; may be NULL */
  int layer_count;
  MrLayerTransform transforms[];
} MrLayerAlignment;

/* Aligns `layers` with `align_node`, a filter node of the align operation. A negative
 * `reference_index` selects the locked layer, or else the layer most similar to the others. A layer
 * that matches no other is left unchanged, which is not an error. `cancellable` is checked before
 * each match; it and `progress` may be NULL. The caller owns the result, which is NULL on error. */
MrLayerAlignment *mr_align_layers (const MrLayers *layers, GeglNode *align_node,
                                   int reference_index, MrProgressFunc progress,
                                   GCancellable *cancellable, GError **error);
void mr_layer_alignment_free (MrLayerAlignment *alignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLayerAlignment, mr_layer_alignment_free)
