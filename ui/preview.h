/* The preview in a filter's dialog: zoom, pan, a before/after split, and a status line. */
#pragma once

#include "ui/preview-source.h"
#include "ui/toolkit.h"

/* Returns a new dialog with two columns, which it stores in `preview_column` and
 * `settings_column`. */
GtkWidget *mr_preview_dialog_new (const char *title, GtkWidget **preview_column,
                                  GtkWidget **settings_column);

typedef struct MrPreview MrPreview;

/* Adds the preview's widgets to `column`. `source` must outlive the preview. */
MrPreview *mr_preview_new (GtkWidget *column, const MrPreviewSource *source);

/* Call this only after the preview's widgets are destroyed. */
void mr_preview_free (MrPreview *preview);

/* Renders the source with `settings` asynchronously. Sinks `settings` if it is floating. */
void mr_preview_set_settings (MrPreview *preview, GVariant *settings);

/* Makes `label` show the `details` of each rendered MrPreviewImage. */
void mr_preview_set_details_label (MrPreview *preview, GtkLabel *label);
