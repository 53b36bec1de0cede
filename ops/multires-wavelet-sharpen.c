#ifdef GEGL_PROPERTIES
/* clang-format off */

property_double (amount, _("Amount"), 1.0)
  description (_("Scales the effect of all six gains; 0 turns them off"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (overshoot, _("Overshoot limit"), 1.0)
  description (_("How much lighter or darker than all its neighbours a pixel may become. "
                 "0.03 keeps halos invisible; 1 sets no limit"))
  value_range (0.0, 1.0)
  ui_gamma (3.0)

property_double (scale_1, _("Scale 1"), 1.6)
  description (_("The contrast of the finest detail, about 1 pixel wide; 1 leaves it as it is"))
  value_range (0.0, 100.0)
  ui_range (0.0, 20.0)
  ui_gamma (2.0)

property_double (scale_2, _("Scale 2"), 1.4)
  description (_("The contrast of detail about 2 pixels wide"))
  value_range (0.0, 100.0)
  ui_range (0.0, 20.0)
  ui_gamma (2.0)

property_double (scale_3, _("Scale 3"), 1.0)
  description (_("The contrast of detail about 5 pixels wide"))
  value_range (0.0, 100.0)
  ui_range (0.0, 10.0)
  ui_gamma (2.0)

property_double (scale_4, _("Scale 4"), 1.0)
  description (_("The contrast of detail about 10 pixels wide"))
  value_range (0.0, 100.0)
  ui_range (0.0, 5.0)
  ui_gamma (2.0)

property_double (scale_5, _("Scale 5"), 1.0)
  description (_("The contrast of detail about 20 pixels wide"))
  value_range (0.0, 100.0)
  ui_range (0.0, 5.0)
  ui_gamma (2.0)

property_double (scale_6, _("Scale 6"), 1.0)
  description (_("The contrast of detail about 40 pixels wide"))
  value_range (0.0, 100.0)
  ui_range (0.0, 5.0)
  ui_gamma (2.0)

property_double (denoise, _("Denoise"), 0.0)
  description (_("Keep noise out of every scale; 1 suits the noise that is measured"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_1, _("Denoise scale 1"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_2, _("Denoise scale 2"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_3, _("Denoise scale 3"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_4, _("Denoise scale 4"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_5, _("Denoise scale 5"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_double (denoise_6, _("Denoise scale 6"), 0.0)
  description (_("Added to Denoise for this scale alone"))
  value_range (0.0, 10.0)
  ui_range (0.0, 3.0)

property_boolean (color, _("Sharpen colour too"), FALSE)
  description (_("Work on red, green and blue, and not on brightness alone"))

property_int (view, _("View one scale"), 0)
  description (_("Show this scale alone, on grey, with its gain and denoising; 0 shows the result"))
  value_range (0, MR_SHARPEN_SCALE_COUNT)

/* clang-format on */
#else

#include "filters/wavelet-sharpen/wavelet-sharpen.h"
#include "ops/operation.h"

#define GEGL_OP_NAME multires_wavelet_sharpen
#define GEGL_OP_C_FILE "multires-wavelet-sharpen.c"
#include <gegl-op.h>

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  MrSharpenSettings settings = {
    .gains = { o->scale_1, o->scale_2, o->scale_3, o->scale_4, o->scale_5, o->scale_6 },
    .denoise = { o->denoise_1, o->denoise_2, o->denoise_3, o->denoise_4, o->denoise_5,
                 o->denoise_6 },
    .color = o->color,
    .view = o->view,
    .overshoot = o->overshoot,
  };

  for (int scale = 0; scale < MR_SHARPEN_SCALE_COUNT; scale++)
    {
      settings.gains[scale] = MAX (1 + o->amount * (settings.gains[scale] - 1), 0);
      settings.denoise[scale] += o->denoise;
    }
  return g_memdup2 (&settings, sizeof settings);
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  const MrOperationInfo info = {
    .filter = &mr_wavelet_sharpen,
    .get_settings = get_settings,
    .title = _ ("Wavelet Sharpen"),
    .menu_label = _ ("Wavelet _Sharpen…"),
    .categories = "enhance:sharpen",
    .description = _ ("Sharpen and denoise six sizes of detail separately, as for planets"),
  };

  mr_operation_class_describe (klass, &info);
}

#endif
