/* `multires batch` on generated directories, beside vips and beside decoding and encoding alone.
 * Times are those of whole commands, start-up included. */
#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "model/batch/codec.h"
#include "model/batch/settings.h"

#define CHAIN "multires:wavelet-denoise multires:local-laplacian"
#define NEUTRAL_CHAIN "multires:local-laplacian detail=0"
#define ROUND_COUNT 3
#define POLL_MICROSECONDS 2000

/* Holds in/N.jpg and out/. */
typedef struct
{
  char *directory, *input_directory, *output_directory;
  int file_count;
} FileSet;

static void
empty_directory (const char *path)
{
  g_autoptr (GDir) entries = g_dir_open (path, 0, NULL);

  for (const char *name; entries && (name = g_dir_read_name (entries));)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      empty_directory (child);
      g_remove (child);
    }
}

static void
clear_file_set (FileSet *files)
{
  empty_directory (files->directory);
  g_rmdir (files->directory);
  g_free (files->directory);
  g_free (files->input_directory);
  g_free (files->output_directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FileSet, clear_file_set)

static char *
get_path (const char *directory, int index, const char *ending)
{
  return g_strdup_printf ("%s/%d.%s", directory, index, ending);
}

static void
encode_jpeg (const char *path, MrPage *page)
{
  g_autoptr (GError) error = NULL;
  g_auto (MrImageFile) file = { &mr_jpeg_codec, path, .quality = MR_DEFAULT_QUALITY };

  file.metadata = mr_metadata_load (&file, &file, page, &error);
  if (!file.metadata || !mr_jpeg_codec.write_page (&file, page, &error))
    g_error ("%s: %s", path, error->message);
}

static FileSet
create_file_set (int width, int height, int file_count)
{
  g_autoptr (TestImage) image = bench_create_image (width, height, "R'G'B' u8");
  g_autoptr (MrPage) page = mr_page_new (NULL);
  char *directory = g_dir_make_tmp ("multires-bench-XXXXXX", NULL);
  const FileSet files = { directory, g_build_filename (directory, "in", NULL),
                          g_build_filename (directory, "out", NULL), file_count };
  g_autofree char *original = g_build_filename (directory, "original.jpg", NULL);

  page->layout = (MrPixelLayout){ width, height, .color_model = MR_COLOR_MODEL_RGB };
  page->pixels = g_memdup2 (image->pixels, image_get_byte_count (image));
  encode_jpeg (original, page);
  g_mkdir (files.input_directory, 0700);
  g_mkdir (files.output_directory, 0700);
  for (int i = 0; i < file_count; i++)
    {
      g_autofree char *path = get_path (files.input_directory, i, "jpg");
      g_autoptr (GFile) link = g_file_new_for_path (path);

      g_file_make_symbolic_link (link, original, NULL, NULL);
    }
  return files;
}

/* Returns the peak anonymous memory in MB over the second half of the run, since loading GEGL's
 * modules has a peak of its own. Aborts if the command fails. */
static double
run_command (const char *const *arguments, const char *device)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (double));
  double peak_kilobytes = 0;

  if (device)
    g_subprocess_launcher_setenv (launcher, "MULTIRES_DEVICE", device, TRUE);

  g_autoptr (GSubprocess) child = g_subprocess_launcher_spawnv (launcher, arguments, &error);
  g_autofree char *status_path =
      child && device ? g_strconcat ("/proc/", g_subprocess_get_identifier (child), "/status", NULL)
                      : NULL;

  while (status_path)
    {
      g_autofree char *status = NULL;
      const char *field = g_file_get_contents (status_path, &status, NULL, NULL)
                              ? strstr (status, "RssAnon:")
                              : NULL;

      if (!field)
        break;

      const double kilobytes = g_ascii_strtod (field + strlen ("RssAnon:"), NULL);

      g_array_append_val (samples, kilobytes);
      g_usleep (POLL_MICROSECONDS);
    }
  if (!child || !g_subprocess_wait_check (child, NULL, &error))
    g_error ("%s: %s", arguments[0], error->message);
  for (guint i = samples->len / 2; i < samples->len; i++)
    peak_kilobytes = MAX (peak_kilobytes, g_array_index (samples, double, i));
  return peak_kilobytes * 1024 / 1e6;
}

static double
get_seconds_per_file (const FileSet *files, gint64 start_time)
{
  return (double) (g_get_monotonic_time () - start_time) / G_USEC_PER_SEC / files->file_count;
}

/* Returns the seconds per file. peak_megabytes may be NULL. */
static double
time_batch (const FileSet *files, const char *chain, const char *format, const char *device,
            double *peak_megabytes)
{
  g_autofree char *directory = g_path_get_dirname (bench_options.program);
  g_autofree char *tool = g_build_filename (directory, "..", "tools", "multires", "multires", NULL);

  empty_directory (files->output_directory);

  const gint64 start_time = g_get_monotonic_time ();
  const double peak =
      run_command ((const char *[]){ tool, "batch", files->input_directory, files->output_directory,
                                     "--filters", chain, "--format", format, NULL },
                   device);

  if (peak_megabytes)
    *peak_megabytes = peak;
  return get_seconds_per_file (files, start_time);
}

typedef struct
{
  const FileSet *files;
  const char *vips_ending; /* an extension with vips's options; NULL for our codec */
} Copier;

static void
copy_file (void *index_plus_one, void *data)
{
  const Copier *copier = data;
  const int index = GPOINTER_TO_INT (index_plus_one) - 1;
  g_autofree char *input = get_path (copier->files->input_directory, index, "jpg");
  g_autofree char *output = get_path (copier->files->output_directory, index,
                                      copier->vips_ending ? copier->vips_ending : "jpg");
  g_autoptr (MrPage) page = mr_page_new (NULL);

  if (copier->vips_ending)
    run_command ((const char *[]){ "vips", "copy", input, output, NULL }, NULL);
  else if (mr_jpeg_codec.read_page (&(MrImageFile){ .path = input }, page, NULL))
    encode_jpeg (output, page);
  else
    g_error ("Cannot decode %s", input);
}

static gboolean
has_vips (void)
{
  g_autofree char *path = g_find_program_in_path ("vips");

  return path != NULL;
}

/* Seconds per file with one file on each core; NAN if vips is needed and absent. */
static double
time_copies (const FileSet *files, const char *vips_ending)
{
  Copier copier = { files, vips_ending };

  if (vips_ending && !has_vips ())
    return NAN;
  empty_directory (files->output_directory);

  const gint64 start_time = g_get_monotonic_time ();
  GThreadPool *pool =
      g_thread_pool_new (copy_file, &copier, (int) g_get_num_processors (), TRUE, NULL);

  for (int i = 0; i < files->file_count; i++)
    g_thread_pool_push (pool, GINT_TO_POINTER (i + 1), NULL);
  g_thread_pool_free (pool, FALSE, TRUE);
  return get_seconds_per_file (files, start_time);
}

typedef struct
{
  double batch, reference; /* median seconds per file */
} Comparison;

/* The rounds alternate, so that a change of the machine's load affects both. */
static Comparison
compare_times (const FileSet *files, const char *chain, const char *format, const char *device,
               const char *vips_ending)
{
  double batch[ROUND_COUNT], reference[ROUND_COUNT];

  for (int i = 0; i < ROUND_COUNT; i++)
    {
      reference[i] = time_copies (files, vips_ending);
      batch[i] = time_batch (files, chain, format, device, NULL);
    }
  return (Comparison){ compute_median (batch, ROUND_COUNT),
                       compute_median (reference, ROUND_COUNT) };
}

void
bench_batch_cpu (void)
{
  g_auto (FileSet) files = create_file_set (6000, 4000, 8 * (int) g_get_num_processors ());
  const Comparison times = compare_times (&files, CHAIN, "jpg", "cpu", "jpg[Q=95]");

  report_metric (times.batch, "s", NO_TARGET, 0, "24 MP JPEG to JPEG, a file of %d",
                 files.file_count);
  report_metric (time_copies (&files, NULL), "s", NO_TARGET, 0, "Decoding and encoding alone");
  report_metric (times.reference, "s", NO_TARGET, 0, "vips copy");
  report_metric (times.batch / times.reference, "x", AT_MOST, 5, "The batch over vips copy");
}

/* One round suffices, since it averages over hundreds of files and takes about 15 s. */
void
bench_batch_gpu (void)
{
  g_auto (FileSet) files = create_file_set (6000, 4000, 16 * (int) g_get_num_processors ());
  const double codec_seconds = time_copies (&files, NULL);
  double peak = 0;

  report_metric (1 / codec_seconds, "1/s", NO_TARGET, 0, "Decoding and encoding %d files of 24 MP",
                 files.file_count);

  const double seconds = time_batch (&files, CHAIN, "jpg", "auto", &peak);

  report_metric (1 / seconds, "1/s", AT_LEAST, 15, "The batch, JPEG to JPEG, device auto");
  report_metric (codec_seconds / seconds, "x", AT_LEAST, 0.5, "The batch's rate over the codecs'");
  report_metric (peak, "MB", NO_TARGET, 0, "Its peak host memory");
}

/* The size of the batch's first output, over that of vips's file of the same pixels. */
static double
compare_sizes (const FileSet *files, const char *format, const char *vips_ending)
{
  g_autofree char *output = get_path (files->output_directory, 0, format);
  g_autofree char *argument = get_path (files->directory, 0, vips_ending);
  g_autofree char *reference = get_path (files->directory, 0, format);

  if (!has_vips ())
    return NAN;
  run_command ((const char *[]){ "vips", "copy", output, argument, NULL }, NULL);
  return (double) mr_get_file_size (output) / (double) mr_get_file_size (reference);
}

void
bench_batch_formats (void)
{
  static const char *const formats[][2] = {
    { "png", "png" }, { "tif", "tif[compression=deflate,predictor=horizontal]" }
  };
  g_auto (FileSet) files = create_file_set (6000, 4000, 3 * (int) g_get_num_processors ());

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      const char *format = formats[i][0], *vips_ending = formats[i][1];
      const Comparison times = compare_times (&files, CHAIN, format, "cpu", vips_ending);

      report_metric (times.reference, "s", NO_TARGET, 0, "vips copy to %s", vips_ending);
      report_metric (times.batch / times.reference, "x", AT_MOST, 1.2, "The batch to %s over that",
                     format);
      report_metric (compare_sizes (&files, format, vips_ending), "x", AT_MOST, 1.1,
                     "Its file size over vips's");
      report_metric (time_batch (&files, NEUTRAL_CHAIN, format, "cpu", NULL) / times.reference, "x",
                     NO_TARGET, 0, "Its time over vips's, with a chain that changes nothing");
    }
}

void
bench_batch_small_files (void)
{
  g_auto (FileSet) few = create_file_set (1224, 816, 100);
  g_auto (FileSet) many = create_file_set (1224, 816, 1000);
  double few_peak = 0, many_peak = 0;
  const double seconds = time_batch (&many, CHAIN, "jpg", "auto", &many_peak);

  time_batch (&few, CHAIN, "jpg", "auto", &few_peak);
  report_metric (seconds * 1e3, "ms", NO_TARGET, 0, "1 MP JPEG to JPEG, a file of 1000");
  report_metric (time_copies (&few, NULL) * 1e3, "ms", NO_TARGET, 0, "Decoding and encoding alone");
  report_metric (seconds / time_copies (&few, "jpg[Q=95]"), "x", AT_MOST, 5,
                 "The batch over vips copy");
  report_metric (many_peak, "MB", NO_TARGET, 0, "Peak memory of 1000 files");
  report_metric (many_peak / few_peak, "x", AT_MOST, 1.1, "That over the peak of 100 files");
}
