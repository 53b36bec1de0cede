/* The images that the benchmarks run on. */
#include <stdio.h>

#include "bench/bench.h"
#include "tests/support/noise.h"

TestImage *
bench_create_image (int width, int height, const char *encoding)
{
  g_autoptr (TestImage) source =
      bench_options.image ? image_load (bench_options.image) : image_generate_scene (1024, 768, 1);

  if (!source)
    g_error ("Cannot read %s", bench_options.image);
  g_autoptr (TestImage) converted = image_convert_encoding (source, encoding);
  return image_tile_mirrored (converted, width, height);
}

TestImage *
bench_create_noisy_image (int width, int height)
{
  g_autoptr (TestImage) clean =
      bench_create_image (MIN (width, 768), MIN (height, 768), WORKING_FORMAT);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 10, 1);
  g_autoptr (TestImage) encoded = image_convert_encoding (noisy, "R'G'B' u16");

  return image_tile_mirrored (encoded, width, height);
}

static int
compare_names (const void *a, const void *b)
{
  return g_strcmp0 (*(char *const *) a, *(char *const *) b);
}

GPtrArray *
bench_list_data_files (const char *directory, const char *pattern)
{
  g_autofree char *path =
      g_build_filename (bench_options.data ? bench_options.data : "DATA", directory, NULL);
  g_autoptr (GDir) entries = bench_options.data ? g_dir_open (path, 0, NULL) : NULL;
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; entries && (name = g_dir_read_name (entries));)
    if (g_pattern_match_simple (pattern, name))
      g_ptr_array_add (files, g_build_filename (path, name, NULL));
  g_ptr_array_sort (files, compare_names);
  if (files->len == 0)
    printf ("skipped: no %s in %s (see --data)\n", pattern, path);
  return files;
}
