#include "model/batch/inputs.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "core/error.h"
#include "model/batch/codec.h"

#define ATTRIBUTES                                                                                 \
  G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_IS_SYMLINK                          \
                                 "," G_FILE_ATTRIBUTE_STANDARD_SIZE "," G_FILE_ATTRIBUTE_ID_FILE

typedef struct
{
  GPtrArray *inputs;
  const char *pattern; /* case-folded; NULL selects every image */
  gboolean is_recursive;
  const char *output_directory_id;
  guint ignored_count;
} Listing;

static void
free_input (void *data)
{
  MrBatchInput *input = data;

  g_free (input->path);
  g_free (input->relative_path);
  g_free (input->file_id);
  g_free (input);
}

static GFileInfo *
query_info (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  return g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);
}

static const char *
get_file_id (GFileInfo *info)
{
  return info ? g_file_info_get_attribute_string (info, G_FILE_ATTRIBUTE_ID_FILE) : NULL;
}

char *
mr_query_file_id (const char *path)
{
  g_autoptr (GFileInfo) info = query_info (path);

  return g_strdup (get_file_id (info));
}

static char *
fold_case (const char *file_name)
{
  g_autofree char *text = g_filename_display_name (file_name);

  return g_utf8_casefold (text, -1);
}

static gboolean
has_image_extension (const char *name)
{
  /* The system's MIME database may lack these, or be absent. */
  static const char *const extensions[] = {
    "arw", "avif", "bmp",  "cr2", "cr3", "dcm", "dng", "exr", "fit", "fits", "fts", "gif",
    "hdr", "heic", "heif", "hif", "jp2", "jxl", "nef", "ora", "orf", "pam",  "pbm", "pfm",
    "pgm", "pnm",  "ppm",  "psb", "psd", "qoi", "raf", "rw2", "tga", "webp", "xcf", NULL
  };
  g_autofree char *extension = mr_path_get_extension (name);
  g_autofree char *typical_name = g_strconcat ("image.", extension, NULL);

  if (mr_codec_find_by_extension (name) || g_strv_contains (extensions, extension))
    return TRUE;

  g_autofree char *type = g_content_type_guess (typical_name, NULL, 0, NULL);
  g_autofree char *mime_type = g_content_type_get_mime_type (type);

  return mime_type && g_str_has_prefix (mime_type, "image/");
}

static gboolean
is_selected (Listing *listing, const char *name)
{
  g_autofree char *folded_name = fold_case (name);

  if (listing->pattern)
    return g_pattern_match_simple (listing->pattern, folded_name);
  if (has_image_extension (name))
    return TRUE;
  listing->ignored_count++;
  return FALSE;
}

static void
add_input (Listing *listing, const char *path, const char *relative_path, GFileInfo *info)
{
  const MrBatchInput input = { g_strdup (path), g_strdup (relative_path),
                               g_strdup (get_file_id (info)),
                               info ? g_file_info_get_size (info) : 0 };

  g_ptr_array_add (listing->inputs, g_memdup2 (&input, sizeof input));
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* A subdirectory that cannot be read is added as an input, so that it fails with its cause. */
static gboolean
add_directory (Listing *listing, const char *directory, const char *relative_directory,
               GError **error)
{
  g_autoptr (GDir) entries = g_dir_open (directory, 0, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; entries && (name = g_dir_read_name (entries));)
    if (name[0] != '.')
      g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *path = g_build_filename (directory, names->pdata[i], NULL);
      g_autofree char *relative_path = g_build_filename (relative_directory, names->pdata[i], NULL);
      g_autoptr (GFileInfo) info = query_info (path);
      const GFileType type = info ? g_file_info_get_file_type (info) : G_FILE_TYPE_UNKNOWN;

      if (type != G_FILE_TYPE_DIRECTORY)
        {
          if (type != G_FILE_TYPE_SPECIAL && is_selected (listing, names->pdata[i]))
            add_input (listing, path, relative_path, info);
        }
      else if (listing->is_recursive && !g_file_info_get_is_symlink (info)
               && g_strcmp0 (get_file_id (info), listing->output_directory_id) != 0
               && !add_directory (listing, path, relative_path, NULL))
        add_input (listing, path, relative_path, info);
    }
  return entries != NULL;
}

static gboolean
add_argument (Listing *listing, const char *argument, GError **error)
{
  g_autoptr (GFileInfo) info = query_info (argument);
  const GFileType type = info ? g_file_info_get_file_type (info) : G_FILE_TYPE_UNKNOWN;
  g_autofree char *directory = g_path_get_dirname (argument);
  g_autofree char *name = g_path_get_basename (argument);
  g_autofree char *pattern = fold_case (name);
  const guint previous_count = listing->inputs->len;
  gboolean ok = TRUE;

  listing->pattern = type == G_FILE_TYPE_DIRECTORY ? NULL : pattern;
  if (type == G_FILE_TYPE_REGULAR)
    add_input (listing, argument, name, info);
  else
    ok = add_directory (listing, listing->pattern ? directory : argument, "", error);
  listing->pattern = NULL;
  if (ok && type == G_FILE_TYPE_UNKNOWN && listing->inputs->len == previous_count)
    {
      g_autofree char *display_name = g_filename_display_name (argument);

      g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“%s” names no images"), display_name);
      return FALSE;
    }
  return ok;
}

GPtrArray *
mr_batch_list_inputs (const MrBatchSettings *settings, guint *ignored_count, GError **error)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func (free_input);
  g_autofree char *output_directory_id = mr_query_file_id (settings->output_directory);
  Listing listing = { inputs, NULL, settings->is_recursive, output_directory_id, 0 };

  for (char **argument = settings->inputs; *argument; argument++)
    {
      g_autofree char *id = settings->inputs[1] ? mr_query_file_id (*argument) : NULL;

      /* From the second run on, a shell's * also expands to the output directory. */
      if (id && g_strcmp0 (id, output_directory_id) == 0
          && g_file_test (*argument, G_FILE_TEST_IS_DIR))
        continue;
      if (!add_argument (&listing, *argument, error))
        return NULL;
    }
  if (ignored_count)
    *ignored_count = listing.ignored_count;
  if (inputs->len > 0)
    return g_steal_pointer (&inputs);

  g_autofree char *display_name = g_filename_display_name (settings->inputs[0]);

  g_set_error (error, MR_ERROR, MR_ERROR_SETTING, _ ("“%s” names no images"), display_name);
  return NULL;
}
