#include "ui/filter-preview-source.h"

#include "model/chain.h"
#include "model/pixels.h"

/* The filter always runs at full resolution, as it does after OK. Only its output is scaled. */
void
mr_preview_image_render (MrPreviewImage *preview_image, MrFilterGraph *graph, GeglBuffer *pixels,
                         GeglBuffer *selection)
{
  g_autoptr (GError) error = NULL;
  GeglRectangle rect = mr_viewport_get_source_rect (&preview_image->viewport);

  /* A layer of a stack may be entirely outside the viewport. */
  if (!gegl_rectangle_intersect (&rect, &rect, gegl_buffer_get_extent (pixels)))
    return;

  g_autoptr (GeglBuffer) result = mr_filter_graph_render (graph, &rect, &error);

  if (!result)
    {
      preview_image->summary = g_strdup (error->message);
      return;
    }
  if (selection)
    mr_pixels_restore_unselected (result, pixels, selection);
  preview_image->surface = mr_viewport_create_surface (&preview_image->viewport, result);
  preview_image->summary = mr_format_report (mr_filter_graph_get_report (graph));
}

static cairo_surface_t *
render_original (const MrPreviewSource *source, GVariant *settings G_GNUC_UNUSED,
                 const MrViewport *viewport)
{
  return mr_viewport_create_surface (viewport, ((const MrFilterPreviewSource *) source)->pixels);
}

static void
render_filtered (const MrPreviewSource *source, GVariant *settings, MrPreviewImage *preview_image)
{
  const MrFilterPreviewSource *self = (const MrFilterPreviewSource *) source;
  g_autoptr (GeglNode) filter_node = mr_filter_node_parse (g_variant_get_string (settings, NULL));

  mr_filter_graph_set_node (self->graph, filter_node);
  mr_preview_image_render (preview_image, self->graph, self->pixels, self->selection);
}

MrFilterPreviewSource
mr_filter_preview_source_new (GeglBuffer *pixels, GeglBuffer *selection)
{
  return (MrFilterPreviewSource){ { *gegl_buffer_get_extent (pixels), FALSE, render_original,
                                    render_filtered },
                                  pixels,
                                  selection,
                                  mr_filter_graph_new (pixels, NULL) };
}

void
mr_filter_preview_source_clear (MrFilterPreviewSource *self)
{
  g_clear_pointer (&self->graph, mr_filter_graph_free);
}
