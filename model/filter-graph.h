/* A GEGL graph that runs a filter chain on a buffer. The preview, the procedures and batches all
 * render through it. */
#pragma once

#include <gegl.h>

typedef struct MrFilterGraph MrFilterGraph;

/* Receives the completed `fraction` of the work, from 0 to 1. Called on the main thread only. */
typedef void (*MrProgressFunc) (double fraction);

/* The graph keeps a reference to `input`. `progress` may be NULL. */
MrFilterGraph *mr_filter_graph_new (GeglBuffer *input, MrProgressFunc progress);
void mr_filter_graph_free (MrFilterGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFilterGraph, mr_filter_graph_free)

/* Replaces the input with `input`, which must have the same format, or releases it if `input` is
 * NULL. The filter nodes analyze and render again, reusing their memory. */
void mr_filter_graph_set_input (MrFilterGraph *graph, GeglBuffer *input);

/* Copies `chain` into the graph. Nodes whose operation is unchanged keep their cached analysis and
 * pixels. */
void mr_filter_graph_set_chain (MrFilterGraph *graph, const GPtrArray *chain);

/* Like mr_filter_graph_set_chain, for a chain of only `filter_node`. */
void mr_filter_graph_set_node (MrFilterGraph *graph, GeglNode *filter_node);

/* Puts `data` on each current filter node under `key`, such as MR_RUN_COUNT_KEY. */
void mr_filter_graph_set_node_data (MrFilterGraph *graph, const char *key, const void *data);

/* Connects `buffer` to the auxiliary input `pad` of the first filter node. */
void mr_filter_graph_connect_input (MrFilterGraph *graph, const char *pad, GeglBuffer *buffer);

/* Renders `rect`, or the whole output if `rect` is NULL, into a new buffer. The buffer has the
 * input's format, with alpha if the last filter adds it. Sets `error` and returns NULL if a filter
 * rejects the image. */
GeglBuffer *mr_filter_graph_render (MrFilterGraph *graph, const GeglRectangle *rect,
                                    GError **error);

/* Returns the last filter node's latest report (see engine/report.h), or NULL. The node owns it. */
GVariant *mr_filter_graph_get_report (const MrFilterGraph *graph);
