/* A filter node is a GeglNode that belongs to no graph and holds a filter's operation and settings.
 * A chain is a GPtrArray that owns filter nodes. Presets, last values and batches serialize both in
 * the syntax of the `gegl` command:
 *
 *   multires:wavelet-denoise luma=0.5 multires:local-laplacian detail=1
 *
 * The caller owns every returned node, chain and string. */
#pragma once

#include <gegl.h>

GeglNode *mr_filter_node_new (const char *operation);

/* Copies the property values of `source` to `destination`, which must have the same operation. */
void mr_filter_node_copy_properties (GeglNode *destination, GeglNode *source);

/* Serializes `node`, omitting the properties that have their default values. */
char *mr_filter_node_to_string (GeglNode *node);

/* Returns NULL unless `text` describes exactly one filter. The filter may have several inputs. */
GeglNode *mr_filter_node_parse (const char *text);

GPtrArray *mr_chain_new (void);

/* Parses `text`, which may name only single-input filters. Unlike GEGL's parser, this rejects an
 * unknown name or an invalid value: it sets `error` and returns NULL. */
GPtrArray *mr_chain_parse (const char *text, GError **error);

char *mr_chain_to_string (const GPtrArray *chain);
