#include "model/chain.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "model/catalog.h"
#include "model/value.h"

GeglNode *
mr_filter_node_new (const char *operation)
{
  return gegl_node_new_child (NULL, "operation", operation, NULL);
}

void
mr_filter_node_copy_properties (GeglNode *destination, GeglNode *source)
{
  g_autoptr (GPtrArray) properties =
      mr_operation_list_properties (gegl_node_get_operation (destination));

  for (guint i = 0; i < properties->len; i++)
    {
      GParamSpec *spec = properties->pdata[i];
      g_auto (GValue) old_value = G_VALUE_INIT;
      g_auto (GValue) value = G_VALUE_INIT;

      gegl_node_get_property (destination, spec->name, &old_value);
      gegl_node_get_property (source, spec->name, &value);
      /* Setting a property invalidates the node's cache, even if the value is unchanged. */
      if (g_param_values_cmp (spec, &old_value, &value) != 0)
        gegl_node_set_property (destination, spec->name, &value);
    }
}

char *
mr_filter_node_to_string (GeglNode *node)
{
  GString *text = g_string_new (gegl_node_get_operation (node));
  g_autoptr (GPtrArray) properties = mr_operation_list_properties (text->str);

  for (guint i = 0; i < properties->len; i++)
    {
      GParamSpec *spec = properties->pdata[i];
      g_auto (GValue) value = G_VALUE_INIT;

      gegl_node_get_property (node, spec->name, &value);
      if (!g_param_value_defaults (spec, &value))
        {
          g_autofree char *value_text = mr_value_to_string (&value);

          g_string_append_printf (text, " %s=%s", spec->name, value_text);
        }
    }
  return g_string_free (text, FALSE);
}

GPtrArray *
mr_chain_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

static gboolean
append_filter_node (GPtrArray *chain, const char *operation, const char *const *allowed_operations,
                    GError **error)
{
  if (!g_strv_contains (allowed_operations, operation))
    {
      g_autofree char *allowed_list = g_strjoinv (", ", (GStrv) allowed_operations);

      g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“%s” is not one of the filters: %s"),
                   operation, allowed_list);
      return FALSE;
    }
  g_ptr_array_add (chain, mr_filter_node_new (operation));
  return TRUE;
}

static gboolean
set_property_from_string (GeglNode *node, const char *name, const char *text, GError **error)
{
  const char *operation = gegl_node_get_operation (node);
  GParamSpec *spec = gegl_operation_find_property (operation, name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!spec)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("%s has no setting “%s”"), operation,
                   name);
      return FALSE;
    }
  if (!mr_value_parse (spec, text, &value, error))
    return FALSE;
  gegl_node_set_property (node, spec->name, &value);
  return TRUE;
}

static GPtrArray *
parse_chain (const char *text, const char *const *allowed_operations, GError **error)
{
  g_auto (GStrv) tokens = g_strsplit_set (text, " \t\r\n", -1);
  g_autoptr (GPtrArray) chain = mr_chain_new ();

  for (char **token = tokens; *token; token++)
    {
      g_auto (GStrv) key_and_value = g_strsplit (*token, "=", 2);

      if (!key_and_value[0])
        continue;
      if (key_and_value[1] && chain->len > 0
              ? !set_property_from_string (chain->pdata[chain->len - 1], key_and_value[0],
                                           key_and_value[1], error)
              : !append_filter_node (chain, *token, allowed_operations, error))
        return NULL;
    }
  if (chain->len == 0)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("No filter is given"));
      return NULL;
    }
  return g_steal_pointer (&chain);
}

GPtrArray *
mr_chain_parse (const char *text, GError **error)
{
  return parse_chain (text, mr_list_single_input_filters (), error);
}

GeglNode *
mr_filter_node_parse (const char *text)
{
  g_autoptr (GPtrArray) chain = parse_chain (text, mr_list_filters (), NULL);

  return chain && chain->len == 1 ? g_object_ref (chain->pdata[0]) : NULL;
}

char *
mr_chain_to_string (const GPtrArray *chain)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < chain->len; i++)
    {
      g_autofree char *node_text = mr_filter_node_to_string (chain->pdata[i]);

      g_string_append_printf (text, "%s%s", i ? " " : "", node_text);
    }
  return g_string_free (text, FALSE);
}
