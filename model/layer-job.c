#include "model/layer-job.h"

#include "model/catalog.h"
#include "model/chain.h"
#include "model/pixels.h"

struct MrLayerJob
{
  const MrLayers *layers;
  GCancellable *cancellable;
  MrLayerSettings settings; /* the cache key of the members below */
  MrLayerAlignment *alignment;
  GeglBuffer *pixels;
  GVariant *report;
  GError *alignment_error, *filter_error;
};

void
mr_layer_settings_clear (MrLayerSettings *settings)
{
  g_clear_pointer (&settings->alignment, g_free);
  g_clear_pointer (&settings->filter, g_free);
}

MrLayerJob *
mr_layer_job_new (const MrLayers *layers)
{
  return g_memdup2 (&(MrLayerJob){ .layers = layers, .cancellable = g_cancellable_new () },
                    sizeof (MrLayerJob));
}

static void
clear_filter_cache (MrLayerJob *job)
{
  g_clear_object (&job->pixels);
  g_clear_pointer (&job->report, g_variant_unref);
  g_clear_error (&job->filter_error);
}

static void
clear_alignment_cache (MrLayerJob *job)
{
  g_clear_pointer (&job->alignment, mr_layer_alignment_free);
  g_clear_error (&job->alignment_error);
}

void
mr_layer_job_cancel (MrLayerJob *job)
{
  g_cancellable_cancel (job->cancellable);
}

void
mr_layer_job_free (MrLayerJob *job)
{
  clear_filter_cache (job);
  clear_alignment_cache (job);
  g_object_unref (job->cancellable);
  mr_layer_settings_clear (&job->settings);
  g_free (job);
}

static void
update_settings (MrLayerJob *job, const MrLayerSettings *settings)
{
  const gboolean has_alignment_changed =
      g_strcmp0 (job->settings.alignment, settings->alignment) != 0
      || (settings->alignment && job->settings.layer_index != settings->layer_index);

  if (has_alignment_changed)
    clear_alignment_cache (job);
  if (has_alignment_changed || g_strcmp0 (job->settings.filter, settings->filter) != 0)
    clear_filter_cache (job);
  mr_layer_settings_clear (&job->settings);
  job->settings = (MrLayerSettings){ g_strdup (settings->alignment), g_strdup (settings->filter),
                                     settings->layer_index };
}

static gboolean
render_and_cache (MrLayerJob *job, MrFilterGraph *graph, GError **error)
{
  clear_filter_cache (job);
  if (!g_cancellable_set_error_if_cancelled (job->cancellable, error))
    job->pixels = mr_filter_graph_render (graph, NULL, error);
  if (job->pixels)
    job->report = g_variant_ref (mr_filter_graph_get_report (graph));
  return job->pixels != NULL;
}

static gboolean
filter_stack (MrLayerJob *job, const MrLayers *layers, GeglNode *filter_node,
              MrProgressFunc progress, GError **error)
{
  g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (layers->stack, progress);

  gegl_node_set (filter_node, MR_FRAMES_PROPERTY, layers->layer_count, NULL);
  mr_filter_graph_set_node (graph, filter_node);
  return render_and_cache (job, graph, error);
}

/* Returns a view of `mask` with its values relabeled as perceptual. A layer mask holds weights,
 * although GIMP labels them as linear light, and the blend operation reads its mask as an image in
 * which middle gray is a weight of 0.5. */
static GeglBuffer *
create_perceptual_mask_view (GeglBuffer *mask)
{
  const Babl *type = babl_format_get_type (gegl_buffer_get_format (mask), 0);
  g_autofree char *format = g_strconcat ("Y' ", babl_get_name (type), NULL);
  const GeglRectangle *rect = gegl_buffer_get_extent (mask);
  GeglBuffer *view = mr_pixels_create_view (mask, rect, rect->x, rect->y);

  gegl_buffer_set_format (view, babl_format (format));
  return view;
}

/* Blends each layer over the accumulated result, from the bottom layer up. */
static gboolean
blend_layers (MrLayerJob *job, const MrLayers *layers, GeglNode *filter_node,
              MrProgressFunc progress, GError **error)
{
  for (int i = layers->layer_count - 1; i-- > 0;)
    {
      g_autoptr (GeglBuffer) background =
          g_object_ref (job->pixels ? job->pixels : layers->items[i + 1].pixels);
      g_autoptr (GeglBuffer) mask =
          layers->items[i].mask ? create_perceptual_mask_view (layers->items[i].mask) : NULL;
      g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (background, progress);

      mr_filter_graph_set_node (graph, filter_node);
      mr_filter_graph_connect_input (graph, "aux", layers->items[i].pixels);
      if (mask)
        mr_filter_graph_connect_input (graph, "aux2", mask);
      if (!render_and_cache (job, graph, error))
        return FALSE;
    }
  return TRUE;
}

/* Returns TRUE if `cached_error` is NULL, and otherwise copies it to `error`. */
static gboolean
propagate_cached_error (const GError *cached_error, GError **error)
{
  if (cached_error)
    g_propagate_error (error, g_error_copy (cached_error));
  return !cached_error;
}

gboolean
mr_layer_job_run (MrLayerJob *job, const MrLayerSettings *settings, MrProgressFunc progress,
                  MrLayerResult *result, GError **error)
{
  update_settings (job, settings);
  if (settings->alignment && !job->alignment && !job->alignment_error)
    {
      g_autoptr (GeglNode) align_node = mr_filter_node_parse (settings->alignment);

      job->alignment = mr_align_layers (job->layers, align_node, settings->layer_index, progress,
                                        job->cancellable, &job->alignment_error);
    }
  if (!propagate_cached_error (job->alignment_error, error))
    return FALSE;

  const MrLayerAlignment *alignment = job->alignment;
  const MrLayers *layers = alignment && alignment->layers ? alignment->layers : job->layers;

  if (settings->filter && !job->pixels && !job->filter_error)
    {
      g_autoptr (GeglNode) filter_node = mr_filter_node_parse (settings->filter);

      (layers->stack ? filter_stack : blend_layers) (job, layers, filter_node, progress,
                                                     &job->filter_error);
    }
  if (!propagate_cached_error (job->filter_error, error))
    return FALSE;
  *result = (MrLayerResult){ alignment, layers, job->pixels,
                             job->pixels ? job->report
                             : alignment ? alignment->report
                                         : NULL };
  return TRUE;
}
