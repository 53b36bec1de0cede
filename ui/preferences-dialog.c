#include "ui/preferences-dialog.h"

#include <glib/gi18n-lib.h>

#include "ui/toolkit.h"

static GtkSpinButton *
add_spin_button (GtkWidget *column, GtkSizeGroup *label_group, const char *label,
                 const char *tooltip, double value, double maximum, double increment)
{
  GtkWidget *spin_button = gtk_spin_button_new_with_range (0, maximum, increment);

  gtk_spin_button_set_value (GTK_SPIN_BUTTON (spin_button), value);
  gtk_widget_set_tooltip_text (mr_box_pack_labeled (column, label_group, label, spin_button),
                               tooltip);
  return GTK_SPIN_BUTTON (spin_button);
}

static void
on_device_changed (GtkComboBox *device_combo, GtkWidget *gpu_index_spin)
{
  gtk_widget_set_sensitive (gpu_index_spin,
                            gtk_combo_box_get_active (device_combo) == MR_DEVICE_CUDA);
}

gboolean
mr_preferences_dialog_run (MrPreferences *preferences, gboolean is_overridden)
{
  const char *const device_labels[] = { [MR_DEVICE_AUTO] = _ ("Automatic"),
                                        [MR_DEVICE_CPU] = _ ("Processor (CPU)"),
                                        [MR_DEVICE_CUDA] = _ ("NVIDIA graphics card (GPU)") };
  GtkWidget *column;
  GtkWidget *dialog = mr_dialog_new (_ ("Multires Preferences"), &column);
  GtkSizeGroup *label_group = gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  GtkWidget *device_combo = gtk_combo_box_text_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (device_labels); i++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (device_combo), device_labels[i]);
  mr_box_pack_labeled (column, label_group, _ ("Device"), device_combo);

  GtkSpinButton *gpu_index_spin =
      add_spin_button (column, label_group, _ ("Card"), _ ("The first card is number 0"),
                       preferences->gpu_ordinal, 63, 1);
  GtkSpinButton *memory_spin =
      add_spin_button (column, label_group, _ ("Memory (MiB)"),
                       _ ("The most working memory that a filter uses; 0 chooses"),
                       (double) (preferences->budget_bytes >> 20), 1 << 20, 64);

  g_signal_connect (device_combo, "changed", G_CALLBACK (on_device_changed), gpu_index_spin);
  gtk_combo_box_set_active (GTK_COMBO_BOX (device_combo), (int) preferences->device);
  if (is_overridden)
    mr_box_pack (column,
                 mr_label_new (_ ("MULTIRES_DEVICE or MULTIRES_MEMORY is set, and comes first.")));
  g_object_unref (label_group);

  const gboolean is_confirmed = mr_dialog_run (dialog);

  preferences->device =
      (MrDevicePreference) gtk_combo_box_get_active (GTK_COMBO_BOX (device_combo));
  preferences->gpu_ordinal = gtk_spin_button_get_value_as_int (gpu_index_spin);
  preferences->budget_bytes = (size_t) gtk_spin_button_get_value_as_int (memory_spin) << 20;
  gtk_widget_destroy (dialog);
  return is_confirmed;
}
