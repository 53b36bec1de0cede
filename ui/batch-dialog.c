#include "ui/batch-dialog.h"

#include <glib/gi18n-lib.h>

#include "model/batch/inputs.h"
#include "model/catalog.h"
#include "model/chain.h"
#include "model/last-values.h"
#include "ui/controls.h"

static const struct
{
  const char *label, *extension;
} formats[] = {
  { N_ ("Same as the input"), "" },
  { "JPEG", "jpg" },
  { "PNG", "png" },
  { "TIFF", "tif" },
  { "WebP", "webp" },
  { "AVIF", "avif" },
};

typedef struct
{
  GtkWidget *dialog, *input, *output, *count, *format, *quality, *max_size, *suffix;
  GtkWidget *recursive, *overwrite, *chooser;
  GtkNotebook *steps;
} Form;

static const char *
text_of (GtkWidget *entry)
{
  return gtk_entry_get_text (GTK_ENTRY (entry));
}

static gboolean
is_checked (GtkWidget *button)
{
  return gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (button));
}

static int
get_integer (GtkWidget *spin_button)
{
  return gtk_spin_button_get_value_as_int (GTK_SPIN_BUTTON (spin_button));
}

static MrBatchSettings
read_form (const Form *form)
{
  g_autoptr (GPtrArray) chain = g_ptr_array_new ();

  for (int i = 0; i < gtk_notebook_get_n_pages (form->steps); i++)
    g_ptr_array_add (chain,
                     mr_controls_get_filter_node (gtk_notebook_get_nth_page (form->steps, i)));
  return (MrBatchSettings){
    .inputs = g_strdupv ((char *[]){ (char *) text_of (form->input), NULL }),
    .output_directory = g_strdup (text_of (form->output)),
    .format = g_strdup (formats[gtk_combo_box_get_active (GTK_COMBO_BOX (form->format))].extension),
    .filters = mr_chain_to_string (chain),
    .suffix = g_strdup (text_of (form->suffix)),
    .quality = get_integer (form->quality),
    .max_size = get_integer (form->max_size),
    .is_recursive = is_checked (form->recursive),
    .overwrites = is_checked (form->overwrite),
  };
}

/* Shows the number of images, and enables OK only if the batch can start. Subdirectories are not
 * searched here, because a partly typed path may name a whole disk. */
static void
review (const Form *form)
{
  g_auto (MrBatchSettings) settings = read_form (form);
  const gboolean has_subdirectories = settings.is_recursive && *settings.inputs[0];

  settings.is_recursive = FALSE;

  g_autoptr (GPtrArray) inputs =
      *settings.inputs[0] ? mr_batch_list_inputs (&settings, NULL, NULL) : NULL;
  g_autofree char *count = g_strdup_printf (
      has_subdirectories ? _ ("Images found: %u, and those in subfolders") : _ ("Images found: %u"),
      inputs ? inputs->len : 0);

  gtk_label_set_text (GTK_LABEL (form->count), count);
  gtk_dialog_set_response_sensitive (GTK_DIALOG (form->dialog), GTK_RESPONSE_OK,
                                     (inputs || has_subdirectories) && *settings.filters
                                         && mr_batch_settings_check (&settings, NULL));
}

static void
browse (GtkWidget *entry)
{
  GtkWidget *dialog = gtk_file_chooser_dialog_new (
      _ ("Choose a Folder"), GTK_WINDOW (gtk_widget_get_toplevel (entry)),
      GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, _ ("_Cancel"), GTK_RESPONSE_CANCEL, _ ("_OK"),
      GTK_RESPONSE_OK, NULL);

  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_OK);
  if (gtk_dialog_run (GTK_DIALOG (dialog)) == GTK_RESPONSE_OK)
    {
      g_autofree char *path = gtk_file_chooser_get_filename (GTK_FILE_CHOOSER (dialog));

      gtk_entry_set_text (GTK_ENTRY (entry), path ? path : "");
    }
  gtk_widget_destroy (dialog);
}

static GtkWidget *
add_directory (GtkWidget *column, GtkSizeGroup *labels, const char *label, const char *key)
{
  g_autofree char *last = mr_load_last_value (key);
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", last, "width-chars", 36, NULL);
  GtkWidget *row = mr_box_pack_labeled (column, labels, label, entry);

  g_signal_connect_swapped (mr_box_pack (row, gtk_button_new_with_label (_ ("Browse…"))), "clicked",
                            G_CALLBACK (browse), entry);
  return entry;
}

static GtkWidget *
create_spin_button (const char *key, int min_value, int max_value, int default_value)
{
  g_autofree char *last = mr_load_last_value (key);
  GtkWidget *button = gtk_spin_button_new_with_range (min_value, max_value, 1);

  gtk_spin_button_set_value (GTK_SPIN_BUTTON (button),
                             *last ? g_ascii_strtod (last, NULL) : default_value);
  return button;
}

static void
add_options (Form *form, GtkWidget *column, GtkSizeGroup *labels)
{
  g_autofree char *last_suffix = mr_load_last_value ("batch-suffix");
  g_autofree char *last_recursive = mr_load_last_value ("batch-recursive");

  form->quality = create_spin_button ("batch-quality", 1, 100, MR_DEFAULT_QUALITY);
  gtk_widget_set_tooltip_text (form->quality, _ ("The quality of lossy formats"));
  form->max_size = create_spin_button ("batch-max-size", 0, GIMP_MAX_IMAGE_SIZE, 0);
  gtk_widget_set_tooltip_text (form->max_size,
                               _ ("The largest width and height in pixels; 0 for no limit"));

  GtkWidget *row = mr_box_pack_labeled (column, labels, _ ("Quality"), form->quality);

  mr_box_pack (row, mr_label_new (_ ("Maximum size")));
  mr_box_pack_expanding (row, form->max_size);
  form->suffix = g_object_new (GTK_TYPE_ENTRY, "text", last_suffix, NULL);
  gtk_widget_set_tooltip_text (form->suffix, _ ("Appended to each name, before the extension"));
  mr_box_pack_labeled (column, labels, _ ("Suffix"), form->suffix);
  form->recursive = gtk_check_button_new_with_label (_ ("Include subfolders"));
  gtk_toggle_button_set_active (GTK_TOGGLE_BUTTON (form->recursive),
                                g_str_equal (last_recursive, "true"));
  /* Not saved with the last values, so that replacing files is chosen each time. */
  form->overwrite = gtk_check_button_new_with_label (_ ("Replace results that are already there"));
  mr_box_pack (mr_box_pack_labeled (column, labels, "", form->recursive), form->overwrite);
}

static void
add_files (Form *form, GtkWidget *column)
{
  GtkSizeGroup *labels = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  g_autofree char *last_format = mr_load_last_value ("batch-format");

  form->input = add_directory (column, labels, _ ("Input"), "batch-input");
  gtk_widget_set_tooltip_text (form->input,
                               _ ("A folder, a file, or a pattern such as photos/*.jpg"));
  mr_box_pack_labeled (column, labels, "", form->count = mr_label_new (NULL));
  form->output = add_directory (column, labels, _ ("Output folder"), "batch-output");
  mr_box_pack_labeled (column, labels, _ ("Format"), form->format = gtk_combo_box_text_new ());
  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (form->format), _ (formats[i].label));
      if (i == 0 || g_str_equal (formats[i].extension, last_format))
        gtk_combo_box_set_active (GTK_COMBO_BOX (form->format), (int) i);
    }
  add_options (form, column, labels);
  g_object_unref (labels);
}

static void
add_step (const Form *form, GeglNode *step)
{
  GtkWidget *page = mr_controls_new (step, NULL);
  GtkWidget *tab = gtk_label_new (mr_operation_get_title (gegl_node_get_operation (step)));

  gtk_container_set_border_width (GTK_CONTAINER (page), MR_SPACING);
  gtk_notebook_set_current_page (form->steps, gtk_notebook_append_page (form->steps, page, tab));
  gtk_notebook_set_tab_reorderable (form->steps, page, TRUE);
}

static void
on_add (const Form *form)
{
  g_autoptr (GeglNode) step = mr_load_last_filter_node (
      mr_list_single_input_filters ()[gtk_combo_box_get_active (GTK_COMBO_BOX (form->chooser))]);

  add_step (form, step);
  review (form);
}

static void
on_remove (const Form *form)
{
  gtk_notebook_remove_page (form->steps, gtk_notebook_get_current_page (form->steps));
  review (form);
}

static void
add_chain (Form *form, GtkWidget *column)
{
  g_autofree char *last = mr_load_last_value ("batch-filters");
  g_autoptr (GPtrArray) chain = mr_chain_parse (last, NULL);
  GtkWidget *row = mr_box_pack (column, mr_row_new ());

  form->chooser = mr_box_pack_expanding (row, mr_filter_chooser_new ());
  gtk_combo_box_set_active (GTK_COMBO_BOX (form->chooser), 0);
  g_signal_connect_swapped (mr_box_pack (row, gtk_button_new_with_mnemonic (_ ("_Add filter"))),
                            "clicked", G_CALLBACK (on_add), form);
  g_signal_connect_swapped (mr_box_pack (row, gtk_button_new_with_mnemonic (_ ("_Remove filter"))),
                            "clicked", G_CALLBACK (on_remove), form);
  form->steps = GTK_NOTEBOOK (mr_box_pack_expanding (column, gtk_notebook_new ()));
  gtk_notebook_set_scrollable (form->steps, TRUE);
  mr_box_pack (column,
               mr_label_new (_ ("The filters run from left to right. Drag a tab to move it.")));
  for (guint i = 0; chain && i < chain->len; i++)
    add_step (form, chain->pdata[i]);
}

static void
save_last_values (const MrBatchSettings *settings)
{
  g_autofree char *quality = g_strdup_printf ("%d", settings->quality);
  g_autofree char *max_size = g_strdup_printf ("%d", settings->max_size);

  mr_save_last_value ("batch-input", settings->inputs[0]);
  mr_save_last_value ("batch-output", settings->output_directory);
  mr_save_last_value ("batch-format", settings->format);
  mr_save_last_value ("batch-filters", settings->filters);
  mr_save_last_value ("batch-quality", quality);
  mr_save_last_value ("batch-max-size", max_size);
  mr_save_last_value ("batch-suffix", settings->suffix);
  mr_save_last_value ("batch-recursive", settings->is_recursive ? "true" : "false");
}

gboolean
mr_batch_dialog_run (MrBatchSettings *settings)
{
  GtkWidget *column;
  Form form = { .dialog = mr_dialog_new (_ ("Multires Batch"), &column) };

  add_files (&form, column);
  mr_box_pack (column, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  add_chain (&form, column);
  g_signal_connect_swapped (form.input, "changed", G_CALLBACK (review), &form);
  g_signal_connect_swapped (form.output, "changed", G_CALLBACK (review), &form);
  g_signal_connect_swapped (form.suffix, "changed", G_CALLBACK (review), &form);
  g_signal_connect_swapped (form.recursive, "toggled", G_CALLBACK (review), &form);
  review (&form);

  const gboolean ok = mr_dialog_run (form.dialog);

  if (ok)
    {
      *settings = read_form (&form);
      save_last_values (settings);
    }
  gtk_widget_destroy (form.dialog);
  return ok;
}
