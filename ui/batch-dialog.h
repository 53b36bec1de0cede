#pragma once

#include "model/batch/settings.h"

/* Starts from the last values. If the dialog is confirmed, fills in `settings` and returns TRUE. */
gboolean mr_batch_dialog_run (MrBatchSettings *settings);
