#include "ui/layer-preview-source.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/chain.h"
#include "ui/filter-preview-source.h"

#define SETTINGS_VARIANT_TYPE "(msmsi)"

GVariant *
mr_layer_settings_to_variant (const MrLayerSettings *settings)
{
  return g_variant_new (SETTINGS_VARIANT_TYPE, settings->alignment, settings->filter,
                        settings->layer_index);
}

static MrLayerSettings
parse_settings_variant (GVariant *variant)
{
  MrLayerSettings settings;

  g_variant_get (variant, SETTINGS_VARIANT_TYPE, &settings.alignment, &settings.filter,
                 &settings.layer_index);
  return settings;
}

/* Describes the translation, rotation and scale of `transform` at the center of `rect`. */
static char *
describe_transform (const MrLayerTransform *transform, const GeglRectangle *rect)
{
  const double center[] = { rect->x + rect->width / 2.0, rect->y + rect->height / 2.0 };
  double transformed[] = { center[0], center[1] }, unit_x[] = { center[0] + 1, center[1] };

  if (transform->failure_reason)
    return g_strdup (_ ("not matched; stays where it is"));
  if (!transform->is_resampled)
    return g_strdup (_ ("already in place"));
  gegl_matrix3_transform_point (&transform->matrix, &transformed[0], &transformed[1]);
  gegl_matrix3_transform_point (&transform->matrix, &unit_x[0], &unit_x[1]);

  const double dx = unit_x[0] - transformed[0], dy = unit_x[1] - transformed[1];

  return g_strdup_printf ("x %+.2f, y %+.2f, %+.2f°, %.2f%%", transformed[0] - center[0],
                          transformed[1] - center[1], atan2 (dy, dx) * 180 / G_PI,
                          100 * hypot (dx, dy));
}

char *
mr_layers_describe (const MrLayers *layers, const MrLayerAlignment *alignment)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < layers->layer_count; i++)
    {
      g_string_append_printf (text, "%s%s", i ? "\n" : "", layers->items[i].name);
      if (alignment)
        {
          g_autofree char *description =
              i == alignment->reference_index
                  ? g_strdup (_ ("the reference"))
                  : describe_transform (&alignment->transforms[i],
                                        gegl_buffer_get_extent (layers->items[i].pixels));

          g_string_append_printf (text, "\n      %s", description);
        }
    }
  return g_string_free (text, FALSE);
}

/* Composites the layers through their masks or, with `use_mean`, averages them, which shows
 * misalignment as double edges. */
static cairo_surface_t *
composite_layers (const MrLayers *layers, gboolean use_mean, const MrViewport *viewport)
{
  cairo_surface_t *surface = mr_viewport_create_surface (viewport, NULL);

  for (int i = layers->layer_count; i-- > 0;)
    mr_viewport_composite_buffer (viewport, surface, layers->items[i].pixels,
                                  use_mean ? NULL : layers->items[i].mask,
                                  use_mean ? 1.0 / (layers->layer_count - i) : 1);
  return surface;
}

static cairo_surface_t *
render_original (const MrPreviewSource *source, GVariant *variant, const MrViewport *viewport)
{
  const MrLayerPreviewSource *self = (const MrLayerPreviewSource *) source;
  g_auto (MrLayerSettings) settings = parse_settings_variant (variant);

  return self->kind == MR_KIND_STACK
             ? mr_viewport_create_surface (viewport,
                                           self->layers->items[settings.layer_index].pixels)
             : composite_layers (self->layers, self->kind == MR_KIND_ALIGN, viewport);
}

static void
render_stack_frame (const MrLayerPreviewSource *self, const MrLayerSettings *settings,
                    MrPreviewImage *preview_image)
{
  g_autoptr (GeglNode) filter_node = mr_filter_node_parse (settings->filter);

  gegl_node_set (filter_node, MR_FRAMES_PROPERTY, self->layers->layer_count, MR_FRAME_PROPERTY,
                 settings->layer_index + 1, NULL);
  mr_filter_graph_set_node (self->frame_graph, filter_node);
  mr_preview_image_render (preview_image, self->frame_graph,
                           self->layers->items[settings->layer_index].pixels,
                           self->layers->selection);
}

static void
render_filtered (const MrPreviewSource *source, GVariant *variant, MrPreviewImage *preview_image)
{
  const MrLayerPreviewSource *self = (const MrLayerPreviewSource *) source;
  g_auto (MrLayerSettings) settings = parse_settings_variant (variant);
  g_autoptr (GError) error = NULL;
  MrLayerResult result = { 0 };

  if (self->kind == MR_KIND_STACK)
    render_stack_frame (self, &settings, preview_image);
  else if (!mr_layer_job_run (self->job, &settings, NULL, &result, &error))
    preview_image->summary = g_strdup (error->message);
  else
    {
      preview_image->surface =
          result.pixels ? mr_viewport_create_surface (&preview_image->viewport, result.pixels)
                        : composite_layers (result.layers, TRUE, &preview_image->viewport);
      preview_image->summary = mr_format_report (result.report);
    }
  preview_image->details = mr_layers_describe (self->layers, result.alignment);
}

MrLayerPreviewSource
mr_layer_preview_source_new (MrOperationKind kind, const MrLayers *layers)
{
  return (MrLayerPreviewSource){
    { layers->bounds, mr_kind_creates_layer (kind), render_original, render_filtered },
    kind,
    layers,
    mr_layer_job_new (layers),
    kind == MR_KIND_STACK ? mr_filter_graph_new (layers->stack, NULL) : NULL,
  };
}

void
mr_layer_preview_source_clear (MrLayerPreviewSource *self)
{
  g_clear_pointer (&self->frame_graph, mr_filter_graph_free);
  g_clear_pointer (&self->job, mr_layer_job_free);
}
