#include "filters/stack-denoise/params.h"

#ifdef GEGL_PROPERTIES
/* clang-format off */

property_int (frames, _("Frames"), 1)
  description (_("How many frames are stacked in the input, from top to bottom"))
  value_range (1, 100000)
  ui_range (1, 64)

property_int (frame, _("Only frame"), 0)
  description (_("The one frame to give, counted from 1; 0 gives the whole stack"))
  value_range (0, 100000)
  ui_range (0, 64)

property_int (radius, _("Neighbours"), 3)
  description (_("How many frames on each side help; more remove more noise, and take longer"))
  value_range (1, MR_STACK_MAX_RADIUS)

#define MR_OMIT_SCALE_PROPERTIES
#include "ops/denoise-properties.h"

/* clang-format on */
#else

#include "filters/stack-denoise/stack-denoise.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_stack_denoise
#define GEGL_OP_C_FILE "multires-stack-denoise.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  const MrStackDenoiseSettings settings = {
    .frames = o->frames,
    .frame = o->frame,
    .radius = o->radius,
    .sigma = o->sigma,
    .luma = o->luma,
    .chroma = o->chroma,
    .show_noise = o->show_noise,
  };

  return g_memdup2 (&settings, sizeof settings);
}

static MrPixelSource
get_pixel_source (GeglOperation *operation, const MrEstimates *estimates G_GNUC_UNUSED,
                  int output_frame)
{
  const int frame = GEGL_PROPERTIES (operation)->frame;

  return (MrPixelSource){ .frame = frame > 0 ? frame - 1 : output_frame };
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_stack_denoise,
    .get_settings = get_settings,
    .get_pixel_source = get_pixel_source,
    .title = _ ("Stack Denoise"),
    .menu_label = _ ("Stack _Denoise…"),
    .categories = "enhance:noise-reduction",
    .description = _ ("Remove the noise of slices, bursts or animation frames, each with the help "
                      "of its neighbours"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
