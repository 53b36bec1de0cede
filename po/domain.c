#include "po/domain.h"

#include <glib/gi18n-lib.h>

const char *
mr_bind_text_domain (void)
{
  g_autofree char *own = g_build_filename (g_get_user_data_dir (), "multires", "locale", NULL);

  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  return bindtextdomain (GETTEXT_PACKAGE, g_file_test (own, G_FILE_TEST_IS_DIR) ? own : LOCALEDIR);
}
