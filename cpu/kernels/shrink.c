/* Estimates a level's noise by shrinkage, and adds the expansion of the coarser levels' noise.
 *
 * The kernel processes vertical strips that fit the L1 cache. The windows and the synthesis each
 * have a horizontal radius of 1, so two columns on each side of a strip are halo. */
#include "filters/denoise/shrink.h"
#include "kernel/cpu/pixels.h"

#define HALO 2

typedef struct
{
  const MrKernelArguments *call;
  MrShrinkParams params;
  int x, width, vector_count; /* including the halo */
  /* The last three input rows, indexed by y % 3 and channel. Each starts at x - 1. */
  const void *rows[3][3];
  float scratch[3][3][MR_STRIP_WIDTH + 2];
  MrDctBands bands[2][MR_STRIP_VECTOR_COUNT];
  MrLineBuffer energies[3][MR_WINDOW_COUNT];
  MrFloatVector pending[MR_STRIP_VECTOR_COUNT][3][3][2];
  MrLineBuffer contributions[3][3]; /* by channel and destination column */
} Strip;

MR_INLINE int
get_ring_index (int y)
{
  return (y + 6) % 3;
}

MR_INLINE void
load_row (Strip *strip, int color_count, int y)
{
  for (int c = 0; c < color_count; c++)
    strip->rows[get_ring_index (y)][c] =
        mr_read_run (&strip->call->reads[MR_SHRINK_READ_LEVEL], c, strip->x - 1, y,
                     strip->vector_count * MR_LANE_COUNT + 2, sizeof (float),
                     strip->scratch[get_ring_index (y)][c]);
}

/* Computes the DCT bands of row `y` and their contributions to the windows. */
MR_INLINE void
analyze_row (Strip *strip, int color_count, bool is_signal_dependent, int y)
{
  const void *source[3][3];
  MrLineBuffer *lines = strip->energies[get_ring_index (y)];

  for (int r = 0; r < 3; r++)
    memcpy (source[r], strip->rows[get_ring_index (y - 1 + r)], sizeof source[r]);
  for (int v = 0; v < strip->vector_count; v++)
    {
      MrDctBands *bands = &strip->bands[y & 1][v];
      MrFloatVector rows[3][3][3], energies[MR_WINDOW_COUNT];

      MR_UNROLL
      for (int i = 0; i < 3 * color_count; i++)
        {
          const void *row = source[i % 3][i / 3];
          MrFloatVector *orders = rows[i % 3][i / 3];

          mr_apply_dct3 (
              mr_load_vector (row, v * MR_LANE_COUNT), mr_load_vector (row, v * MR_LANE_COUNT + 1),
              mr_load_vector (row, v * MR_LANE_COUNT + 2), &orders[0], &orders[1], &orders[2]);
        }
      mr_apply_vertical_dct (color_count, rows, bands);
      mr_compute_window_energies (&strip->params, color_count, is_signal_dependent, bands,
                                  energies);
      MR_UNROLL
      for (int w = 0; w < MR_WINDOW_COUNT; w++)
        *mr_line_get_vector (&lines[w], v) = energies[w];
    }
}

/* Shrinks row `y`, which completes the horizontal contributions of row y - 1. */
MR_INLINE void
shrink_row (Strip *strip, int color_count, bool is_signal_dependent, bool has_variance_channel,
            int y)
{
  MrLineBuffer *above = strip->energies[get_ring_index (y - 1)],
               *center = strip->energies[get_ring_index (y)],
               *below = strip->energies[get_ring_index (y + 1)];
  const int window_count = color_count == 3 ? MR_WINDOW_COUNT : MR_WINDOW_CHROMA;
  float scratch[MR_STRIP_WIDTH];
  const void *variances =
      has_variance_channel
          ? mr_read_run (&strip->call->reads[MR_SHRINK_READ_LEVEL], color_count, strip->x, y,
                         strip->vector_count * MR_LANE_COUNT, sizeof (float), scratch)
          : NULL;

  /* The row above is not read again, so it stores the vertical sums. */
  for (int w = 0; w < window_count; w++)
    for (int v = 0; v < strip->vector_count; v++)
      *mr_line_get_vector (&above[w], v) +=
          *mr_line_get_vector (&center[w], v) + *mr_line_get_vector (&below[w], v);
  for (int v = 0; v < strip->vector_count; v++)
    {
      MrFloatVector windows[MR_WINDOW_COUNT], columns[3][3][3];

      MR_UNROLL
      for (int w = 0; w < window_count; w++)
        windows[w] = mr_line_load_shifted (&above[w], v, -1) + *mr_line_get_vector (&above[w], v)
                     + mr_line_load_shifted (&above[w], v, 1);
      mr_shrink_bands (&strip->params, color_count, is_signal_dependent, &strip->bands[y & 1][v],
                       windows,
                       has_variance_channel ? 1.0f / mr_load_vector (variances, v * MR_LANE_COUNT)
                                            : mr_splat (1.0f),
                       columns);
      MR_UNROLL
      for (int c = 0; c < color_count; c++)
        {
          MrFloatVector contributions[3];

          mr_synthesize_row (columns[c], strip->pending[v][c], contributions);
          MR_UNROLL
          for (int i = 0; i < 3; i++)
            *mr_line_get_vector (&strip->contributions[c][i], v) = contributions[i];
        }
    }
}

MR_INLINE void
write_row (Strip *strip, int color_count, int y)
{
  const MrKernelArguments *call = strip->call;

  for (int c = 0; c < color_count; c++)
    {
      const MrLineBuffer *contributions = strip->contributions[c];
      MrExpandedRun run;
      const float *coarser =
          call->read_count > MR_SHRINK_READ_COARSER_NOISE
              ? mr_expand_run (&call->reads[MR_SHRINK_READ_COARSER_NOISE], c, strip->x, y,
                               strip->vector_count * MR_LANE_COUNT, &run)
              : NULL;
      MrFloatVector noise[MR_STRIP_VECTOR_COUNT];

      for (int v = 0; v < strip->vector_count; v++)
        noise[v] = strip->params.amount[c > 0]
                       * (mr_line_load_shifted (&contributions[0], v, 1)
                          + mr_line_load_shifted (&contributions[1], v, 0)
                          + mr_line_load_shifted (&contributions[2], v, -1))
                   + (coarser ? mr_load_vector (coarser, v * MR_LANE_COUNT) : mr_splat (0.0f));
      mr_write_run (&call->writes[0], c, strip->x + HALO, y, strip->width - 2 * HALO,
                    (const float *) noise + HALO);
    }
}

MR_INLINE void
shrink_rect (const MrKernelArguments *call, int color_count, bool is_signal_dependent,
             bool has_variance_channel)
{
  const MrRect rect = call->rect;
  Strip strip = { .call = call, .params = *MR_GET_PARAMS (MrShrinkParams, call) };

  for (int x = rect.x; x < rect.x + rect.width; x += MR_STRIP_WIDTH - 2 * HALO)
    {
      strip.x = x - HALO;
      strip.width = mr_imin (MR_STRIP_WIDTH, rect.x + rect.width - x + 2 * HALO);
      strip.vector_count = mr_count_vectors (strip.width);
      /* Each stage runs one row behind its input. */
      for (int y = rect.y - MR_SHRINK_RADIUS; y < rect.y + rect.height + MR_SHRINK_RADIUS; y++)
        {
          load_row (&strip, color_count, y);
          if (y - 1 >= rect.y - 2)
            analyze_row (&strip, color_count, is_signal_dependent, y - 1);
          if (y - 2 >= rect.y - 1)
            shrink_row (&strip, color_count, is_signal_dependent, has_variance_channel, y - 2);
          if (y - 3 >= rect.y)
            write_row (&strip, color_count, y - 3);
        }
    }
}

MR_INLINE void
dispatch_shrink (const MrKernelArguments *call, bool is_signal_dependent)
{
  /* An extra channel after the colors multiplies the noise variance. */
  switch (call->reads[MR_SHRINK_READ_LEVEL].channels)
    {
    case 1:
      shrink_rect (call, 1, is_signal_dependent, false);
      break;
    case 2:
      shrink_rect (call, 1, is_signal_dependent, true);
      break;
    case 3:
      shrink_rect (call, 3, is_signal_dependent, false);
      break;
    default:
      shrink_rect (call, 3, is_signal_dependent, true);
    }
}

MR_CPU_KERNEL (shrink) { dispatch_shrink (call, false); }

MR_CPU_KERNEL (shrink_photons) { dispatch_shrink (call, true); }
