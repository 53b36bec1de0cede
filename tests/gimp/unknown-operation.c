/* An operation for which the plug-in has no specific code. It sets the channel that its enum
 * property selects to 0. */
#ifdef GEGL_PROPERTIES
/* clang-format off */

enum_start (multires_unknown_channel)
  enum_value (MULTIRES_UNKNOWN_RED, "red", "Red")
  enum_value (MULTIRES_UNKNOWN_GREEN, "green", "Green")
enum_end (MultiresUnknownChannel)

property_enum (channel, "Channel", MultiresUnknownChannel, multires_unknown_channel,
               MULTIRES_UNKNOWN_RED)
  description ("The channel to clear")

/* clang-format on */
#else

#include <glib/gi18n-lib.h>

#define GEGL_OP_POINT_FILTER
#define GEGL_OP_NAME multires_unknown
#define GEGL_OP_C_FILE "unknown-operation.c"
#include <gegl-op.h>

static gboolean
process (GeglOperation *operation, void *input, void *output, glong pixel_count,
         const GeglRectangle *roi G_GNUC_UNUSED, int level G_GNUC_UNUSED)
{
  const glong channel = GEGL_PROPERTIES (operation)->channel;

  for (glong i = 0; i < 4 * pixel_count; i++)
    ((float *) output)[i] = i % 4 == channel ? 0 : ((const float *) input)[i];
  return TRUE;
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  GEGL_OPERATION_POINT_FILTER_CLASS (klass)->process = process;
  gegl_operation_class_set_keys (GEGL_OPERATION_CLASS (klass), "name", "multires:unknown-operation",
                                 "title", "Unknown Operation", "description", "Clear one channel",
                                 "gimp:menu-label", "Unknown Operation…", NULL);
}

#endif
