/* The procedures of the single-input filters, and the Workbench, which offers all of them. */
#include "plugin/filter.h"

#include <glib/gi18n-lib.h>

#include "model/catalog.h"
#include "model/chain.h"
#include "model/last-values.h"
#include "plugin/drawable.h"
#include "ui/filter-dialog.h"

static GeglBuffer *
read_preview_pixels (MrGimpDrawable drawable, gboolean should_attach, GError **error)
{
  const GeglRectangle rect = mr_drawable_get_selected_rect (drawable);
  g_auto (MrTemporaryImage) image_copy = MR_NO_IMAGE;
  MrGimpDrawable merged = drawable;

  if (should_attach
      && !mr_gimp_check_result (mr_gimp_merge_filters (drawable, TRUE, &image_copy, &merged),
                                error))
    return NULL;
  return mr_drawable_read (merged, &rect);
}

static GeglNode *
run_filter_dialog (const MrPdbCall *call, gboolean should_attach, GError **error)
{
  g_autoptr (GeglBuffer) pixels = read_preview_pixels (call->drawable, should_attach, error);

  if (!pixels)
    return NULL;

  g_autoptr (GeglBuffer) selection = mr_drawable_read_selection (call->drawable);
  GeglNode *filter_node = mr_filter_dialog_run (call->procedure->operation, pixels, selection);

  if (filter_node)
    mr_save_last_filter_node (filter_node);
  else
    mr_set_cancelled_error (error);
  return filter_node;
}

/* Returns a new filter node from the dialog, the arguments or the last values, depending on the run
 * mode. */
static GeglNode *
get_filter_node (const MrPdbCall *call, gboolean should_attach, GError **error)
{
  if (call->mode == GIMP_RUN_INTERACTIVE)
    return run_filter_dialog (call, should_attach, error);
  if (call->mode == GIMP_RUN_NONINTERACTIVE && call->procedure->operation)
    return mr_pdb_call_create_filter_node (call, error);
  return mr_load_last_filter_node (call->procedure->operation);
}

static gboolean
apply_filter_node (MrGimpDrawable drawable, GeglNode *filter_node, GError **error)
{
  g_autoptr (GPtrArray) chain = mr_chain_new ();

  g_ptr_array_add (chain, g_object_ref (filter_node));
  gimp_progress_init (mr_operation_get_title (gegl_node_get_operation (filter_node)));
  return mr_drawable_apply_chain (drawable, chain, mr_gimp_update_progress, error);
}

static gboolean
run_filter (const MrPdbCall *call, GError **error)
{
  const gboolean should_attach =
      !call->procedure->operation && mr_gimp_can_attach_filter (call->drawable);

  if (!mr_drawable_check_filterable (call->drawable, should_attach, error))
    return FALSE;

  g_autoptr (GeglNode) filter_node = get_filter_node (call, should_attach, error);

  if (!filter_node
      || !(should_attach
               ? mr_gimp_check_result (mr_gimp_attach_filter (call->drawable, filter_node), error)
               : apply_filter_node (call->drawable, filter_node, error)))
    return FALSE;
  if (call->mode != GIMP_RUN_NONINTERACTIVE)
    gimp_displays_flush ();
  return TRUE;
}

MrProcedure
mr_filter_procedure_new (const char *operation)
{
  return (MrProcedure){
    .menu_label =
        MR_GIMP_HAS_EDITABLE_FILTERS ? NULL : gegl_operation_get_key (operation, "gimp:menu-label"),
    .help = _ ("Filters the selected part of a layer, mask or channel, as one undo step."),
    .operation = operation,
    .input = MR_PROCEDURE_INPUT_DRAWABLE,
    .arguments = mr_create_operation_arguments (operation),
    .run = run_filter,
  };
}

MrProcedure
mr_workbench_procedure_new (void)
{
  return (MrProcedure){
    .name = "plug-in-multires-workbench",
    .menu_label = _ ("Wor_kbench…"),
    .blurb = _ ("Try the filters in a large preview, with presets"),
    .help = _ ("Adds the chosen filter to a layer or group, where it stays editable. Masks and "
               "channels are changed directly. Without its dialog, it repeats the last filter."),
    .input = MR_PROCEDURE_INPUT_DRAWABLE,
    .run = run_filter,
  };
}
