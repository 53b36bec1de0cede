/* The procedure that sets the device and the memory budget. */
#include "plugin/preferences.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "ui/preferences-dialog.h"

static gboolean
run_preferences (const MrPdbCall *call, GError **error)
{
  MrPreferences preferences;

  if (call->mode == GIMP_RUN_NONINTERACTIVE)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING, call->procedure->help);
      return FALSE;
    }
  mr_gimp_init_ui ();

  const gboolean is_overridden = g_getenv ("MULTIRES_DEVICE") || g_getenv ("MULTIRES_MEMORY");

  g_unsetenv ("MULTIRES_DEVICE");
  g_unsetenv ("MULTIRES_MEMORY");
  /* The dialog shows the saved values. An invalid value is shown as its default, and saving
   * replaces it. */
  mr_preferences_load (&preferences, NULL);
  return mr_preferences_dialog_run (&preferences, is_overridden)
             ? mr_preferences_save (&preferences, error)
             : mr_set_cancelled_error (error);
}

MrProcedure
mr_preferences_procedure_new (void)
{
  return (MrProcedure){
    .name = "plug-in-multires-preferences",
    .menu_label = _ ("_Preferences…"),
    .blurb = _ ("Choose the device and the memory that the filters use"),
    .help = _ ("This needs its dialog. For a script, set MULTIRES_DEVICE and MULTIRES_MEMORY."),
    .run = run_preferences,
  };
}
