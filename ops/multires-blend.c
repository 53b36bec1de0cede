#ifdef GEGL_PROPERTIES
/* clang-format off */

property_int (levels, _("Levels"), 0)
  description (_("Each one doubles the width over which tones are evened out; 0 is automatic"))
  value_range (0, 16)

/* clang-format on */
#else

#include "filters/blend/blend.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_blend
#define GEGL_OP_C_FILE "multires-blend.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const MrBlendSettings settings = { .levels = GEGL_PROPERTIES (operation)->levels };

  return g_memdup2 (&settings, sizeof settings);
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_blend,
    .get_settings = get_settings,
    .title = _ ("Blend"),
    .menu_label = _ ("B_lend…"),
    .categories = "compositors",
    .description = _ ("Join two images without a visible seam, by a mask or where they overlap"),
    .pad_labels[MR_PAD_AUX] = { _ ("Second image"), _ ("The image that is joined to the input") },
    .pad_labels
        [MR_PAD_MASK] = { _ ("Mask"),
                          _ ("Optional. White selects the second image, and black the input") },
  };

  mr_operation_class_describe (klass, &info);
}

#endif
