/* A rectangle of an image at a zoom factor, and its conversion to Cairo surfaces for display. */
#pragma once

#include <cairo.h>
#include <gegl.h>

typedef struct
{
  double zoom;
  GeglRectangle rect; /* in zoomed image pixels */
} MrViewport;

/* Returns the rectangle of unscaled image pixels that is needed to draw `viewport`. */
GeglRectangle mr_viewport_get_source_rect (const MrViewport *viewport);

/* Returns a new sRGB surface with the part of `buffer` in `viewport`. Magnification uses
 * nearest-neighbor sampling. If `buffer` is NULL, the surface is transparent. */
cairo_surface_t *mr_viewport_create_surface (const MrViewport *viewport, GeglBuffer *buffer);

/* Composites `buffer` over `surface` through `mask` or, if `mask` is NULL, with `opacity` (0 to
 * 1). */
void mr_viewport_composite_buffer (const MrViewport *viewport, cairo_surface_t *surface,
                                   GeglBuffer *buffer, GeglBuffer *mask, double opacity);

/* Paints `surface`, which was created for `viewport`, on `cr`, whose units are image pixels scaled
 * by `zoom`. */
void mr_viewport_paint_surface (const MrViewport *viewport, cairo_surface_t *surface, double zoom,
                                cairo_t *cr);
