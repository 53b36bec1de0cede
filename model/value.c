#include "model/value.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/error.h"

/* Uses the short "%g" form if it parses back to `number` exactly, and full precision otherwise. */
static char *
format_double (double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%g", number), NULL) != number)
    g_ascii_dtostr (text, sizeof text, number);
  return g_strdup (text);
}

static char *
describe_enum_values (const GEnumClass *enum_class)
{
  g_autoptr (GString) nicks = g_string_new (NULL);

  for (guint i = 0; i < enum_class->n_values; i++)
    g_string_append_printf (nicks, "%s%s", i ? ", " : "", enum_class->values[i].value_nick);
  return g_strdup_printf (_ ("one of %s"), nicks->str);
}

char *
mr_value_describe_range (GParamSpec *spec)
{
  if (G_IS_PARAM_SPEC_DOUBLE (spec))
    {
      g_autofree char *minimum = format_double (G_PARAM_SPEC_DOUBLE (spec)->minimum);
      g_autofree char *maximum = format_double (G_PARAM_SPEC_DOUBLE (spec)->maximum);

      return g_strdup_printf (_ ("a number from %s to %s"), minimum, maximum);
    }
  if (G_IS_PARAM_SPEC_INT (spec))
    return g_strdup_printf (_ ("an integer from %d to %d"), G_PARAM_SPEC_INT (spec)->minimum,
                            G_PARAM_SPEC_INT (spec)->maximum);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return describe_enum_values (G_PARAM_SPEC_ENUM (spec)->enum_class);
  return g_strdup (G_IS_PARAM_SPEC_BOOLEAN (spec) ? _ ("true or false") : _ ("text"));
}

static gboolean
set_invalid_value_error (GParamSpec *spec, const char *text, GError **error)
{
  g_autofree char *range = mr_value_describe_range (spec);

  g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“%s” must be %s, not “%s”"), spec->name,
               range, text);
  return FALSE;
}

gboolean
mr_value_validate (GParamSpec *spec, const GValue *value, GError **error)
{
  g_auto (GValue) clamped = G_VALUE_INIT;

  g_value_copy (value, g_value_init (&clamped, spec->value_type));
  if (!g_param_value_validate (spec, &clamped))
    return TRUE;

  g_autofree char *text = mr_value_to_string (value);
  return set_invalid_value_error (spec, text, error);
}

static gboolean
parse_unchecked (GParamSpec *spec, const char *text, GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    {
      char *end = NULL;

      g_value_set_double (value, g_ascii_strtod (text, &end));
      return end != text && !*end && isfinite (g_value_get_double (value));
    }
  if (G_VALUE_HOLDS_INT (value))
    {
      gint64 number = 0;
      const gboolean is_valid =
          g_ascii_string_to_signed (text, 10, G_MININT, G_MAXINT, &number, NULL);

      g_value_set_int (value, (int) number);
      return is_valid;
    }
  if (G_VALUE_HOLDS_ENUM (value))
    {
      const GEnumValue *enum_value =
          g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, text);

      g_value_set_enum (value, enum_value ? enum_value->value : 0);
      return enum_value != NULL;
    }
  g_value_set_boolean (value, g_str_equal (text, "true"));
  return g_value_get_boolean (value) || g_str_equal (text, "false");
}

gboolean
mr_value_parse (GParamSpec *spec, const char *text, GValue *value, GError **error)
{
  g_value_init (value, spec->value_type);
  return parse_unchecked (spec, text, value) ? mr_value_validate (spec, value, error)
                                             : set_invalid_value_error (spec, text, error);
}

char *
mr_value_to_string (const GValue *value)
{
  if (G_VALUE_HOLDS_DOUBLE (value))
    return format_double (g_value_get_double (value));
  if (G_VALUE_HOLDS_INT (value))
    return g_strdup_printf ("%d", g_value_get_int (value));
  if (G_VALUE_HOLDS_ENUM (value))
    return g_strdup (
        g_enum_get_value (g_type_class_peek (G_VALUE_TYPE (value)), g_value_get_enum (value))
            ->value_nick);
  return g_strdup (g_value_get_boolean (value) ? "true" : "false");
}
