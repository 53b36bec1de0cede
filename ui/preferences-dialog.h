#pragma once

#include "engine/preferences.h"

/* Edits `preferences` in place, and returns TRUE if the user confirms. If `is_overridden`, the
 * dialog notes that environment variables take precedence. */
gboolean mr_preferences_dialog_run (MrPreferences *preferences, gboolean is_overridden);
