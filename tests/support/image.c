#include "tests/support/image.h"

#include <math.h>
#include <string.h>

static size_t
get_pixel_bytes (const TestImage *image)
{
  return babl_format_get_bytes_per_pixel (image->format);
}

static char *
get_pixel_address (const TestImage *image, int x, int y)
{
  return image->pixels + ((size_t) y * image->width + x) * get_pixel_bytes (image);
}

size_t
image_get_byte_count (const TestImage *image)
{
  return (size_t) image->width * image->height * get_pixel_bytes (image);
}

TestImage *
image_new (int width, int height, const Babl *format)
{
  TestImage *image = g_new (TestImage, 1);

  *image = (TestImage){ width, height, format, NULL };
  image->pixels = g_malloc0 (image_get_byte_count (image));
  return image;
}

void
image_clear (TestImage *image)
{
  memset (image->pixels, 0, image_get_byte_count (image));
}

void
image_free (TestImage *image)
{
  g_free (image->pixels);
  g_free (image);
}

float *
image_get_pixel (const TestImage *image, int x, int y)
{
  return (float *) image->pixels + ((size_t) y * image->width + x) * 4;
}

void
image_set_gray (TestImage *image, int x, int y, float value)
{
  memcpy (image_get_pixel (image, x, y), (float[]){ value, value, value, 1 }, 4 * sizeof (float));
}

TestImage *
image_convert (const TestImage *image, const Babl *format)
{
  TestImage *result = image_new (image->width, image->height, format);

  babl_process (babl_fish (image->format, format), image->pixels, result->pixels,
                (long) image->width * image->height);
  return result;
}

TestImage *
image_convert_encoding (const TestImage *image, const char *encoding)
{
  return image_convert (image,
                        babl_format_with_space (encoding, babl_format_get_space (image->format)));
}

static void
read_rows (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  for (int y = 0; y < rect.height; y++)
    memcpy ((char *) pixels + y * row_stride, get_pixel_address (image, rect.x, rect.y + y),
            rect.width * get_pixel_bytes (image));
}

static void
write_rows (void *image, MrRect rect, void *pixels, int64_t row_stride)
{
  for (int y = 0; y < rect.height; y++)
    memcpy (get_pixel_address (image, rect.x, rect.y + y), (char *) pixels + y * row_stride,
            rect.width * get_pixel_bytes (image));
}

MrPixelAccessor
image_make_source_accessor (const TestImage *image)
{
  return (MrPixelAccessor){ read_rows, (void *) image };
}

MrPixelAccessor
image_make_sink_accessor (TestImage *image)
{
  return (MrPixelAccessor){ write_rows, image };
}

TestImage *
image_crop (const TestImage *image, MrRect rect)
{
  TestImage *crop = image_new (rect.width, rect.height, image->format);

  read_rows ((void *) image, rect, crop->pixels, (int64_t) (rect.width * get_pixel_bytes (crop)));
  return crop;
}

TestImage *
image_tile_mirrored (const TestImage *image, int width, int height)
{
  TestImage *tiled = image_new (width, height, image->format);
  const size_t pixel_bytes = get_pixel_bytes (image);

  for (int y = 0; y < height; y++)
    {
      const int source_y = mr_mirror_index (y % (2 * image->height), image->height);
      const char *source_row = get_pixel_address (image, 0, source_y);
      char *destination_row = get_pixel_address (tiled, 0, y);

      for (int x = 0; x < width; x++)
        memcpy (destination_row + x * pixel_bytes,
                source_row + mr_mirror_index (x % (2 * image->width), image->width) * pixel_bytes,
                pixel_bytes);
    }
  return tiled;
}

void
image_paste (TestImage *image, const TestImage *source, int x, int y)
{
  write_rows (image, (MrRect){ x, y, source->width, source->height }, source->pixels,
              (int64_t) (source->width * get_pixel_bytes (source)));
}

const Babl *
image_get_sample_format (const TestImage *image)
{
  g_autofree char *encoding =
      g_strconcat ("Y ", babl_get_name (babl_format_get_type (image->format, 0)), NULL);

  return babl_format (encoding);
}

int
image_count_samples (const TestImage *image)
{
  return image->width * image->height * babl_format_get_n_components (image->format);
}

TestImage *
image_new_flat (int width, int height, float value)
{
  TestImage *image = image_new (width, height, babl_format (WORKING_FORMAT));

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      image_set_gray (image, x, y, value);
  return image;
}

TestImage *
image_from_buffer (GeglBuffer *buffer, const GeglRectangle *rect)
{
  TestImage *image = image_new (rect->width, rect->height, gegl_buffer_get_format (buffer));

  gegl_buffer_get (buffer, rect, 1, image->format, image->pixels, GEGL_AUTO_ROWSTRIDE,
                   GEGL_ABYSS_NONE);
  return image;
}

GeglBuffer *
image_to_buffer (const TestImage *image, int x, int y)
{
  const GeglRectangle extent = { x, y, image->width, image->height };
  GeglBuffer *buffer = gegl_buffer_new (&extent, image->format);

  gegl_buffer_set (buffer, &extent, 0, image->format, image->pixels, GEGL_AUTO_ROWSTRIDE);
  return buffer;
}

TestImage *
image_load (const char *path)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (GeglBuffer) buffer = NULL;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return NULL;
  GeglNode *load = gegl_node_new_child (graph, "operation", "gegl:load", "path", path, NULL);
  GeglNode *sink =
      gegl_node_new_child (graph, "operation", "gegl:buffer-sink", "buffer", &buffer, NULL);
  gegl_node_link (load, sink);
  gegl_node_process (sink);
  return buffer ? image_from_buffer (buffer, gegl_buffer_get_extent (buffer)) : NULL;
}

typedef struct
{
  double max_error, color_squared_error_sum;
} ErrorMetrics;

static ErrorMetrics
compute_errors (const TestImage *a, const TestImage *b)
{
  g_autoptr (TestImage) first = image_convert_encoding (a, WORKING_FORMAT);
  g_autoptr (TestImage) second = image_convert (b, first->format);
  const float *first_samples = image_get_pixel (first, 0, 0),
              *second_samples = image_get_pixel (second, 0, 0);
  ErrorMetrics errors = { 0, 0 };

  g_assert (a->width == b->width && a->height == b->height);
  for (size_t i = 0; i < (size_t) a->width * a->height * 4; i++)
    {
      double error = first_samples[i] == second_samples[i]
                             || (isnan (first_samples[i]) && isnan (second_samples[i]))
                         ? 0
                         : fabs ((double) first_samples[i] - second_samples[i]);

      error = isnan (error) ? INFINITY : error;
      errors.max_error = MAX (errors.max_error, error);
      errors.color_squared_error_sum += i % 4 < 3 ? error * error : 0;
    }
  return errors;
}

double
image_compute_max_difference (const TestImage *a, const TestImage *b)
{
  return compute_errors (a, b).max_error;
}

double
image_compute_psnr (const TestImage *a, const TestImage *b)
{
  return -10 * log10 (compute_errors (a, b).color_squared_error_sum / (3.0 * a->width * a->height));
}

bool
image_equal (const TestImage *a, const TestImage *b)
{
  return a->format == b->format && image_get_byte_count (a) == image_get_byte_count (b)
         && memcmp (a->pixels, b->pixels, image_get_byte_count (a)) == 0;
}
