/* The command that filters files, and inspects and tunes the devices. */
#include <gegl.h>
#include <locale.h>

#include "tools/multires/commands.h"

static const struct
{
  const char *name, *help;
  gboolean (*run) (int argc, char **argv, GError **error);
} commands[] = {
  { "batch", "Filter JPEG, PNG and TIFF files; see multires batch --help", mr_command_batch },
  { "devices", "Say which devices were found, and why a GPU is not used", mr_command_devices },
  { "explain", "Print a filter's schedule; see multires explain --help", mr_command_explain },
  { "tune", "Find the fastest settings for this machine, and remember them", mr_command_tune },
};

int
main (int argc, char **argv)
{
  /* LC_NUMERIC stays "C", because the timeline output needs a decimal point. */
  setlocale (LC_CTYPE, "");
  for (size_t i = 0; argc > 1 && i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i].name))
      {
        g_autoptr (GError) error = NULL;

        gegl_init (NULL, NULL);

        const gboolean ok = commands[i].run (argc - 1, argv + 1, &error);

        if (error)
          g_printerr ("multires %s: %s\n", argv[1], error->message);
        gegl_exit ();
        return !ok;
      }

  g_print ("Usage: multires COMMAND\n\n");
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    g_print ("  %-9s %s\n", commands[i].name, commands[i].help);
  return argc > 1 && g_str_equal (argv[1], "--help") ? 0 : 2;
}
