/* The positional arguments of the filters' procedures. Scripts depend on them: GIMP 2.10 rejects a
 * call with too few arguments, and both versions match unnamed arguments by index. */
#pragma once

#include <glib-object.h>

/* Moves the positional arguments of `operation` to the start of `arguments`, an array of
 * GParamSpecs, in their frozen order, and returns their count. The other arguments follow in their
 * previous order. Without a frozen signature, every argument is positional. */
guint mr_sort_positional_arguments (const char *operation, GPtrArray *arguments);

/* Sets `index` to that of the GParamSpec called `name`. Returns FALSE if there is none. */
gboolean mr_find_argument (const GPtrArray *arguments, const char *name, guint *index);
