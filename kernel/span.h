/* A span kernel is written once for both back ends. It processes a span: `count` consecutive
 * MrFloatVector values of one row. That is a run of SIMD vectors on the CPU, and one thread's group
 * of pixels on the GPU.
 *
 *   MR_SPAN_KERNEL (twice)
 *   {
 *     MrRow row;
 *     MrFloatVector result[MR_SPAN_VECTOR_COUNT];
 *
 *     mr_span_load_row (span, &call->reads[0], 0, 0, 0, 0, &row);
 *     MR_FOR_EACH (i, span.count)
 *       result[i] = 2.0f * mr_row_get (&row, i, 0);
 *     mr_span_store (span, &call->writes[0], 0, result);
 *   }
 *
 * A span may extend beyond the call's rectangle. Reads there return unspecified values, and stores
 * are discarded. Index local arrays only by constants and unrolled loop counters, or the GPU cannot
 * keep them in registers. kernel/cpu/span.h and kernel/cuda/span.cuh implement this interface. */
#pragma once

#include "core/call.h"
#include "kernel/pixel.h"
#include "kernel/pyramid.h"

#define MR_MAX_ROW_RADIUS 8

typedef struct
{
  int x, y, count;
#ifdef __CUDACC__
  int warp_x; /* the x coordinate of the warp's first span */
#endif
} MrSpan;

/* A span's values in a float plane, with a halo on each side. Do not copy an MrRow: on the CPU
 * it may point into itself. */
typedef struct
{
#ifdef __CUDACC__
  float values[MR_SPAN_VECTOR_COUNT + 2 * MR_MAX_ROW_RADIUS];
#else
  const float *data;
  float scratch[MR_SPAN_VECTOR_COUNT * MR_LANE_COUNT + 4 * MR_LANE_COUNT + 2 * MR_MAX_ROW_RADIUS];
#endif
} MrRow;

#define MR_SPAN_KERNEL(name)                                                                       \
  MR_INLINE void mr_span_##name (const MrKernelArguments *call, const MrSpan span)

/* A reducing kernel computes `values` for a span on the level of its first read, with one
 * channel for each channel that it writes. Only the 2× reduction of `values` is stored, so its
 * pass is one level coarser and reads with a radius of 1. */
#define MR_MAX_REDUCED_CHANNELS 5
#define MR_REDUCING_KERNEL(name)                                                                   \
  MR_INLINE void mr_span_##name (                                                                  \
      const MrKernelArguments *call, const MrSpan span,                                            \
      MrFloatVector values[MR_MAX_REDUCED_CHANNELS][MR_SPAN_VECTOR_COUNT])

/* Loads `row_count` consecutive rows of `channel` into `rows`, starting at `span` offset by
 * (`dx`, `dy`), with a halo of `radius` pixels on each side. `row_count` and `radius` must be
 * compile-time constants. Borders are mirrored. */
MR_INLINE void mr_span_load_rows (MrSpan span, const MrView *view, int channel, int dx, int dy,
                                  int row_count, int radius, MrRow *rows);

/* Sets `row` to the expansion of `coarse` at `span`. `coarse` is one level coarser and must be
 * read with a radius of 1. */
MR_INLINE void mr_span_expand (MrSpan span, const MrView *coarse, int channel, MrRow *row);

/* Returns vector `i` of `row`, offset by `dx` pixels. */
MR_INLINE MrFloatVector mr_row_get (const MrRow *row, int i, int dx);

/* Sets vector `i` of `row`. Such a row can replace one that was loaded with a radius of 0. */
MR_INLINE void mr_row_set (MrRow *row, int i, MrFloatVector value);

/* Stores `span.count` vectors in `channel` of a float plane, clipped to the view. */
MR_INLINE void mr_span_store (MrSpan span, const MrView *view, int channel,
                              const MrFloatVector *values);

/* Reads `frame` of `source` in its stored encoding. mr_pixels_decode converts the pixels to
 * perceptual values. */
MR_INLINE void mr_span_read_pixels (MrSpan span, const MrView *source, int frame,
                                    const MrFormat *format, MrPixel *pixels);

/* Writes `pixels` in the sink format for the source format `format`. Either all spans of a row
 * must call this, or none. */
MR_INLINE void mr_span_write_pixels (MrSpan span, const MrView *sink, int frame,
                                     const MrFormat *format, const MrPixel *pixels);

/* Returns the minimum of the span's values in `row`. Span boundaries vary with the back end and
 * the tile, so use it only to skip work that would not change the result. */
MR_INLINE float mr_span_find_min (MrSpan span, const MrRow *row);

#ifdef __CUDACC__
#include "kernel/cuda/span.cuh"
#else
#include "kernel/cpu/span.h"
#endif

/* Expands a row of a filter's kernel list into the kernel's entry point. */
#define MR_DEFINE_SPAN_KERNEL(name, kind, operations, resident_blocks, ...)                        \
  MR_DEFINE_##kind (name, resident_blocks)
#define MR_DEFINE_CUSTOM(name, resident_blocks)

/* The remaining functions are built on the interface above. */

/* Loops over the color channels of `format`. The loop is unrolled, so `index` is a constant.
 * NOLINTBEGIN(bugprone-macro-parentheses) */
#define MR_FOR_EACH_COLOR(index, format)                                                           \
  MR_UNROLL                                                                                        \
  for (int index = 0; index < 3; index++)                                                          \
    if (index < (format)->colors)
/* NOLINTEND(bugprone-macro-parentheses) */

MR_INLINE void
mr_span_load_row (MrSpan span, const MrView *view, int channel, int dx, int dy, int radius,
                  MrRow *row)
{
  mr_span_load_rows (span, view, channel, dx, dy, 1, radius, row);
}

/* Loads the span from `channel` of `view` into `values`. */
MR_INLINE __attribute__ ((nonnull)) void
mr_span_load (MrSpan span, const MrView *view, int channel, MrFloatVector *values)
{
  MrRow row;

  mr_span_load_row (span, view, channel, 0, 0, 0, &row);
  MR_FOR_EACH (i, span.count)
    values[i] = mr_row_get (&row, i, 0);
}

/* The next two functions give zeros, and do not access the view, unless `has_view` is true. With a
 * view that may be NULL, each thread of a Pascal GPU would copy all arguments to its stack. */
MR_INLINE void
mr_span_load_or_zero (MrSpan span, bool has_view, const MrView *view, int channel,
                      MrFloatVector *values)
{
  if (has_view)
    mr_span_load (span, view, channel, values);
  else
    MR_FOR_EACH (i, span.count)
      values[i] = mr_splat (0.0f);
}

MR_INLINE void
mr_span_expand_or_zero (MrSpan span, bool has_view, const MrView *coarse, int channel, MrRow *row)
{
  if (has_view)
    mr_span_expand (span, coarse, channel, row);
  else
    {
      *row = (MrRow){ 0 };
#ifndef __CUDACC__
      row->data = row->scratch;
#endif
    }
}

/* In a reducing kernel, stores `second` and `third` in the two channels of `values` that follow
 * the one or three color channels. */
MR_INLINE void
mr_span_append_channels (MrSpan span, const MrFormat *format, const MrFloatVector *second,
                         const MrFloatVector *third,
                         MrFloatVector values[MR_MAX_REDUCED_CHANNELS][MR_SPAN_VECTOR_COUNT])
{
  MR_FOR_EACH (i, span.count)
    {
      values[3][i] = second[i];
      values[4][i] = third[i];
      if (format->colors == 1)
        values[1][i] = second[i], values[2][i] = third[i];
    }
}

/* Reads the span of `source` into `stored`, and into `decoded` as perceptual colors with
 * compressed highlights. */
MR_INLINE void
mr_span_read_colors (MrSpan span, const MrView *source, const MrFormat *format, MrPixel *stored,
                     MrPixel *decoded)
{
  mr_span_read_pixels (span, source, 0, format, stored);
  mr_pixels_decode (format, span.count, stored, decoded);
  if (mr_format_is_floating (format))
    MR_FOR_EACH (i, span.count)
      {
        MR_UNROLL
        for (int c = 0; c < 3; c++)
          decoded[i].color[c] = mr_compress_highlight (decoded[i].color[c]);
      }
}

/* Writes `colors`, which are encoded as by mr_span_read_colors, and `alphas` to `sink`. Where an
 * alpha is 0, it writes the `stored` pixel instead. Overwrites `colors` and `stored`. */
MR_INLINE void
mr_span_write_colors (MrSpan span, const MrView *sink, const MrFormat *format,
                      MrFloatVector colors[3][MR_SPAN_VECTOR_COUNT], const MrFloatVector *alphas,
                      MrPixel *stored)
{
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];

  if (mr_format_is_floating (format))
    MR_FOR_EACH_COLOR (c, format)
      MR_FOR_EACH (i, span.count)
        colors[c][i] = mr_expand_highlight (colors[c][i]);
  MR_FOR_EACH (i, span.count)
    {
      MR_UNROLL
      for (int c = 0; c < 3; c++)
        decoded[i].color[c] = c < format->colors ? colors[c][i] : colors[0][i];
      decoded[i].alpha = alphas[i];
      stored[i].alpha = mr_select (alphas[i] > 0.0f, alphas[i], stored[i].alpha);
    }
  mr_pixels_encode (format, span.count, decoded, stored);
  mr_span_write_pixels (span, sink, 0, format, stored);
}
