#include "model/batch/thumbnail.h"

#include <string.h>

#include "model/batch/geometry.h"
#include "model/batch/jpeg.h"

#define THUMBNAIL_SIZE 160

/* Each thumbnail pixel is the mean of a grid with this many samples a side. */
#define GRID_SIZE 4

static guint8
compute_mean (const MrPage *page, const MrPixelLayout *layout, gint64 x, gint64 y, int channel)
{
  int sum = GRID_SIZE * GRID_SIZE / 2;

  for (int row = 0; row < GRID_SIZE; row++)
    {
      const guint8 *samples = mr_page_get_row (
          page, (int) ((y * GRID_SIZE + row) * page->layout.height / layout->height / GRID_SIZE));

      for (int column = 0; column < GRID_SIZE; column++)
        sum += samples[(x * GRID_SIZE + column) * page->layout.width / layout->width / GRID_SIZE
                           * layout->color_model
                       + channel];
    }
  return sum / (GRID_SIZE * GRID_SIZE);
}

GBytes *
mr_page_create_thumbnail (const MrPage *page, size_t byte_count)
{
  g_autoptr (MrPage) thumbnail = mr_page_new (NULL);
  MrPixelLayout *layout = &thumbnail->layout;

  *layout = page->layout;
  mr_fit_size (THUMBNAIL_SIZE, &layout->width, &layout->height);
  if (layout->color_model == MR_COLOR_MODEL_CMYK || !mr_page_allocate (thumbnail, 0, NULL))
    return NULL;

  guint8 *sample = thumbnail->pixels;

  for (int y = 0; y < layout->height; y++)
    for (int x = 0; x < layout->width; x++)
      for (int channel = 0; channel < (int) layout->color_model; channel++)
        *sample++ = compute_mean (page, layout, x, y, channel);
  for (int quality = 85; quality > 0; quality -= 15)
    {
      g_autoptr (GBytes) jpeg = mr_jpeg_encode_thumbnail (thumbnail, quality);

      if (jpeg && g_bytes_get_size (jpeg) <= byte_count)
        {
          guint8 *padded = g_malloc0 (byte_count);

          memcpy (padded, g_bytes_get_data (jpeg, NULL), g_bytes_get_size (jpeg));
          return g_bytes_new_take (padded, byte_count);
        }
    }
  return NULL;
}
