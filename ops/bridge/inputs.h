/* The bounding boxes and pixel formats of an operation's input pads. */
#pragma once

#include <gegl-plugin.h>

#include "core/filter.h"
#include "ops/bridge/formats.h"

extern const char *const mr_pad_names[MR_PAD_COUNT];

typedef struct
{
  GeglRectangle bounds;        /* of all input frames, or the union of input and aux */
  GeglRectangle output_bounds; /* of all output frames */
  int frame_height;            /* `bounds.height` if that is not a multiple of the frame count */
  MrFormats formats;
  MrFormats mask_formats; /* all zero if no mask is connected */
} MrNodeInputs;

/* `settings` is the settings struct of `filter`, which determines the frame counts. */
MrNodeInputs mr_get_node_inputs (GeglOperation *operation, const MrFilter *filter,
                                 const void *settings);

/* These describe the node that is connected to `pad`. For an unconnected pad, they return an empty
 * rectangle and "RGBA float". */
GeglRectangle mr_get_pad_bounds (GeglOperation *operation, MrPad pad);
const Babl *mr_get_pad_source_format (GeglOperation *operation, MrPad pad);

/* Returns the number of input pads, from 1 to MR_PAD_COUNT. */
int mr_count_pads (const MrFilter *filter);

/* The translated texts of a pad. GIMP 3.2 shows them at its picker for a layer. */
typedef struct
{
  const char *label, *description;
} MrPadLabel;

/* Creates the aux and aux2 pads if `filter` uses them. The parent class creates the input pad. */
void mr_create_pads (GeglOperation *operation, const MrFilter *filter,
                     const MrPadLabel labels[MR_PAD_COUNT]);
