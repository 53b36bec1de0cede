#include "cuda/scheduler/strips.h"

/* The kernels of a smaller strip leave the GPU half idle, and launching them costs more time
 * than the overlap saves. */
#define MIN_STRIP_PIXELS 2000000

/* Returns the rows of `view` that are below `previous` and no lower than the bottom of
 * `current`. */
static MrView
crop_to_new_rows (const MrView *view, MrRect previous, MrRect current)
{
  return mr_view_crop (view, mr_rect_from_edges (0, previous.y + previous.height, view->width,
                                                 current.y + current.height));
}

static void
append_strip_transfers (const GArray *transfers, const MrRect *previous, const MrRect *current,
                        GArray *strip_transfers)
{
  for (guint i = 0; i < transfers->len; i++)
    {
      MrTransfer transfer = *mr_get_transfer (transfers, i);

      transfer.view =
          crop_to_new_rows (&transfer.view, previous[transfer.plane], current[transfer.plane]);
      transfer.next_call_index = 0;
      if (!mr_rect_is_empty (transfer.view.rect))
        g_array_append_val (strip_transfers, transfer);
    }
}

/* Returns true if the rectangles in `current`, one for each plane, include the last row of every
 * source. */
static bool
has_all_sources (const MrCommandList *commands, const MrRect *current)
{
  for (guint i = 0; i < commands->input_transfers->len; i++)
    {
      const MrTransfer *transfer = mr_get_transfer (commands->input_transfers, i);

      if (current[transfer->plane].y + current[transfer->plane].height
          < transfer->view.rect.y + transfer->view.rect.height)
        return false;
    }
  return true;
}

/* Returns the part of `commands` that extends each plane from its rectangle in `previous` to
 * that in `current`. */
static MrCommandList *
build_strip (const MrPlan *plan, const MrCommandList *commands, const MrRect *previous,
             const MrRect *current)
{
  MrCommandList *strip = mr_command_list_new ();

  append_strip_transfers (commands->input_transfers, previous, current, strip->input_transfers);
  append_strip_transfers (commands->output_transfers, previous, current, strip->output_transfers);
  for (guint c = 0; c < commands->calls->len; c++)
    {
      MrKernelArguments call = g_array_index (commands->calls, MrKernelArguments, c);
      const MrPass *pass = mr_plan_get_pass (plan, call.pass);

      call.rect = (MrRect){ 0 };
      for (int w = 0; w < pass->write_count; w++)
        {
          const int plane = pass->writes[w];

          call.writes[w] = crop_to_new_rows (&call.writes[w], previous[plane], current[plane]);
          call.rect = mr_rect_union (
              call.rect, mr_rect_to_level (call.writes[w].rect,
                                           mr_plan_get_plane (plan, plane)->level, pass->level));
        }
      if (!mr_rect_is_empty (call.rect))
        g_array_append_val (strip->calls, call);
    }
  return strip;
}

GPtrArray *
mr_command_list_split_strips (const MrPlan *plan, const MrCommandList *commands,
                              int max_strip_count)
{
  const MrRect region = mr_get_transfer (commands->output_transfers, 0)->view.rect;
  const int strip_count = (int) CLAMP ((int64_t) region.width * region.height
                                           * commands->output_transfers->len / MIN_STRIP_PIXELS,
                                       1, max_strip_count);
  const int strip_height =
      mr_round_up (mr_ceil_div (region.height, strip_count), MR_BUFFER_TILE_SIZE);
  GPtrArray *strips = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_command_list_free);
  MrRect *previous = g_new0 (MrRect, plan->planes->len);

  for (int bottom = region.y / MR_BUFFER_TILE_SIZE * MR_BUFFER_TILE_SIZE + strip_height;
       previous[MR_SINK].height < region.height; bottom += strip_height)
    {
      const bool is_last = bottom + MR_BUFFER_TILE_SIZE >= region.y + region.height;
      MrRect *current = mr_plan_trace (
          plan, is_last ? region
                        : mr_rect_from_edges (region.x, region.y, region.x + region.width, bottom));

      /* Once all source rows are uploaded, further strips would overlap only a small part of the
       * last pass. */
      if (!is_last && has_all_sources (commands, current))
        {
          g_free (current);
          current = mr_plan_trace (plan, region);
        }
      g_ptr_array_add (strips, build_strip (plan, commands, previous, current));
      g_free (previous);
      previous = current;
    }
  g_free (previous);
  return strips;
}
