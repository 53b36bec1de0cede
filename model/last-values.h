/* Stores the settings that the dialogs were last confirmed with in last-values.ini, so that they
 * persist across sessions and GIMP versions. */
#pragma once

#include <gegl.h>

/* Returns a new string with the value of `key`, which is empty if none is stored. */
char *mr_load_last_value (const char *key);
void mr_save_last_value (const char *key, const char *text);

/* Returns a new filter node with the last settings of `operation`, or else with its defaults. A
 * NULL `operation` selects the single-input filter that was used last. */
GeglNode *mr_load_last_filter_node (const char *operation);
void mr_save_last_filter_node (GeglNode *filter_node);
