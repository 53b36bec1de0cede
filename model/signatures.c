#include "model/signatures.h"

#include "model/catalog.h"

/* A new filter gets a row. An existing row never changes, not even to add a property. */
static const struct
{
  const char *filter_name, *argument_names;
} signatures[] = {
  { "align", "model reference" },
  { "bilateral-denoise", "sigma luma chroma fine medium coarse show-noise" },
  { "blend", "levels align reference" },
  { "fuse", "mode brightness saturation contrast levels align reference" },
  { "gradient-adaptive", "sigma strength" },
  { "local-laplacian",
    "detail shadows highlights compression threshold noise-guard samples levels" },
  { "stack-denoise", "radius sigma luma chroma show-noise" },
  { "wavelet-denoise", "sigma luma chroma fine medium coarse show-noise" },
  { "wavelet-sharpen", "scale-1 scale-2 scale-3 scale-4 scale-5 scale-6 denoise denoise-1 "
                       "denoise-2 denoise-3 denoise-4 denoise-5 denoise-6 color view" },
};

static GStrv
get_positional_names (const char *operation)
{
  for (size_t i = 0; i < G_N_ELEMENTS (signatures); i++)
    if (g_str_equal (signatures[i].filter_name, mr_operation_get_short_name (operation)))
      return g_strsplit (signatures[i].argument_names, " ", -1);
  return NULL;
}

static gboolean
has_name (const void *spec, const void *name)
{
  return g_str_equal (((const GParamSpec *) spec)->name, name);
}

gboolean
mr_find_argument (const GPtrArray *arguments, const char *name, guint *index)
{
  return g_ptr_array_find_with_equal_func ((GPtrArray *) arguments, name, has_name, index);
}

guint
mr_sort_positional_arguments (const char *operation, GPtrArray *arguments)
{
  g_auto (GStrv) names = get_positional_names (operation);
  guint count = 0, index = 0;

  if (!names)
    return arguments->len;
  for (char **name = names; *name; name++)
    if (mr_find_argument (arguments, *name, &index))
      g_ptr_array_insert (arguments, (int) count++, g_ptr_array_steal_index (arguments, index));
  return count;
}
