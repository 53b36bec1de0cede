/* Each takes the arguments from its own name on. One that has printed its failures itself returns
 * FALSE without an error. */
#pragma once

#include <glib.h>

gboolean mr_command_batch (int argc, char **argv, GError **error);
gboolean mr_command_devices (int argc, char **argv, GError **error);
gboolean mr_command_explain (int argc, char **argv, GError **error);
gboolean mr_command_tune (int argc, char **argv, GError **error);
