/* The base class of every Multires operation. A subclass declares its filter and properties.
 *
 * Include this before gegl-op.h, for which it defines the parent class. */
#pragma once

#include <gegl-plugin.h>
#include <glib/gi18n-lib.h>

#include "engine/run.h"
#include "ops/bridge/inputs.h"
#include "ops/bridge/separation.h"

/* For CMYK and a filter with several inputs: returns the input whose ink values initialize the
 * separation of `output_frame`. */
typedef MrPixelSource (*MrPixelSourceFunc) (GeglOperation *operation, const MrEstimates *estimates,
                                            int output_frame);

typedef struct
{
  GeglOperationFilter parent_instance;
  MrBlockStatisticsCache *statistics_cache;
  MrNamedValues rendered_estimates; /* those that the cached output was rendered with */
  GeglRectangle analyzed_bounds;    /* the input's bounding box at the cache's last use */
} MrOperation;

typedef struct
{
  GeglOperationFilterClass parent_class;
  const MrFilter *filter;
  /* Returns the filter's settings, built from the properties. Free with g_free. */
  void *(*get_settings) (GeglOperation *operation);
  MrPixelSourceFunc get_pixel_source; /* may be NULL */
  MrPadLabel pad_labels[MR_PAD_COUNT];
} MrOperationClass;

GType mr_operation_get_type (void);
void mr_operation_register (GTypeModule *module);

typedef struct
{
  const MrFilter *filter;
  void *(*get_settings) (GeglOperation *operation);
  const char *title, *menu_label, *categories, *description;
  MrPixelSourceFunc get_pixel_source;  /* optional */
  MrPadLabel pad_labels[MR_PAD_COUNT]; /* required for each pad but the input */
} MrOperationInfo;

/* Call this from a subclass's class_init. The operation is named multires:FILTER. */
void mr_operation_class_describe (void *klass, const MrOperationInfo *info);

#define GEGL_OP_Parent MrOperation
#define GEGL_OP_PARENT mr_operation_get_type ()
