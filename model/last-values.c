#include "model/last-values.h"

#include <glib/gstdio.h>

#include "model/catalog.h"
#include "model/chain.h"

#define KEY_FILE_GROUP "Last values"
#define LAST_OPERATION_KEY "filter"

static char *
get_key_file_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "multires", "last-values.ini", NULL);
}

static GKeyFile *
load_key_file (void)
{
  g_autofree char *path = get_key_file_path ();
  GKeyFile *file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  return file;
}

char *
mr_load_last_value (const char *key)
{
  g_autoptr (GKeyFile) file = load_key_file ();
  char *text = g_key_file_get_string (file, KEY_FILE_GROUP, key, NULL);

  return text ? text : g_strdup ("");
}

void
mr_save_last_value (const char *key, const char *text)
{
  g_autofree char *path = get_key_file_path ();
  g_autofree char *directory = g_path_get_dirname (path);
  g_autoptr (GKeyFile) file = load_key_file ();
  g_autoptr (GError) error = NULL;

  g_key_file_set_string (file, KEY_FILE_GROUP, key, text);
  g_mkdir_with_parents (directory, 0700);
  if (!g_key_file_save_to_file (file, path, &error))
    g_warning ("%s", error->message);
}

GeglNode *
mr_load_last_filter_node (const char *operation)
{
  g_autofree char *last_operation = mr_load_last_value (LAST_OPERATION_KEY);

  if (!operation)
    operation = g_strv_contains (mr_list_single_input_filters (), last_operation)
                    ? last_operation
                    : mr_list_single_input_filters ()[0];

  g_autofree char *text = mr_load_last_value (operation);
  g_autoptr (GeglNode) filter_node = mr_filter_node_parse (text);

  return filter_node && g_str_equal (gegl_node_get_operation (filter_node), operation)
             ? g_steal_pointer (&filter_node)
             : mr_filter_node_new (operation);
}

void
mr_save_last_filter_node (GeglNode *filter_node)
{
  g_autofree char *text = mr_filter_node_to_string (filter_node);

  mr_save_last_value (gegl_node_get_operation (filter_node), text);
  mr_save_last_value (LAST_OPERATION_KEY, gegl_node_get_operation (filter_node));
}
