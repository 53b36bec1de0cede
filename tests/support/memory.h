/* Memory measurement and leak detection for the current process. */
#pragma once

#include <stdbool.h>

/* Returns true in a build with AddressSanitizer or ThreadSanitizer. */
bool is_sanitized (void);

/* Returns a `field` of Linux's /proc/self/status, such as "VmRSS", in bytes. */
double read_process_status_bytes (const char *field);

/* LeakSanitizer ignores what the calling thread allocates between these two calls. Use them only
 * around calls that run no Multires code. A suppression cannot do this, because the fast unwinder
 * does not distinguish the callers of g_malloc. */
void disable_leak_detection (void);
void enable_leak_detection (void);
