#include "tests/support/user-directories.h"

#include <glib.h>

void
create_user_directories (void)
{
  g_autofree char *directory = g_dir_make_tmp ("multires-test-XXXXXX", NULL);

  g_assert_nonnull (directory);
  g_setenv ("XDG_CONFIG_HOME", directory, TRUE);
  g_setenv ("XDG_CACHE_HOME", directory, TRUE);
  g_assert_cmpstr (g_get_user_config_dir (), ==, directory);
  g_assert_cmpstr (g_get_user_cache_dir (), ==, directory);
}

void
remove_user_directories (void)
{
  const char *command[] = { "rm", "-r", "--", g_get_user_config_dir (), NULL };

  g_assert_true (g_spawn_sync (NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
}
