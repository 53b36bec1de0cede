/* `multires batch`: filters JPEG, PNG and TIFF files without GIMP. */
#include "model/batch/batch.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

#include "core/error.h"
#include "po/domain.h"
#include "tools/multires/commands.h"
#include "tools/multires/workload.h"

typedef struct
{
  GCancellable *cancellable;
  gboolean is_terminal;
  guint printed_failure_count;
  long progress_length; /* of the line on the terminal, in characters */
} Console;

static volatile sig_atomic_t is_interrupted;

/* A second signal ends the process at once. */
static void
handle_signal (int signal_number)
{
  is_interrupted = 1;
  (void) signal (signal_number, SIG_DFL);
}

static void
replace_progress_line (Console *console, const char *text)
{
  if (console->is_terminal)
    g_printerr ("\r%*s\r%s", (int) console->progress_length, "", text);
  console->progress_length = g_utf8_strlen (text, -1);
}

static void
report_progress (const MrBatchStatus *status, void *user_data)
{
  Console *console = user_data;
  g_autofree char *progress = mr_batch_format_progress (status);

  if (is_interrupted)
    g_cancellable_cancel (console->cancellable);
  while (console->printed_failure_count < status->failures->len)
    {
      const MrBatchFailure *failure = status->failures->pdata[console->printed_failure_count++];
      g_autofree char *path = g_filename_display_name (failure->path);

      replace_progress_line (console, "");
      g_printerr ("%s: %s\n", path, failure->cause);
    }
  replace_progress_line (console, progress);
}

static gboolean
parse_arguments (int argc, char **argv, MrBatchSettings *settings, GError **error)
{
  const GOptionEntry entries[] = {
    { "filters", 0, 0, G_OPTION_ARG_STRING, &settings->filters,
      "The filters and their settings, as the gegl command takes them", "CHAIN" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &settings->format,
      "Write jpg, png or tif instead of each input's format", "EXT" },
    { "quality", 0, 0, G_OPTION_ARG_INT, &settings->quality,
      "The JPEG quality, from 1 to 100 (default " G_STRINGIFY (MR_DEFAULT_QUALITY) ")", "N" },
      { "recursive", 0, 0, G_OPTION_ARG_NONE, &settings->is_recursive,
        "Include subdirectories, and mirror them in the output", NULL },
      { "max-size", 0, 0, G_OPTION_ARG_INT, &settings->max_size,
        "Downscale to at most this width and height", "PIXELS" },
      { "suffix", 0, 0, G_OPTION_ARG_FILENAME, &settings->suffix,
        "Append this to each name, before the extension", "TEXT" },
      { "overwrite", 0, 0, G_OPTION_ARG_NONE, &settings->overwrites,
        "Replace existing outputs instead of skipping them", NULL },
      { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *) &settings->inputs, NULL,
        "INPUT... OUTPUT_DIRECTORY --filters CHAIN" },
      G_OPTION_ENTRY_NULL,
    };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  g_set_prgname ("multires batch");
  g_option_context_set_summary (context, "Filters JPEG, PNG and TIFF files. An INPUT is a "
                                         "directory, a file, or a pattern such as 'photos/*.jpg'.");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, error))
    return FALSE;

  const guint path_count = settings->inputs ? g_strv_length (settings->inputs) : 0;

  if (path_count < 2 || !settings->filters)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING,
                           "Expected INPUT, OUTPUT_DIRECTORY and --filters CHAIN; see --help");
      return FALSE;
    }
  settings->output_directory = g_steal_pointer (&settings->inputs[path_count - 1]);
  settings->format = settings->format ? settings->format : g_strdup ("");
  settings->suffix = settings->suffix ? settings->suffix : g_strdup ("");
  return TRUE;
}

gboolean
mr_command_batch (int argc, char **argv, GError **error)
{
  g_auto (MrBatchSettings) settings = { .quality = MR_DEFAULT_QUALITY };
  g_auto (MrBatchStatus) status = { 0 };
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Console console = { .cancellable = cancellable, .is_terminal = g_log_writer_supports_color (2) };
  const MrBatchCallbacks callbacks = { .report_progress = report_progress, .user_data = &console };

  (void) setlocale (LC_MESSAGES, "");
  mr_bind_text_domain ();
  if (!parse_arguments (argc, argv, &settings, error) || !mr_check_operations_loaded (error))
    return FALSE;
  (void) signal (SIGINT, handle_signal);
  (void) signal (SIGTERM, handle_signal);

  const gboolean has_finished = mr_batch_run (&settings, &callbacks, cancellable, &status, error);

  if (status.file_count > 0)
    {
      g_autofree char *summary = mr_batch_format_summary (&status);

      replace_progress_line (&console, "");
      g_print ("%s\n", summary);
    }
  return has_finished && status.failures->len == 0;
}
