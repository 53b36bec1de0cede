#include "core/estimates.h"

#include <glib.h>

MrNamedValues
mr_estimates_list_values (const MrEstimates *estimates)
{
  MrNamedValues values = { 0 };

  if (!mr_estimates_is_empty (estimates))
    estimates->list_values (estimates->bytes, &values);
  return values;
}

void
mr_named_values_append (MrNamedValues *values, const char *name, float value)
{
  const size_t capacity = sizeof values->items[0].name;

  g_assert (values->count < MR_MAX_NAMED_VALUES);
  const size_t length = g_strlcpy (values->items[values->count].name, name, capacity);
  g_assert (length < capacity);
  values->items[values->count++].value = value;
}

void
mr_named_values_append_array (MrNamedValues *values, const char *prefix, const float *array,
                              int count)
{
  for (int i = 0; i < count; i++)
    {
      g_autofree char *name = g_strdup_printf ("%s-%d", prefix, i);

      mr_named_values_append (values, name, array[i]);
    }
}
