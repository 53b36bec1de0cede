#include "ops/bridge/gimp-selection.h"

#include "ops/bridge/mask-bounds.h"

/* The operation's siblings in the graph of a GimpDrawableFilter, which is only read:
 *
 *   operation → … → gegl:translate ─── aux ──→ gimp:MODE
 *   gegl:buffer-source → gegl:translate ─ aux2 ─↗
 *
 * Both translations convert to the drawable's coordinates. Without a mask, aux2 is not connected.
 */

static GeglNode *
get_producer_of_type (GeglNode *node, const char *pad, const char *operation)
{
  GeglNode *producer =
      node && gegl_node_has_pad (node, pad) ? gegl_node_get_producer (node, pad, NULL) : NULL;

  return producer && g_strcmp0 (gegl_node_get_operation (producer), operation) == 0 ? producer
                                                                                    : NULL;
}

static GeglNode *
find_layer_mode_node (GeglNode *node)
{
  GeglNode *parent = gegl_node_get_parent (node);
  g_autoptr (GSList) siblings = parent ? gegl_node_get_children (parent) : NULL;

  for (const GSList *sibling = siblings; sibling; sibling = sibling->next)
    {
      const char *operation = gegl_node_get_operation (sibling->data);

      if (operation && g_str_has_prefix (operation, "gimp:")
          && gegl_node_has_pad (sibling->data, "aux2"))
        return sibling->data;
    }
  return NULL;
}

void
mr_clip_to_gimp_selection (GeglNode *node, GeglRectangle *bounds)
{
  GeglNode *layer_mode = find_layer_mode_node (node);
  GeglNode *output_offset = get_producer_of_type (layer_mode, "aux", "gegl:translate");
  GeglNode *mask_offset = get_producer_of_type (layer_mode, "aux2", "gegl:translate");
  GeglNode *mask_source = get_producer_of_type (mask_offset, "input", "gegl:buffer-source");
  g_autoptr (GeglBuffer) mask = NULL;
  double output_x = 0, output_y = 0, mask_x = 0, mask_y = 0;

  if (output_offset && mask_source)
    gegl_node_get (mask_source, "buffer", &mask, NULL);
  if (!mask)
    return;
  gegl_node_get (output_offset, "x", &output_x, "y", &output_y, NULL);
  gegl_node_get (mask_offset, "x", &mask_x, "y", &mask_y, NULL);

  GeglRectangle selection = mr_get_mask_bounds (mask);

  selection.x += (int) (mask_x - output_x);
  selection.y += (int) (mask_y - output_y);
  /* A selection outside the input hides all of the output. GIMP expects a bounding box anyway. */
  if (gegl_rectangle_intersect (&selection, &selection, bounds))
    *bounds = selection;
}
