#pragma once

#include "model/layer-job.h"

/* Shows the settings of the multi-layer filter `operation` beside a preview of `layers`. `settings`
 * supplies the initial values and receives the confirmed ones. Returns FALSE if the user
 * cancels. */
gboolean mr_layer_dialog_run (const char *operation, const MrLayers *layers,
                              MrLayerSettings *settings);
