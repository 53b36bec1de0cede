#define GEGL_ITERATOR2_API

#include "ops/bridge/mask-bounds.h"

#define CACHE_KEY "multires-mask-bounds"

typedef struct
{
  GeglRectangle bounds;
  int is_valid; /* atomic: the thread that writes the buffer clears it */
} BoundsCache;

static GeglRectangle
compute_bounds (GeglBuffer *mask)
{
  const gsize pixel_size = babl_format_get_bytes_per_pixel (gegl_buffer_get_format (mask));
  GeglBufferIterator *tiles =
      gegl_buffer_iterator_new (mask, NULL, 0, NULL, GEGL_ACCESS_READ, GEGL_ABYSS_NONE, 1);
  GeglRectangle bounds = { 0 };

  while (gegl_buffer_iterator_next (tiles))
    {
      const GeglRectangle tile = tiles->items[0].roi;
      const char *pixels = tiles->items[0].data;

      if (gegl_rectangle_contains (&bounds, &tile)
          || gegl_memeq_zero (pixels, pixel_size * tiles->length))
        continue;
      for (int i = 0; i < tiles->length; i++)
        if (!gegl_memeq_zero (pixels + i * pixel_size, pixel_size))
          gegl_rectangle_bounding_box (
              &bounds, &bounds,
              GEGL_RECTANGLE (tile.x + i % tile.width, tile.y + i / tile.width, 1, 1));
    }
  return bounds;
}

static void
invalidate_cache (GeglBuffer *mask G_GNUC_UNUSED, const GeglRectangle *changed G_GNUC_UNUSED,
                  BoundsCache *cache)
{
  g_atomic_int_set (&cache->is_valid, FALSE);
}

GeglRectangle
mr_get_mask_bounds (GeglBuffer *mask)
{
  BoundsCache *cache = g_object_get_data (G_OBJECT (mask), CACHE_KEY);

  if (!cache)
    {
      cache = g_new0 (BoundsCache, 1);
      g_object_set_data_full (G_OBJECT (mask), CACHE_KEY, cache, g_free);
      gegl_buffer_signal_connect (mask, "changed", G_CALLBACK (invalidate_cache), cache);
    }
  if (g_atomic_int_compare_and_exchange (&cache->is_valid, FALSE, TRUE))
    cache->bounds = compute_bounds (mask);
  return cache->bounds;
}
