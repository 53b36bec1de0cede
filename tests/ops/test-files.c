/* Filters image files with the `gegl` command. It exits with status 0 even on failure, so the tests
 * check its output pixels and its log. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>

#include "tests/support/cmyk.h"
#include "tests/support/memory.h"
#include "tests/support/noise.h"
#include "tests/support/suite.h"

typedef struct
{
  const char *name;
  const char *encoding, *space; /* of the saved pixels; a NULL space is sRGB */
  const char *save_operation;   /* an operation string */
  const char *convert_options;  /* if not NULL, ImageMagick rewrites the file with these */
  const char *loaded_encoding;  /* expected; verifies that the file has the intended format */
} FileCase;

#define PNG_8 "gegl:png-save bitdepth=8"
#define PNG_16 "gegl:png-save bitdepth=16"
#define MAX_CONCURRENT_PROCESSES 4
#define PRESS_SPACE "press" /* selects get_press_space () */

static const FileCase file_cases[] = {
  { "16-bit.png", "R'G'B'A u16", NULL, PNG_16, NULL, "R'G'B'A u16" },
  { "8-bit.png", "R'G'B' u8", NULL, PNG_8, NULL, "R'G'B' u8" },
  { "palette.png", "R'G'B' u8", NULL, PNG_8, "-colors 200 -type Palette", "R'G'B' u8" },
  { "8-bit.tif", "R'G'B' u8", NULL, "gegl:tiff-save", NULL, "R'G'B' u8" },
  { "16-bit.tif", "R'G'B' u16", NULL, "gegl:tiff-save", NULL, "R'G'B' u16" },
  { "gray.jpg", "Y' u8", NULL, "gegl:jpg-save grayscale=true", NULL, "Y' u8" },
  { "float.exr", "RGB float", NULL, "gegl:exr-save", NULL, "RGB float" },
  { "adobe.png", "R'G'B' u16", "Adobish", PNG_16, NULL, "R'G'B' u16" },
  { "prophoto.tif", "R'G'B' u16", "ProPhoto", "gegl:tiff-save", NULL, "R'G'B' u16" },
  { "linear.png", "R'G'B' u16", "scRGB", PNG_16, NULL, "R'G'B' u16" },
};

static const FileCase cmyk_file_cases[] = {
  { "cmyk.jpg", "R'G'B' u8", NULL, "gegl:jpg-save", "-strip -colorspace CMYK", "cmyk u8" },
  { "press.jpg", "cmyk u8", PRESS_SPACE, "gegl:jpg-save", NULL, "cmyk u8" },
  { "press.tif", "CMYKA u16", PRESS_SPACE, "gegl:tiff-save", NULL, "CMYKA u16" },
};

static char *work_directory;

static char *
build_path (const char *name)
{
  return g_build_filename (work_directory, name, NULL);
}

static GSubprocess *
spawn_command (const char *command)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_auto (GStrv) arguments = g_strsplit (command, " ", -1);
  g_autoptr (GError) error = NULL;

  g_subprocess_launcher_set_cwd (launcher, work_directory);
  g_subprocess_launcher_setenv (launcher, "G_MESSAGES_DEBUG", G_LOG_DOMAIN, TRUE);
  GSubprocess *child =
      g_subprocess_launcher_spawnv (launcher, (const char *const *) arguments, &error);
  g_assert_no_error (error);
  return child;
}

/* Waits for `child` to succeed, and returns its stdout and stderr. Free with g_free. */
static char *
wait_for_output (GSubprocess *child)
{
  char *log = NULL;

  g_assert_true (g_subprocess_communicate_utf8 (child, NULL, NULL, &log, NULL, NULL));
  if (!g_subprocess_get_successful (child))
    g_error ("A subprocess failed: %s", log);
  return log;
}

static const Babl *
get_space (const FileCase *file_case)
{
  return g_strcmp0 (file_case->space, PRESS_SPACE) == 0
             ? get_press_space ()
             : babl_space (file_case->space ? file_case->space : "sRGB");
}

static void
generate_file (const FileCase *file_case, const char *path)
{
  g_autoptr (TestImage) scene = image_generate_scene (200, 120, 2);
  g_autoptr (TestImage) noisy = image_add_white_noise (scene, 5, 1);
  g_autoptr (TestImage) stored =
      image_convert (noisy, babl_format_with_space (file_case->encoding, get_space (file_case)));
  g_autoptr (GeglBuffer) buffer = image_to_buffer (stored, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *save_node = node_new_with_buffer (graph, file_case->save_operation, buffer);

  gegl_node_set (save_node, "path", path, NULL);
  gegl_node_process (save_node);
  if (file_case->convert_options)
    {
      g_autofree char *command = g_strjoin (" ", "convert", file_case->name,
                                            file_case->convert_options, file_case->name, NULL);
      g_autoptr (GSubprocess) child = spawn_command (command);

      g_free (wait_for_output (child));
    }
}

static TestImage *
load_input (const FileCase *file_case)
{
  g_autofree char *path = build_path (file_case->name);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    generate_file (file_case, path);
  /* GEGL's JPEG loader leaks. */
  disable_leak_detection ();
  TestImage *loaded = image_load (path);
  enable_leak_detection ();
  g_assert_nonnull (loaded);
  g_assert_cmpstr (babl_format_get_encoding (loaded->format), ==, file_case->loaded_encoding);
  return loaded;
}

/* Returns the file's image as 16-bit RGBA, with the file's primaries if it has a profile. */
static TestImage *
load_normalized_input (const FileCase *file_case)
{
  g_autoptr (TestImage) loaded = load_input (file_case);
  const Babl *space =
      file_case->space ? babl_format_get_space (loaded->format) : babl_space ("sRGB");
  g_assert_cmpint (space != babl_space ("sRGB"), ==, file_case->space != NULL);
  return image_convert (loaded, babl_format_with_space ("R~G~B~A u16", space));
}

static bool
has_aux_pad (const TestVariant *variant)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();

  return gegl_node_has_pad (node_new_from_string (graph, variant->spec->typical_operation), "aux");
}

static GSubprocess *
spawn_gegl (const TestVariant *variant, const FileCase *file_case, const char *extension)
{
  g_autofree char *aux = g_strdup_printf (" aux=[ load path=%s ]", file_case->name);
  g_autofree char *command = g_strdup_printf (
      "gegl %s -o filtered-%s.%s -- %s%s", file_case->name, file_case->name, extension,
      variant->spec->typical_operation, has_aux_pad (variant) ? aux : "");

  return spawn_command (command);
}

static void
check_result (const TestVariant *variant, const FileCase *file_case, const TestImage *normalized,
              GSubprocess *gegl)
{
  g_autofree char *log = wait_for_output (gegl);
  g_autofree char *name = g_strconcat ("filtered-", file_case->name, ".png", NULL);
  g_autofree char *path = build_path (name);
  g_autoptr (TestImage) result = image_load (path);
  g_autoptr (TestImage) expected =
      filter_image_without_variants (variant, variant->spec->typical_operation, normalized);

  g_assert_nonnull (strstr (log, variant->device == MR_DEVICE_CUDA ? " on cuda " : " on cpu "));
  g_assert_nonnull (result);
  g_assert_cmpint (g_remove (path), ==, 0);
  /* A filter with two identical inputs changes nothing. Any other must change the image. */
  g_autoptr (TestImage) input_crop =
      image_crop (normalized, (MrRect){ 0, 0, expected->width, expected->height });
  g_assert_true (has_aux_pad (variant)
                 || image_compute_max_difference (expected, input_crop) > 0.01);

  const double error = image_compute_max_difference (expected, result);
  if (!(error <= 1.0 / 2048))
    g_test_fail_printf ("%s differs from the expected image by %g", file_case->name, error);
}

/* Several gegl processes use the device concurrently. */
static void
test_file_formats (const TestVariant *variant)
{
  const int case_count = G_N_ELEMENTS (file_cases);
  TestImage *normalized[G_N_ELEMENTS (file_cases)];
  GSubprocess *children[G_N_ELEMENTS (file_cases)];

  if (skip_sanitized_repetition (variant->spec))
    return;
  for (int i = 0; i < case_count; i++)
    normalized[i] = load_normalized_input (&file_cases[i]);
  for (int started_count = 0, checked_count = 0; checked_count < case_count; checked_count++)
    {
      for (; started_count < MIN (checked_count + MAX_CONCURRENT_PROCESSES, case_count);
           started_count++)
        children[started_count] = spawn_gegl (variant, &file_cases[started_count], "png");
      check_result (variant, &file_cases[checked_count], normalized[checked_count],
                    children[checked_count]);
      g_object_unref (children[checked_count]);
      image_free (normalized[checked_count]);
    }
}

static void
test_cmyk_files (const TestVariant *variant)
{
  if (skip_sanitized_repetition (variant->spec))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS (cmyk_file_cases); i++)
    {
      const FileCase *file_case = &cmyk_file_cases[i];
      g_autoptr (TestImage) input = load_input (file_case);
      g_autoptr (GSubprocess) child = spawn_gegl (variant, file_case, "tif");
      g_autoptr (TestImage) expected =
          filter_image_without_variants (variant, variant->spec->typical_operation, input);
      g_autofree char *path =
          g_strdup_printf ("%s/filtered-%s.tif", work_directory, file_case->name);

      g_free (wait_for_output (child));
      g_autoptr (TestImage) result = image_load (path);

      g_assert_nonnull (result);
      g_assert_cmpint (g_remove (path), ==, 0);
      g_assert_true (babl_get_model_flags (result->format) & BABL_MODEL_FLAG_CMYK);
      g_assert_true (babl_format_get_space (result->format) == get_space (file_case));
      g_assert_cmpfloat (get_ink_difference (result, expected), <=, 1.0 / 2048);
    }
}

static void
remove_files (const FileCase *files, size_t case_count)
{
  for (size_t i = 0; i < case_count; i++)
    {
      g_autofree char *path = build_path (files[i].name);

      g_remove (path);
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  work_directory = g_dir_make_tmp ("multires 'é' XXXXXX", NULL);
  g_assert_nonnull (work_directory);
  suite_add ("each-file-format-in-concurrent-processes", EACH_BACKEND, test_file_formats);
  suite_add ("cmyk-files-keep-their-profile", EACH_BACKEND, test_cmyk_files);
  const int status = suite_run ();

  remove_files (file_cases, G_N_ELEMENTS (file_cases));
  remove_files (cmyk_file_cases, G_N_ELEMENTS (cmyk_file_cases));
  g_rmdir (work_directory);
  g_free (work_directory);
  return status;
}
