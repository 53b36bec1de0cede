/* Widget helpers for the dialogs. All differences between GTK 2 and GTK 3 are confined here. */
#pragma once

#include <libgimp/gimp.h>
#include <libgimp/gimpui.h>

#define MR_SPACING 6

typedef void (*MrDrawFunc) (cairo_t *cr, void *data);

/* Returns a drawing area that calls `draw` with `data` to repaint itself. */
GtkWidget *mr_canvas_new (MrDrawFunc draw, void *data);

GtkWidget *mr_row_new (void);
GtkWidget *mr_column_new (void);

/* These append `child` to `box` and return `child`. The second also gives it the spare space. */
GtkWidget *mr_box_pack (GtkWidget *box, GtkWidget *child);
GtkWidget *mr_box_pack_expanding (GtkWidget *box, GtkWidget *child);

/* Appends a row of `label` and `child` to `column`, and returns the row. The label joins
 * `label_group`, which equalizes the widths. */
GtkWidget *mr_box_pack_labeled (GtkWidget *column, GtkSizeGroup *label_group, const char *label,
                                GtkWidget *child);

/* Returns a left-aligned GtkLabel. */
GtkWidget *mr_label_new (const char *text);

/* Appends `label` in a scrolled window that fills the remaining space of `column`. */
void mr_box_pack_scrolled (GtkWidget *column, GtkWidget *label);

/* Returns a new dialog with Cancel and OK buttons, and stores its content box in `column`. */
GtkWidget *mr_dialog_new (const char *title, GtkWidget **column);

/* Shows `dialog`, waits for a response, and hides it. Returns TRUE if the response was OK. */
gboolean mr_dialog_run (GtkWidget *dialog);
