#include "plugin/procedure.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/catalog.h"
#include "model/chain.h"
#include "model/signatures.h"
#include "model/value.h"

char *
mr_describe_argument (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_STRING (spec))
    return g_strdup (g_param_spec_get_blurb (spec));

  g_autofree char *range = mr_value_describe_range (spec);
  g_autofree char *default_value = mr_value_to_string (g_param_spec_get_default_value (spec));

  return g_strdup_printf (_ ("%s (%s; default %s)"), g_param_spec_get_blurb (spec), range,
                          default_value);
}

static GParamSpec *
create_property_argument (GParamSpec *property)
{
  if (!G_IS_PARAM_SPEC_ENUM (property))
    return property;

  g_autofree char *enum_description = mr_value_describe_range (property);
  g_autofree char *blurb =
      g_strdup_printf ("%s (%s)", g_param_spec_get_blurb (property), enum_description);
  g_autofree char *default_value = mr_value_to_string (g_param_spec_get_default_value (property));

  return g_param_spec_string (property->name, g_param_spec_get_nick (property), blurb,
                              default_value, G_PARAM_READWRITE);
}

GPtrArray *
mr_create_operation_arguments (const char *operation)
{
  GPtrArray *arguments = mr_operation_list_settings (operation);

  for (guint i = 0; i < arguments->len; i++)
    arguments->pdata[i] = create_property_argument (arguments->pdata[i]);
  return arguments;
}

GValue *
mr_pdb_call_get_argument (const MrPdbCall *call, guint index)
{
  return &g_array_index (call->arguments, GValue, index);
}

const GValue *
mr_pdb_call_find_argument (const MrPdbCall *call, const char *name)
{
  guint index = 0;

  return mr_find_argument (call->procedure->arguments, name, &index)
             ? mr_pdb_call_get_argument (call, index)
             : NULL;
}

MrPdbCall
mr_pdb_call_new (const MrProcedure *procedure, GimpRunMode mode)
{
  const GPtrArray *specs = procedure->arguments;
  const MrPdbCall call = { .procedure = procedure,
                           .mode = mode,
                           .selected_drawables =
                               g_array_new (FALSE, FALSE, sizeof (MrGimpDrawable)),
                           .arguments = g_array_new (FALSE, TRUE, sizeof (GValue)),
                           .result_layers = g_array_new (TRUE, FALSE, sizeof (MrGimpLayer)),
                           .result_matrices = g_array_new (FALSE, FALSE, sizeof (double)) };

  g_array_set_clear_func (call.arguments, (GDestroyNotify) g_value_unset);
  g_array_set_size (call.arguments, specs->len);
  for (guint i = 0; i < specs->len; i++)
    g_param_value_set_default (specs->pdata[i], mr_pdb_call_get_argument (&call, i));
  return call;
}

void
mr_pdb_call_clear (MrPdbCall *call)
{
  g_clear_pointer (&call->selected_drawables, g_array_unref);
  g_clear_pointer (&call->arguments, g_array_unref);
  g_clear_pointer (&call->result_layers, g_array_unref);
  g_clear_pointer (&call->result_matrices, g_array_unref);
}

GeglNode *
mr_pdb_call_create_filter_node (const MrPdbCall *call, GError **error)
{
  g_autoptr (GeglNode) filter_node = mr_filter_node_new (call->procedure->operation);
  g_autoptr (GPtrArray) properties = mr_operation_list_settings (call->procedure->operation);

  for (guint i = 0; i < properties->len; i++)
    {
      GParamSpec *property = properties->pdata[i];
      const GValue *argument = mr_pdb_call_find_argument (call, property->name);
      g_auto (GValue) enum_value = G_VALUE_INIT;

      if (!argument)
        continue;
      if (G_IS_PARAM_SPEC_ENUM (property)
          && !mr_value_parse (property, g_value_get_string (argument), &enum_value, error))
        return NULL;
      gegl_node_set_property (filter_node, property->name,
                              G_IS_VALUE (&enum_value) ? &enum_value : argument);
    }
  return g_steal_pointer (&filter_node);
}

void
mr_gimp_update_progress (double fraction)
{
  gimp_progress_update (fraction);
}

gboolean
mr_set_cancelled_error (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "Cancelled");
  return FALSE;
}

GimpPDBStatusType
mr_pdb_call_run (const MrPdbCall *call, GError **error)
{
  const GPtrArray *specs = call->procedure->arguments;

  for (guint i = 0; call->mode == GIMP_RUN_NONINTERACTIVE && i < specs->len; i++)
    if (!mr_value_validate (specs->pdata[i], mr_pdb_call_get_argument (call, i), error))
      return GIMP_PDB_CALLING_ERROR;
  /* Buffers with GIMP's tile size share tiles with libgimp's buffers instead of copying them. */
  g_object_set (gegl_config (), "tile-width", (int) gimp_tile_width (), "tile-height",
                (int) gimp_tile_height (), NULL);
  if (call->mode == GIMP_RUN_INTERACTIVE)
    mr_gimp_init_ui ();
  if (call->procedure->run (call, error))
    return GIMP_PDB_SUCCESS;
  if (g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_clear_error (error);
      return GIMP_PDB_CANCEL;
    }
  return g_error_matches (*error, MR_ERROR, MR_ERROR_SETTING) ? GIMP_PDB_CALLING_ERROR
                                                              : GIMP_PDB_EXECUTION_ERROR;
}
