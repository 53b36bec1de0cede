#ifdef GEGL_PROPERTIES
/* clang-format off */

property_double (sigma, _("Noise level"), 0.0)
  description (_("The strength of the noise, in levels out of 255; 0 measures it at each brightness"))
  value_range (0.0, 100.0)
  ui_range (0.0, 50.0)
  ui_gamma (1.5)

property_double (strength, _("Strength"), 1.0)
  description (_("Below 1, some of the noise stays; above 1, faint structure is smoothed too"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)

/* clang-format on */
#else

#include "filters/gradient-adaptive/gradient-adaptive.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_gradient_adaptive
#define GEGL_OP_C_FILE "multires-gradient-adaptive.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  const MrAdaptiveSettings settings = { .sigma = o->sigma, .strength = o->strength };

  return g_memdup2 (&settings, sizeof settings);
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_gradient_adaptive,
    .get_settings = get_settings,
    .title = _ ("Gradient-Adaptive Denoise"),
    .menu_label = _ ("_X-Ray Denoise…"),
    .categories = "enhance:noise-reduction",
    .description = _ ("Smooth X-ray and other low-dose images along edges and thin lines, "
                      "never across them"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
