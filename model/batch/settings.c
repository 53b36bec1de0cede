#include "model/batch/settings.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"

void
mr_batch_settings_clear (MrBatchSettings *settings)
{
  g_clear_pointer (&settings->inputs, g_strfreev);
  g_clear_pointer (&settings->output_directory, g_free);
  g_clear_pointer (&settings->format, g_free);
  g_clear_pointer (&settings->filters, g_free);
  g_clear_pointer (&settings->suffix, g_free);
}

gboolean
mr_batch_settings_check (const MrBatchSettings *settings, GError **error)
{
  const gboolean has_input =
      settings->inputs[0] && !g_strv_contains ((const char *const *) settings->inputs, "");

  if (!has_input || !*settings->output_directory)
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“%s” must not be empty"),
                 has_input ? "output" : "input");
  else if (!g_regex_match_simple ("^[[:alnum:]]*$", settings->format,
                                  G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                 _ ("“format” must be a file extension such as jpg, png or tif, not “%s”"),
                 settings->format);
  else if (strpbrk (settings->suffix, "/" G_DIR_SEPARATOR_S))
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                 _ ("“suffix” must not contain a directory separator, as “%s” does"),
                 settings->suffix);
  else if (settings->quality < 1 || settings->quality > 100)
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“quality” must be from 1 to 100, not %d"),
                 settings->quality);
  else if (settings->max_size < 0)
    g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                 _ ("“max-size” must be a number of pixels, or 0 for no limit, not %d"),
                 settings->max_size);
  else
    return TRUE;
  return FALSE;
}

char *
mr_batch_get_output_path (const MrBatchSettings *settings, const char *relative_path)
{
  g_autofree char *name = g_path_get_basename (relative_path);
  const char *dot = strrchr (name, '.');
  const char *extension = dot && dot != name ? dot : "";
  g_autofree char *stem = g_strndup (relative_path, strlen (relative_path) - strlen (extension));
  g_autofree char *relative_output = g_strconcat (
      stem, settings->suffix, *settings->format ? "." : extension, settings->format, NULL);

  return g_build_filename (settings->output_directory, relative_output, NULL);
}
