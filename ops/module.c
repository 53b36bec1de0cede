/* The entry points of multires.so, the GEGL module that contains every operation. */
#include "ops/operation.h"
#include "ops/operations.h"
#include "po/domain.h"

#define DECLARE_REGISTER_FUNCTION(name)                                                            \
  void gegl_op_multires_##name##_register_type (GTypeModule *module);
MR_OPERATIONS (DECLARE_REGISTER_FUNCTION)

G_MODULE_EXPORT const char *g_module_check_init (GModule *module);
G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query (GTypeModule *module);
G_MODULE_EXPORT gboolean gegl_module_register (GTypeModule *module);

/* GEGL unloads a module that has no instances, but the GPU state and its worker thread outlive
 * them. */
const char *
g_module_check_init (GModule *module)
{
  g_module_make_resident (module);
  return NULL;
}

const GeglModuleInfo *
gegl_module_query (GTypeModule *module G_GNUC_UNUSED)
{
  static const GeglModuleInfo info = { GEGL_MODULE_ABI_VERSION };

  return &info;
}

gboolean
gegl_module_register (GTypeModule *module)
{
  mr_bind_text_domain ();
  mr_operation_register (module);
#define REGISTER_OPERATION(name) gegl_op_multires_##name##_register_type (module);
  MR_OPERATIONS (REGISTER_OPERATION)
  return TRUE;
}
