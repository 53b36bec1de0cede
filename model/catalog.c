#include "model/catalog.h"

#include <string.h>

MrOperationKind
mr_operation_get_kind (const char *operation)
{
  const char *inputs = gegl_operation_get_key (operation, "multires:inputs");

  if (!inputs)
    return MR_KIND_FILTER;
  if (g_str_equal (inputs, "frames"))
    return gegl_operation_find_property (operation, MR_FRAME_PROPERTY) ? MR_KIND_STACK
                                                                       : MR_KIND_FUSE;
  return g_str_equal (inputs, "pair") ? MR_KIND_ALIGN : MR_KIND_BLEND;
}

static GStrv
list_operations (gboolean single_input_only)
{
  guint count = 0;
  g_autofree char **operations = gegl_list_operations (&count);
  g_autoptr (GStrvBuilder) filters = g_strv_builder_new ();

  for (guint i = 0; i < count; i++)
    if (mr_is_filter (operations[i])
        && (!single_input_only || mr_operation_get_kind (operations[i]) == MR_KIND_FILTER))
      g_strv_builder_add (filters, operations[i]);
  return g_strv_builder_end (filters);
}

const char *const *
mr_list_filters (void)
{
  static GStrv operations;

  if (!operations)
    operations = list_operations (FALSE);
  return (const char *const *) operations;
}

const char *const *
mr_list_single_input_filters (void)
{
  static GStrv operations;

  if (!operations)
    operations = list_operations (TRUE);
  return (const char *const *) operations;
}

const char *
mr_operation_get_short_name (const char *operation)
{
  return operation + strlen (MR_OPERATION_PREFIX);
}

const char *
mr_operation_get_title (const char *operation)
{
  return gegl_operation_get_key (operation, "title");
}

GPtrArray *
mr_operation_list_properties (const char *operation)
{
  guint count = 0;
  g_autofree GParamSpec **specs = gegl_operation_list_properties (operation, &count);
  GPtrArray *properties = g_ptr_array_sized_new (count);

  for (guint i = 0; i < count; i++)
    g_ptr_array_add (properties, specs[i]);
  return properties;
}

GPtrArray *
mr_operation_list_settings (const char *operation)
{
  GPtrArray *settings = mr_operation_list_properties (operation);

  g_ptr_array_remove (settings, gegl_operation_find_property (operation, MR_FRAMES_PROPERTY));
  g_ptr_array_remove (settings, gegl_operation_find_property (operation, MR_FRAME_PROPERTY));
  return settings;
}
