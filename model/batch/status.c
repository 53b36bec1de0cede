#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/batch/batch.h"

void
mr_batch_status_clear (MrBatchStatus *status)
{
  g_clear_pointer (&status->failures, g_ptr_array_unref);
}

char *
mr_batch_format_summary (const MrBatchStatus *status)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("Written: %u. Already there: %u. Failed: %u."), status->written_count,
                   status->existing_count, status->failures->len);
  if (status->ignored_count > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Ignored, as not images: %u."), status->ignored_count);
    }
  if (status->earlier_output_count > 0)
    {
      g_string_append_c (text, '\n');
      g_string_append_printf (text, _ ("Ignored, as earlier outputs: %u."),
                              status->earlier_output_count);
    }
  return g_string_free (text, FALSE);
}

char *
mr_batch_format_progress (const MrBatchStatus *status)
{
  const guint finished_count =
      status->written_count + status->existing_count + status->failures->len;
  const long seconds = lround (ceil (status->seconds_left));

  if (status->seconds_left < 0)
    return g_strdup_printf (_ ("%u of %u files"), finished_count, status->file_count);

  g_autofree char *duration =
      seconds < 3600
          ? g_strdup_printf ("%ld:%02ld", seconds / 60, seconds % 60)
          : g_strdup_printf ("%ld:%02ld:%02ld", seconds / 3600, seconds / 60 % 60, seconds % 60);

  return g_strdup_printf (_ ("%u of %u files, %s left"), finished_count, status->file_count,
                          duration);
}
