/* The input layers of a multi-layer filter, top first, in image coordinates. */
#pragma once

#include <gegl.h>

typedef struct
{
  char *name;
  GeglBuffer *pixels;
  GeglBuffer *mask; /* may be NULL */
  gboolean is_locked;
} MrLayer;

typedef struct
{
  const Babl *format; /* shared by all layers */
  GeglRectangle bounds;
  /* NULL, or one frame of the size of `bounds` for each layer, stacked vertically. The layers'
   * pixel buffers are then views of this buffer, so writing to them fills the stack. */
  GeglBuffer *stack;
  GeglBuffer *selection; /* may be NULL */
  int layer_count;
  MrLayer items[];
} MrLayers;

MrLayers *mr_layers_new (int layer_count, const GeglRectangle *bounds, const Babl *format,
                         gboolean is_stacked);
void mr_layers_free (MrLayers *layers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLayers, mr_layers_free)

/* Gives layer `index` a copy of `name` and an empty pixel buffer with extent `rect`, and returns
 * the layer. If the layers are stacked, `rect` must be within layers->bounds. */
MrLayer *mr_layers_init_layer (MrLayers *layers, int index, const char *name,
                               const GeglRectangle *rect);

/* Returns a new view of `rect` in frame `index` of `stack`, which has the layout of layers->stack.
 * Both `rect` and the view are in image coordinates. */
GeglBuffer *mr_layers_create_frame_view (const MrLayers *layers, GeglBuffer *stack, int index,
                                         const GeglRectangle *rect);
