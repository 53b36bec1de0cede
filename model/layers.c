#include "model/layers.h"

#include "model/pixels.h"

MrLayers *
mr_layers_new (int layer_count, const GeglRectangle *bounds, const Babl *format,
               gboolean is_stacked)
{
  MrLayers *layers = g_malloc0 (sizeof (MrLayers) + layer_count * sizeof (MrLayer));
  const GeglRectangle stack_extent = { bounds->x, bounds->y, bounds->width,
                                       layer_count * bounds->height };

  layers->format = format;
  layers->bounds = *bounds;
  layers->stack = is_stacked ? gegl_buffer_new (&stack_extent, format) : NULL;
  layers->layer_count = layer_count;
  return layers;
}

void
mr_layers_free (MrLayers *layers)
{
  for (int i = 0; i < layers->layer_count; i++)
    {
      g_free (layers->items[i].name);
      g_clear_object (&layers->items[i].pixels);
      g_clear_object (&layers->items[i].mask);
    }
  g_clear_object (&layers->stack);
  g_clear_object (&layers->selection);
  g_free (layers);
}

MrLayer *
mr_layers_init_layer (MrLayers *layers, int index, const char *name, const GeglRectangle *rect)
{
  MrLayer *layer = &layers->items[index];

  layer->name = g_strdup (name);
  layer->pixels = layers->stack ? mr_layers_create_frame_view (layers, layers->stack, index, rect)
                                : gegl_buffer_new (rect, layers->format);
  return layer;
}

GeglBuffer *
mr_layers_create_frame_view (const MrLayers *layers, GeglBuffer *stack, int index,
                             const GeglRectangle *rect)
{
  GeglRectangle frame_rect = *rect;

  frame_rect.y += index * layers->bounds.height;
  return mr_pixels_create_view (stack, &frame_rect, rect->x, rect->y);
}
