/* Times every operation in common formats and sizes, net of the pass-through time. */
#include <stdio.h>

#include "bench/bench.h"
#include "tests/support/suite.h"

#define RUN_COUNT 5
#define STRIP_HEIGHT 256

/* The first format is the baseline for the others. */
static const struct
{
  const char *name, *encoding, *space;
} formats[] = {
  { "16-bit", "R'G'B' u16", "sRGB" }, { "8-bit", "R'G'B' u8", "sRGB" },
  { "RGBA", "R'G'B'A u16", "sRGB" },  { "linear", "RGB float", "sRGB" },
  { "gray", "Y' u8", "sRGB" },        { "ProPhoto", "R'G'B' u16", "ProPhoto" },
};

/* Times a blit into a buffer of the layer's format, as the plug-in does. */
static double
time_case (const char *operation_string, const TestImage *strip, int height, const char *device)
{
  g_auto (BenchInputs) inputs = bench_create_inputs (operation_string, strip, height);
  g_autofree char *converted = g_strconcat (operation_string, CONVERT_SUFFIX, NULL);

  return time_blits (converted, &inputs, device, 1, RUN_COUNT);
}

/* Prints a row with the milliseconds above `pass_through_times` for each format. Returns the number
 * of formats that miss the target. */
static int
time_formats (const char *operation_string, TestImage *const *strips,
              const double *pass_through_times, int height, const char *device)
{
  double net_times[G_N_ELEMENTS (formats)];
  int missed_count = 0;

  for (size_t f = 0; f < G_N_ELEMENTS (formats); f++)
    {
      net_times[f] =
          time_case (operation_string, strips[f], height, device) - pass_through_times[f];
      const bool is_met = net_times[f] <= 2 * net_times[0] || net_times[f] < 10;

      printf ("%9.1f%c", net_times[f], is_met ? ' ' : '!');
      missed_count += !is_met;
    }
  printf (" %s\n", operation_string);
  return missed_count;
}

static void
time_size (int width, int height, bool uses_extreme_settings, const char *device)
{
  g_autoptr (TestImage) noisy = bench_create_noisy_image (width, STRIP_HEIGHT);
  TestImage *strips[G_N_ELEMENTS (formats)];
  double pass_through_times[G_N_ELEMENTS (formats)];
  int missed_count = 0;

  for (size_t f = 0; f < G_N_ELEMENTS (formats); f++)
    printf ("%9s ", formats[f].name);
  printf (" %dx%d\n", width, height);
  for (size_t f = 0; f < G_N_ELEMENTS (formats); f++)
    {
      strips[f] = image_convert (
          noisy, babl_format_with_space (formats[f].encoding, babl_space (formats[f].space)));
      printf ("%9.1f ",
              pass_through_times[f] = time_case (PASS_THROUGH, strips[f], height, device));
    }
  printf (" pass-through; the rows below are milliseconds above it\n");
  for (const FilterSpec *spec = filter_specs; spec < filter_specs + filter_spec_count; spec++)
    if (bench_is_filter_selected (spec->name))
      missed_count += time_formats (uses_extreme_settings ? spec->extreme_operations[0]
                                                          : spec->typical_operation,
                                    strips, pass_through_times, height, device);
  report_metric (missed_count, "", AT_MOST, 0, "cases over twice 16-bit RGB's time and over 10 ms");
  for (size_t f = 0; f < G_N_ELEMENTS (formats); f++)
    image_free (strips[f]);
}

static void
time_small_sizes (const char *device)
{
  time_size (640, 480, false, device);
  time_size (1920, 1080, true, device);
  time_size (2311, 3467, false, device);
}

void
bench_wide_small_cpu (void)
{
  time_small_sizes ("cpu");
}

void
bench_wide_small_gpu (void)
{
  time_small_sizes ("cuda");
}

void
bench_wide_large_cpu (void)
{
  time_size (6000, 4000, false, "cpu");
}

void
bench_wide_large_gpu (void)
{
  time_size (6000, 4000, false, "cuda");
}

void
bench_wide_huge_cpu (void)
{
  time_size (12247, 8165, false, "cpu");
}

void
bench_wide_huge_gpu (void)
{
  time_size (12247, 8165, false, "cuda");
}
