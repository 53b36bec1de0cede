#include "model/batch/geometry.h"

#include <math.h>
#include <string.h>

#include "core/portable.h"

/* Transposing this many rows at once uses whole cache lines of the source. */
#define BAND_HEIGHT 32
#define LANCZOS_RADIUS 3

/* Target pixel (x, y) is at origin + x * x_step + y * y_step. */
typedef struct
{
  const guint8 *origin;
  ptrdiff_t x_step, y_step;
} PixelMapping;

MR_INLINE void
copy_band (const PixelMapping *mapping, size_t pixel_size, int width, int top, int row_count,
           guint8 *rows)
{
  for (int left = 0; left < width; left += BAND_HEIGHT)
    for (int y = 0; y < row_count; y++)
      {
        const guint8 *source = mapping->origin + (top + y) * mapping->y_step;
        guint8 *target = rows + pixel_size * width * y;

        for (int x = left; x < MIN (left + BAND_HEIGHT, width); x++)
          memcpy (target + pixel_size * x, source + x * mapping->x_step, pixel_size);
      }
}

static void
write_oriented_rows (const MrPage *page G_GNUC_UNUSED, const MrPixelLayout *layout, int y,
                     guint8 *row, void *mapping)
{
  const size_t pixel_size = mr_layout_get_pixel_size (layout);
  const int row_count = MIN (BAND_HEIGHT, layout->height - y);

  if (y % BAND_HEIGHT != 0)
    return;
  /* A constant size turns memcpy into moves. */
  if (pixel_size == 3)
    copy_band (mapping, 3, layout->width, y, row_count, row);
  else if (pixel_size == 6)
    copy_band (mapping, 6, layout->width, y, row_count, row);
  else
    copy_band (mapping, pixel_size, layout->width, y, row_count, row);
}

gboolean
mr_page_apply_orientation (MrPage *page, GError **error)
{
  static const struct
  {
    bool reverses_x, reverses_y, transposes; /* x and y are the source's */
  } orientations[] = {
    [2] = { 1, 0, 0 }, [3] = { 1, 1, 0 }, [4] = { 0, 1, 0 }, [5] = { 0, 0, 1 },
    [6] = { 0, 1, 1 }, [7] = { 1, 1, 1 }, [8] = { 1, 0, 1 },
  };
  const int index = page->orientation;
  MrPixelLayout layout = page->layout;

  page->orientation = 1;
  if (index < 2 || index >= (int) G_N_ELEMENTS (orientations))
    return TRUE;

  const ptrdiff_t pixel_size = (ptrdiff_t) mr_layout_get_pixel_size (&layout);
  PixelMapping mapping = { page->pixels, pixel_size, pixel_size * layout.width };

  if (orientations[index].reverses_x)
    {
      mapping.origin += (layout.width - 1) * mapping.x_step;
      mapping.x_step = -mapping.x_step;
    }
  if (orientations[index].reverses_y)
    {
      mapping.origin += (layout.height - 1) * mapping.y_step;
      mapping.y_step = -mapping.y_step;
    }
  if (orientations[index].transposes)
    {
      const double x_resolution = page->resolution[0];

      mapping = (PixelMapping){ mapping.origin, mapping.y_step, mapping.x_step };
      layout.width = page->layout.height;
      layout.height = page->layout.width;
      page->resolution[0] = page->resolution[1];
      page->resolution[1] = x_resolution;
    }
  return mr_page_replace_pixels (page, &layout, write_oriented_rows, &mapping, error);
}

gboolean
mr_fit_size (int max_size, int *width, int *height)
{
  const double scale = (double) max_size / MAX (*width, *height);

  if (max_size == 0 || scale >= 1)
    return FALSE;
  *width = MAX ((int) lround (*width * scale), 1);
  *height = MAX ((int) lround (*height * scale), 1);
  return TRUE;
}

/* Target index i is the sum of tap_count source samples from starts[i], each times its weight. */
typedef struct
{
  int tap_count;
  int *starts;
  float *weights;
} Kernel;

static double
evaluate_lanczos (double distance)
{
  const double angle = G_PI * distance;

  if (fabs (distance) >= LANCZOS_RADIUS)
    return 0;
  return angle == 0 ? 1
                    : LANCZOS_RADIUS * sin (angle) * sin (angle / LANCZOS_RADIUS) / (angle * angle);
}

static Kernel
compute_kernel (int source_size, int target_size)
{
  const double step = (double) source_size / target_size;
  const int tap_count = MIN ((int) ceil (2 * LANCZOS_RADIUS * step), source_size);
  const Kernel kernel = { tap_count, g_new (int, target_size),
                          g_new (float, (size_t) target_size *tap_count) };

  for (int i = 0; i < target_size; i++)
    {
      const double center = (i + 0.5) * step - 0.5;
      const int start =
          CLAMP ((int) ceil (center - LANCZOS_RADIUS * step), 0, source_size - tap_count);
      float *weights = kernel.weights + (size_t) i * tap_count;
      float sum = 0;

      kernel.starts[i] = start;
      for (int tap = 0; tap < tap_count; tap++)
        sum += weights[tap] = (float) evaluate_lanczos ((start + tap - center) / step);
      for (int tap = 0; tap < tap_count; tap++)
        weights[tap] /= sum;
    }
  return kernel;
}

typedef struct
{
  Kernel horizontal, vertical;
  int next_source_row;
  float *source_row, *target_row;
  float *ring; /* the latest vertical.tap_count source rows, scaled horizontally */
} Scaler;

/* Multiplies the color channels by alpha, or divides them by it. */
static void
weight_by_alpha (const MrPixelLayout *layout, float *samples, gboolean is_inverse)
{
  const int channel_count = mr_layout_get_channel_count (layout);

  for (int x = 0; layout->has_alpha && x < layout->width; x++, samples += channel_count)
    {
      const float alpha = samples[layout->color_model];
      const float factor = !is_inverse ? alpha : alpha > 0 ? 1 / alpha : 0;

      for (int channel = 0; channel < (int) layout->color_model; channel++)
        samples[channel] *= factor;
      samples[layout->color_model] = CLAMP (alpha, 0, 1);
    }
}

/* Filters four channels at a time, so both rows need three floats of padding. */
static void
scale_row (const Kernel *kernel, int width, int channel_count, const float *source, float *target)
{
  typedef float Vector __attribute__ ((vector_size (16), aligned (4), may_alias));

  for (size_t x = 0; x < (size_t) width; x++)
    for (int channel = 0; channel < channel_count; channel += 4)
      {
        const float *weights = kernel->weights + x * kernel->tap_count;
        const float *samples = source + (size_t) kernel->starts[x] * channel_count + channel;
        Vector sum = { 0 };

        for (int tap = 0; tap < kernel->tap_count; tap++, samples += channel_count)
          sum += weights[tap] * *(const Vector *) samples;
        *(Vector *) (target + x * channel_count + channel) = sum;
      }
}

static size_t
get_padded_row_length (const MrPixelLayout *layout)
{
  return (size_t) layout->width * mr_layout_get_channel_count (layout) + 3;
}

static void
write_scaled_row (const MrPage *page, const MrPixelLayout *layout, int y, guint8 *row, void *data)
{
  Scaler *scaler = data;
  const size_t length = get_padded_row_length (layout);
  const int start = scaler->vertical.starts[y], tap_count = scaler->vertical.tap_count;
  float *restrict sums = scaler->target_row;

  for (; scaler->next_source_row < start + tap_count; scaler->next_source_row++)
    {
      mr_layout_decode_row (&page->layout, mr_page_get_row (page, scaler->next_source_row),
                            scaler->source_row);
      weight_by_alpha (&page->layout, scaler->source_row, FALSE);
      scale_row (&scaler->horizontal, layout->width, mr_layout_get_channel_count (layout),
                 scaler->source_row, scaler->ring + length * (scaler->next_source_row % tap_count));
    }
  memset (sums, 0, length * sizeof *sums);
  for (int tap = 0; tap < tap_count; tap++)
    {
      const float weight = scaler->vertical.weights[(size_t) y * tap_count + tap];
      const float *samples = scaler->ring + length * ((start + tap) % tap_count);

      for (size_t i = 0; i < length; i++)
        sums[i] += weight * samples[i];
    }
  weight_by_alpha (layout, sums, TRUE);
  mr_layout_encode_row (layout, sums, row);
}

gboolean
mr_page_downscale (MrPage *page, int max_size, GError **error)
{
  MrPixelLayout layout = page->layout;

  if (!mr_fit_size (max_size, &layout.width, &layout.height))
    return TRUE;

  Scaler scaler = { .horizontal = compute_kernel (page->layout.width, layout.width),
                    .vertical = compute_kernel (page->layout.height, layout.height) };
  g_autofree float *source_row = g_new0 (float, get_padded_row_length (&page->layout));
  g_autofree float *target_row = g_new0 (float, get_padded_row_length (&layout));
  g_autofree float *ring =
      g_new0 (float, get_padded_row_length (&layout) * scaler.vertical.tap_count);

  scaler.source_row = source_row;
  scaler.target_row = target_row;
  scaler.ring = ring;

  const gboolean ok = mr_page_replace_pixels (page, &layout, write_scaled_row, &scaler, error);

  g_free (scaler.horizontal.starts);
  g_free (scaler.horizontal.weights);
  g_free (scaler.vertical.starts);
  g_free (scaler.vertical.weights);
  return ok;
}
