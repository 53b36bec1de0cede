/* Measures the startup time that the module adds to a process that uses GEGL but no Multires
 * operation. The processes load no other module, because the variance of those would exceed the
 * measured time. */
#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>

#include "bench/bench.h"

#define PAIR_COUNT 101
#define TARGET_MS 5

typedef struct
{
  double wall, cpu; /* in milliseconds */
} ProcessTimes;

static double
get_child_cpu_milliseconds (void)
{
  struct rusage usage;

  getrusage (RUSAGE_CHILDREN, &usage);
  return (double) (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3
         + (double) (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

/* Times a gegl process with GEGL_PATH set to `directory`. Looking up one operation initializes the
 * classes of all of them, as any use of GEGL does. */
static ProcessTimes
time_gegl_startup (const char *directory, bool has_module)
{
  const char *const arguments[] = { "gegl", "--exists", "multires:local-laplacian", NULL };
  g_auto (GStrv) environment = g_environ_setenv (g_get_environ (), "GEGL_PATH", directory, TRUE);
  g_autoptr (GError) error = NULL;
  const double initial_cpu_time = get_child_cpu_milliseconds ();
  const gint64 start = g_get_monotonic_time ();
  int status;

  if (!g_spawn_sync (NULL, (char **) arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                     NULL, &status, &error))
    g_error ("%s", error->message);
  if (g_spawn_check_wait_status (status, NULL) != has_module)
    g_error ("gegl %s the operations in %s", has_module ? "did not find" : "found", directory);
  return (ProcessTimes){ (double) (g_get_monotonic_time () - start) / 1e3,
                         get_child_cpu_milliseconds () - initial_cpu_time };
}

void
bench_module_load (void)
{
  const char *path = g_getenv ("GEGL_PATH");

  if (!path || !*path)
    {
      printf ("skipped: GEGL_PATH must start with the module's directory\n");
      return;
    }

  g_auto (GStrv) directories = g_strsplit (path, G_SEARCHPATH_SEPARATOR_S, -1);
  g_autofree char *empty_directory = g_dir_make_tmp (NULL, NULL);
  double wall_overheads[PAIR_COUNT], cpu_overheads[PAIR_COUNT];

  for (int i = 0; i < PAIR_COUNT; i++)
    {
      const ProcessTimes without_module = time_gegl_startup (empty_directory, false),
                         with_module = time_gegl_startup (directories[0], true);

      wall_overheads[i] = with_module.wall - without_module.wall;
      cpu_overheads[i] = with_module.cpu - without_module.cpu;
    }
  g_rmdir (empty_directory);
  report_metric (compute_median (wall_overheads, PAIR_COUNT), "ms", AT_MOST, TARGET_MS,
                 "GEGL startup overhead");
  report_metric (compute_median (cpu_overheads, PAIR_COUNT), "ms", AT_MOST, TARGET_MS,
                 "GEGL startup overhead, in CPU time");
}
