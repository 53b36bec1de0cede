#include "ui/toolkit.h"

#include <glib/gi18n-lib.h>

typedef struct
{
  MrDrawFunc draw;
  void *data;
} DrawClosure;

#if GTK_MAJOR_VERSION >= 3
#define DRAW_SIGNAL "draw"

static gboolean
on_draw (GtkWidget *canvas G_GNUC_UNUSED, cairo_t *cr, const DrawClosure *closure)
{
  closure->draw (cr, closure->data);
  return TRUE;
}
#else
#define DRAW_SIGNAL "expose-event"

static gboolean
on_draw (GtkWidget *canvas, GdkEvent *event G_GNUC_UNUSED, const DrawClosure *closure)
{
  cairo_t *cr = gdk_cairo_create (gtk_widget_get_window (canvas));

  closure->draw (cr, closure->data);
  cairo_destroy (cr);
  return TRUE;
}
#endif

GtkWidget *
mr_canvas_new (MrDrawFunc draw, void *data)
{
  GtkWidget *canvas = gtk_drawing_area_new ();
  DrawClosure *closure = g_memdup2 (&(DrawClosure){ draw, data }, sizeof (DrawClosure));

  g_object_set_data_full (G_OBJECT (canvas), "draw-closure", closure, g_free);
  g_signal_connect (canvas, DRAW_SIGNAL, G_CALLBACK (on_draw), closure);
  return canvas;
}

GtkWidget *
mr_row_new (void)
{
  return gtk_box_new (GTK_ORIENTATION_HORIZONTAL, MR_SPACING);
}

GtkWidget *
mr_column_new (void)
{
  return gtk_box_new (GTK_ORIENTATION_VERTICAL, MR_SPACING);
}

GtkWidget *
mr_box_pack (GtkWidget *box, GtkWidget *child)
{
  gtk_box_pack_start (GTK_BOX (box), child, FALSE, FALSE, 0);
  return child;
}

GtkWidget *
mr_box_pack_expanding (GtkWidget *box, GtkWidget *child)
{
  gtk_box_pack_start (GTK_BOX (box), child, TRUE, TRUE, 0);
  return child;
}

GtkWidget *
mr_label_new (const char *text)
{
  GtkWidget *label = gtk_label_new (text);

  gtk_label_set_xalign (GTK_LABEL (label), 0);
  return label;
}

GtkWidget *
mr_box_pack_labeled (GtkWidget *column, GtkSizeGroup *label_group, const char *label,
                     GtkWidget *child)
{
  GtkWidget *row = mr_box_pack (column, mr_row_new ());

  gtk_size_group_add_widget (label_group, mr_box_pack (row, mr_label_new (label)));
  mr_box_pack_expanding (row, child);
  return row;
}

void
mr_box_pack_scrolled (GtkWidget *column, GtkWidget *label)
{
  GtkWidget *window = mr_box_pack_expanding (column, gtk_scrolled_window_new (NULL, NULL));
  GtkWidget *viewport = g_object_new (GTK_TYPE_VIEWPORT, "shadow-type", GTK_SHADOW_NONE, NULL);

  gtk_scrolled_window_set_policy (GTK_SCROLLED_WINDOW (window), GTK_POLICY_AUTOMATIC,
                                  GTK_POLICY_AUTOMATIC);
  gtk_label_set_yalign (GTK_LABEL (label), 0);
  gtk_container_add (GTK_CONTAINER (viewport), label);
  gtk_container_add (GTK_CONTAINER (window), viewport);
}

GtkWidget *
mr_dialog_new (const char *title, GtkWidget **column)
{
  GtkWidget *dialog = gimp_dialog_new (title, "multires", NULL, 0, NULL, NULL, _ ("_Cancel"),
                                       GTK_RESPONSE_CANCEL, _ ("_OK"), GTK_RESPONSE_OK, NULL);

  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_OK);
  gimp_window_set_transient (GTK_WINDOW (dialog));
  *column =
      mr_box_pack_expanding (gtk_dialog_get_content_area (GTK_DIALOG (dialog)), mr_column_new ());
  gtk_container_set_border_width (GTK_CONTAINER (*column), 2 * MR_SPACING);
  return dialog;
}

gboolean
mr_dialog_run (GtkWidget *dialog)
{
  gtk_widget_show_all (dialog);

  const gboolean is_confirmed = gimp_dialog_run (GIMP_DIALOG (dialog)) == GTK_RESPONSE_OK;
  GtkWidget *focus = gtk_window_get_focus (GTK_WINDOW (dialog));

  /* Commit a typed value even if its spin button still has the keyboard focus. */
  if (GTK_IS_SPIN_BUTTON (focus))
    gtk_spin_button_update (GTK_SPIN_BUTTON (focus));
  gtk_widget_hide (dialog);
  gdk_display_flush (gtk_widget_get_display (dialog));
  return is_confirmed;
}
