/* Parses, formats and validates property values. Error messages name the property. */
#pragma once

#include <glib-object.h>

/* Returns a new translated description of the values that `spec` accepts, such as "a number from -1
 * to 3". */
char *mr_value_describe_range (GParamSpec *spec);

/* Sets `error` and returns FALSE if `value` is outside the range of `spec`. */
gboolean mr_value_validate (GParamSpec *spec, const GValue *value, GError **error);

/* Initializes `value` to the type of `spec`, parses `text` into it, and validates it. The syntax
 * does not depend on the locale. */
gboolean mr_value_parse (GParamSpec *spec, const char *text, GValue *value, GError **error);

/* Returns a new string that mr_value_parse converts back to `value`. */
char *mr_value_to_string (const GValue *value);
