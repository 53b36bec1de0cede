#include "tools/multires/workload.h"

#include <string.h>

#include "core/error.h"
#include "cpu/cpu.h"
#include "engine/tuning.h"
#include "ops/bridge/accessors.h"
#include "ops/bridge/formats.h"
#include "ops/names.h"
#include "ops/operation.h"

#define FRAME_COUNT 3
#define MAX_BAND_PIXELS (8 << 20)
#define MAX_CHANNEL_COUNT 4 /* a filter may add alpha */

char **
mr_workload_list_filters (void)
{
  guint count = 0;
  g_autofree char **names = gegl_list_operations (&count);
  g_autoptr (GStrvBuilder) filters = g_strv_builder_new ();

  for (guint i = 0; i < count; i++)
    if (mr_is_filter (names[i]))
      g_strv_builder_add (filters, names[i] + strlen (MR_OPERATION_PREFIX));
  return g_strv_builder_end (filters);
}

static int
get_band_height (const MrWorkload *workload)
{
  return CLAMP (MAX_BAND_PIXELS / workload->region.width, 1, 512);
}

/* `band` is 0 for the source and 1 for the sink. `y` wraps at the band height. */
static guint16 *
get_band_pixel (const MrWorkload *workload, int band, int x, int y)
{
  return workload->bands
         + ((size_t) (band * get_band_height (workload) + y % get_band_height (workload))
                * workload->region.width
            + x)
               * MAX_CHANNEL_COUNT;
}

static size_t
get_row_bytes (const MrWorkload *workload, int plane, MrRect rect)
{
  return (size_t) rect.width * mr_plan_get_plane (workload->plan, plane)->pixel_bytes;
}

static void
read_band (void *workload, MrRect rect, void *pixels, int64_t row_stride)
{
  for (int y = 0; y < rect.height; y++)
    memcpy ((char *) pixels + y * row_stride, get_band_pixel (workload, 0, rect.x, rect.y + y),
            get_row_bytes (workload, MR_INPUT, rect));
}

static void
write_band (void *workload, MrRect rect, void *pixels, int64_t row_stride)
{
  for (int y = 0; y < rect.height; y++)
    memcpy (get_band_pixel (workload, 1, rect.x, rect.y + y), (char *) pixels + y * row_stride,
            get_row_bytes (workload, MR_SINK, rect));
}

MrWorkload *
mr_workload_new (const char *filter, int width, int height, GError **error)
{
  g_autofree char *name = g_strconcat (
      g_str_has_prefix (filter, MR_OPERATION_PREFIX) ? "" : MR_OPERATION_PREFIX, filter, NULL);

  if (!mr_is_filter (name))
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                   "GEGL has no filter %s; is it installed, or on GEGL_PATH?", name);
      return NULL;
    }

  /* The module builds the plan and this program executes it, so their builds must match. */
  if (g_strcmp0 (gegl_operation_get_key (name, "multires:build"), mr_get_build_id ()) != 0)
    {
      g_set_error (error, MR_ERROR, MR_ERROR_SETTING,
                   "The %s that GEGL loaded is from a different build than this program", name);
      return NULL;
    }

  g_autoptr (GeglNode) node = gegl_node_new_child (NULL, "operation", name, NULL);
  if (gegl_node_find_property (node, "frames"))
    gegl_node_set (node, "frames", FRAME_COUNT, NULL);

  GeglOperation *operation = gegl_node_get_gegl_operation (node);
  const MrOperationClass *klass = (const MrOperationClass *) G_OBJECT_GET_CLASS (operation);
  g_autofree void *settings = klass->get_settings (operation);

  MrWorkload *workload = g_new (MrWorkload, 1);

  workload->plan = mr_filter_build_plan (
      klass->filter, settings,
      &(MrImage){ width, height, .format = mr_choose_formats (babl_format ("R'G'B' u16")).format },
      &(MrEstimates){ 0 }, 0);
  workload->region = (MrRect){ 0, 0, width, height };
  workload->command_list = mr_command_list_new_for_prediction (workload->plan, workload->region);
  workload->context = (MrRunContext){ { { read_band, workload }, { read_band, workload } },
                                      { write_band, workload },
                                      mr_get_gegl_threads (),
                                      mr_get_gegl_cache_size () };
  const size_t band_sample_count = (size_t) get_band_height (workload) * width * MAX_CHANNEL_COUNT;
  workload->bands = g_new (guint16, 2 * band_sample_count);
  /* Use pseudo-random samples: a GPU draws less power on zeros, which would make it appear
   * faster. */
  for (size_t i = 0; i < band_sample_count; i++)
    workload->bands[i] = (guint16) (i * i * 2654435761u >> 16);
  return workload;
}

void
mr_workload_free (MrWorkload *workload)
{
  mr_command_list_free (workload->command_list);
  mr_plan_free (workload->plan);
  g_free (workload->bands);
  g_free (workload);
}

static int
get_preferred_gpu_ordinal (void)
{
  MrPreferences preferences;

  mr_preferences_load (&preferences, NULL);
  return preferences.gpu_ordinal;
}

gboolean
mr_open_preferred_gpu (MrGpuInfo *gpu, GError **error)
{
  return mr_gpu_open (mr_gpu_get (get_preferred_gpu_ordinal ()), gpu, error);
}

gboolean
mr_workload_run_on_gpu (const MrWorkload *workload, const MrTuning *tuning, MrGpuTiming *timing,
                        GError **error)
{
  MrGpuInfo gpu;

  return mr_gpu_run (mr_gpu_get (get_preferred_gpu_ordinal ()), workload->plan, workload->region,
                     &workload->context,
                     &(MrRunOptions){ 0, *tuning, mr_gpu_timing_get_profiler (timing) }, &gpu,
                     error);
}

gboolean
mr_workload_run_on_cpu (const MrWorkload *workload, const MrTuning *tuning, GError **error)
{
  const MrCpuOptions options = { mr_cpu_list_isas ()[0], G_MAXSIZE, tuning->tile_width,
                                 tuning->tile_height };

  return mr_cpu_run (workload->plan, workload->region, &workload->context, &options, error);
}

gboolean
mr_check_operations_loaded (GError **error)
{
  g_auto (GStrv) filters = mr_workload_list_filters ();

  if (!filters[0])
    g_set_error_literal (error, MR_ERROR, MR_ERROR_SETTING,
                         "GEGL has no Multires operations; are they installed, or on GEGL_PATH?");
  return filters[0] != NULL;
}
