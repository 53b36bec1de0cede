/* Filters an image of more than 2³¹ samples, which is one tile repeated and is never stored whole.
 *
 * The radius of each filter here is below TILE_SIZE. Every output tile must therefore equal the
 * corresponding corner, edge or center tile of the output for an image of 3×3 tiles. */
#include <string.h>

#include "bench/bench.h"
#include "tests/support/noise.h"

#define TILE_SIZE 2048
#define COLUMN_COUNT 16
#define ROW_COUNT 11

G_STATIC_ASSERT ((int64_t) TILE_SIZE *TILE_SIZE *COLUMN_COUNT *ROW_COUNT * 3 > G_MAXINT32);

typedef struct
{
  const TestImage *expected_3x3;
  gssize correct_pixel_count;
} OutputVerifier;

/* Returns the number of pixels from `x` to the end of its tile or of `rect`, whichever is
 * nearer. */
static int
get_span_length (int x, MrRect rect)
{
  return MIN (TILE_SIZE - x % TILE_SIZE, rect.x + rect.width - x);
}

static void
read_repeated_tile (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  const TestImage *tile = image;
  const size_t pixel_bytes = babl_format_get_bytes_per_pixel (tile->format);

  for (int y = 0; y < rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x += get_span_length (x, rect))
      memcpy ((char *) pixels + y * row_stride + (x - rect.x) * pixel_bytes,
              tile->pixels + ((rect.y + y) % TILE_SIZE * TILE_SIZE + x % TILE_SIZE) * pixel_bytes,
              get_span_length (x, rect) * pixel_bytes);
}

/* Maps a `position` on an axis of `tile_count` tiles to the equivalent one in the image of 3×3
 * tiles. */
static size_t
map_to_3x3_position (int position, int tile_count)
{
  return position % TILE_SIZE
         + TILE_SIZE * ((position >= TILE_SIZE) + (position >= (tile_count - 1) * TILE_SIZE));
}

/* A sink that counts the correct pixels instead of storing them. */
static void
verify_output (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  OutputVerifier *verifier = image;
  const TestImage *expected = verifier->expected_3x3;
  const size_t pixel_bytes = babl_format_get_bytes_per_pixel (expected->format);
  gssize correct_count = 0;

  for (int y = 0; y < rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x += get_span_length (x, rect))
      {
        const size_t expected_index = map_to_3x3_position (rect.y + y, ROW_COUNT) * expected->width
                                      + map_to_3x3_position (x, COLUMN_COUNT);

        if (memcmp ((char *) pixels + y * row_stride + (x - rect.x) * pixel_bytes,
                    expected->pixels + expected_index * pixel_bytes,
                    get_span_length (x, rect) * pixel_bytes)
            == 0)
          correct_count += get_span_length (x, rect);
      }
  g_atomic_pointer_add (&verifier->correct_pixel_count, correct_count);
}

/* Returns the duration of the run in seconds. */
static double
run_on_tiles (TestJob *test_job, int column_count, int row_count, MrPixelAccessor sink)
{
  test_job->job.image.width = test_job->job.region.width = column_count * TILE_SIZE;
  test_job->job.image.height = test_job->job.region.height = row_count * TILE_SIZE;
  test_job->job.context.sources[0] = (MrPixelAccessor){ read_repeated_tile, test_job->input };
  test_job->job.context.sink = sink;
  return bench_run_job (test_job).seconds;
}

static void
check_huge_image (MrDevicePreference device)
{
  static const char *const operation_strings[] = {
    "multires:local-laplacian levels=9",
    "multires:wavelet-denoise sigma=10",
    "multires:bilateral-denoise sigma=10",
  };
  g_autoptr (TestImage) clean = bench_create_image (TILE_SIZE, TILE_SIZE, WORKING_FORMAT);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, 10, 1);
  g_autoptr (TestImage) tile = image_convert_encoding (noisy, "R'G'B' u8");

  for (size_t i = 0; i < G_N_ELEMENTS (operation_strings); i++)
    {
      g_autoptr (TestJob) test_job = test_job_new (operation_strings[i], tile);
      g_autoptr (TestImage) expected_3x3 =
          image_new (3 * TILE_SIZE, 3 * TILE_SIZE, test_job->output->format);
      OutputVerifier verifier = { expected_3x3, 0 };

      test_job->job.preferences.device = device;
      run_on_tiles (test_job, 3, 3, image_make_sink_accessor (expected_3x3));
      report_metric (run_on_tiles (test_job, COLUMN_COUNT, ROW_COUNT,
                                   (MrPixelAccessor){ verify_output, &verifier }),
                     "s", NO_TARGET, 0, "%s, %dx%d RGB", operation_strings[i],
                     COLUMN_COUNT * TILE_SIZE, ROW_COUNT * TILE_SIZE);
      report_metric ((double) ABS ((gssize) TILE_SIZE * TILE_SIZE * COLUMN_COUNT * ROW_COUNT
                                   - verifier.correct_pixel_count),
                     "px", AT_MOST, 0, "  wrong, missing or repeated");
    }
}

void
bench_huge_cpu (void)
{
  check_huge_image (MR_DEVICE_CPU);
}

void
bench_huge_gpu (void)
{
  check_huge_image (MR_DEVICE_CUDA);
}
