/* The procedure that applies a chain of filters, given as text, to one drawable. */
#include "plugin/apply.h"

#include <glib/gi18n-lib.h>

#include "model/chain.h"
#include "plugin/drawable.h"

#define FILTERS_ARGUMENT "filters"

static gboolean
run_apply (const MrPdbCall *call, GError **error)
{
  const char *text = g_value_get_string (mr_pdb_call_find_argument (call, FILTERS_ARGUMENT));
  g_autoptr (GPtrArray) chain = mr_chain_parse (text ? text : "", error);

  if (!chain)
    {
      g_prefix_error (error, FILTERS_ARGUMENT ": ");
      return FALSE;
    }
  gimp_progress_init ("Multires");
  if (!mr_drawable_apply_chain (call->drawable, chain, mr_gimp_update_progress, error))
    return FALSE;
  if (call->mode != GIMP_RUN_NONINTERACTIVE)
    gimp_displays_flush ();
  return TRUE;
}

MrProcedure
mr_apply_procedure_new (void)
{
  GPtrArray *arguments = g_ptr_array_new ();

  g_ptr_array_add (
      arguments,
      g_param_spec_string (FILTERS_ARGUMENT, FILTERS_ARGUMENT,
                           _ ("The filters and their settings, as the gegl command takes them"), "",
                           G_PARAM_READWRITE));
  return (MrProcedure){
    .name = "plug-in-multires-apply",
    .blurb = _ ("Apply a chain of filters"),
    .help = _ ("Filters the selected part of a layer, mask or channel, as one undo step."),
    .input = MR_PROCEDURE_INPUT_DRAWABLE,
    .arguments = arguments,
    .run = run_apply,
  };
}
