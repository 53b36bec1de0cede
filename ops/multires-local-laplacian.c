#ifdef GEGL_PROPERTIES
/* clang-format off */

property_double (detail, _("Detail"), 0.5)
  description (_("Local contrast. Negative values smooth; 1 doubles the contrast of textures"))
  value_range (-1.0, 3.0)
  ui_range (-1.0, 2.0)

property_double (texture, _("Texture"), 0.0)
  description (_("The contrast of the finest detail, such as pores, on top of Detail. "
                 "−1 removes it; 1 doubles it"))
  value_range (-1.0, 2.0)
  ui_range (-1.0, 1.0)

property_double (exposure, _("Exposure"), 0.0)
  description (_("Lighten or darken the whole image, in stops"))
  value_range (-10.0, 10.0)
  ui_range (-3.0, 3.0)

property_double (shadows, _("Shadows"), 0.0)
  description (_("Lighten or darken the shadows, keeping their detail"))
  value_range (-1.0, 1.0)

property_double (highlights, _("Highlights"), 0.0)
  description (_("Darken or lighten the highlights, keeping their detail"))
  value_range (-1.0, 1.0)

property_double (compression, _("HDR compression"), 0.0)
  description (_("Fit a high dynamic range to the display. From 0.25 on, all of it fits; "
                 "more also evens out the light"))
  value_range (0.0, 1.0)

property_double (saturation, _("Saturation"), 0.0)
  description (_("The strength of colours. −1 gives grey; 1 doubles it where there is room"))
  value_range (-1.0, 1.0)

property_double (threshold, _("Edge threshold"), 0.15)
  description (_("Contrasts below this count as detail; larger ones are edges and are kept"))
  value_range (0.02, 0.4)
  ui_range (0.05, 0.3)

property_double (noise_guard, _("Noise guard"), 0.5)
  description (_("Grain up to this strength, in levels out of 255, is not boosted"))
  value_range (0.0, 25.0)
  ui_range (0.0, 10.0)

property_int (samples, _("Samples"), 0)
  description (_("How many pyramids approximate the exact filter; 0 chooses enough"))
  value_range (0, MR_MAX_SAMPLES)
  ui_range (0, 32)

property_int (levels, _("Levels"), 0)
  description (_("Each level doubles the size of the largest detail affected; 0 affects all"))
  value_range (0, MR_MAX_LEVELS)

/* clang-format on */
#else

#include "filters/local-laplacian/local-laplacian.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_local_laplacian
#define GEGL_OP_C_FILE "multires-local-laplacian.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  const MrLaplacianSettings settings = {
    .detail = o->detail,
    .texture = o->texture,
    .exposure = o->exposure,
    .shadows = o->shadows,
    .highlights = o->highlights,
    .compression = o->compression,
    .saturation = o->saturation,
    .threshold = o->threshold,
    .noise_guard = o->noise_guard,
    .samples = o->samples,
    .levels = o->levels,
  };

  return g_memdup2 (&settings, sizeof settings);
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_local_laplacian,
    .get_settings = get_settings,
    .title = _ ("Local Laplacian"),
    .menu_label = _ ("Clarity and _Tone…"),
    .categories = "enhance:tonemapping",
    .description = _ ("Clarity, shadows, highlights and HDR tone mapping without halos"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
