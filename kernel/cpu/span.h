/* The CPU's implementation of kernel/span.h, where a span is a run of vectors. */
#pragma once

#include "kernel/cpu/pixels.h"

MR_INLINE void
mr_span_load_rows (MrSpan span, const MrView *view, int channel, int dx, int dy, int row_count,
                   int radius, MrRow *rows)
{
  MR_UNROLL
  for (int r = 0; r < row_count; r++)
    rows[r].data = (const float *) mr_read_run (
                       view, channel, span.x + dx - radius, span.y + dy + r,
                       span.count * MR_LANE_COUNT + 2 * radius, sizeof (float), rows[r].scratch)
                   + radius;
}

MR_INLINE void
mr_span_expand (MrSpan span, const MrView *coarse, int channel, MrRow *row)
{
  _Static_assert(sizeof row->scratch >= sizeof (MrExpandedRun),
                 "MrRow.scratch must be large enough for an MrExpandedRun");
  row->data = mr_expand_run (coarse, channel, span.x, span.y, span.count * MR_LANE_COUNT,
                             (MrExpandedRun *) row->scratch);
}

MR_INLINE MrFloatVector
mr_row_get (const MrRow *row, int i, int dx)
{
  return mr_load_vector (row->data, (ptrdiff_t) i * MR_LANE_COUNT + dx);
}

MR_INLINE void
mr_row_set (MrRow *row, int i, MrFloatVector value)
{
  mr_store_vector (row->scratch, (ptrdiff_t) i * MR_LANE_COUNT, value);
  row->data = row->scratch;
}

MR_INLINE void
mr_span_store (MrSpan span, const MrView *view, int channel, const MrFloatVector *values)
{
  const MrRect rect = view->rect;

  if (mr_rect_has_row (rect, span.y) && span.x >= rect.x
      && span.x + span.count * MR_LANE_COUNT <= rect.x + rect.width)
    {
      char *destination = mr_view_get_address (view, channel, span.x, span.y);

      MR_FOR_EACH (i, span.count)
        mr_store_vector (destination, (ptrdiff_t) i * MR_LANE_COUNT, values[i]);
    }
  else
    mr_write_run (view, channel, span.x, span.y, span.count * MR_LANE_COUNT, values);
}

MR_INLINE void
mr_span_read_pixels (MrSpan span, const MrView *source, int frame, const MrFormat *format,
                     MrPixel *pixels)
{
  const MrView view = mr_view_select_channel (source, frame);

  mr_read_pixels (&view, format, span.x, span.y, span.count, pixels);
}

MR_INLINE void
mr_span_write_pixels (MrSpan span, const MrView *sink, int frame, const MrFormat *format,
                      const MrPixel *pixels)
{
  const MrView view = mr_view_select_channel (sink, frame);

  mr_write_pixels (&view, format, span.x, span.y, span.count, pixels);
}

MR_INLINE float
mr_span_find_min (MrSpan span, const MrRow *row)
{
  MrFloatVector lanes = mr_row_get (row, 0, 0);

  MR_FOR_EACH (i, span.count)
    lanes = mr_min (lanes, mr_row_get (row, i, 0));

  float minimum = lanes[0];
  for (int lane = 1; lane < MR_LANE_COUNT; lane++)
    minimum = MIN (minimum, lanes[lane]);
  return minimum;
}

/* Returns the span that starts at (`x`, `y`) and covers as much of the rest of that row of
 * `rect` as one span can. */
MR_INLINE MrSpan
mr_make_span (MrRect rect, int x, int y)
{
  return (MrSpan){
    x, y, mr_iclamp (mr_count_vectors (rect.x + rect.width - x), 1, MR_SPAN_VECTOR_COUNT)
  };
}

/* Defines the entry point that runs span kernel `name` over the call's rectangle. It copies the
 * arguments, so that the compiler knows that no store modifies them. */
#define MR_DEFINE_SPAN_TRAVERSAL(name, prepare_call)                                               \
  MR_CPU_KERNEL (name)                                                                             \
  {                                                                                                \
    MrKernelArguments arguments = *call;                                                           \
                                                                                                   \
    prepare_call (&arguments);                                                                     \
    for (int y = arguments.rect.y; y < arguments.rect.y + arguments.rect.height; y++)              \
      for (int x = arguments.rect.x; x < arguments.rect.x + arguments.rect.width;                  \
           x += MR_MAX_RUN_LENGTH)                                                                 \
        mr_span_##name (&arguments, mr_make_span (arguments.rect, x, y));                          \
  }

/* A reducing kernel traverses vertical strips of this many coarse columns, whose fine columns
 * fill one run. */
#define MR_REDUCING_STRIP_COLUMNS (MR_MAX_RUN_LENGTH / 2 - 1)

typedef MrFloatVector MrReducedChannels[MR_MAX_REDUCED_CHANNELS][MR_SPAN_VECTOR_COUNT];

/* Reduces `columns`, the vertically filtered values of `span`, horizontally and stores the
 * result starting at coarse pixel (`x`, `y`). */
static G_GNUC_UNUSED void
mr_store_reduced (const MrKernelArguments *call, MrSpan span, MrReducedChannels columns, int x,
                  int y)
{
  const int width = call->reads[0].width, first = 2 * x - 1;
  const int count = mr_imin (MR_REDUCING_STRIP_COLUMNS, call->rect.x + call->rect.width - x);

  for (int c = 0; c < call->writes[0].channels; c++)
    {
      float mirrored[MR_MAX_RUN_LENGTH + MR_LANE_COUNT], reduced[MR_MAX_RUN_LENGTH / 2];
      const float *fine = (const float *) columns[c];

      if (first < 0 || first + 2 * count + 2 > width)
        {
          for (int i = 0; i < MR_MAX_RUN_LENGTH + MR_LANE_COUNT; i++)
            mirrored[i] = i < 2 * count + 2 ? fine[mr_mirror_index (first + i, width) - span.x] : 0;
          fine = mirrored;
        }
      mr_reduce_columns (fine, count, reduced);
      mr_write_run (&call->writes[0], c, x, y, count, reduced);
    }
}

/* Runs the reducing `kernel` over the call's rectangle. Each pair of fine rows completes one
 * coarse row and starts the partial sum of the next. */
MR_INLINE void
mr_run_reducing_kernel (const MrKernelArguments *call,
                        void (*kernel) (const MrKernelArguments *, MrSpan, MrReducedChannels))
{
  const MrKernelArguments arguments = *call;
  const MrView *fine = &arguments.reads[0];
  const MrRect rect = arguments.rect;
  struct
  {
    MrReducedChannels rows[2], partial_sums, sums;
    MrFloatVector padding;
  } lines = { 0 };

  for (int x = rect.x; x < rect.x + rect.width; x += MR_REDUCING_STRIP_COLUMNS)
    for (int y = rect.y - 1; y < rect.y + rect.height; y++)
      {
        MrSpan span = mr_make_span (
            mr_rect_from_edges (0, 0, mr_imin (2 * (rect.x + rect.width) + 1, fine->width), 1),
            mr_imax (2 * x - 1, 0), 0);

        for (int r = 0; r < 2; r++)
          {
            span.y = mr_mirror_index (2 * y + 1 + r, fine->height);
            kernel (&arguments, span, lines.rows[r]);
          }
        for (int c = 0; c < arguments.writes[0].channels; c++)
          MR_FOR_EACH (i, span.count)
            {
              lines.sums[c][i] = lines.partial_sums[c][i]
                                 + mr_apply_tent_taps (lines.rows[0][c][i], lines.rows[1][c][i]);
              lines.partial_sums[c][i] =
                  mr_apply_tent_taps (lines.rows[1][c][i], lines.rows[0][c][i]);
            }
        if (y >= rect.y)
          mr_store_reduced (&arguments, span, lines.sums, x, y);
      }
}

#define MR_DEFINE_SPAN(name, resident_blocks) MR_DEFINE_SPAN_TRAVERSAL (name, (void) )
#define MR_DEFINE_BLOCK_SPAN MR_DEFINE_SPAN
#define MR_DEFINE_WEIGHTED_SPAN(name, resident_blocks)                                             \
  MR_DEFINE_SPAN_TRAVERSAL (name, mr_drop_full_weights_##name)
#define MR_DEFINE_REDUCING(name, resident_blocks)                                                  \
  MR_CPU_KERNEL (name) { mr_run_reducing_kernel (call, mr_span_##name); }
