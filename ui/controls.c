#include "ui/controls.h"

#include <gegl-paramspecs.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/catalog.h"
#include "model/chain.h"
#include "model/presets.h"
#include "model/value.h"

#define BIDIRECTIONAL_BINDING (G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE)
#define SLIDER_WIDTH 140

/* The slider covers the property's UI range; the spin button accepts its whole valid range. */
typedef struct
{
  double minimum, maximum, slider_minimum, slider_maximum, gamma, small_step, big_step;
  int digits;
} NumericRange;

static NumericRange
get_numeric_range (GParamSpec *spec)
{
#define RANGE(hard, ui, digits)                                                                    \
  (NumericRange)                                                                                   \
  {                                                                                                \
    (hard)->minimum, (hard)->maximum, (ui)->ui_minimum, (ui)->ui_maximum, (ui)->ui_gamma,          \
        (ui)->ui_step_small, (ui)->ui_step_big, digits                                             \
  }
  if (GEGL_IS_PARAM_SPEC_INT (spec))
    return RANGE (G_PARAM_SPEC_INT (spec), GEGL_PARAM_SPEC_INT (spec), 0);
  return RANGE (G_PARAM_SPEC_DOUBLE (spec), GEGL_PARAM_SPEC_DOUBLE (spec),
                GEGL_PARAM_SPEC_DOUBLE (spec)->ui_digits);
}

static gboolean
convert_value_to_position (GBinding *binding G_GNUC_UNUSED, const GValue *value, GValue *position,
                           void *data)
{
  const NumericRange *range = data;
  const double fraction = (g_value_get_double (value) - range->slider_minimum)
                          / (range->slider_maximum - range->slider_minimum);

  g_value_set_double (position, pow (CLAMP (fraction, 0, 1), 1 / range->gamma));
  return TRUE;
}

static gboolean
convert_position_to_value (GBinding *binding G_GNUC_UNUSED, const GValue *position, GValue *value,
                           void *data)
{
  const NumericRange *range = data;
  const double fraction = pow (g_value_get_double (position), range->gamma);
  const double unrounded =
      range->slider_minimum + fraction * (range->slider_maximum - range->slider_minimum);
  const double precision = pow (10, range->digits);

  g_value_set_double (value, round (unrounded * precision) / precision);
  return TRUE;
}

static GtkWidget *
add_numeric_control (GtkWidget *column, GtkSizeGroup *label_group, GObject *settings,
                     GParamSpec *spec)
{
  const NumericRange range = get_numeric_range (spec);
  GtkAdjustment *value = GTK_ADJUSTMENT (gtk_adjustment_new (
      range.minimum, range.minimum, range.maximum, range.small_step, range.big_step, 0));
  GtkAdjustment *position = GTK_ADJUSTMENT (gtk_adjustment_new (0, 0, 1, 0.01, 0.1, 0));
  GtkWidget *slider = gtk_scale_new (GTK_ORIENTATION_HORIZONTAL, position);
  GtkWidget *row = mr_box_pack_labeled (column, label_group, g_param_spec_get_nick (spec), slider);
  GtkWidget *spin_button =
      mr_box_pack (row, gtk_spin_button_new (value, range.small_step, range.digits));

  g_object_set (slider, "draw-value", FALSE, "round-digits", -1, "width-request", SLIDER_WIDTH,
                "can-focus", FALSE, NULL);
  g_object_set (spin_button, "width-chars", 6, "numeric", TRUE, NULL);
  g_object_bind_property (settings, spec->name, value, "value", BIDIRECTIONAL_BINDING);
  g_object_bind_property_full (value, "value", position, "value", BIDIRECTIONAL_BINDING,
                               convert_value_to_position, convert_position_to_value,
                               g_memdup2 (&range, sizeof range), g_free);
  return row;
}

static GtkWidget *
add_property_control (GtkWidget *column, GtkSizeGroup *label_group, GObject *settings,
                      GParamSpec *spec)
{
  const char *label = g_param_spec_get_nick (spec);

  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    return mr_box_pack (column, gimp_prop_check_button_new (settings, spec->name, label));
  if (G_IS_PARAM_SPEC_ENUM (spec))
    return mr_box_pack_labeled (column, label_group, label,
                                gimp_prop_enum_combo_box_new (settings, spec->name, 0, 0));
  return add_numeric_control (column, label_group, settings, spec);
}

static gboolean
convert_enum_to_sensitivity (GBinding *binding G_GNUC_UNUSED, const GValue *enum_value,
                             GValue *is_sensitive, void *enabling_nicks)
{
  g_autofree char *name = mr_value_to_string (enum_value);

  g_value_set_boolean (is_sensitive, g_strv_contains (enabling_nicks, name));
  return TRUE;
}

/* Makes `row` insensitive while the "sensitive" condition of `spec` is false. Of the conditions
 * that GIMP's own dialogs support, only "PROPERTY {NAME, NAME…}" is implemented. */
static void
bind_sensitivity (GtkWidget *row, GObject *settings, GParamSpec *spec)
{
  const char *condition = gegl_param_spec_get_property_key (spec, "sensitive");

  if (!condition || !g_regex_match_simple ("^[\\w-]+ *{[\\w, -]+}$", condition, 0, 0))
    return;

  g_auto (GStrv) tokens = g_strsplit_set (condition, " {,}", -1);

  g_object_bind_property_full (settings, tokens[0], row, "sensitive", G_BINDING_SYNC_CREATE,
                               convert_enum_to_sensitivity, NULL, g_strdupv (tokens + 1),
                               (GDestroyNotify) g_strfreev);
}

/* Returns a chain with one filter node for each entry of `preset_combo`. */
static GPtrArray *
get_preset_nodes (GtkComboBox *preset_combo)
{
  return g_object_get_data (G_OBJECT (preset_combo), "preset-nodes");
}

static void
apply_preset (GtkComboBox *preset_combo, GeglNode *filter_node)
{
  const int index = gtk_combo_box_get_active (preset_combo);

  if (index >= 0)
    mr_filter_node_copy_properties (filter_node, get_preset_nodes (preset_combo)->pdata[index]);
}

/* Selects the preset that equals the current settings, or no entry if none does. */
static void
select_matching_preset (GtkComboBox *preset_combo)
{
  GeglNode *filter_node = mr_controls_get_filter_node (GTK_WIDGET (preset_combo));
  g_autofree char *current_text = mr_filter_node_to_string (filter_node);
  int match_index = -1;

  for (guint i = 0; i < get_preset_nodes (preset_combo)->len; i++)
    {
      g_autofree char *preset_text =
          mr_filter_node_to_string (get_preset_nodes (preset_combo)->pdata[i]);

      if (g_str_equal (preset_text, current_text))
        match_index = (int) i;
    }
  g_signal_handlers_block_by_func (preset_combo, apply_preset, filter_node);
  gtk_combo_box_set_active (preset_combo, match_index);
  g_signal_handlers_unblock_by_func (preset_combo, apply_preset, filter_node);
}

static void
attach_filter_node (GtkWidget *widget, GeglNode *filter_node)
{
  g_object_set_data_full (G_OBJECT (widget), "filter-node", g_object_ref (filter_node),
                          g_object_unref);
}

static GtkWidget *
preset_combo_new (GeglNode *filter_node)
{
  const char *operation = gegl_node_get_operation (filter_node);
  GtkWidget *preset_combo = gtk_combo_box_text_new ();
  GPtrArray *preset_nodes = mr_chain_new ();

  gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (preset_combo), _ ("Defaults"));
  g_ptr_array_add (preset_nodes, mr_filter_node_new (operation));
  for (const MrPreset *preset = mr_presets; preset->label; preset++)
    {
      g_autoptr (GeglNode) preset_node = mr_filter_node_parse (preset->filter_text);

      if (!preset_node || !g_str_equal (gegl_node_get_operation (preset_node), operation))
        continue;
      gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (preset_combo), _ (preset->label));
      g_ptr_array_add (preset_nodes, g_steal_pointer (&preset_node));
    }
  attach_filter_node (preset_combo, filter_node);
  g_object_set_data_full (G_OBJECT (preset_combo), "preset-nodes", preset_nodes,
                          (GDestroyNotify) g_ptr_array_unref);
  g_signal_connect (preset_combo, "changed", G_CALLBACK (apply_preset), filter_node);
  g_signal_connect_object (gegl_node_get_gegl_operation (filter_node), "notify",
                           G_CALLBACK (select_matching_preset), preset_combo, G_CONNECT_SWAPPED);
  select_matching_preset (GTK_COMBO_BOX (preset_combo));
  return preset_combo;
}

void
mr_controls_add_settings (GtkWidget *column, GtkSizeGroup *label_group, GeglNode *filter_node)
{
  GObject *settings = G_OBJECT (gegl_node_get_gegl_operation (filter_node));
  g_autoptr (GPtrArray) properties =
      mr_operation_list_settings (gegl_node_get_operation (filter_node));

  attach_filter_node (column, filter_node);
  for (guint i = 0; i < properties->len; i++)
    {
      GtkWidget *row = add_property_control (column, label_group, settings, properties->pdata[i]);

      gtk_widget_set_tooltip_text (row, g_param_spec_get_blurb (properties->pdata[i]));
      bind_sensitivity (row, settings, properties->pdata[i]);
    }
}

GtkWidget *
mr_controls_new (GeglNode *filter_node, GtkSizeGroup *label_group)
{
  GtkWidget *column = mr_column_new ();

  label_group =
      label_group ? g_object_ref (label_group) : gtk_size_group_new (GTK_SIZE_GROUP_HORIZONTAL);
  mr_box_pack_labeled (column, label_group, _ ("Preset"), preset_combo_new (filter_node));
  mr_box_pack (column, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  mr_controls_add_settings (column, label_group, filter_node);
  g_object_unref (label_group);
  gtk_widget_show_all (column);
  return column;
}

GeglNode *
mr_controls_get_filter_node (GtkWidget *controls)
{
  return g_object_get_data (G_OBJECT (controls), "filter-node");
}

GtkWidget *
mr_filter_chooser_new (void)
{
  GtkWidget *chooser = gtk_combo_box_text_new ();

  for (const char *const *operation = mr_list_single_input_filters (); *operation; operation++)
    gtk_combo_box_text_append_text (GTK_COMBO_BOX_TEXT (chooser),
                                    mr_operation_get_title (*operation));
  return chooser;
}
