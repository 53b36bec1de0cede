/* The options of a batch, shared by the command, the procedure and the dialog. */
#pragma once

#include <gio/gio.h>

#define MR_DEFAULT_QUALITY 95

/* No string is NULL. Paths are in GLib's file name encoding. */
typedef struct
{
  GStrv inputs; /* directories, files, or patterns with * and ? in their last component */
  char *output_directory;
  char *format; /* a file extension; empty keeps each input's */
  char *filters;
  char *suffix; /* appended to each output's stem */
  int quality;  /* of lossy formats, 1 to 100 */
  int max_size; /* of the longer side in pixels; 0 for no limit */
  gboolean is_recursive;
  gboolean overwrites;
} MrBatchSettings;

void mr_batch_settings_clear (MrBatchSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrBatchSettings, mr_batch_settings_clear)

/* Checks all but `filters`, without touching a file. The error names the option. */
gboolean mr_batch_settings_check (const MrBatchSettings *settings, GError **error);

/* The output path of an input, given its path relative to the input directory. */
char *mr_batch_get_output_path (const MrBatchSettings *settings, const char *relative_path);
