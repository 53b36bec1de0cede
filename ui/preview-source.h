/* The interface between a preview and the content that it shows. Settings are passed as a GVariant
 * whose type each source defines; it is immutable, so both threads can read it. */
#pragma once

#include "ui/viewport.h"

typedef struct
{
  MrViewport viewport;
  cairo_surface_t *surface; /* NULL if there is nothing to show */
  char *summary;            /* noise, device and time, or an error message; may be NULL */
  char *details;            /* multi-line text; may be NULL */
} MrPreviewImage;

void mr_preview_image_free (MrPreviewImage *preview_image);

/* Returns a new one-line summary of a run's `report`, which may be NULL. */
char *mr_format_report (GVariant *report);

typedef struct MrPreviewSource MrPreviewSource;

struct MrPreviewSource
{
  GeglRectangle bounds;
  gboolean starts_zoomed_to_fit; /* otherwise the preview starts at 1:1 */
  /* Returns a new surface with the unfiltered image in `viewport`. Called on the main thread. */
  cairo_surface_t *(*render_original) (const MrPreviewSource *source, GVariant *settings,
                                       const MrViewport *viewport);
  /* Fills in `preview_image` for its viewport. Called on the renderer's worker thread. */
  void (*render_filtered) (const MrPreviewSource *source, GVariant *settings,
                           MrPreviewImage *preview_image);
};
