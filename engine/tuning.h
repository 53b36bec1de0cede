/* The results of `multires tune`, cached by filter, GPU, driver version and build. */
#pragma once

#include "core/backend.h"

/* A field that is missing, malformed or out of range keeps its default. If `gpu` is NULL, only the
 * CPU's fields are read. */
MrTuning mr_tuning_load (const char *filter_name, const MrDeviceInfo *gpu);

/* Updates the entries of `filter_name`. If `gpu` is NULL, only the CPU's fields are written. */
gboolean mr_tuning_save (const char *filter_name, const MrDeviceInfo *gpu, const MrTuning *tuning,
                         GError **error);

/* Returns the path of the cache file. Free with g_free. */
char *mr_tuning_get_path (void);

/* Returns the commit of this build, as a static string. */
const char *mr_get_build_id (void);
