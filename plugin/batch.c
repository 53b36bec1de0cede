/* The procedure that filters many files. It is one process, so the GPU starts only once. */
#include "model/batch/batch.h"

#include <glib/gi18n-lib.h>

#include "plugin/batch.h"
#include "plugin/files/conversion.h"
#include "ui/batch-dialog.h"

/* GIMP 2.10 matches arguments by position and rejects too few, so it has those up to OVERWRITE. */
enum
{
  INPUT,
  OUTPUT,
  FORMAT,
  FILTERS,
  QUALITY,
  OVERWRITE,
  RECURSIVE,
  MAX_SIZE,
  SUFFIX
};

static void
report_progress (const MrBatchStatus *status, void *user_data G_GNUC_UNUSED)
{
  g_autofree char *text = mr_batch_format_progress (status);

  gimp_progress_set_text (text);
  gimp_progress_update (status->fraction);
}

static gboolean
report_result (const MrBatchStatus *status, GError **error)
{
  g_autofree char *summary = mr_batch_format_summary (status);
  g_autoptr (GString) text = g_string_new (summary);

  for (guint i = 0; i < status->failures->len; i++)
    {
      const MrBatchFailure *failure = status->failures->pdata[i];

      g_string_append_printf (text, "\n%s: %s", failure->name, failure->cause);
    }
  if (status->failures->len > 0)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, text->str);
  else
    gimp_message (text->str);
  return status->failures->len == 0;
}

static char *
get_text_argument (const MrPdbCall *call, guint index)
{
  const char *text = index < call->arguments->len
                         ? g_value_get_string (mr_pdb_call_get_argument (call, index))
                         : NULL;

  return g_strdup (text ? text : "");
}

static gboolean
choose_settings (const MrPdbCall *call, MrBatchSettings *settings, GError **error)
{
  if (call->mode != GIMP_RUN_NONINTERACTIVE)
    {
      /* Repeating the procedure shows the dialog too, because it writes files. */
      mr_gimp_init_ui ();
      return mr_batch_dialog_run (settings) || mr_set_cancelled_error (error);
    }
  *settings = (MrBatchSettings){
    .inputs = g_new0 (char *, 2),
    .output_directory = get_text_argument (call, OUTPUT),
    .format = get_text_argument (call, FORMAT),
    .filters = get_text_argument (call, FILTERS),
    .suffix = get_text_argument (call, SUFFIX),
    .quality = g_value_get_int (mr_pdb_call_get_argument (call, QUALITY)),
    .overwrites = g_value_get_boolean (mr_pdb_call_get_argument (call, OVERWRITE)),
  };
  settings->inputs[0] = get_text_argument (call, INPUT);
  if (call->arguments->len > RECURSIVE)
    {
      settings->is_recursive = g_value_get_boolean (mr_pdb_call_get_argument (call, RECURSIVE));
      settings->max_size = g_value_get_int (mr_pdb_call_get_argument (call, MAX_SIZE));
    }
  return TRUE;
}

static gboolean
run_batch (const MrPdbCall *call, GError **error)
{
  static const MrBatchCallbacks callbacks = { .report_progress = report_progress,
                                              .check_external_format = mr_gimp_check_format,
                                              .convert_externally = mr_gimp_convert_file };
  g_auto (MrBatchSettings) settings = { 0 };
  g_auto (MrBatchStatus) status = { 0 };

  if (!choose_settings (call, &settings, error))
    return FALSE;
  gimp_progress_init (_ ("Multires Batch"));
  return mr_batch_run (&settings, &callbacks, NULL, &status, error)
         && report_result (&status, error);
}

static void
add_text (GPtrArray *arguments, const char *name, const char *blurb)
{
  g_ptr_array_add (arguments, g_param_spec_string (name, name, blurb, "", G_PARAM_READWRITE));
}

static void
add_boolean (GPtrArray *arguments, const char *name, const char *blurb)
{
  g_ptr_array_add (arguments, g_param_spec_boolean (name, name, blurb, FALSE, G_PARAM_READWRITE));
}

MrProcedure
mr_batch_procedure_new (void)
{
  GPtrArray *arguments = g_ptr_array_new ();

  add_text (arguments, "input", _ ("A folder, a file, or a pattern such as photos/*.jpg"));
  add_text (arguments, "output", _ ("The folder for the results"));
  add_text (arguments, "format", _ ("The results’ file extension; empty keeps each file’s own"));
  add_text (arguments, "filters",
            _ ("The filters and their settings, as the gegl command takes them"));
  g_ptr_array_add (arguments,
                   g_param_spec_int ("quality", "quality", _ ("The quality of lossy formats"), 1,
                                     100, MR_DEFAULT_QUALITY, G_PARAM_READWRITE));
  add_boolean (arguments, "overwrite", _ ("Replace results that are already there"));
  if (MR_GIMP_HAS_NAMED_ARGUMENTS)
    {
      add_boolean (arguments, "recursive", _ ("Include subfolders"));
      g_ptr_array_add (
          arguments, g_param_spec_int ("max-size", "max-size",
                                       _ ("The largest width and height in pixels; 0 for no limit"),
                                       0, GIMP_MAX_IMAGE_SIZE, 0, G_PARAM_READWRITE));
      add_text (arguments, "suffix", _ ("Appended to each name, before the extension"));
    }
  return (MrProcedure){
    .name = "plug-in-multires-batch",
    .menu_label = _ ("Bat_ch…"),
    .blurb = _ ("Filter a folder of images"),
    .help =
        _ ("Keeps depth, colour profile and metadata, and never replaces an input. Goes on past "
           "files that fail, and then returns an error that lists them."),
    .arguments = arguments,
    .run = run_batch,
  };
}
