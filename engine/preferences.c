#include "engine/preferences.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/error.h"

#define GROUP "Multires"

static gboolean
parse_device (const char *text, MrPreferences *preferences)
{
  guint64 ordinal = 0;

  if (g_str_equal (text, "auto"))
    preferences->device = MR_DEVICE_AUTO;
  else if (g_str_equal (text, "cpu"))
    preferences->device = MR_DEVICE_CPU;
  else if (g_str_equal (text, "cuda")
           || (g_str_has_prefix (text, "cuda:")
               && g_ascii_string_to_unsigned (text + 5, 10, 0, G_MAXINT, &ordinal, NULL)))
    preferences->device = MR_DEVICE_CUDA;
  else
    return FALSE;
  preferences->gpu_ordinal = (int) ordinal;
  return TRUE;
}

static gboolean
parse_memory (const char *text, MrPreferences *preferences)
{
  guint64 mebibytes = 0;

  if (!g_ascii_string_to_unsigned (text, 10, 0, G_MAXSIZE >> 20, &mebibytes, NULL))
    return FALSE;
  preferences->budget_bytes = mebibytes << 20;
  return TRUE;
}

static char *
get_preferences_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "multires", "preferences.ini", NULL);
}

/* A malformed file is an error, but a missing file is not. */
static void
load_key_file (GKeyFile *file, const char *path, GError **first_error)
{
  g_autoptr (GError) error = NULL;

  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, &error)
      && error->domain == G_KEY_FILE_ERROR)
    g_set_error (first_error, MR_ERROR, MR_ERROR_SETTING, _ ("Ignoring %s: %s"), path,
                 error->message);
}

typedef struct
{
  const char *key, *environment_variable, *expected_syntax;
  gboolean (*parse) (const char *text, MrPreferences *preferences);
} PreferenceSpec;

/* Parses `text` into `preferences`, and returns whether it was a valid value. `origin` names the
 * file or environment variable in the error message. */
static gboolean
apply_value (const PreferenceSpec *spec, const char *text, const char *origin,
             MrPreferences *preferences, GError **first_error)
{
  g_autofree char *value = g_utf8_make_valid (text ? text : "", -1);

  if (!*g_strstrip (value))
    return FALSE;
  if (spec->parse (value, preferences))
    return TRUE;
  if (!*first_error)
    g_set_error (first_error, MR_ERROR, MR_ERROR_SETTING, _ ("Ignoring “%s” in %s: expected %s"),
                 value, origin, _ (spec->expected_syntax));
  return FALSE;
}

gboolean
mr_preferences_load (MrPreferences *preferences, GError **error)
{
  static const PreferenceSpec specs[] = {
    { "device", "MULTIRES_DEVICE", N_ ("auto, cpu, cuda or cuda:N"), parse_device },
    { "memory", "MULTIRES_MEMORY", N_ ("a whole number of MiB"), parse_memory },
  };
  g_autofree char *path = get_preferences_path ();
  g_autoptr (GKeyFile) file = g_key_file_new ();
  GError *first_error = NULL;

  *preferences = (MrPreferences){ MR_DEVICE_AUTO, 0, 0 };
  load_key_file (file, path, &first_error);
  for (const PreferenceSpec *spec = specs; spec < specs + G_N_ELEMENTS (specs); spec++)
    {
      g_autofree char *saved_value = g_key_file_get_value (file, GROUP, spec->key, NULL);

      if (!apply_value (spec, g_getenv (spec->environment_variable), spec->environment_variable,
                        preferences, &first_error))
        apply_value (spec, saved_value, path, preferences, &first_error);
    }
  if (first_error)
    g_propagate_error (error, first_error);
  return !first_error;
}

gboolean
mr_preferences_save (const MrPreferences *preferences, GError **error)
{
  g_autofree char *path = get_preferences_path ();
  g_autofree char *directory = g_path_get_dirname (path);
  g_autofree char *cuda_name = g_strdup_printf ("cuda:%d", preferences->gpu_ordinal);
  const char *const device_names[] = { "auto", "cpu", cuda_name };
  g_autoptr (GKeyFile) file = g_key_file_new ();

  /* Loading the file first preserves the keys of other releases. */
  g_key_file_load_from_file (file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
  g_key_file_set_string (file, GROUP, "device", device_names[preferences->device]);
  g_key_file_set_uint64 (file, GROUP, "memory", preferences->budget_bytes >> 20);
  g_mkdir_with_parents (directory, 0700);
  return g_key_file_save_to_file (file, path, error);
}
