#include "tests/support/memory.h"

#include <glib.h>
#include <string.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

bool
is_sanitized (void)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  return true;
#else
  return false;
#endif
}

double
read_process_status_bytes (const char *field)
{
  g_autofree char *status = NULL;

  if (!g_file_get_contents ("/proc/self/status", &status, NULL, NULL))
    g_error ("Cannot read /proc/self/status");
  return g_ascii_strtod (strchr (strstr (status, field), ':') + 1, NULL) * 1024;
}

void
disable_leak_detection (void)
{
#ifdef __SANITIZE_ADDRESS__
  __lsan_disable ();
#endif
}

void
enable_leak_detection (void)
{
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable ();
#endif
}
