/* The GPU's implementation of kernel/span.h, where a span is one thread's aligned group of
 * pixels, or one element in a BLOCK_SPAN kernel. */
#pragma once

#include "kernel/cuda/pixels.cuh"
#include "kernel/cuda/pyramid.cuh"

/* Loads `row` from `address`, which points to the span's first value. If `is_aligned` is true,
 * that is the start of a whole group. */
MR_INLINE void
mr_load_row (MrSpan span, const float *address, bool is_aligned, int radius, MrRow *row)
{
  const int margin = mr_round_up (radius, MR_GROUP_SIZE);
  float *values = row->values + MR_MAX_ROW_RADIUS;

  /* Loads of whole groups stay within the view's padding. */
  if (is_aligned)
    MR_FOR_EACH (g, 1 + 2 * margin / MR_GROUP_SIZE)
      {
        const int index = g * MR_GROUP_SIZE - margin;
        const float4 group = *(const float4 *) (address + index);

        values[index] = group.x, values[index + 1] = group.y;
        values[index + 2] = group.z, values[index + 3] = group.w;
      }
  else
    MR_FOR_EACH (i, span.count + 2 * radius)
      values[i - radius] = address[i - radius];
}

MR_INLINE void
mr_span_load_rows (MrSpan span, const MrView *view, int channel, int dx, int dy, int row_count,
                   int radius, MrRow *rows)
{
  const int x = span.x + dx, y = span.y + dy, offset = x - view->rect.x;
  const bool is_inside =
      offset >= radius && offset + span.count + radius <= view->rect.width
      && (row_count == 1
          || (y >= view->rect.y && y + row_count <= view->rect.y + view->rect.height));
  const char *first_row = (const char *) (mr_get_float_row (view, channel, y) + offset);

  if (is_inside && span.count == MR_GROUP_SIZE && dx % MR_GROUP_SIZE == 0)
    MR_FOR_EACH (r, row_count)
      mr_load_row (span, (const float *) (first_row + r * view->row_stride), true, radius,
                   &rows[r]);
  else if (is_inside)
    MR_FOR_EACH (r, row_count)
      mr_load_row (span, (const float *) (first_row + r * view->row_stride), false, radius,
                   &rows[r]);
  else
    {
      int columns[MR_GROUP_SIZE + 2 * MR_MAX_ROW_RADIUS];

      MR_FOR_EACH (i, span.count + 2 * radius)
        columns[i] = mr_get_column_index (view, x + i - radius);
      MR_FOR_EACH (r, row_count)
        {
          const float *address =
              r == 0 ? (const float *) first_row - offset : mr_get_float_row (view, channel, y + r);

          MR_FOR_EACH (i, span.count + 2 * radius)
            mr_row_set (&rows[r], i - radius, address[columns[i]]);
        }
    }
}

MR_INLINE void
mr_span_expand (MrSpan span, const MrView *coarse, int channel, MrRow *row)
{
  const MrRect rect = coarse->rect;
  const float *nearer = (const float *) mr_view_get_address (coarse, channel, rect.x, span.y >> 1);
  const float *farther = (const float *) mr_view_get_address (
      coarse, channel, rect.x,
      mr_iclamp (mr_get_far_parent_index (span.y), rect.y, rect.y + rect.height - 1));
  float columns[4];

  MR_FOR_EACH (i, 4)
    {
      const int index = mr_iclamp (span.x / 2 - 1 + i - rect.x, 0, rect.width - 1);
      columns[i] = mr_apply_tent_taps (nearer[index], farther[index]);
    }
  MR_FOR_EACH (p, MR_GROUP_SIZE)
    row->values[MR_MAX_ROW_RADIUS + p] = mr_multiply_unfused (
        mr_apply_tent_taps (columns[1 + p / 2], columns[1 + mr_get_far_parent_index (p)]),
        MR_EXPAND_SCALE);
}

MR_INLINE MrFloatVector
mr_row_get (const MrRow *row, int i, int dx)
{
  return row->values[MR_MAX_ROW_RADIUS + i + dx];
}

MR_INLINE void
mr_row_set (MrRow *row, int i, MrFloatVector value)
{
  row->values[MR_MAX_ROW_RADIUS + i] = value;
}

MR_INLINE void
mr_span_store (MrSpan span, const MrView *view, int channel, const MrFloatVector *values)
{
  float *destination = (float *) mr_view_get_address (view, channel, span.x, span.y);

  if (!mr_rect_has_row (view->rect, span.y))
    return;
  if (span.count == MR_GROUP_SIZE && span.x >= view->rect.x
      && span.x + MR_GROUP_SIZE <= view->rect.x + view->rect.width)
    *(float4 *) destination = make_float4 (values[0], values[1], values[2], values[3]);
  else
    MR_FOR_EACH (p, span.count)
      if (mr_rect_has_column (view->rect, span.x + p))
        destination[p] = values[p];
}

MR_INLINE void
mr_read_group (MrFormat format, const char *address, MrPixel *pixels)
{
  MrRawGroup raw;

  mr_load_group (&format, address, &raw);
  mr_unpack_group (&format, &raw, pixels);
}

MR_INLINE void
mr_span_read_pixels (MrSpan span, const MrView *source, int frame, const MrFormat *format,
                     MrPixel *pixels)
{
  const char *address = mr_view_get_address (source, frame, span.x, span.y);

  MR_SPECIALIZE (format, mr_read_group, address, pixels);
}

MR_INLINE void
mr_write_groups (MrFormat format, const MrView *sink, MrSpan span, const MrPixel *pixels,
                 MrWarpStoreBuffer buffer)
{
  mr_store_groups (&format, sink, span.warp_x, span.y, pixels, buffer);
}

MR_INLINE void
mr_span_write_pixels (MrSpan span, const MrView *sink, int frame, const MrFormat *format,
                      const MrPixel *pixels)
{
  __shared__ MrWarpStoreBuffer buffers[MR_GROUP_WARP_COUNT];
  const MrView view = mr_view_select_channel (sink, frame);

  __syncwarp ();
  MR_SPECIALIZE (format, mr_write_groups, &view, span, pixels,
                 buffers[threadIdx.x / MR_CUDA_WARP_SIZE]);
}

MR_INLINE float
mr_span_find_min (MrSpan span, const MrRow *row)
{
  float minimum = mr_row_get (row, 0, 0);

  MR_FOR_EACH (i, span.count)
    minimum = fminf (minimum, mr_row_get (row, i, 0));
  return minimum;
}

/* Defines the entry point that runs span kernel `name` over the call's rectangle. A thread
 * beyond the rectangle repeats the last group and stores the same values again. */
#define MR_DEFINE_SPAN_TRAVERSAL(name, span_length, resident_blocks)                               \
  MR_CUDA_KERNEL_WITH_ARGUMENT (name, MR_GROUP_WARP_COUNT *MR_CUDA_WARP_SIZE, resident_blocks,     \
                                MR_GRID_CONSTANT MrKernelArguments)                                \
  {                                                                                                \
    const int length = span_length;                                                                \
    const MrGroupTraversal traversal = mr_get_group_traversal (&call, length);                     \
                                                                                                   \
    mr_wait_for_dependencies ();                                                                   \
    MR_NO_UNROLL for (int y = traversal.top; y < traversal.bottom; y += MR_GROUP_WARP_COUNT)       \
        mr_span_##name (&call, MrSpan{ traversal.x, y, length, traversal.left });                  \
  }
#define MR_DEFINE_SPAN(name, resident_blocks)                                                      \
  MR_DEFINE_SPAN_TRAVERSAL (name, MR_GROUP_SIZE, resident_blocks)
#define MR_DEFINE_WEIGHTED_SPAN MR_DEFINE_SPAN
#define MR_DEFINE_BLOCK_SPAN(name, resident_blocks)                                                \
  MR_DEFINE_SPAN_TRAVERSAL (name, 1, resident_blocks)

/* Returns the two unnormalized coarse pixels for a lane's group of `values`, which starts at `x`
 * in a fine level of `width` pixels. */
MR_INLINE float2
mr_reduce_group (const float *values, int x, int width)
{
  float taps[MR_GROUP_SIZE + 2] = {
    __shfl_up_sync (MR_ALL_LANES, values[3], 1),  values[0], values[1], values[2], values[3],
    __shfl_down_sync (MR_ALL_LANES, values[0], 1)
  };

  taps[0] = x == 0 ? taps[1] : taps[0];
  MR_FOR_EACH (i, MR_GROUP_SIZE)
    taps[2 + i] = x + 1 + i == width        ? taps[1 + i]
                  : x + i == width && i > 0 ? taps[i > 0 ? i - 1 : 0]
                                            : taps[2 + i];
  return make_float2 (mr_apply_reduce_taps (taps[0], taps[1], taps[2], taps[3]),
                      mr_apply_reduce_taps (taps[2], taps[3], taps[4], taps[5]));
}

/* Runs the reducing `kernel` over this thread block's rectangle. Each pair of fine rows
 * completes one coarse row and starts the partial sum of the next. */
MR_INLINE void
mr_run_reducing_kernel (const MrKernelArguments *call,
                        void (*kernel) (const MrKernelArguments *, MrSpan,
                                        float[][MR_SPAN_VECTOR_COUNT]))
{
  const MrView *fine = &call->reads[0], *coarse = &call->writes[0];
  const int lane = threadIdx.x % MR_CUDA_WARP_SIZE,
            warp = blockIdx.x * MR_REDUCING_WARP_COUNT + threadIdx.x / MR_CUDA_WARP_SIZE;
  const int left = (call->rect.x & -2) + warp * MR_REDUCING_WARP_COLUMNS, x = left + 2 * (lane - 1);
  const int group =
      mr_iclamp (2 * x, fine->rect.x, fine->rect.x + fine->rect.width - 1) & -MR_GROUP_SIZE;
  const bool is_output_lane = lane > 0 && lane < MR_CUDA_WARP_SIZE - 1;
  float2 partial_sums[MR_MAX_REDUCED_CHANNELS] = {};
  int top, bottom;

  mr_get_block_rows (call, 0, &top, &bottom);
  mr_wait_for_dependencies ();
  MR_NO_UNROLL
  for (int y = top - 1; y < bottom && top < bottom && left < call->rect.x + call->rect.width; y++)
    {
      float rows[2][MR_MAX_REDUCED_CHANNELS][MR_SPAN_VECTOR_COUNT];

      MR_FOR_EACH (r, 2)
        kernel (call,
                MrSpan{ group, mr_mirror_index (2 * y + 1 + r, fine->height), MR_GROUP_SIZE, 0 },
                rows[r]);
      MR_FOR_EACH (c, MR_MAX_REDUCED_CHANNELS)
        if (c < coarse->channels)
          {
            const float2 upper = mr_reduce_group (rows[0][c], 2 * x, fine->width),
                         lower = mr_reduce_group (rows[1][c], 2 * x, fine->width);
            float *destination = (float *) mr_view_get_address (coarse, c, x, y);

            if (is_output_lane && y >= top && mr_rect_has_column (call->rect, x))
              destination[0] =
                  (partial_sums[c].x + mr_apply_tent_taps (upper.x, lower.x)) * MR_REDUCE_SCALE;
            if (is_output_lane && y >= top && mr_rect_has_column (call->rect, x + 1))
              destination[1] =
                  (partial_sums[c].y + mr_apply_tent_taps (upper.y, lower.y)) * MR_REDUCE_SCALE;
            partial_sums[c] = make_float2 (mr_apply_tent_taps (lower.x, upper.x),
                                           mr_apply_tent_taps (lower.y, upper.y));
          }
    }
}

#define MR_DEFINE_REDUCING(name, resident_blocks)                                                  \
  MR_CUDA_KERNEL_WITH_ARGUMENT (name, MR_REDUCING_WARP_COUNT *MR_CUDA_WARP_SIZE, resident_blocks,  \
                                MR_GRID_CONSTANT MrKernelArguments)                                \
  {                                                                                                \
    mr_run_reducing_kernel (&call, mr_span_##name);                                                \
  }
