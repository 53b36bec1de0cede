#ifdef GEGL_PROPERTIES
/* clang-format off */

enum_start (multires_align_model)
  enum_value (MULTIRES_ALIGN_TRANSLATION, "translation", N_("Shift"))
  enum_value (MULTIRES_ALIGN_RIGID,       "rigid",       N_("Shift and rotate"))
  enum_value (MULTIRES_ALIGN_SIMILARITY,  "similarity",  N_("Shift, rotate and scale"))
  enum_value (MULTIRES_ALIGN_AFFINE,      "affine",      N_("Shift, rotate, scale and shear"))
  enum_value (MULTIRES_ALIGN_HOMOGRAPHY,  "homography",  N_("Perspective"))
enum_end (MultiresAlignModel)

property_enum (model, _("Movement"), MultiresAlignModel, multires_align_model,
               MULTIRES_ALIGN_HOMOGRAPHY)
  description (_("The most that a frame may be changed. Less is used if that fits as well"))

/* clang-format on */
#else

#include "filters/align/align.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_align
#define GEGL_OP_C_FILE "multires-align.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const MrAlignSettings settings = { .model = (MrAlignModel) GEGL_PROPERTIES (operation)->model };

  return g_memdup2 (&settings, sizeof settings);
}

static MrPixelSource
get_pixel_source (GeglOperation *operation G_GNUC_UNUSED, const MrEstimates *estimates,
                  int output_frame G_GNUC_UNUSED)
{
  return (MrPixelSource){ .is_warped = TRUE, .warp = mr_align_get_homography (estimates) };
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_align,
    .get_settings = get_settings,
    .get_pixel_source = get_pixel_source,
    .title = _ ("Align"),
    .menu_label = _ ("_Align…"),
    .categories = "map",
    .description = _ ("Move a frame onto another of the same scene, whatever their exposures"),
    .pad_labels[MR_PAD_AUX] = { _ ("Reference"), _ ("The frame onto which the input is moved") },
  };

  mr_operation_class_describe (klass, &info);
}

#endif
