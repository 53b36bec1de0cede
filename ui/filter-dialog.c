#include "ui/filter-dialog.h"

#include <glib/gi18n-lib.h>

#include "model/catalog.h"
#include "model/chain.h"
#include "model/last-values.h"
#include "ui/controls.h"
#include "ui/filter-preview-source.h"
#include "ui/preview.h"

/* Each filter has its own notebook page, so its settings persist while another filter is shown. */
typedef struct
{
  GtkNotebook *notebook;
  MrPreview *preview;
} FilterDialog;

static GeglNode *
get_current_filter_node (const FilterDialog *self)
{
  return mr_controls_get_filter_node (
      gtk_notebook_get_nth_page (self->notebook, gtk_notebook_get_current_page (self->notebook)));
}

static void
update_preview (const FilterDialog *self)
{
  mr_preview_set_settings (self->preview, g_variant_new_take_string (mr_filter_node_to_string (
                                              get_current_filter_node (self))));
}

static void
add_page (FilterDialog *self, const char *operation)
{
  g_autoptr (GeglNode) filter_node = mr_load_last_filter_node (operation);

  gtk_notebook_append_page (self->notebook, mr_controls_new (filter_node, NULL), NULL);
  g_signal_connect_swapped (gegl_node_get_gegl_operation (filter_node), "notify",
                            G_CALLBACK (update_preview), self);
}

static void
on_filter_changed (GtkComboBox *chooser, const FilterDialog *self)
{
  gtk_notebook_set_current_page (self->notebook, gtk_combo_box_get_active (chooser));
  update_preview (self);
}

static void
add_all_filter_pages (FilterDialog *self, GtkWidget *column)
{
  GtkWidget *chooser = mr_box_pack (column, mr_filter_chooser_new ());
  g_autoptr (GeglNode) last_node = mr_load_last_filter_node (NULL);

  g_signal_connect (chooser, "changed", G_CALLBACK (on_filter_changed), self);
  for (int i = 0; mr_list_single_input_filters ()[i]; i++)
    {
      add_page (self, mr_list_single_input_filters ()[i]);
      if (g_str_equal (mr_list_single_input_filters ()[i], gegl_node_get_operation (last_node)))
        gtk_combo_box_set_active (GTK_COMBO_BOX (chooser), i);
    }
}

GeglNode *
mr_filter_dialog_run (const char *operation, GeglBuffer *pixels, GeglBuffer *selection)
{
  g_auto (MrFilterPreviewSource) source = mr_filter_preview_source_new (pixels, selection);
  GtkWidget *preview_column, *settings_column;
  GtkWidget *dialog = mr_preview_dialog_new (operation ? mr_operation_get_title (operation)
                                                       : _ ("Multires Workbench"),
                                             &preview_column, &settings_column);
  FilterDialog self = { g_object_new (GTK_TYPE_NOTEBOOK, "show-tabs", FALSE, "show-border", FALSE,
                                      NULL),
                        mr_preview_new (preview_column, &source.base) };

  if (operation)
    {
      add_page (&self, operation);
      update_preview (&self);
    }
  else
    add_all_filter_pages (&self, settings_column);
  mr_box_pack (settings_column, GTK_WIDGET (self.notebook));

  const gboolean is_confirmed = mr_dialog_run (dialog);
  g_autofree char *text = mr_filter_node_to_string (get_current_filter_node (&self));

  gtk_widget_destroy (dialog);
  mr_preview_free (self.preview);
  return is_confirmed ? mr_filter_node_parse (text) : NULL;
}
