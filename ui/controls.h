/* Widgets for a filter node: a preset list and one control for each property. */
#pragma once

#include "ui/toolkit.h"

/* Returns a column of controls that are bound to the properties of `filter_node` in both
 * directions. The column keeps a reference to the node. Its labels join `label_group`, which may be
 * NULL. */
GtkWidget *mr_controls_new (GeglNode *filter_node, GtkSizeGroup *label_group);

/* Adds the same controls, without the preset list, to `column`. */
void mr_controls_add_settings (GtkWidget *column, GtkSizeGroup *label_group, GeglNode *filter_node);

/* Returns the filter node that `controls` edits, without adding a reference. */
GeglNode *mr_controls_get_filter_node (GtkWidget *controls);

/* Returns a combo box of the filters' titles, in the order of mr_list_single_input_filters. */
GtkWidget *mr_filter_chooser_new (void);
