#include "ui/preview.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "ui/renderer.h"

#define MAX_ZOOM 16
#define SPLIT_GRAB_DISTANCE 8 /* in pixels; a press this near the line drags it */

struct MrPreview
{
  const MrPreviewSource *source;
  GVariant *settings;
  MrRenderer *renderer;
  GtkWidget *canvas, *status_label, *zoom_label, *split_toggle;
  GtkLabel *details_label; /* may be NULL */

  double zoom;
  double center[2];      /* the image point at the canvas's center */
  double split_fraction; /* of the canvas's width */
  double pointer_position[2];
  gboolean is_dragging_split;

  /* update_viewport derives these from the members above. */
  int canvas_size[2];   /* in screen pixels */
  int canvas_origin[2]; /* in zoomed image pixels */
  MrViewport viewport;
  cairo_surface_t *before;

  MrPreviewImage *after; /* may be for an earlier viewport */
};

static void
request_render (MrPreview *preview)
{
  if (!preview->settings || preview->viewport.rect.width == 0)
    return;
  g_clear_pointer (&preview->before, cairo_surface_destroy);
  preview->before =
      preview->source->render_original (preview->source, preview->settings, &preview->viewport);
  gtk_widget_queue_draw (preview->canvas);
  /* The label stays insensitive until the image for the latest request arrives. */
  gtk_widget_set_sensitive (preview->status_label, FALSE);
  mr_renderer_request_image (preview->renderer, preview->settings, &preview->viewport);
}

static void
on_image_rendered (MrPreviewImage *preview_image, gboolean is_latest, void *data)
{
  MrPreview *preview = data;

  g_clear_pointer (&preview->after, mr_preview_image_free);
  preview->after = preview_image;
  gtk_label_set_text (GTK_LABEL (preview->status_label),
                      preview_image->summary ? preview_image->summary : "");
  if (preview->details_label)
    gtk_label_set_text (preview->details_label, preview_image->details);
  gtk_widget_set_sensitive (preview->status_label, is_latest);
  gtk_widget_queue_draw (preview->canvas);
}

static double
get_zoom_to_fit (const MrPreview *preview)
{
  const GeglRectangle *bounds = &preview->source->bounds;

  return MIN ((double) preview->canvas_size[0] / bounds->width,
              (double) preview->canvas_size[1] / bounds->height);
}

static void
update_viewport (MrPreview *preview)
{
  const GeglRectangle *bounds = &preview->source->bounds;
  const int starts[] = { bounds->x, bounds->y }, lengths[] = { bounds->width, bounds->height };
  const double zoom = CLAMP (preview->zoom, MIN (get_zoom_to_fit (preview), 1), MAX_ZOOM);
  g_autofree char *percent = g_strdup_printf ("%.0f%%", 100 * zoom);
  int viewport_start[2], viewport_size[2];

  for (int axis = 0; axis < 2; axis++)
    {
      const double half_extent = MIN (preview->canvas_size[axis] / zoom, lengths[axis]) / 2;
      double *center = &preview->center[axis];

      *center =
          CLAMP (*center, starts[axis] + half_extent, starts[axis] + lengths[axis] - half_extent);
      preview->canvas_origin[axis] =
          (int) lround (*center * zoom - preview->canvas_size[axis] / 2.0);
      viewport_start[axis] = (int) lround ((*center - half_extent) * zoom);
      viewport_size[axis] = MAX (1, (int) lround (2 * half_extent * zoom));
    }
  preview->zoom = zoom;
  preview->viewport =
      (MrViewport){ zoom,
                    { viewport_start[0], viewport_start[1], viewport_size[0], viewport_size[1] } };
  gtk_label_set_text (GTK_LABEL (preview->zoom_label), percent);
  request_render (preview);
}

static gboolean
is_split_enabled (const MrPreview *preview)
{
  return gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (preview->split_toggle));
}

static int
get_split_x (const MrPreview *preview)
{
  return is_split_enabled (preview) ? (int) (preview->split_fraction * preview->canvas_size[0]) : 0;
}

static void
draw_split (const MrPreview *preview, cairo_t *cr)
{
  const int x = get_split_x (preview);

  for (int side = 0; side < 2; side++)
    {
      PangoLayout *caption =
          gtk_widget_create_pango_layout (preview->canvas, side ? _ ("After") : _ ("Before"));
      int width, height;

      pango_layout_get_pixel_size (caption, &width, &height);
      const int left = side ? x : x - width - 2 * MR_SPACING;

      cairo_set_source_rgba (cr, 0, 0, 0, 0.6);
      cairo_rectangle (cr, left, 0, width + 2 * MR_SPACING, height + MR_SPACING);
      cairo_fill (cr);
      cairo_set_source_rgb (cr, 1, 1, 1);
      cairo_move_to (cr, left + MR_SPACING, MR_SPACING / 2.0);
      pango_cairo_show_layout (cr, caption);
      g_object_unref (caption);
    }
  cairo_rectangle (cr, x, 0, 1, preview->canvas_size[1]);
  cairo_fill (cr);
}

static void
draw_preview (cairo_t *cr, void *data)
{
  const MrPreview *preview = data;
  const MrPreviewImage *after = preview->after;

  cairo_set_source_rgb (cr, 0.2, 0.2, 0.2);
  cairo_paint (cr);
  cairo_save (cr);
  cairo_translate (cr, -preview->canvas_origin[0], -preview->canvas_origin[1]);
  mr_viewport_paint_surface (&preview->viewport, preview->before, preview->zoom, cr);
  cairo_rectangle (cr, preview->canvas_origin[0] + get_split_x (preview), preview->canvas_origin[1],
                   preview->canvas_size[0], preview->canvas_size[1]);
  cairo_clip (cr);
  if (after && after->surface)
    mr_viewport_paint_surface (&after->viewport, after->surface, preview->zoom, cr);
  cairo_restore (cr);
  if (is_split_enabled (preview))
    draw_split (preview, cr);
}

static void
on_resize (MrPreview *preview, const GtkAllocation *allocation)
{
  if (allocation->width == preview->canvas_size[0] && allocation->height == preview->canvas_size[1])
    return;
  preview->canvas_size[0] = allocation->width;
  preview->canvas_size[1] = allocation->height;
  update_viewport (preview);
}

static gboolean
on_press (MrPreview *preview, const GdkEventButton *event)
{
  preview->is_dragging_split =
      is_split_enabled (preview) && fabs (event->x - get_split_x (preview)) <= SPLIT_GRAB_DISTANCE;
  preview->pointer_position[0] = event->x;
  preview->pointer_position[1] = event->y;
  return TRUE;
}

static gboolean
on_drag (MrPreview *preview, const GdkEventMotion *event)
{
  const double pointer_position[] = { event->x, event->y };

  if (preview->is_dragging_split)
    {
      preview->split_fraction = CLAMP (event->x / preview->canvas_size[0], 0, 1);
      gtk_widget_queue_draw (preview->canvas);
      return TRUE;
    }
  for (int axis = 0; axis < 2; axis++)
    {
      preview->center[axis] -=
          (pointer_position[axis] - preview->pointer_position[axis]) / preview->zoom;
      preview->pointer_position[axis] = pointer_position[axis];
    }
  update_viewport (preview);
  return TRUE;
}

/* Zooms to the next power of two. The point at offset (x, y) from the canvas's center, in screen
 * pixels, stays fixed. */
static void
step_zoom (MrPreview *preview, gboolean is_zoom_in, double x, double y)
{
  const double level = log2 (preview->zoom);
  const double zoom = MIN (exp2 (is_zoom_in ? floor (level) + 1 : ceil (level) - 1), MAX_ZOOM);

  preview->center[0] += x / preview->zoom - x / zoom;
  preview->center[1] += y / preview->zoom - y / zoom;
  preview->zoom = zoom;
  update_viewport (preview);
}

static gboolean
on_scroll (MrPreview *preview, const GdkEventScroll *event)
{
  if (event->direction == GDK_SCROLL_UP || event->direction == GDK_SCROLL_DOWN)
    step_zoom (preview, event->direction == GDK_SCROLL_UP, event->x - preview->canvas_size[0] / 2.0,
               event->y - preview->canvas_size[1] / 2.0);
  return TRUE;
}

static void
zoom_in (MrPreview *preview)
{
  step_zoom (preview, TRUE, 0, 0);
}

static void
zoom_out (MrPreview *preview)
{
  step_zoom (preview, FALSE, 0, 0);
}

static void
zoom_to_fit (MrPreview *preview)
{
  preview->zoom = get_zoom_to_fit (preview);
  update_viewport (preview);
}

static void
zoom_to_actual_size (MrPreview *preview)
{
  preview->zoom = 1;
  update_viewport (preview);
}

static void
add_button (MrPreview *preview, GtkWidget *row, const char *label, const char *tooltip,
            void (*action) (MrPreview *preview))
{
  GtkWidget *button = mr_box_pack (row, gtk_button_new_with_mnemonic (label));

  g_object_set (button, "tooltip-text", tooltip, "focus-on-click", FALSE, NULL);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (action), preview);
}

static void
add_toolbar (MrPreview *preview, GtkWidget *row)
{
  add_button (preview, row, " − ", _ ("Zoom out"), zoom_out);
  preview->zoom_label = mr_box_pack (row, gtk_label_new (NULL));
  gtk_label_set_width_chars (GTK_LABEL (preview->zoom_label), 6);
  add_button (preview, row, " + ", _ ("Zoom in"), zoom_in);
  add_button (preview, row, "_1:1", _ ("Show every pixel; judge noise at this size"),
              zoom_to_actual_size);
  add_button (preview, row, _ ("_Fit"), _ ("Show the whole image"), zoom_to_fit);
  preview->split_toggle = mr_box_pack (row, gtk_check_button_new_with_mnemonic (_ ("_Split view")));
  gtk_widget_set_tooltip_text (preview->split_toggle,
                               _ ("Compare before and after. Drag the line to move it"));
  g_signal_connect_swapped (preview->split_toggle, "toggled", G_CALLBACK (gtk_widget_queue_draw),
                            preview->canvas);
}

MrPreview *
mr_preview_new (GtkWidget *column, const MrPreviewSource *source)
{
  const GeglRectangle *bounds = &source->bounds;
  MrPreview *preview = g_new (MrPreview, 1);

  *preview = (MrPreview){
    .source = source,
    .renderer = mr_renderer_new (source, on_image_rendered, preview),
    .canvas = mr_box_pack_expanding (column, mr_canvas_new (draw_preview, preview)),
    .zoom = source->starts_zoomed_to_fit ? 0 : 1, /* 0 is clamped to fit */
    .center = { bounds->x + bounds->width / 2.0, bounds->y + bounds->height / 2.0 },
    .split_fraction = 0.5,
  };
  gtk_widget_set_size_request (preview->canvas, 400, 300);
  gtk_widget_add_events (preview->canvas,
                         GDK_BUTTON_PRESS_MASK | GDK_BUTTON_MOTION_MASK | GDK_SCROLL_MASK);
  g_object_connect (preview->canvas, "swapped-signal::size-allocate", on_resize, preview,
                    "swapped-signal::button-press-event", on_press, preview,
                    "swapped-signal::motion-notify-event", on_drag, preview,
                    "swapped-signal::scroll-event", on_scroll, preview, NULL);
  add_toolbar (preview, mr_box_pack (column, mr_row_new ()));
  preview->status_label = mr_box_pack (column, mr_label_new (_ ("Rendering…")));
  gtk_label_set_ellipsize (GTK_LABEL (preview->status_label), PANGO_ELLIPSIZE_END);
  return preview;
}

void
mr_preview_free (MrPreview *preview)
{
  mr_renderer_free (preview->renderer);
  g_clear_pointer (&preview->settings, g_variant_unref);
  g_clear_pointer (&preview->before, cairo_surface_destroy);
  g_clear_pointer (&preview->after, mr_preview_image_free);
  g_free (preview);
}

void
mr_preview_set_settings (MrPreview *preview, GVariant *settings)
{
  g_clear_pointer (&preview->settings, g_variant_unref);
  preview->settings = g_variant_ref_sink (settings);
  request_render (preview);
}

void
mr_preview_set_details_label (MrPreview *preview, GtkLabel *label)
{
  preview->details_label = label;
}

GtkWidget *
mr_preview_dialog_new (const char *title, GtkWidget **preview_column, GtkWidget **settings_column)
{
  GtkWidget *content;
  GtkWidget *dialog = mr_dialog_new (title, &content);
  GtkWidget *columns =
      mr_box_pack_expanding (content, gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 2 * MR_SPACING));

  *preview_column = mr_box_pack_expanding (columns, mr_column_new ());
  *settings_column = mr_box_pack (columns, mr_column_new ());
  gtk_window_set_default_size (GTK_WINDOW (dialog), 1120, 680);
  return dialog;
}
