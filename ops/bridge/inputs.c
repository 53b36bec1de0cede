#include "ops/bridge/inputs.h"

#include "ops/bridge/gimp-selection.h"

const char *const mr_pad_names[MR_PAD_COUNT] = { "input", "aux", "aux2" };

int
mr_count_pads (const MrFilter *filter)
{
  return filter->inputs == MR_INPUTS_MASKED_PAIR ? 3 : filter->inputs == MR_INPUTS_PAIR ? 2 : 1;
}

void
mr_create_pads (GeglOperation *operation, const MrFilter *filter,
                const MrPadLabel labels[MR_PAD_COUNT])
{
  for (int pad = MR_PAD_AUX; pad < mr_count_pads (filter); pad++)
    {
      g_autoptr (GParamSpec) spec = g_param_spec_ref_sink (
          g_param_spec_object (mr_pad_names[pad], labels[pad].label, labels[pad].description,
                               GEGL_TYPE_BUFFER, G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT));
      gegl_operation_create_pad (operation, spec);
    }
}

static bool
is_connected (GeglOperation *operation, const MrFilter *filter, MrPad pad)
{
  return (int) pad < mr_count_pads (filter)
         && gegl_operation_get_source_node (operation, mr_pad_names[pad]);
}

GeglRectangle
mr_get_pad_bounds (GeglOperation *operation, MrPad pad)
{
  const GeglRectangle *bounds =
      gegl_operation_source_get_bounding_box (operation, mr_pad_names[pad]);

  return bounds ? *bounds : (GeglRectangle){ 0, 0, 0, 0 };
}

const Babl *
mr_get_pad_source_format (GeglOperation *operation, MrPad pad)
{
  const Babl *format = gegl_operation_get_source_format (operation, mr_pad_names[pad]);

  return format ? format : babl_format ("RGBA float");
}

MrNodeInputs
mr_get_node_inputs (GeglOperation *operation, const MrFilter *filter, const void *settings)
{
  const MrFrameCounts frame_counts = mr_filter_count_frames (filter, settings);
  MrNodeInputs inputs = { .bounds = mr_get_pad_bounds (operation, MR_PAD_INPUT) };
  const Babl *aux_format = NULL;
  bool needs_alpha = false;

  mr_clip_to_gimp_selection (operation->node, &inputs.bounds);
  if (is_connected (operation, filter, MR_PAD_AUX))
    {
      const GeglRectangle aux_bounds = mr_get_pad_bounds (operation, MR_PAD_AUX);

      aux_format = mr_get_pad_source_format (operation, MR_PAD_AUX);
      needs_alpha = !gegl_rectangle_equal (&aux_bounds, &inputs.bounds);
      gegl_rectangle_bounding_box (&inputs.bounds, &inputs.bounds, &aux_bounds);
    }
  if (is_connected (operation, filter, MR_PAD_MASK))
    inputs.mask_formats = mr_choose_formats (mr_get_pad_source_format (operation, MR_PAD_MASK));
  inputs.formats = mr_choose_filter_formats (
      filter, mr_get_pad_source_format (operation, MR_PAD_INPUT), aux_format, needs_alpha);

  inputs.output_bounds = inputs.bounds;
  inputs.frame_height = inputs.bounds.height;
  if (inputs.bounds.height % frame_counts.input == 0)
    {
      inputs.frame_height /= frame_counts.input;
      inputs.output_bounds.height = inputs.frame_height * frame_counts.output;
    }
  return inputs;
}
