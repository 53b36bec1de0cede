/* Identifies the Multires filters among the registered operations. GEGL must be initialized. */
#pragma once

#include <gegl.h>

#define MR_OPERATION_PREFIX "multires:"

/* This class key marks a Multires operation that is not a filter, and has no dialog or procedure.
 */
#define MR_HELPER_KEY "multires:helper"

static inline gboolean
mr_is_filter (const char *operation)
{
  return g_str_has_prefix (operation, MR_OPERATION_PREFIX) && gegl_has_operation (operation)
         && !gegl_operation_get_key (operation, MR_HELPER_KEY);
}
