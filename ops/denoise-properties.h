/* The denoisers' properties. gegl-op.h includes this repeatedly, so it has no include guard. */
/* clang-format off */

property_double (sigma, _("Noise level"), 0.0)
  description (_("The strength of the noise, in levels out of 255; 0 measures it"))
  value_range (0.0, 100.0)
  ui_range (0.0, 50.0)
  ui_gamma (1.5)

property_double (luma, _("Brightness noise"), 1.0)
  description (_("How firmly grain is removed; 0 keeps all of it"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)

property_double (chroma, _("Colour noise"), 1.0)
  description (_("How firmly coloured speckles and blotches are removed"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)

#ifndef MR_OMIT_SCALE_PROPERTIES
property_double (fine, _("Fine"), 1.0)
  description (_("Strength for noise of one or two pixels"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)

property_double (medium, _("Medium"), 1.0)
  description (_("Strength for noise of up to about eight pixels"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)

property_double (coarse, _("Coarse"), 1.0)
  description (_("Strength for blotches of up to about thirty pixels"))
  value_range (0.0, 4.0)
  ui_range (0.0, 2.0)
#endif

property_boolean (show_noise, _("Show removed noise"), FALSE)
  description (_("Show what is taken away, amplified, to check that it holds no detail"))
