#include "engine/report.h"

#include <glib/gi18n-lib.h>

static const char *
get_backend_name (const MrReport *report)
{
  return report->on_gpu ? "cuda" : "cpu";
}

GVariant *
mr_report_to_variant (const MrReport *report)
{
  static const char *const status_names[] = { "done", "neutral", "refused" };
  g_autofree char *reason = g_utf8_make_valid (report->reason, -1);
  const MrNamedValues values = mr_estimates_list_values (&report->estimates);
  GVariantBuilder estimates;

  g_variant_builder_init (&estimates, G_VARIANT_TYPE ("a{sd}"));
  for (int i = 0; i < values.count; i++)
    g_variant_builder_add (&estimates, "{sd}", values.items[i].name,
                           (double) values.items[i].value);
  return g_variant_new_parsed ("{'status': <%s>, 'backend': <%s>, 'device': <%s>, 'why': <%s>,"
                               " 'cause': <%i>, 'seconds': <%d>, 'findings': <%@a{sd}>}",
                               status_names[report->status], get_backend_name (report),
                               report->device, reason, report->error_code, report->seconds,
                               g_variant_builder_end (&estimates));
}

static char *
format_estimates (const MrEstimates *estimates)
{
  const MrNamedValues values = mr_estimates_list_values (estimates);
  GString *text = g_string_new (NULL);
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  for (int i = 0; i < values.count; i++)
    g_string_append_printf (text, "%s %s=%s", i ? "" : ", finding", values.items[i].name,
                            g_ascii_formatd (number, sizeof number, "%.7g", values.items[i].value));
  return g_string_free (text, FALSE);
}

void
mr_report_log (const MrReport *report, const char *filter_name, MrRect region)
{
  if (report->status == MR_STATUS_REJECTED)
    g_warning (_ ("%s left the image unchanged. %s"), filter_name, report->reason);
  else if (report->status == MR_STATUS_NEUTRAL)
    g_debug ("%s %dx%d: neutral", filter_name, region.width, region.height);
  else
    {
      g_autofree char *estimates = format_estimates (&report->estimates);

      g_debug ("%s %dx%d on %s (%s; %s)%s in %.2f ms", filter_name, region.width, region.height,
               get_backend_name (report), report->device, report->reason, estimates,
               report->seconds * 1e3);
    }
}
