/* Denoising quality, as the mean PSNR of results that are rounded to 8 bits. */
#include <math.h>
#include <string.h>

#include "bench/bench.h"
#include "tests/support/noise.h"

#define BASELINE_OPERATION "gegl:denoise-dct"

/* The PSNR in dB that is assigned to an unchanged image. */
#define MAX_PSNR 70.0

static const char *const filter_names[] = { "wavelet", "bilateral" };

typedef struct
{
  GPtrArray *inputs, *references;
} Dataset;

static Dataset
dataset_new (void)
{
  return (Dataset){ g_ptr_array_new_with_free_func ((GDestroyNotify) image_free),
                    g_ptr_array_new_with_free_func ((GDestroyNotify) image_free) };
}

static void
dataset_clear (Dataset *dataset)
{
  g_ptr_array_unref (dataset->inputs);
  g_ptr_array_unref (dataset->references);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Dataset, dataset_clear)

static void
dataset_add (Dataset *dataset, const TestImage *input, const TestImage *reference,
             const char *encoding)
{
  g_ptr_array_add (dataset->inputs, image_convert_encoding (input, encoding));
  g_ptr_array_add (dataset->references, image_convert_encoding (reference, encoding));
}

static double
measure_mean_psnr (const char *operation_string, const Dataset *dataset, double *worst_psnr)
{
  double sum = 0, min_psnr = MAX_PSNR;

  for (guint i = 0; i < dataset->inputs->len; i++)
    {
      g_autoptr (GeglBuffer) input = image_to_buffer (dataset->inputs->pdata[i], 0, 0);
      g_autoptr (GeglNode) graph = gegl_node_new ();
      g_autoptr (TestImage) result = node_render (
          node_new_with_buffer (graph, operation_string, input), gegl_buffer_get_extent (input));
      g_autoptr (TestImage) rounded = image_quantize_to_8_bits (result);
      const double psnr =
          fmin (image_compute_psnr (rounded, dataset->references->pdata[i]), MAX_PSNR);

      sum += psnr;
      min_psnr = fmin (min_psnr, psnr);
    }
  if (worst_psnr)
    *worst_psnr = min_psnr;
  return sum / dataset->inputs->len;
}

static double
measure_filter_psnr (int filter, double sigma, const Dataset *dataset, double *worst_psnr)
{
  g_autofree char *operation_string =
      g_strdup_printf ("multires:%s-denoise sigma=%d", filter_names[filter], (int) sigma);

  return measure_mean_psnr (operation_string, dataset, worst_psnr);
}

static void
report_white_noise (const GPtrArray *files)
{
  static const struct
  {
    double sigma, targets[2];
  } rows[] = { { 10, { 35.4, 35.3 } }, { 25, { 30.3, 30.3 } }, { 50, { 26.7, 26.6 } } };

  for (size_t r = 0; r < G_N_ELEMENTS (rows); r++)
    {
      g_auto (Dataset) dataset = dataset_new ();

      for (guint i = 0; i < files->len; i++)
        {
          g_autoptr (TestImage) original = image_load (files->pdata[i]);
          g_autoptr (TestImage) clean =
              image_crop (original, (MrRect){ (original->width - 384) / 2,
                                              (original->height - 384) / 2, 384, 384 });
          g_autoptr (TestImage) noisy = image_add_white_noise (clean, rows[r].sigma, i);

          dataset_add (&dataset, noisy, clean, "R'G'B' u8");
        }
      for (int filter = 0; filter < 2; filter++)
        {
          const double given_sigma_psnr =
              measure_filter_psnr (filter, rows[r].sigma, &dataset, NULL);

          report_metric (given_sigma_psnr, "dB", AT_LEAST, rows[r].targets[filter],
                         "Kodak, sigma %g given: %s", rows[r].sigma, filter_names[filter]);
          report_metric (measure_filter_psnr (filter, 0, &dataset, NULL), "dB", AT_LEAST,
                         given_sigma_psnr - 0.3, "  measured");
        }
    }
}

static void
report_clean_images (const GPtrArray *files, const char *encoding)
{
  g_auto (Dataset) dataset = dataset_new ();

  for (guint i = 0; i < files->len; i++)
    {
      g_autoptr (TestImage) clean = image_load (files->pdata[i]);
      dataset_add (&dataset, clean, clean, encoding);
    }
  for (int filter = 0; filter < 2; filter++)
    {
      double worst_psnr = 0;

      report_metric (measure_filter_psnr (filter, 0, &dataset, &worst_psnr), "dB", AT_LEAST, 44,
                     "clean Kodak, %s: %s", encoding, filter_names[filter]);
      report_metric (worst_psnr, "dB", AT_LEAST, 38, "  worst");
    }
}

/* `targets` holds the minimum PSNR of each filter. If it is NULL, that is the PSNR of
 * BASELINE_OPERATION. */
static void
report_camera_noise (const char *directory, const char *encoding, const double *targets)
{
  g_autoptr (GPtrArray) files = bench_list_data_files (directory, "*_real.*");
  g_auto (Dataset) dataset = dataset_new ();

  for (guint i = 0; i < files->len; i++)
    {
      g_autofree char *reference_path = g_strdup (files->pdata[i]);

      memcpy (g_strrstr (reference_path, "_real."), "_mean.", sizeof "_mean." - 1);
      g_autoptr (TestImage) noisy = image_load (files->pdata[i]);
      g_autoptr (TestImage) reference = image_load (reference_path);
      dataset_add (&dataset, noisy, reference, encoding);
    }
  if (files->len == 0)
    return;

  const double baseline_psnr = measure_mean_psnr (BASELINE_OPERATION, &dataset, NULL);
  report_metric (baseline_psnr, "dB", NO_TARGET, 0, "%s, %s: " BASELINE_OPERATION, directory,
                 encoding);
  for (int filter = 0; filter < 2; filter++)
    report_metric (measure_filter_psnr (filter, 0, &dataset, NULL), "dB", AT_LEAST,
                   targets ? targets[filter] : baseline_psnr, "  %s", filter_names[filter]);
}

static void
report_artwork (const char *noise_name,
                TestImage *(*add_noise) (const TestImage *clean, double sigma, guint32 seed),
                double sigma)
{
  g_auto (Dataset) dataset = dataset_new ();

  for (guint32 seed = 0; seed < 4; seed++)
    {
      g_autoptr (TestImage) clean = image_generate_artwork (256, seed);
      g_autoptr (TestImage) noisy = add_noise (clean, sigma, seed);
      dataset_add (&dataset, noisy, clean, "R'G'B' u8");
    }

  const double wavelet_psnr = measure_filter_psnr (0, 0, &dataset, NULL);
  report_metric (wavelet_psnr, "dB", NO_TARGET, 0, "flat artwork, %s of sigma %g: wavelet",
                 noise_name, sigma);
  report_metric (measure_filter_psnr (1, 0, &dataset, NULL), "dB", AT_LEAST, wavelet_psnr + 0.5,
                 "  bilateral");
}

void
bench_denoise_quality (void)
{
  g_autoptr (GPtrArray) kodak = bench_list_data_files ("kodak", "*.png");

  if (kodak->len > 0)
    {
      report_white_noise (kodak);
      report_clean_images (kodak, "R'G'B' u8");
      report_clean_images (kodak, "Y' u8");
    }
  report_camera_noise ("camera-noise", "R'G'B' u8", (double[]){ 37.0, 36.9 });
  report_camera_noise ("camera-noise", "RGB float", (double[]){ 37.0, 36.9 });
  report_camera_noise ("camera-noise", "Y' u8", NULL);
  report_camera_noise ("camera-jpeg", "R'G'B' u8", NULL);
  report_camera_noise ("camera-jpeg", "Y' u8", NULL);
  report_artwork ("white noise", image_add_white_noise, 25);
  report_artwork ("colour blotches", image_add_chroma_noise, 6);
}
