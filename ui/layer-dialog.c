#include "ui/layer-dialog.h"

#include <glib/gi18n-lib.h>

#include "model/chain.h"
#include "ui/controls.h"
#include "ui/layer-preview-source.h"
#include "ui/preview.h"

#define LAYER_NAME_WIDTH 24 /* in characters; longer names are ellipsized */

typedef struct
{
  GeglNode *filter_node, *alignment_node; /* either may be NULL */
  GtkWidget *align_toggle;                /* NULL if alignment is not optional */
  GtkWidget *layer_combo;
  MrPreview *preview;
} LayerDialog;

/* Returns the combo box index of the first layer. With alignment, "Automatic" precedes it. */
static int
get_first_layer_entry (const LayerDialog *self)
{
  return self->alignment_node ? 1 : 0;
}

static MrLayerSettings
read_settings (const LayerDialog *self)
{
  const gboolean is_alignment_enabled =
      self->align_toggle ? gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (self->align_toggle))
                         : self->alignment_node != NULL;

  return (MrLayerSettings){
    is_alignment_enabled ? mr_filter_node_to_string (self->alignment_node) : NULL,
    self->filter_node ? mr_filter_node_to_string (self->filter_node) : NULL,
    gtk_combo_box_get_active (GTK_COMBO_BOX (self->layer_combo)) - get_first_layer_entry (self),
  };
}

static void
update_preview (const LayerDialog *self)
{
  g_auto (MrLayerSettings) settings = read_settings (self);

  mr_preview_set_settings (self->preview, mr_layer_settings_to_variant (&settings));
}

static void
connect_filter_node (LayerDialog *self, GeglNode *filter_node)
{
  g_signal_connect_swapped (gegl_node_get_gegl_operation (filter_node), "notify",
                            G_CALLBACK (update_preview), self);
}

static void
add_layer_combo (LayerDialog *self, GtkWidget *column, GtkSizeGroup *label_group,
                 const MrLayers *layers)
{
  self->layer_combo = gtk_combo_box_text_new ();
  if (self->alignment_node)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (self->layer_combo), _ ("Automatic"));
  for (int i = 0; i < layers->layer_count; i++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (self->layer_combo), layers->items[i].name);
  gtk_combo_box_set_active (GTK_COMBO_BOX (self->layer_combo), 0);

  g_autoptr (GList) cells = gtk_cell_layout_get_cells (GTK_CELL_LAYOUT (self->layer_combo));

  g_object_set (cells->data, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars", LAYER_NAME_WIDTH,
                NULL);
  gtk_widget_set_tooltip_text (
      mr_box_pack_labeled (column, label_group, self->alignment_node ? _ ("Reference") : _ ("Show"),
                           self->layer_combo),
      self->alignment_node ? _ ("The layer that stays where it is")
                           : _ ("The layer that the preview shows. OK changes them all"));
  g_signal_connect_swapped (self->layer_combo, "changed", G_CALLBACK (update_preview), self);
}

static void
add_settings_controls (LayerDialog *self, GtkWidget *column, const MrLayers *layers,
                       gboolean is_alignment_enabled)
{
  GtkSizeGroup *label_group = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);

  if (self->filter_node)
    {
      mr_box_pack (column, mr_controls_new (self->filter_node, label_group));
      mr_box_pack (column, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
      connect_filter_node (self, self->filter_node);
    }
  if (self->filter_node && self->alignment_node)
    {
      self->align_toggle =
          mr_box_pack (column, gtk_check_button_new_with_mnemonic (_ ("_Align the layers first")));
      gtk_widget_set_tooltip_text (self->align_toggle,
                                   _ ("For hand-held shots. The layers themselves do not move"));
      column = mr_box_pack (column, mr_column_new ());
      gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (self->align_toggle), is_alignment_enabled);
      g_object_bind_property (self->align_toggle, "active", column, "sensitive",
                              G_BINDING_SYNC_CREATE);
      g_signal_connect_swapped (self->align_toggle, "toggled", G_CALLBACK (update_preview), self);
    }
  if (self->alignment_node)
    {
      mr_controls_add_settings (column, label_group, self->alignment_node);
      connect_filter_node (self, self->alignment_node);
    }
  add_layer_combo (self, column, label_group, layers);
  g_object_unref (label_group);
}

static void
add_layer_list (const LayerDialog *self, GtkWidget *column, const MrLayers *layers)
{
  g_autofree char *heading = g_strdup_printf (_ ("Layers: %d"), layers->layer_count);
  g_autofree char *names = mr_layers_describe (layers, NULL);
  GtkWidget *list_label = mr_label_new (names);

  mr_box_pack (column, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  mr_box_pack (column, mr_label_new (heading));
  mr_box_pack_scrolled (column, list_label);
  mr_preview_set_details_label (self->preview, GTK_LABEL (list_label));
}

static void
release_filter_node (LayerDialog *self, GeglNode *filter_node)
{
  if (!filter_node)
    return;
  g_signal_handlers_disconnect_by_data (gegl_node_get_gegl_operation (filter_node), self);
  g_object_unref (filter_node);
}

gboolean
mr_layer_dialog_run (const char *operation, const MrLayers *layers, MrLayerSettings *settings)
{
  const MrOperationKind kind = mr_operation_get_kind (operation);
  g_auto (MrLayerPreviewSource) source = mr_layer_preview_source_new (kind, layers);
  GtkWidget *preview_column, *settings_column;
  GtkWidget *dialog =
      mr_preview_dialog_new (mr_operation_get_title (operation), &preview_column, &settings_column);
  LayerDialog self = { .preview = mr_preview_new (preview_column, &source.base) };

  if (settings->filter)
    self.filter_node = mr_filter_node_parse (settings->filter);
  if (kind != MR_KIND_STACK)
    self.alignment_node =
        mr_filter_node_parse (settings->alignment ? settings->alignment : MR_ALIGN_OPERATION);
  add_settings_controls (&self, settings_column, layers, settings->alignment != NULL);
  add_layer_list (&self, settings_column, layers);
  update_preview (&self);

  const gboolean is_confirmed = mr_dialog_run (dialog);

  mr_layer_job_cancel (source.job);
  if (is_confirmed)
    {
      mr_layer_settings_clear (settings);
      *settings = read_settings (&self);
    }
  release_filter_node (&self, self.filter_node);
  release_filter_node (&self, self.alignment_node);
  gtk_widget_destroy (dialog);
  mr_preview_free (self.preview);
  return is_confirmed;
}
