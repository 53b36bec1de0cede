#ifdef GEGL_PROPERTIES
#include "ops/denoise-properties.h"
#else

#include "filters/denoise/denoise.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_wavelet_denoise
#define GEGL_OP_C_FILE "multires-wavelet-denoise.c"
#include <gegl-op.h>

#include "ops/denoise-settings.h"

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_wavelet_denoise,
    .get_settings = get_settings,
    .title = _ ("Wavelet Denoise"),
    .menu_label = _ ("_Wavelet Denoise…"),
    .categories = "enhance:noise-reduction",
    .description = _ ("Measure the noise of a photograph and remove it, keeping texture"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
