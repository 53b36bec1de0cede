/* Lists the installed Multires operations and their properties. Call gegl_init first. */
#pragma once

#include "ops/names.h"

#define MR_ALIGN_OPERATION MR_OPERATION_PREFIX "align"

/* The properties that hold the number of frames stacked in the input and the frame to output. */
#define MR_FRAMES_PROPERTY "frames"
#define MR_FRAME_PROPERTY "frame"

/* How an operation uses layers. */
typedef enum
{
  MR_KIND_FILTER, /* modifies one layer */
  MR_KIND_ALIGN,  /* registers one layer to another */
  MR_KIND_BLEND,  /* creates a layer from two layers and a mask */
  MR_KIND_FUSE,   /* creates a layer from a stack */
  MR_KIND_STACK   /* modifies each layer of a stack */
} MrOperationKind;

MrOperationKind mr_operation_get_kind (const char *operation);

/* Returns TRUE if operations of `kind` create a layer instead of modifying their input layers. */
static inline gboolean
mr_kind_creates_layer (MrOperationKind kind)
{
  return kind == MR_KIND_BLEND || kind == MR_KIND_FUSE;
}

/* Returns the name of every Multires filter, sorted, in a static NULL-terminated array. */
const char *const *mr_list_filters (void);

/* Like mr_list_filters, but lists only the filters with one input, which can be chained. */
const char *const *mr_list_single_input_filters (void);

/* Returns a pointer to the NAME in `operation`, which has the form "multires:NAME". */
const char *mr_operation_get_short_name (const char *operation);

const char *mr_operation_get_title (const char *operation);

/* Returns the GParamSpecs of `operation` in declaration order. The caller owns only the array. */
GPtrArray *mr_operation_list_properties (const char *operation);

/* Like mr_operation_list_properties, but omits "frames" and "frame", which the plug-in sets. */
GPtrArray *mr_operation_list_settings (const char *operation);
