#include "model/batch/page-filter.h"

#include "engine/report.h"
#include "model/batch/color.h"
#include "model/batch/working-format.h"
#include "model/filter-graph.h"
#include "ops/bridge/accessors.h"

/* A page of this many pixels keeps all of GEGL's threads busy, and a GPU's transfers need them all.
 * GEGL lends its threads to one caller at a time, so such pages take turns while other threads
 * decode and encode. That also leaves one set of intermediate buffers in memory. Smaller pages are
 * filtered concurrently. */
#define MIN_EXCLUSIVE_PIXELS (4 << 20)

/* GEGL computes byte offsets as int. */
#define MAX_SHARED_BYTES ((size_t) 1 << 30)

/* The side of GEGL's tiles, so that threads copy different ones. */
#define BAND_HEIGHT 128

struct MrPageFilter
{
  const GPtrArray *chain;
  GMutex mutex; /* of the fields below */

  /* Large pages of one format reuse it, so that its buffers are not mapped and zeroed again. */
  MrFilterGraph *graph;
  const Babl *format;
};

MrPageFilter *
mr_page_filter_new (const GPtrArray *chain)
{
  MrPageFilter *filter = g_new0 (MrPageFilter, 1);

  filter->chain = chain;
  g_mutex_init (&filter->mutex);
  return filter;
}

void
mr_page_filter_free (MrPageFilter *filter)
{
  g_clear_pointer (&filter->graph, mr_filter_graph_free);
  g_mutex_clear (&filter->mutex);
  g_free (filter);
}

typedef struct
{
  MrPage *page;
  GeglBuffer *buffer;
  const MrWorkingFormat *format;
  gboolean is_to_page;
} Transfer;

/* Copies the color and alpha channels. */
static void
transfer_band (int index, int worker G_GNUC_UNUSED, void *data)
{
  const Transfer *transfer = data;
  const MrPixelLayout *layout = &transfer->page->layout;
  const Babl *format = mr_working_format_get_babl_format (transfer->format);
  const size_t row_size = (size_t) babl_format_get_bytes_per_pixel (format) * layout->width;
  const GeglRectangle band = { 0, index * BAND_HEIGHT, layout->width,
                               MIN (BAND_HEIGHT, layout->height - index * BAND_HEIGHT) };
  g_autofree guint8 *converted =
      mr_working_format_matches_page (transfer->format) ? NULL : g_malloc (row_size * band.height);
  guint8 *rows = converted ? converted : mr_page_get_row (transfer->page, band.y);

  if (transfer->is_to_page)
    {
      gegl_buffer_get (transfer->buffer, &band, 1, format, rows, GEGL_AUTO_ROWSTRIDE,
                       GEGL_ABYSS_NONE);
      for (int y = 0; converted && y < band.height; y++)
        mr_working_format_write_row (transfer->format, band.y + y, rows + row_size * y);
    }
  else
    {
      for (int y = 0; converted && y < band.height; y++)
        mr_working_format_read_row (transfer->format, band.y + y, rows + row_size * y);
      gegl_buffer_set (transfer->buffer, &band, 0, format, rows, GEGL_AUTO_ROWSTRIDE);
    }
}

static void
transfer_pixels (Transfer transfer)
{
  const MrThreads threads = mr_get_gegl_threads ();

  mr_parallel_for (&threads, threads.count, mr_ceil_div (transfer.page->layout.height, BAND_HEIGHT),
                   transfer_band, &transfer);
}

/* Shares the page's memory where GEGL can address it. */
static GeglBuffer *
create_buffer (MrPage *page, const MrWorkingFormat *working_format)
{
  const Babl *format = mr_working_format_get_babl_format (working_format);
  const MrPixelLayout *layout = &page->layout;
  const GeglRectangle extent = { 0, 0, layout->width, layout->height };

  if (mr_working_format_matches_page (working_format)
      && mr_layout_get_row_size (layout) * layout->height <= MAX_SHARED_BYTES)
    return gegl_buffer_linear_new_from_data (page->pixels, format, &extent, GEGL_AUTO_ROWSTRIDE,
                                             NULL, NULL);

  GeglBuffer *buffer = gegl_buffer_new (&extent, format);

  transfer_pixels ((Transfer){ page, buffer, working_format, FALSE });
  return buffer;
}

static gboolean
render_to_page (MrFilterGraph *graph, const GPtrArray *chain, guint run_count, MrPage *page,
                const MrWorkingFormat *format, GError **error)
{
  g_autofree MrInkModel *ink_model = mr_page_create_ink_model (page);

  mr_filter_graph_set_chain (graph, chain);
  mr_filter_graph_set_node_data (graph, MR_RUN_COUNT_KEY, GUINT_TO_POINTER (run_count));
  mr_filter_graph_set_node_data (graph, MR_INK_MODEL_KEY, ink_model);

  g_autoptr (GeglBuffer) result = mr_filter_graph_render (graph, NULL, error);

  if (result)
    transfer_pixels ((Transfer){ page, result, format, TRUE });
  return result != NULL;
}

gboolean
mr_page_filter_apply (MrPageFilter *filter, MrPage *page, guint run_count, GError **error)
{
  g_autoptr (MrWorkingFormat) working_format = mr_working_format_new (page);
  const Babl *format = mr_working_format_get_babl_format (working_format);
  g_autoptr (GeglBuffer) input = create_buffer (page, working_format);

  if ((gint64) page->layout.width * page->layout.height < MIN_EXCLUSIVE_PIXELS)
    {
      g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (input, NULL);

      return render_to_page (graph, filter->chain, run_count, page, working_format, error);
    }

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&filter->mutex);

  if (filter->format != format)
    {
      g_clear_pointer (&filter->graph, mr_filter_graph_free);
      filter->graph = mr_filter_graph_new (input, NULL);
      filter->format = format;
    }
  else
    mr_filter_graph_set_input (filter->graph, input);

  const gboolean ok =
      render_to_page (filter->graph, filter->chain, run_count, page, working_format, error);

  /* The buffer must not outlive the page's memory. */
  mr_filter_graph_set_input (filter->graph, NULL);
  return ok;
}
