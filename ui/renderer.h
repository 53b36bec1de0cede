/* Renders previews on a worker thread, one at a time. Requests that arrive during a render are
 * coalesced: only the latest one runs. */
#pragma once

#include "ui/preview-source.h"

/* Called on the main thread; takes ownership of `preview_image`. `is_latest` is FALSE if a newer
 * request is being rendered. */
typedef void (*MrPreviewImageFunc) (MrPreviewImage *preview_image, gboolean is_latest,
                                    void *user_data);

typedef struct MrRenderer MrRenderer;

/* `source` must outlive the renderer. */
MrRenderer *mr_renderer_new (const MrPreviewSource *source, MrPreviewImageFunc callback,
                             void *user_data);

/* Blocks until the current render finishes. The callback is not called again. */
void mr_renderer_free (MrRenderer *renderer);

/* Requests a render, replacing any pending request. Takes a reference to `settings`. */
void mr_renderer_request_image (MrRenderer *renderer, GVariant *settings,
                                const MrViewport *viewport);
