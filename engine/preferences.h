/* Settings that belong to the machine and not to an image. MULTIRES_DEVICE and MULTIRES_MEMORY
 * override the values in preferences.ini. */
#pragma once

#include <glib.h>

typedef enum
{
  MR_DEVICE_AUTO,
  MR_DEVICE_CPU,
  MR_DEVICE_CUDA
} MrDevicePreference;

typedef struct
{
  MrDevicePreference device;
  int gpu_ordinal;     /* the CUDA device ordinal */
  size_t budget_bytes; /* the limit on working memory, in bytes; 0 selects the default */
} MrPreferences;

/* Always fills `preferences`. Invalid values are ignored; `error` reports the first one. */
gboolean mr_preferences_load (MrPreferences *preferences, GError **error);

/* Writes preferences.ini in the user's configuration directory. */
gboolean mr_preferences_save (const MrPreferences *preferences, GError **error);
