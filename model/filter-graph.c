#include "model/filter-graph.h"

#include "core/error.h"
#include "engine/report.h"
#include "model/catalog.h"
#include "model/chain.h"
#include "model/pixels.h"

#define SOURCE_OPERATION "gegl:buffer-source"

struct MrFilterGraph
{
  const Babl *format;
  GeglNode *source;
  GPtrArray *auxiliary_sources;
  GPtrArray *nodes;
  MrProgressFunc progress;
};

static GeglNode *
create_source_node (GeglBuffer *buffer)
{
  return gegl_node_new_child (NULL, "operation", SOURCE_OPERATION, "buffer", buffer, NULL);
}

MrFilterGraph *
mr_filter_graph_new (GeglBuffer *input, MrProgressFunc progress)
{
  MrFilterGraph *graph = g_new (MrFilterGraph, 1);

  graph->format = gegl_buffer_get_format (input);
  graph->source = create_source_node (input);
  graph->auxiliary_sources = g_ptr_array_new_with_free_func (g_object_unref);
  graph->nodes = mr_chain_new ();
  graph->progress = progress;
  return graph;
}

void
mr_filter_graph_free (MrFilterGraph *graph)
{
  g_ptr_array_unref (graph->nodes);
  g_ptr_array_unref (graph->auxiliary_sources);
  g_object_unref (graph->source);
  g_free (graph);
}

void
mr_filter_graph_set_input (MrFilterGraph *graph, GeglBuffer *input)
{
  gegl_node_set (graph->source, "buffer", input, NULL);
}

static void
on_progress (GeglNode *filter_node, double fraction, MrFilterGraph *graph)
{
  guint index = 0;

  g_ptr_array_find (graph->nodes, filter_node, &index);
  graph->progress ((index + fraction) / graph->nodes->len);
}

static GeglNode *
get_last_node (const MrFilterGraph *graph)
{
  const GPtrArray *nodes = graph->nodes;

  return nodes->len > 0 ? nodes->pdata[nodes->len - 1] : graph->source;
}

/* Only the last filter node quantizes to this format. */
static const Babl *
get_result_format (const MrFilterGraph *graph, const char *operation)
{
  return mr_derive_format_with_alpha (graph->format,
                                      babl_format_has_alpha (graph->format)
                                          || mr_operation_get_kind (operation) == MR_KIND_ALIGN);
}

void
mr_filter_graph_set_chain (MrFilterGraph *graph, const GPtrArray *chain)
{
  GPtrArray *nodes = graph->nodes;

  for (guint i = 0; i < chain->len; i++)
    {
      const char *operation = gegl_node_get_operation (chain->pdata[i]);
      const gboolean is_last = i + 1 == chain->len;

      if (i >= nodes->len || is_last != (i + 1 == nodes->len)
          || !g_str_equal (operation, gegl_node_get_operation (nodes->pdata[i])))
        {
          GeglNode *filter_node = mr_filter_node_new (operation);

          if (is_last)
            g_object_set_data (G_OBJECT (filter_node), MR_RESULT_FORMAT_KEY,
                               (void *) get_result_format (graph, operation));
          g_ptr_array_set_size (nodes, (int) i);
          gegl_node_link (get_last_node (graph), filter_node);
          g_ptr_array_add (nodes, filter_node);
          if (graph->progress)
            g_signal_connect (filter_node, "progress", G_CALLBACK (on_progress), graph);
        }
      mr_filter_node_copy_properties (nodes->pdata[i], chain->pdata[i]);
    }
  g_ptr_array_set_size (nodes, (int) chain->len);
}

void
mr_filter_graph_set_node (MrFilterGraph *graph, GeglNode *filter_node)
{
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();

  g_ptr_array_add (chain, filter_node);
  mr_filter_graph_set_chain (graph, chain);
}

void
mr_filter_graph_set_node_data (MrFilterGraph *graph, const char *key, const void *data)
{
  for (guint i = 0; i < graph->nodes->len; i++)
    g_object_set_data (graph->nodes->pdata[i], key, (void *) data);
}

void
mr_filter_graph_connect_input (MrFilterGraph *graph, const char *pad, GeglBuffer *buffer)
{
  GeglNode *source = create_source_node (buffer);

  g_ptr_array_add (graph->auxiliary_sources, source);
  /* The replacement for this function is missing from the oldest supported GEGL. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gegl_node_connect_to (source, "output", graph->nodes->pdata[0], pad);
  G_GNUC_END_IGNORE_DEPRECATIONS
}

/* Sets `error` and returns FALSE if the report of `filter_node` says that it rejected its input. */
static gboolean
check_report (GeglNode *filter_node, GError **error)
{
  GVariant *report = g_object_get_data (G_OBJECT (filter_node), MR_REPORT_KEY);
  const char *status = "", *reason = "";
  int error_code = MR_ERROR_LIMIT;

  if (!report || !g_variant_lookup (report, "status", "&s", &status)
      || !g_str_equal (status, "refused"))
    return TRUE;
  g_variant_lookup (report, "why", "&s", &reason);
  g_variant_lookup (report, "cause", "i", &error_code);
  g_set_error_literal (error, MR_ERROR, error_code, reason);
  return FALSE;
}

GeglBuffer *
mr_filter_graph_render (MrFilterGraph *graph, const GeglRectangle *rect, GError **error)
{
  /* GEGL replaces an operation that it does not have by one that renders nothing. */
  if (!gegl_has_operation (SOURCE_OPERATION))
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING,
                           SOURCE_OPERATION
                           " is missing. GEGL_PATH must include GEGL's own modules");
      return NULL;
    }

  GeglNode *node = get_last_node (graph);
  const GeglRectangle bounding_box = gegl_node_get_bounding_box (node);
  /* The result shares its tiles with the node's cache. */
  g_autoptr (GeglBuffer) result = gegl_buffer_new (
      rect ? rect : &bounding_box, g_object_get_data (G_OBJECT (node), MR_RESULT_FORMAT_KEY));

  gegl_node_blit_buffer (node, result, gegl_buffer_get_extent (result), 0, GEGL_ABYSS_NONE);
  for (guint i = 0; i < graph->nodes->len; i++)
    if (!check_report (graph->nodes->pdata[i], error))
      return NULL;
  return g_steal_pointer (&result);
}

GVariant *
mr_filter_graph_get_report (const MrFilterGraph *graph)
{
  return g_object_get_data (G_OBJECT (get_last_node (graph)), MR_REPORT_KEY);
}
