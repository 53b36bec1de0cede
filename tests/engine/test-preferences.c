/* Tests preferences.ini and the environment variables that override it, with valid and invalid
 * values. */
#include <glib/gstdio.h>

#include "core/error.h"
#include "engine/preferences.h"

static const char *preferences_path;

static const MrPreferences default_preferences = { .device = MR_DEVICE_AUTO };
static const MrPreferences saved_preferences = { .device = MR_DEVICE_CUDA,
                                                 .gpu_ordinal = 2,
                                                 .budget_bytes = 300 << 20 };

/* `error_pattern` is a glob for the error message, or NULL if loading must succeed. */
static void
assert_loads (MrPreferences expected, const char *error_pattern)
{
  g_autoptr (GError) error = NULL;
  MrPreferences loaded;

  g_assert_cmpint (mr_preferences_load (&loaded, &error), ==, !error_pattern);
  g_assert_cmpint (loaded.device, ==, expected.device);
  g_assert_cmpint (loaded.gpu_ordinal, ==, expected.gpu_ordinal);
  g_assert_cmpuint (loaded.budget_bytes, ==, expected.budget_bytes);
  if (!error_pattern)
    return;
  g_assert_error (error, MR_ERROR, MR_ERROR_SETTING);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  g_assert_true (g_pattern_match_simple (error_pattern, error->message));
}

static void
set_environment (const char *device, const char *memory)
{
  g_setenv ("MULTIRES_DEVICE", device, TRUE);
  g_setenv ("MULTIRES_MEMORY", memory, TRUE);
}

static void
test_overrides (void)
{
  set_environment ("", "");
  assert_loads (default_preferences, NULL);
  g_assert_true (mr_preferences_save (&saved_preferences, NULL));
  assert_loads (saved_preferences, NULL);
  set_environment ("cpu", "");
  assert_loads (
      (MrPreferences){ .device = MR_DEVICE_CPU, .budget_bytes = saved_preferences.budget_bytes },
      NULL);
  set_environment ("cuda", "12");
  assert_loads ((MrPreferences){ .device = MR_DEVICE_CUDA, .budget_bytes = 12 << 20 }, NULL);
  set_environment ("auto", "0");
  assert_loads (default_preferences, NULL);
}

static void
test_invalid_variables (void)
{
  static const char *const invalid_values[] = {
    "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999",     "-1",
    "1.5", "2G",    "%s%n",    "\xff",    "99999999999999999999", "17592186044416",
  };

  g_assert_true (mr_preferences_save (&saved_preferences, NULL));
  for (size_t i = 0; i < G_N_ELEMENTS (invalid_values); i++)
    {
      set_environment (invalid_values[i], "");
      assert_loads (saved_preferences, "*MULTIRES_DEVICE*");
      set_environment ("", invalid_values[i]);
      assert_loads (saved_preferences, "*MULTIRES_MEMORY*");
    }
  set_environment ("gpu", "7");
  assert_loads ((MrPreferences){ .device = saved_preferences.device,
                                 .gpu_ordinal = saved_preferences.gpu_ordinal,
                                 .budget_bytes = 7 << 20 },
                "*gpu*");
}

static void
write_preferences_file (const char *text)
{
  g_assert_true (g_file_set_contents (preferences_path, text, -1, NULL));
}

static void
test_edited_file (void)
{
  const MrPreferences cpu_preferences = { .device = MR_DEVICE_CPU };

  set_environment ("", "");
  g_assert_true (mr_preferences_save (&saved_preferences, NULL));
  write_preferences_file ("[Multires]\r\ndevice = cpu \r\nunknown=1\r\n");
  assert_loads (cpu_preferences, NULL);
  write_preferences_file ("[Multires]\ndevice=cpu\nmemory=lots\n");
  assert_loads (cpu_preferences, "*lots*preferences.ini*");
  write_preferences_file ("device=cpu\n");
  assert_loads (default_preferences, "*preferences.ini*");
  g_assert_true (mr_preferences_save (&saved_preferences, NULL));
  assert_loads (saved_preferences, NULL);
}

int
main (int argc, char **argv)
{
  g_autofree char *config_directory = g_dir_make_tmp ("multires-XXXXXX", NULL);
  g_autofree char *directory = g_build_filename (config_directory, "multires", NULL);
  g_autofree char *file_path = g_build_filename (directory, "preferences.ini", NULL);

  preferences_path = file_path;
  g_setenv ("XDG_CONFIG_HOME", config_directory, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/environment-overrides-file", test_overrides);
  g_test_add_func ("/invalid-variable-is-reported-and-ignored", test_invalid_variables);
  g_test_add_func ("/malformed-file-is-reported-and-ignored", test_edited_file);
  const int status = g_test_run ();

  g_remove (file_path);
  g_rmdir (directory);
  g_rmdir (config_directory);
  return status;
}
