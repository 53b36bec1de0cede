/* get_settings for the wavelet and bilateral denoisers. Include this after gegl-op.h, which
 * generates GeglProperties from denoise-properties.h. */
#pragma once

static void *
get_settings (GeglOperation *operation)
{
  const GeglProperties *o = GEGL_PROPERTIES (operation);
  const MrDenoiseSettings settings = {
    .sigma = o->sigma,
    .luma = o->luma,
    .chroma = o->chroma,
    .scales = { o->fine, o->medium, o->coarse },
    .show_noise = o->show_noise,
  };

  return g_memdup2 (&settings, sizeof settings);
}
