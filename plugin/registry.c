#include "plugin/registry.h"

#include <glib/gi18n-lib.h>

#include "model/catalog.h"
#include "model/signatures.h"
#include "plugin/apply.h"
#include "plugin/batch.h"
#include "plugin/filter.h"
#include "plugin/layer-filter.h"
#include "plugin/preferences.h"
#include "po/domain.h"

static void
register_procedure (GPtrArray *procedures, MrProcedure procedure)
{
  if (procedure.operation)
    {
      const guint positional_count =
          mr_sort_positional_arguments (procedure.operation, procedure.arguments);

      if (!MR_GIMP_HAS_NAMED_ARGUMENTS)
        g_ptr_array_set_size (procedure.arguments, (int) positional_count);
      procedure.name = g_strconcat ("plug-in-multires-",
                                    mr_operation_get_short_name (procedure.operation), NULL);
      procedure.blurb = gegl_operation_get_key (procedure.operation, "description");
    }
  if (!procedure.arguments)
    procedure.arguments = g_ptr_array_new ();
  g_ptr_array_add (procedures, g_memdup2 (&procedure, sizeof procedure));
}

const GPtrArray *
mr_list_procedures (void)
{
  static GPtrArray *procedures;

  if (procedures)
    return procedures;
  mr_bind_text_domain ();
  gegl_init (NULL, NULL);
  procedures = g_ptr_array_new ();
  if (!mr_list_single_input_filters ()[0])
    {
      g_warning (_ ("GEGL has not loaded the Multires operations. Install Multires again"));
      return procedures;
    }
  for (const char *const *operation = mr_list_filters (); *operation; operation++)
    register_procedure (procedures, mr_operation_get_kind (*operation) == MR_KIND_FILTER
                                        ? mr_filter_procedure_new (*operation)
                                        : mr_layer_procedure_new (*operation));
  register_procedure (procedures, mr_apply_procedure_new ());
  if (MR_GIMP_HAS_EDITABLE_FILTERS)
    register_procedure (procedures, mr_workbench_procedure_new ());
  register_procedure (procedures, mr_batch_procedure_new ());
  register_procedure (procedures, mr_preferences_procedure_new ());
  return procedures;
}

const MrProcedure *
mr_find_procedure (const char *name)
{
  const GPtrArray *procedures = mr_list_procedures ();

  for (guint i = 0; i < procedures->len; i++)
    if (g_str_equal (((MrProcedure *) procedures->pdata[i])->name, name))
      return procedures->pdata[i];
  return NULL;
}
