/* Selects the input layers of a multi-layer filter. */
#pragma once

#include "plugin/procedure.h"

/* Marks a layer that a filter created. Such a layer is an input only if it is one of several
 * selected layers, or if there would otherwise be fewer than two inputs. */
#define MR_RESULT_PARASITE "multires-result"

typedef struct
{
  MrGimpImage image;
  GArray *layers;    /* MrGimpLayers, top first; no groups */
  MrGimpLayer group; /* the innermost common ancestor, or MR_NO_LAYER */
} MrLayerSelection;

void mr_layer_selection_clear (MrLayerSelection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrLayerSelection, mr_layer_selection_clear)

/* Fills in `selection` with the selected layers if `call` selects several layers or a group, and
 * otherwise with the visible layers. A group expands to its visible layers. Sets `error` and
 * returns FALSE if the call's filter cannot process them. The caller must clear `selection` in
 * either case. */
gboolean mr_select_layers (const MrPdbCall *call, MrLayerSelection *selection, GError **error);

static inline MrGimpDrawable
mr_layer_selection_get_layer (const MrLayerSelection *selection, int index)
{
  return MR_DRAWABLE (g_array_index (selection->layers, MrGimpLayer, index));
}
