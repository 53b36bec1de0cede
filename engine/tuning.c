#include "engine/tuning.h"

#include <glib/gstdio.h>

#include "engine/build-id.h"

static const struct
{
  const char *key;
  size_t offset;
  bool is_gpu_field;
  int min_value, max_value; /* tile sizes must also be powers of two */
} fields[] = {
  { "streams", offsetof (MrTuning, max_stream_count), true, 1, MR_MAX_STREAMS },
  { "block-height", offsetof (MrTuning, block_height_eighths), true, 1, 8 },
  { "strips", offsetof (MrTuning, max_strip_count), true, 1, 16 },
  { "tile-width", offsetof (MrTuning, tile_width), false, 64, 4096 },
  { "tile-height", offsetof (MrTuning, tile_height), false, 64, 4096 },
};

char *
mr_tuning_get_path (void)
{
  return g_build_filename (g_get_user_cache_dir (), "multires", "tuning.ini", NULL);
}

static char *
format_group_name (const char *filter_name, const MrDeviceInfo *gpu)
{
  char *name = gpu ? g_strdup_printf ("%s, %s, driver %d, build " MR_BUILD_ID, filter_name,
                                      gpu->name, gpu->driver_version)
                   : g_strdup_printf ("%s, CPU, build " MR_BUILD_ID, filter_name);

  return g_strdelimit (name, "[]", ' ');
}

static GKeyFile *
load_key_file (const char *path)
{
  GKeyFile *file = g_key_file_new ();

  g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL);
  return file;
}

MrTuning
mr_tuning_load (const char *filter_name, const MrDeviceInfo *gpu)
{
  g_autofree char *path = mr_tuning_get_path ();
  g_autoptr (GKeyFile) file = load_key_file (path);
  MrTuning tuning = MR_DEFAULT_TUNING;

  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_autofree char *group = format_group_name (filter_name, fields[i].is_gpu_field ? gpu : NULL);
      const int value = g_key_file_get_integer (file, group, fields[i].key, NULL);

      if (value >= fields[i].min_value && value <= fields[i].max_value
          && (fields[i].is_gpu_field || (value & (value - 1)) == 0))
        G_STRUCT_MEMBER (int, &tuning, fields[i].offset) = value;
    }
  return tuning;
}

gboolean
mr_tuning_save (const char *filter_name, const MrDeviceInfo *gpu, const MrTuning *tuning,
                GError **error)
{
  g_autofree char *path = mr_tuning_get_path ();
  g_autofree char *directory = g_path_get_dirname (path);
  g_autoptr (GKeyFile) file = load_key_file (path);

  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_autofree char *group = format_group_name (filter_name, fields[i].is_gpu_field ? gpu : NULL);

      if (gpu || !fields[i].is_gpu_field)
        g_key_file_set_integer (file, group, fields[i].key,
                                G_STRUCT_MEMBER (const int, tuning, fields[i].offset));
    }
  g_mkdir_with_parents (directory, 0700);
  return g_key_file_save_to_file (file, path, error);
}

const char *
mr_get_build_id (void)
{
  return MR_BUILD_ID;
}
