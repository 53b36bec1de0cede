#ifdef GEGL_PROPERTIES
#include "ops/denoise-properties.h"
#else

#include "filters/denoise/denoise.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_bilateral_denoise
#define GEGL_OP_C_FILE "multires-bilateral-denoise.c"
#include <gegl-op.h>

#include "ops/denoise-settings.h"

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_bilateral_denoise,
    .get_settings = get_settings,
    .title = _ ("Bilateral Denoise"),
    .menu_label = _ ("_Bilateral Denoise…"),
    .categories = "enhance:noise-reduction",
    .description = _ ("Measure noise and remove it, leaving flat colour smooth and edges crisp"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
