/* Registers and calls the procedures in GIMP 2.10. */

#include "plugin/registry.h"
#include "po/domain.h"

static const GimpParamDef leading_arguments[] = {
  { GIMP_PDB_INT32, "run-mode", "The run mode { RUN-INTERACTIVE (0), RUN-NONINTERACTIVE (1) }" },
  { GIMP_PDB_IMAGE, "image", "The image" },
  { GIMP_PDB_DRAWABLE, "drawable", "The layer, mask or channel" },
};

static const struct
{
  int value_count;
  GimpParamDef values[4];
} return_values[] = {
  [MR_PROCEDURE_OUTPUT_NONE] = { 0 },
  [MR_PROCEDURE_OUTPUT_LAYER] = { 1, { { GIMP_PDB_LAYER, "layer", MR_LAYER_BLURB } } },
  [MR_PROCEDURE_OUTPUT_TRANSFORMS] = { 4,
                                       { { GIMP_PDB_INT32, "num-layers", "The length of layers" },
                                         { GIMP_PDB_INT32ARRAY, "layers", MR_LAYERS_BLURB },
                                         { GIMP_PDB_INT32, "num-matrices",
                                           "The length of matrices" },
                                         { GIMP_PDB_FLOATARRAY, "matrices", MR_MATRICES_BLURB } } },
};

static guint
count_leading_arguments (const MrProcedure *procedure)
{
  return procedure->input != MR_PROCEDURE_INPUT_NONE ? G_N_ELEMENTS (leading_arguments) : 1;
}

static GimpParamDef
create_param_def (GParamSpec *spec)
{
  const GimpPDBArgType type = G_IS_PARAM_SPEC_STRING (spec)   ? GIMP_PDB_STRING
                              : G_IS_PARAM_SPEC_DOUBLE (spec) ? GIMP_PDB_FLOAT
                                                              : GIMP_PDB_INT32;

  return (GimpParamDef){ type, (char *) spec->name, mr_describe_argument (spec) };
}

static void
install_procedure (const MrProcedure *procedure)
{
  g_autoptr (GArray) arguments = g_array_new (FALSE, FALSE, sizeof (GimpParamDef));
  g_autoptr (GPtrArray) descriptions = g_ptr_array_new_with_free_func (g_free);

  g_array_append_vals (arguments, leading_arguments, count_leading_arguments (procedure));
  for (guint i = 0; i < procedure->arguments->len; i++)
    {
      const GimpParamDef argument = create_param_def (procedure->arguments->pdata[i]);

      g_array_append_val (arguments, argument);
      g_ptr_array_add (descriptions, argument.description);
    }
  gimp_install_procedure (
      procedure->name, procedure->blurb, procedure->help, MR_AUTHORS, MR_LICENSE, MR_YEAR,
      procedure->menu_label, procedure->input != MR_PROCEDURE_INPUT_NONE ? MR_IMAGE_TYPES : NULL,
      GIMP_PLUGIN, (int) arguments->len, return_values[procedure->output].value_count,
      (GimpParamDef *) arguments->data,
      procedure->output == MR_PROCEDURE_OUTPUT_NONE ? NULL
                                                    : return_values[procedure->output].values);
  if (procedure->menu_label)
    gimp_plugin_menu_register (procedure->name, MR_MENU_PATH);
}

static void
query_procedures (void)
{
  /* GIMP caches the English labels and translates them at each startup. */
  g_setenv ("LANGUAGE", "C", TRUE);
  gimp_plugin_domain_register (GETTEXT_PACKAGE, mr_bind_text_domain ());
  for (guint i = 0; i < mr_list_procedures ()->len; i++)
    install_procedure (mr_list_procedures ()->pdata[i]);
}

static void
read_argument (const GimpParam *param, GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, param->data.d_float);
  else if (G_VALUE_HOLDS_INT (value))
    g_value_set_int (value, param->data.d_int32);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, param->data.d_int32 != 0);
  else
    g_value_set_string (value, param->data.d_string);
}

/* GIMP 2.10 selects one layer at a time; linked layers replace GIMP 3's multiple selection. */
static void
append_linked_layers (GArray *selected_drawables, MrGimpImage image, MrGimpLayer group)
{
  g_autoptr (GArray) layers = mr_gimp_list_layers (image, group);

  for (guint i = 0; i < layers->len; i++)
    {
      const MrGimpLayer layer = g_array_index (layers, MrGimpLayer, i);

      if (gimp_item_get_linked (layer))
        g_array_append_val (selected_drawables, layer);
      if (gimp_item_is_group (layer))
        append_linked_layers (selected_drawables, image, layer);
    }
}

static void
read_call_arguments (MrPdbCall *call, guint param_count, const GimpParam *params)
{
  const guint leading_count = count_leading_arguments (call->procedure);

  if (call->procedure->input != MR_PROCEDURE_INPUT_NONE)
    {
      call->image = params[1].data.d_image;
      call->drawable = params[2].data.d_drawable;
    }
  if (call->procedure->input == MR_PROCEDURE_INPUT_LAYERS)
    {
      append_linked_layers (call->selected_drawables, call->image, MR_NO_LAYER);
      if (call->selected_drawables->len < 2)
        g_array_append_vals (g_array_set_size (call->selected_drawables, 0), &call->drawable, 1);
    }
  for (guint i = leading_count; i < MIN (param_count, leading_count + call->arguments->len); i++)
    read_argument (&params[i], mr_pdb_call_get_argument (call, i - leading_count));
}

static int
write_return_values (const MrPdbCall *call, GimpParam *values)
{
  const MrProcedureOutput output = call->procedure->output;

  for (int i = 0; i < return_values[output].value_count; i++)
    values[i].type = return_values[output].values[i].type;
  if (output == MR_PROCEDURE_OUTPUT_LAYER)
    values[0].data.d_layer = g_array_index (call->result_layers, MrGimpLayer, 0);
  if (output == MR_PROCEDURE_OUTPUT_TRANSFORMS)
    {
      values[0].data.d_int32 = (int) call->result_layers->len;
      values[1].data.d_int32array = (void *) call->result_layers->data;
      values[2].data.d_int32 = (int) call->result_matrices->len;
      values[3].data.d_floatarray = (void *) call->result_matrices->data;
    }
  return return_values[output].value_count;
}

/* The return values are static because they must outlive this function. The process exits after
 * sending them. */
static void
run_procedure (const char *name, int param_count, const GimpParam *params, int *value_count,
               GimpParam **returned_values)
{
  static GimpParam values[1 + G_N_ELEMENTS (return_values[0].values)] = {
    { GIMP_PDB_STATUS, { .d_status = GIMP_PDB_EXECUTION_ERROR } }, { .type = GIMP_PDB_STRING }
  };
  static MrPdbCall call;
  static GError *error;
  const MrProcedure *procedure = mr_find_procedure (name);

  *returned_values = values;
  *value_count = 1;
  if (!procedure)
    return;
  gimp_plugin_enable_precision ();
  gimp_plugin_set_pdb_error_handler (GIMP_PDB_ERROR_HANDLER_PLUGIN);
  call = mr_pdb_call_new (procedure, params[0].data.d_int32);
  read_call_arguments (&call, param_count, params);
  values[0].data.d_status = mr_pdb_call_run (&call, &error);
  if (values[0].data.d_status == GIMP_PDB_SUCCESS)
    *value_count += write_return_values (&call, values + 1);
  else if (error)
    {
      /* Return the full number of values. GIMP would pad a shorter list with empty arrays, read the
       * message as an array's length, and crash. */
      values[1].data.d_string = error->message;
      *value_count += MAX (return_values[procedure->output].value_count, 1);
    }
}

const GimpPlugInInfo PLUG_IN_INFO = { .query_proc = query_procedures, .run_proc = run_procedure };

MAIN ()
