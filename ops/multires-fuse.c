#ifdef GEGL_PROPERTIES
/* clang-format off */

property_int (frames, _("Frames"), 3)
  description (_("How many frames the input holds, stacked top to bottom"))
  value_range (1, MR_MAX_FUSED_FRAMES)
  ui_range (1, 20)

enum_start (multires_fuse_mode)
  enum_value (MULTIRES_FUSE_EXPOSURE, "exposure", N_("Exposure"))
  enum_value (MULTIRES_FUSE_FOCUS, "focus", N_("Focus"))
enum_end (MultiresFuseMode)

property_enum (mode, _("Take the best"), MultiresFuseMode, multires_fuse_mode, MULTIRES_FUSE_EXPOSURE)
  description (_("Whether the frames differ in exposure or in focus"))

property_double (brightness, _("Brightness"), 0.5)
  description (_("The tone that counts as well exposed"))
  value_range (0.0, 1.0)
  ui_range (0.2, 0.8)
  ui_meta ("sensitive", "mode {exposure}")

property_double (saturation, _("Prefer colour"), 0.0)
  description (_("How much more a frame counts where its colours are stronger"))
  value_range (0.0, 2.0)
  ui_meta ("sensitive", "mode {exposure}")

property_double (contrast, _("Prefer detail"), 0.0)
  description (_("How much more a frame counts where it has more contrast"))
  value_range (0.0, 2.0)
  ui_meta ("sensitive", "mode {exposure}")

property_int (levels, _("Levels"), 0)
  description (_("Fewer make the transitions between frames narrower; 0 is automatic"))
  value_range (0, 16)

/* clang-format on */
#else

#include "filters/fuse/fuse.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_fuse
#define GEGL_OP_C_FILE "multires-fuse.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  const MrFuseSettings settings = {
    .frames = o->frames,
    .is_focus = o->mode == MULTIRES_FUSE_FOCUS,
    .brightness = o->brightness,
    .saturation = o->saturation,
    .contrast = o->contrast,
    .levels = o->levels,
  };

  return g_memdup2 (&settings, sizeof settings);
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_fuse,
    .get_settings = get_settings,
    .title = _ ("Fuse"),
    .menu_label = _ ("_Fuse…"),
    .categories = "compositors",
    .description = _ ("Make one picture of the best exposed or the sharpest parts of several"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
