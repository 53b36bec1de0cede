/* The preview source of a single-input filter. Its settings variant is the serialized filter
 * node. */
#pragma once

#include "model/filter-graph.h"
#include "ui/preview-source.h"

typedef struct
{
  MrPreviewSource base;
  GeglBuffer *pixels;
  GeglBuffer *selection; /* may be NULL */
  MrFilterGraph *graph;
} MrFilterPreviewSource;

/* `pixels` and `selection` must outlive the source. `selection` may be NULL. */
MrFilterPreviewSource mr_filter_preview_source_new (GeglBuffer *pixels, GeglBuffer *selection);
void mr_filter_preview_source_clear (MrFilterPreviewSource *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrFilterPreviewSource, mr_filter_preview_source_clear)

/* Renders the part of `graph` that preview_image->viewport shows, and sets the image's surface and
 * summary. `pixels` is the unfiltered input, which is restored outside `selection` unless that is
 * NULL. */
void mr_preview_image_render (MrPreviewImage *preview_image, MrFilterGraph *graph,
                              GeglBuffer *pixels, GeglBuffer *selection);
