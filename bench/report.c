/* Prints each metric beside its target, and counts the missed targets. */
#include <math.h>
#include <stdio.h>

#include "bench/bench.h"

static int missed_target_count;

void
report_metric (double value, const char *unit, TargetKind target_kind, double target,
               const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *label = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  printf ("%-72s", label);
  if (isnan (value))
    printf (" not measured");
  else
    printf (" %9.*f %-5s", fabs (value) < 2 ? 3 : 2, value, unit);
  if (target_kind != NO_TARGET && !isnan (value))
    {
      const bool is_met = target_kind == AT_MOST ? value <= target : value >= target;

      printf (" target %s %-7.4g %s", target_kind == AT_MOST ? "<=" : ">=", target,
              is_met ? "met" : "MISSED");
      missed_target_count += !is_met;
    }
  printf ("\n");
  (void) fflush (stdout);
}

int
get_missed_target_count (void)
{
  return missed_target_count;
}
