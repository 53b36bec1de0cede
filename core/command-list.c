#include "core/command-list.h"

MrCommandList *
mr_command_list_new (void)
{
  MrCommandList *commands = g_new (MrCommandList, 1);

  commands->input_transfers = g_array_new (FALSE, FALSE, sizeof (MrTransfer));
  commands->calls = g_array_new (FALSE, TRUE, sizeof (MrKernelArguments));
  commands->output_transfers = g_array_new (FALSE, FALSE, sizeof (MrTransfer));
  return commands;
}

void
mr_command_list_free (MrCommandList *commands)
{
  g_array_unref (commands->input_transfers);
  g_array_unref (commands->calls);
  g_array_unref (commands->output_transfers);
  g_free (commands);
}

/* Returns a view of the part of plane `index` that is in memory while one tile runs. The
 * channels of a row are stored consecutively, so that a kernel's concurrent accesses share
 * memory pages. */
static MrView
bind_plane (const MrTiling *tiling, const MrStage *stage, const MrFootprint *footprint, int index,
            int worker_index, char *memory)
{
  const MrPlane *plane = mr_plan_get_plane (stage->plan, index);
  const MrRect bounds = mr_plan_get_bounds (stage->plan, plane->level);
  const int plan_index = mr_stage_get_plane_index (stage, index);
  const bool is_materialized = plane->role == MR_PLANE_MATERIALIZED;
  const MrRect rect =
      is_materialized ? tiling->required_rects[plan_index] : footprint->planes[index];
  const size_t offset = is_materialized
                            ? tiling->materialized[plan_index].offset
                            : tiling->materialized_bytes + worker_index * tiling->scratch_bytes
                                  + stage->scratch[index].offset;
  const int64_t channel_stride = (int64_t) mr_get_padded_width (rect) * plane->pixel_bytes;

  return (MrView){
    .data = memory + offset + (size_t) (rect.x % MR_VIEW_ALIGNMENT) * plane->pixel_bytes,
    .row_stride = channel_stride * plane->channels,
    .channel_stride = channel_stride,
    .rect = rect,
    .width = bounds.width,
    .height = bounds.height,
    .pixel_bytes = plane->pixel_bytes,
    .channels = plane->channels,
  };
}

/* Appends one MrTransfer for each frame (channel) of `view`, unless `view` is empty. */
static void
add_transfers (GArray *transfers, const MrStage *stage, int index, const MrView *view,
               guint next_call_index)
{
  const MrPlane *plane = mr_plan_get_plane (stage->plan, index);

  for (int c = 0; c < view->channels && !mr_rect_is_empty (view->rect); c++)
    {
      const MrTransfer transfer = { mr_view_select_channel (view, c), plane->pad,
                                    plane->first_frame + c, mr_stage_get_plane_index (stage, index),
                                    next_call_index };
      g_array_append_val (transfers, transfer);
    }
}

void
mr_tiling_fill_command_list (const MrTiling *tiling, const MrStage *stage, int tile_index,
                             int worker_index, char *memory, MrCommandList *commands)
{
  const MrPlan *plan = stage->plan;
  g_auto (MrFootprint) footprint = mr_stage_trace_tile (
      stage, mr_grid_get_tile (&stage->tiles, tile_index), tiling->required_rects);
  g_autofree MrView *views = g_new (MrView, plan->planes->len);
  g_autofree bool *is_transferred = g_new0 (bool, plan->planes->len);

  g_array_set_size (commands->input_transfers, 0);
  g_array_set_size (commands->calls, 0);
  g_array_set_size (commands->output_transfers, 0);
  for (int i = 0; i < (int) plan->planes->len; i++)
    views[i] = bind_plane (tiling, stage, &footprint, i, worker_index, memory);
  for (int p = 0; p < (int) plan->passes->len; p++)
    {
      const MrPass *pass = mr_plan_get_pass (plan, p);
      const guint call_index = commands->calls->len;

      if (mr_rect_is_empty (footprint.passes[p]))
        continue;
      MrKernelArguments *call = &g_array_index (g_array_set_size (commands->calls, call_index + 1),
                                                MrKernelArguments, call_index);

      call->kernel_index = pass->kernel->index;
      call->rect = footprint.passes[p];
      call->format = plan->image.format;
      call->pass = g_array_index (stage->pass_indices, int, p);
      call->level = pass->level;
      call->level_height = mr_plan_get_bounds (plan, pass->level).height;
      call->params = pass->params;
      call->repeat_count = MAX (pass->repeat_count, 1);
      call->read_count = pass->read_count;
      for (int r = 0; r < pass->read_count; r++)
        {
          const int plane = pass->reads[r].plane;

          call->reads[r] = views[plane];
          if (mr_plan_get_plane (plan, plane)->role == MR_PLANE_SOURCE && !is_transferred[plane])
            add_transfers (commands->input_transfers, stage, plane, &views[plane], call_index);
          is_transferred[plane] = true;
        }
      for (int w = 0; w < pass->write_count; w++)
        call->writes[w] = mr_view_crop (&views[pass->writes[w]],
                                        mr_stage_get_written_rect (stage, &footprint, p, w));
    }
  add_transfers (commands->output_transfers, stage, MR_SINK, &views[MR_SINK], commands->calls->len);
}

MrCommandList *
mr_tiling_create_command_list (const MrTiling *tiling, const MrStage *stage, int tile_index,
                               int worker_index, char *memory)
{
  MrCommandList *commands = mr_command_list_new ();

  mr_tiling_fill_command_list (tiling, stage, tile_index, worker_index, memory, commands);
  return commands;
}
