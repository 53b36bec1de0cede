#pragma once

#include <gegl.h>

/* Shows the settings of `operation` beside a preview of `pixels`, starting from the last values. If
 * `operation` is NULL, the user chooses the filter. `selection` may be NULL. Returns a new filter
 * node, or NULL if the user cancels. */
GeglNode *mr_filter_dialog_run (const char *operation, GeglBuffer *pixels, GeglBuffer *selection);
