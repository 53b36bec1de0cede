/* The command-line options of the benchmark program. */
#include "bench/bench.h"
#include "tools/multires/workload.h"

BenchOptions bench_options;

bool
bench_parse_options (int *argc, char ***argv)
{
  const GOptionEntry entries[] = {
    { "peer", 0, 0, G_OPTION_ARG_FILENAME, &bench_options.peer,
      "Also time this program, for comparison", "PROGRAM" },
    { "data", 0, 0, G_OPTION_ARG_FILENAME, &bench_options.data,
      "Measure quality on the image sets in this directory", "DIRECTORY" },
    { "image", 0, 0, G_OPTION_ARG_FILENAME, &bench_options.image,
      "Use this photograph, tiled, for the timings", "FILE" },
    { "filter", 0, 0, G_OPTION_ARG_STRING, &bench_options.filter,
      "In suites that cover all filters, run only those that match", "REGEX" },
    { "peak-memory", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &bench_options.is_child_process,
      NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("[SUITE-PATTERN...]");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, argc, argv, &error))
    {
      g_printerr ("%s\n", error->message);
      return false;
    }
  bench_options.program = (*argv)[0];
  return true;
}

bool
bench_is_filter_selected (const char *filter)
{
  return !bench_options.filter || g_regex_match_simple (bench_options.filter, filter, 0, 0);
}

char **
bench_list_filters (void)
{
  g_auto (GStrv) installed = mr_workload_list_filters ();
  g_autoptr (GStrvBuilder) selected = g_strv_builder_new ();

  for (char **filter = installed; *filter; filter++)
    if (bench_is_filter_selected (*filter))
      g_strv_builder_add (selected, *filter);
  return g_strv_builder_end (selected);
}
