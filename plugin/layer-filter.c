/* The procedures of the multi-layer filters. */
#include "plugin/layer-filter.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/chain.h"
#include "model/last-values.h"
#include "model/value.h"
#include "plugin/layer-reading.h"
#include "plugin/layer-writing.h"
#include "ui/layer-dialog.h"

#define MODEL_PROPERTY "model" /* of the align operation */
#define NO_MODEL "none"

static const struct
{
  MrProcedureOutput output;
  const char *new_layer_name, *help;
} kind_descriptions[] = {
  [MR_KIND_ALIGN] = { MR_PROCEDURE_OUTPUT_TRANSFORMS, NULL,
                      N_ ("Moves the layers and their masks onto the reference. One that matches "
                          "no other is named in a message, and stays where it is.") },
  [MR_KIND_BLEND] = { MR_PROCEDURE_OUTPUT_LAYER, N_ ("Blended"),
                      N_ ("Joins the layers in a new one. An upper layer’s mask says where it "
                          "shows; without one, the overlap decides.") },
  [MR_KIND_FUSE] = { MR_PROCEDURE_OUTPUT_LAYER, N_ ("Fused"),
                     N_ ("Fuses the layers into a new one. What their masks hide is left out.") },
  [MR_KIND_STACK] = { MR_PROCEDURE_OUTPUT_NONE, NULL,
                      N_ ("Filters the selected part of each layer, with the help of the "
                          "others.") },
};

static void
add_alignment_arguments (GPtrArray *arguments, MrOperationKind kind)
{
  if (mr_kind_creates_layer (kind))
    {
      g_autofree char *models = mr_value_describe_range (
          gegl_operation_find_property (MR_ALIGN_OPERATION, MODEL_PROPERTY));
      g_autofree char *blurb =
          g_strdup_printf (_ ("How to align the layers first (%s, or %s)"), NO_MODEL, models);

      g_ptr_array_add (arguments,
                       g_param_spec_string ("align", "align", blurb, NO_MODEL, G_PARAM_READWRITE));
    }
  if (kind != MR_KIND_STACK)
    g_ptr_array_add (arguments,
                     g_param_spec_int ("reference", "reference",
                                       _ ("Which of the layers stays where it is, counted from the "
                                          "top; 0 chooses one"),
                                       0, G_MAXUINT16, 0, G_PARAM_READWRITE));
}

static gboolean
parse_alignment (const char *model, char **alignment, GError **error)
{
  g_autoptr (GeglNode) filter_node = mr_filter_node_new (MR_ALIGN_OPERATION);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!model || g_str_equal (model, NO_MODEL))
    return TRUE;
  if (!mr_value_parse (gegl_operation_find_property (MR_ALIGN_OPERATION, MODEL_PROPERTY), model,
                       &value, error))
    {
      g_prefix_error (error, "align: ");
      return FALSE;
    }
  gegl_node_set_property (filter_node, MODEL_PROPERTY, &value);
  *alignment = mr_filter_node_to_string (filter_node);
  return TRUE;
}

static gboolean
read_arguments (const MrPdbCall *call, int layer_count, MrLayerSettings *settings, GError **error)
{
  const MrOperationKind kind = mr_operation_get_kind (call->procedure->operation);
  g_autoptr (GeglNode) filter_node = mr_pdb_call_create_filter_node (call, error);

  if (!filter_node)
    return FALSE;
  *(kind == MR_KIND_ALIGN ? &settings->alignment : &settings->filter) =
      mr_filter_node_to_string (filter_node);
  if (kind != MR_KIND_STACK)
    settings->layer_index = g_value_get_int (mr_pdb_call_find_argument (call, "reference")) - 1;
  if (settings->layer_index >= layer_count)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                   _ ("“reference” is %d, but there are only %d layers"), settings->layer_index + 1,
                   layer_count);
      return FALSE;
    }
  return !mr_kind_creates_layer (kind)
         || parse_alignment (g_value_get_string (mr_pdb_call_find_argument (call, "align")),
                             &settings->alignment, error);
}

static char *
get_alignment_key (const char *operation)
{
  return g_strconcat (operation, "-alignment", NULL);
}

static MrLayerSettings
load_last_settings (const char *operation)
{
  const MrOperationKind kind = mr_operation_get_kind (operation);
  g_autoptr (GeglNode) filter_node = mr_load_last_filter_node (operation);
  g_autofree char *key = get_alignment_key (operation);
  g_autofree char *last_alignment = mr_load_last_value (key);
  /* Fusion aligns by default: most brackets are hand-held, and alignment does not harm the rest. */
  g_autoptr (GeglNode) align_node = mr_filter_node_parse (
      !*last_alignment && kind == MR_KIND_FUSE ? MR_ALIGN_OPERATION : last_alignment);

  if (kind == MR_KIND_ALIGN)
    return (MrLayerSettings){ mr_filter_node_to_string (filter_node), NULL, -1 };

  const gboolean is_alignment_enabled =
      mr_kind_creates_layer (kind) && align_node
      && mr_operation_get_kind (gegl_node_get_operation (align_node)) == MR_KIND_ALIGN;

  return (MrLayerSettings){ is_alignment_enabled ? mr_filter_node_to_string (align_node) : NULL,
                            mr_filter_node_to_string (filter_node), -1 };
}

static void
save_last_settings (const char *operation, const MrLayerSettings *settings)
{
  g_autofree char *key = get_alignment_key (operation);

  mr_save_last_value (operation, settings->filter ? settings->filter : settings->alignment);
  if (mr_kind_creates_layer (mr_operation_get_kind (operation)))
    mr_save_last_value (key, settings->alignment ? settings->alignment : NO_MODEL);
}

/* Shows a message that lists the unaligned layers. If the procedure returns transforms, appends the
 * aligned layers and their matrices to the call's return values. */
static void
report_transforms (const MrPdbCall *call, const MrLayerSelection *selection, const MrLayers *layers,
                   const MrLayerAlignment *alignment)
{
  g_autoptr (GString) message = g_string_new (NULL);

  for (int i = 0; i < alignment->layer_count; i++)
    if (alignment->transforms[i].failure_reason)
      {
        g_string_append (message, message->len > 0 ? "\n" : "");
        g_string_append_printf (message, _ ("“%s” was not aligned. %s"), layers->items[i].name,
                                alignment->transforms[i].failure_reason);
      }
    else if (call->procedure->output == MR_PROCEDURE_OUTPUT_TRANSFORMS)
      {
        g_array_append_val (call->result_layers, g_array_index (selection->layers, MrGimpLayer, i));
        g_array_append_vals (call->result_matrices, alignment->transforms[i].matrix.coeff, 9);
      }
  if (message->len > 0)
    gimp_message (message->str);
}

static gboolean
write_result (const MrPdbCall *call, const MrLayerSelection *selection, const MrLayerResult *result,
              GError **error)
{
  const MrOperationKind kind = mr_operation_get_kind (call->procedure->operation);

  if (kind == MR_KIND_ALIGN)
    return mr_write_aligned_layers (selection, result->alignment, error);
  if (kind == MR_KIND_STACK)
    return mr_write_filtered_layers (selection, result, error);

  MrGimpLayer layer = mr_insert_result_layer (selection, _ (kind_descriptions[kind].new_layer_name),
                                              result->pixels, error);

  g_array_append_val (call->result_layers, layer);
  return layer != MR_NO_LAYER;
}

static int
find_layer_index (const MrLayerSelection *selection, MrGimpDrawable layer)
{
  int index = (int) selection->layers->len - 1;

  while (index >= 0 && mr_layer_selection_get_layer (selection, index) != layer)
    index--;
  return index;
}

/* The image can be edited while the dialog is open, so the pixels read for the preview are
 * discarded afterwards and the layers are selected again. */
static gboolean
run_layer_dialog (const MrPdbCall *call, MrLayerSelection *selection, MrLayerSettings *settings,
                  GError **error)
{
  const char *operation = call->procedure->operation;
  g_autoptr (MrLayers) layers =
      mr_read_layers (selection, mr_operation_get_kind (operation), error);

  if (!layers)
    return FALSE;
  if (!mr_layer_dialog_run (operation, layers, settings) || !gimp_image_is_valid (call->image))
    return mr_set_cancelled_error (error);
  save_last_settings (operation, settings);

  MrGimpDrawable reference = settings->layer_index >= 0
                                 ? mr_layer_selection_get_layer (selection, settings->layer_index)
                                 : MR_DRAWABLE (MR_NO_LAYER);

  mr_layer_selection_clear (selection);
  if (!mr_select_layers (call, selection, error))
    return FALSE;
  settings->layer_index = find_layer_index (selection, reference);
  return TRUE;
}

static gboolean
run_layer_filter (const MrPdbCall *call, GError **error)
{
  const char *operation = call->procedure->operation;
  g_auto (MrLayerSelection) selection = { 0 };
  g_auto (MrLayerSettings) settings = { .layer_index = -1 };
  MrLayerResult result;

  if (!mr_select_layers (call, &selection, error))
    return FALSE;
  if (call->mode != GIMP_RUN_NONINTERACTIVE)
    settings = load_last_settings (operation);
  else if (!read_arguments (call, (int) selection.layers->len, &settings, error))
    return FALSE;
  gimp_progress_init (mr_operation_get_title (operation));
  if (call->mode == GIMP_RUN_INTERACTIVE && !run_layer_dialog (call, &selection, &settings, error))
    return FALSE;

  g_autoptr (MrLayers) layers =
      mr_read_layers (&selection, mr_operation_get_kind (operation), error);

  if (!layers)
    return FALSE;

  g_autoptr (MrLayerJob) job = mr_layer_job_new (layers);

  if (!mr_layer_job_run (job, &settings, mr_gimp_update_progress, &result, error)
      || !write_result (call, &selection, &result, error))
    return FALSE;
  if (call->mode != GIMP_RUN_NONINTERACTIVE)
    gimp_displays_flush ();
  if (result.alignment)
    report_transforms (call, &selection, layers, result.alignment);
  return TRUE;
}

MrProcedure
mr_layer_procedure_new (const char *operation)
{
  const MrOperationKind kind = mr_operation_get_kind (operation);
  GPtrArray *arguments = mr_create_operation_arguments (operation);

  add_alignment_arguments (arguments, kind);
  return (MrProcedure){
    .menu_label = gegl_operation_get_key (operation, "multires:menu-label"),
    .help = g_strconcat (_ (kind_descriptions[kind].help), " ",
                         _ ("It takes the selected or linked layers if there are several, and else "
                            "the visible ones. It is one undo step."),
                         NULL),
    .operation = operation,
    .input = MR_PROCEDURE_INPUT_LAYERS,
    .output = kind_descriptions[kind].output,
    .arguments = arguments,
    .run = run_layer_filter,
  };
}
