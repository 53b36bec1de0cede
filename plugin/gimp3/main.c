/* Registers and calls the procedures in GIMP 3. */
#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "plugin/registry.h"

typedef GimpPlugIn MrPlugIn;
typedef GimpPlugInClass MrPlugInClass;

GType mr_plug_in_get_type (void);
G_DEFINE_TYPE (MrPlugIn, mr_plug_in, GIMP_TYPE_PLUG_IN)

static void
add_return_values (GimpProcedure *gimp_procedure, MrProcedureOutput output)
{
  if (output == MR_PROCEDURE_OUTPUT_LAYER)
    gimp_procedure_add_layer_return_value (gimp_procedure, "layer", "Layer", MR_LAYER_BLURB, FALSE,
                                           G_PARAM_READWRITE);
  if (output == MR_PROCEDURE_OUTPUT_TRANSFORMS)
    {
      gimp_procedure_add_core_object_array_return_value (
          gimp_procedure, "layers", "Layers", MR_LAYERS_BLURB, GIMP_TYPE_LAYER, G_PARAM_READWRITE);
      gimp_procedure_add_double_array_return_value (gimp_procedure, "matrices", "Matrices",
                                                    MR_MATRICES_BLURB, G_PARAM_READWRITE);
    }
}

static void
write_return_values (const MrPdbCall *call, GimpValueArray *values)
{
  if (call->procedure->output == MR_PROCEDURE_OUTPUT_LAYER)
    GIMP_VALUES_SET_LAYER (values, 1, g_array_index (call->result_layers, GimpLayer *, 0));
  if (call->procedure->output == MR_PROCEDURE_OUTPUT_TRANSFORMS)
    {
      g_value_set_boxed (gimp_value_array_index (values, 1), call->result_layers->data);
      gimp_value_set_double_array (gimp_value_array_index (values, 2),
                                   (void *) call->result_matrices->data,
                                   call->result_matrices->len);
    }
}

static GimpValueArray *
call_procedure (GimpProcedure *gimp_procedure, const MrPdbCall *call, GimpProcedureConfig *config)
{
  const GPtrArray *arguments = call->procedure->arguments;
  GError *error = NULL;

  for (guint i = 0; i < arguments->len; i++)
    g_object_get_property (G_OBJECT (config), g_param_spec_get_name (arguments->pdata[i]),
                           mr_pdb_call_get_argument (call, i));
  gimp_plug_in_set_pdb_error_handler (gimp_get_plug_in (), GIMP_PDB_ERROR_HANDLER_PLUGIN);

  const GimpPDBStatusType status = mr_pdb_call_run (call, &error);
  GimpValueArray *values = gimp_procedure_new_return_values (gimp_procedure, status, error);

  if (status == GIMP_PDB_SUCCESS)
    write_return_values (call, values);
  return values;
}

static GimpValueArray *
run_on_image (GimpProcedure *gimp_procedure, GimpRunMode mode, GimpImage *image,
              GimpDrawable **drawables, GimpProcedureConfig *config, void *procedure)
{
  const guint drawable_count = gimp_core_object_array_get_length ((GObject **) drawables);
  g_auto (MrPdbCall) call = mr_pdb_call_new (procedure, mode);

  if (call.procedure->input == MR_PROCEDURE_INPUT_DRAWABLE && drawable_count != 1)
    return gimp_procedure_new_return_values (
        gimp_procedure, GIMP_PDB_CALLING_ERROR,
        g_error_new_literal (MR_ERROR, MR_ERROR_SETTING,
                             _ ("“drawables” must hold one layer, mask or channel")));
  call.image = image;
  call.drawable = drawable_count > 0 ? drawables[0] : NULL;
  g_array_append_vals (call.selected_drawables, (const void *) drawables, drawable_count);
  return call_procedure (gimp_procedure, &call, config);
}

static GimpValueArray *
run_without_image (GimpProcedure *gimp_procedure, GimpProcedureConfig *config, void *procedure)
{
  g_auto (MrPdbCall) call = mr_pdb_call_new (procedure, GIMP_RUN_NONINTERACTIVE);

  g_object_get (config, "run-mode", &call.mode, NULL);
  return call_procedure (gimp_procedure, &call, config);
}

/* Registers numbers without their ranges, which mr_pdb_call_run validates instead: Script-Fu would
 * reject an out-of-range value without naming the argument. */
static void
add_argument (GimpProcedure *gimp_procedure, GParamSpec *spec)
{
  const char *name = spec->name;
  const char *nick = g_param_spec_get_nick (spec);
  g_autofree char *blurb = mr_describe_argument (spec);
  const GValue *default_value = g_param_spec_get_default_value (spec);

  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    gimp_procedure_add_double_argument (gimp_procedure, name, nick, blurb, -G_MAXDOUBLE,
                                        G_MAXDOUBLE, g_value_get_double (default_value),
                                        G_PARAM_READWRITE);
  else if (G_IS_PARAM_SPEC_INT (spec))
    gimp_procedure_add_int_argument (gimp_procedure, name, nick, blurb, G_MININT, G_MAXINT,
                                     g_value_get_int (default_value), G_PARAM_READWRITE);
  else if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    gimp_procedure_add_boolean_argument (gimp_procedure, name, nick, blurb,
                                         g_value_get_boolean (default_value), G_PARAM_READWRITE);
  else
    gimp_procedure_add_string_argument (gimp_procedure, name, nick, blurb,
                                        g_value_get_string (default_value), G_PARAM_READWRITE);
}

static GimpProcedure *
create_gimp_procedure (GimpPlugIn *plug_in, const MrProcedure *procedure)
{
  GimpProcedure *gimp_procedure;

  if (procedure->input != MR_PROCEDURE_INPUT_NONE)
    {
      gimp_procedure =
          gimp_image_procedure_new (plug_in, procedure->name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                    run_on_image, (void *) procedure, NULL);
      gimp_procedure_set_image_types (gimp_procedure, MR_IMAGE_TYPES);
      gimp_procedure_set_sensitivity_mask (gimp_procedure,
                                           procedure->input == MR_PROCEDURE_INPUT_DRAWABLE
                                               ? GIMP_PROCEDURE_SENSITIVE_DRAWABLE
                                               : GIMP_PROCEDURE_SENSITIVE_DRAWABLE
                                                     | GIMP_PROCEDURE_SENSITIVE_DRAWABLES
                                                     | GIMP_PROCEDURE_SENSITIVE_NO_DRAWABLES);
      return gimp_procedure;
    }
  gimp_procedure = gimp_procedure_new (plug_in, procedure->name, GIMP_PDB_PROC_TYPE_PLUGIN,
                                       run_without_image, (void *) procedure, NULL);
  gimp_procedure_add_enum_argument (gimp_procedure, "run-mode", "Run mode", "The run mode",
                                    GIMP_TYPE_RUN_MODE, GIMP_RUN_NONINTERACTIVE, G_PARAM_READWRITE);
  gimp_procedure_set_sensitivity_mask (gimp_procedure, GIMP_PROCEDURE_SENSITIVE_ALWAYS);
  return gimp_procedure;
}

static GimpProcedure *
create_procedure (GimpPlugIn *plug_in, const char *name)
{
  const MrProcedure *procedure = mr_find_procedure (name);

  if (!procedure)
    return NULL;

  GimpProcedure *gimp_procedure = create_gimp_procedure (plug_in, procedure);

  gimp_procedure_set_documentation (gimp_procedure, procedure->blurb, procedure->help, NULL);
  gimp_procedure_set_attribution (gimp_procedure, MR_AUTHORS, MR_LICENSE, MR_YEAR);
  if (procedure->menu_label)
    {
      gimp_procedure_set_menu_label (gimp_procedure, procedure->menu_label);
      gimp_procedure_add_menu_path (gimp_procedure, MR_MENU_PATH);
    }
  for (guint i = 0; i < procedure->arguments->len; i++)
    add_argument (gimp_procedure, procedure->arguments->pdata[i]);
  add_return_values (gimp_procedure, procedure->output);
  return gimp_procedure;
}

static GList *
query_procedures (GimpPlugIn *plug_in G_GNUC_UNUSED)
{
  GList *names = NULL;

  for (guint i = 0; i < mr_list_procedures ()->len; i++)
    names =
        g_list_append (names, g_strdup (((MrProcedure *) mr_list_procedures ()->pdata[i])->name));
  return names;
}

/* Disables libgimp's localization, which searches only the plug-in's directory. The plug-in shares
 * its message catalogs with the operations. */
static gboolean
set_i18n (GimpPlugIn *plug_in G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
          char **domain G_GNUC_UNUSED, char **directory G_GNUC_UNUSED)
{
  return FALSE;
}

static void
mr_plug_in_class_init (MrPlugInClass *klass)
{
  klass->query_procedures = query_procedures;
  klass->create_procedure = create_procedure;
  klass->set_i18n = set_i18n;
}

static void
mr_plug_in_init (MrPlugIn *plug_in G_GNUC_UNUSED)
{
}

GIMP_MAIN (mr_plug_in_get_type ())
