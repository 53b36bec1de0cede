/* An operation that reads its input in the layer's own format and writes it back, chunk by chunk on
 * all threads. Its time is the lower bound for any filter in GEGL. */
#include <gegl-plugin.h>

#include "bench/bench.h"
#include "ops/bridge/accessors.h"

#define CHUNK_WIDTH 512
#define CHUNK_HEIGHT 128

typedef struct
{
  GeglBuffer *input, *output;
  MrGrid chunks;
} CopyJob;

static void
prepare (GeglOperation *operation)
{
  const Babl *format = gegl_operation_get_source_format (operation, "input");

  gegl_operation_set_format (operation, "input", format);
  gegl_operation_set_format (operation, "output", format);
}

static GeglRectangle
get_cached_region (GeglOperation *operation, const GeglRectangle *roi G_GNUC_UNUSED)
{
  return gegl_operation_get_bounding_box (operation);
}

static void
copy_chunk (int chunk_index, int worker G_GNUC_UNUSED, void *data)
{
  const CopyJob *job = data;
  const Babl *format = gegl_buffer_get_format (job->output);
  const MrRect chunk_rect = mr_grid_get_tile (&job->chunks, chunk_index);
  const GeglRectangle area = { chunk_rect.x, chunk_rect.y, chunk_rect.width, chunk_rect.height };
  float pixels[CHUNK_WIDTH * CHUNK_HEIGHT * 4];

  gegl_buffer_get (job->input, &area, 1, format, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  gegl_buffer_set (job->output, &area, 0, format, pixels, GEGL_AUTO_ROWSTRIDE);
}

static gboolean
process (GeglOperation *operation G_GNUC_UNUSED, GeglBuffer *input, GeglBuffer *output,
         const GeglRectangle *roi, int level G_GNUC_UNUSED)
{
  const MrThreads threads = mr_get_gegl_threads ();
  CopyJob job = { input, output,
                  mr_make_grid ((MrRect){ roi->x, roi->y, roi->width, roi->height }, CHUNK_WIDTH,
                                CHUNK_HEIGHT) };

  mr_parallel_for (&threads, threads.count, mr_grid_count_tiles (&job.chunks), copy_chunk, &job);
  return TRUE;
}

static void
class_init (void *klass, void *data G_GNUC_UNUSED)
{
  GeglOperationClass *operation_class = klass;

  operation_class->prepare = prepare;
  operation_class->get_cached_region = get_cached_region;
  operation_class->threaded = FALSE;
  GEGL_OPERATION_FILTER_CLASS (klass)->process = process;
  gegl_operation_class_set_keys (operation_class, "name", PASS_THROUGH, NULL);
}

void
register_pass_through (void)
{
  g_type_class_ref (g_type_register_static_simple (GEGL_TYPE_OPERATION_FILTER, "BenchPassThrough",
                                                   sizeof (GeglOperationFilterClass), class_init,
                                                   sizeof (GeglOperationFilter), NULL, 0));
}
