#include "ui/viewport.h"

#include <math.h>

GeglRectangle
mr_viewport_get_source_rect (const MrViewport *viewport)
{
  /* Downscaling also reads neighboring pixels. */
  const int margin = (int) ceil (2 / viewport->zoom);
  const GeglRectangle *rect = &viewport->rect;

  return (GeglRectangle){ (int) (rect->x / viewport->zoom) - margin,
                          (int) (rect->y / viewport->zoom) - margin,
                          (int) (rect->width / viewport->zoom) + 2 * margin,
                          (int) (rect->height / viewport->zoom) + 2 * margin };
}

static cairo_surface_t *
read_surface (const MrViewport *viewport, GeglBuffer *buffer, cairo_format_t surface_format,
              const char *format)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (surface_format, viewport->rect.width, viewport->rect.height);

  gegl_buffer_get (buffer, &viewport->rect, viewport->zoom, babl_format (format),
                   cairo_image_surface_get_data (surface), cairo_image_surface_get_stride (surface),
                   GEGL_ABYSS_CLAMP | (viewport->zoom >= 1 ? GEGL_BUFFER_FILTER_NEAREST : 0));
  cairo_surface_mark_dirty (surface);
  return surface;
}

void
mr_viewport_composite_buffer (const MrViewport *viewport, cairo_surface_t *surface,
                              GeglBuffer *buffer, GeglBuffer *mask, double opacity)
{
  const GeglRectangle *rect = gegl_buffer_get_extent (buffer);
  const double left = floor (rect->x * viewport->zoom), top = floor (rect->y * viewport->zoom);
  cairo_surface_t *pixels = read_surface (viewport, buffer, CAIRO_FORMAT_ARGB32, "cairo-ARGB32");
  cairo_t *cr = cairo_create (surface);

  cairo_rectangle (cr, left - viewport->rect.x, top - viewport->rect.y,
                   ceil ((rect->x + rect->width) * viewport->zoom) - left,
                   ceil ((rect->y + rect->height) * viewport->zoom) - top);
  cairo_clip (cr);
  cairo_set_source_surface (cr, pixels, 0, 0);
  if (mask)
    {
      cairo_surface_t *coverage = read_surface (viewport, mask, CAIRO_FORMAT_A8, "Y u8");

      cairo_mask_surface (cr, coverage, 0, 0);
      cairo_surface_destroy (coverage);
    }
  else
    cairo_paint_with_alpha (cr, opacity);
  cairo_destroy (cr);
  cairo_surface_destroy (pixels);
}

cairo_surface_t *
mr_viewport_create_surface (const MrViewport *viewport, GeglBuffer *buffer)
{
  cairo_surface_t *surface =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, viewport->rect.width, viewport->rect.height);

  if (buffer)
    mr_viewport_composite_buffer (viewport, surface, buffer, NULL, 1);
  return surface;
}

void
mr_viewport_paint_surface (const MrViewport *viewport, cairo_surface_t *surface, double zoom,
                           cairo_t *cr)
{
  static const double grays[] = { 0.4, 0.6 };
  const int check_size = 8;
  const GeglRectangle *rect = &viewport->rect;

  cairo_save (cr);
  cairo_scale (cr, zoom / viewport->zoom, zoom / viewport->zoom);
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_clip (cr);

  /* A checkerboard shows where the image is transparent. */
  cairo_set_source_rgb (cr, grays[0], grays[0], grays[0]);
  cairo_paint (cr);
  cairo_set_source_rgb (cr, grays[1], grays[1], grays[1]);
  for (int y = rect->y / check_size; y * check_size < rect->y + rect->height; y++)
    for (int x = rect->x / check_size; x * check_size < rect->x + rect->width; x++)
      if ((x + y) % 2)
        cairo_rectangle (cr, x * check_size, y * check_size, check_size, check_size);
  cairo_fill (cr);

  cairo_set_source_surface (cr, surface, rect->x, rect->y);
  cairo_paint (cr);
  cairo_restore (cr);
}
