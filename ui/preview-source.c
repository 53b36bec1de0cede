#include "ui/preview-source.h"

#include <glib/gi18n-lib.h>

void
mr_preview_image_free (MrPreviewImage *preview_image)
{
  g_clear_pointer (&preview_image->surface, cairo_surface_destroy);
  g_free (preview_image->summary);
  g_free (preview_image->details);
  g_free (preview_image);
}

char *
mr_format_report (GVariant *report)
{
  const char *status = "", *backend = "", *device = "";
  double seconds = 0, sigma = 0;

  if (report)
    g_variant_lookup (report, "status", "&s", &status);
  if (!g_str_equal (status, "done"))
    return g_strdup (_ ("These settings change nothing"));

  g_autoptr (GVariant) estimates = g_variant_lookup_value (report, "findings", NULL);
  GString *text = g_string_new (NULL);

  g_variant_lookup (report, "backend", "&s", &backend);
  g_variant_lookup (report, "device", "&s", &device);
  g_variant_lookup (report, "seconds", "d", &seconds);
  if (g_variant_lookup (estimates, "sigma", "d", &sigma))
    {
      g_string_append_printf (text, _ ("Noise: %.1f levels of 255"), sigma);
      g_string_append (text, "  ·  ");
    }
  g_string_append_printf (text, "%s (%s)  ·  %.0f ms", g_str_equal (backend, "cpu") ? "CPU" : "GPU",
                          device, seconds * 1e3);
  return g_string_free (text, FALSE);
}
