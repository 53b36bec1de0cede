/* One level of the local Laplacian filter: computes the next coarser level and this level's band.
 *
 * The kernel traverses vertical strips of quads (see kernel/pyramid.h), with one quad in each lane.
 * A strip is narrow enough that two rows of quads stay in the L1 cache. Its outer two quads are
 * halo. */
#include "filters/local-laplacian/bands.h"
#include "kernel/cpu/pixels.h"

#define MAX_CHANNELS (MR_LEVEL_WEIGHT + 1)

typedef struct
{
  MrLevelPixel pixel[MR_STRIP_VECTOR_COUNT][4]; /* each quad in row-major order */
} QuadRow;

typedef struct
{
  MrLineBuffer basis[MR_BASIS_COUNT];
} CoarseRow;

typedef struct
{
  const MrKernelArguments *call;
  const MrLaplacianParams *params;
  int first_quad; /* the quad in lane 0 */
  int quad_count; /* including the halo */
  int vector_count;
} Strip;

/* Reads fine row `y` into row `row` (0 or 1) of every quad of `quads`. */
MR_INLINE void
read_row (const Strip *strip, MrLaplacianVariant variant, int y, int row, QuadRow *quads)
{
  const MrView *fine = &strip->call->reads[MR_ANALYZE_READ_FINE];
  const int x = 2 * strip->first_quad - 1;
  MrFloatVector scratch[MAX_CHANNELS][MR_SPAN_VECTOR_COUNT];
  const void *runs[MAX_CHANNELS];

  if (variant.from_pixels)
    {
      const MrFormat format = strip->call->format;
      MrPixel pixels[MR_SPAN_VECTOR_COUNT];

      mr_read_pixels (fine, &format, x, y, 2 * strip->vector_count, pixels);
      mr_compute_intensities (&format, strip->params, 2 * strip->vector_count, pixels,
                              scratch[MR_LEVEL_INTENSITY], scratch[MR_LEVEL_WEIGHT]);
    }
  MR_UNROLL
  for (int c = 0; c < mr_count_level_channels (variant.is_weighted); c++)
    runs[c] = variant.from_pixels
                  ? scratch[c]
                  : mr_read_run (fine, c, x, y, 2 * strip->vector_count * MR_LANE_COUNT,
                                 sizeof (uint32_t), scratch[c]);

  for (int v = 0; v < strip->vector_count; v++)
    {
      MrBits words[2][MAX_CHANNELS];

      MR_UNROLL
      for (int c = 0; c < mr_count_level_channels (variant.is_weighted); c++)
        {
          MrFloatVector left, right;

          if (!mr_level_has_channel (variant, c))
            continue;
          mr_load_deinterleaved (runs[c], (ptrdiff_t) 2 * v * MR_LANE_COUNT, &left, &right);
          words[0][c] = mr_to_bits (left);
          words[1][c] = mr_to_bits (right);
        }
      mr_unpack_level_pixel (strip->params, variant, words[0], &quads->pixel[v][2 * row]);
      mr_unpack_level_pixel (strip->params, variant, words[1], &quads->pixel[v][2 * row + 1]);
    }
}

/* Reduces the quad rows `above` and `below` to row `y` of the coarser level. Returns its basis
 * values in `coarse`, and stores the row unless `is_halo`. */
MR_INLINE void
reduce_row (const Strip *strip, MrLaplacianVariant variant, int y, const QuadRow *above,
            const QuadRow *below, bool is_halo, CoarseRow *coarse)
{
  const MrView *level = &strip->call->writes[MR_ANALYZE_WRITE_LEVEL];
  const bool should_store = !is_halo && mr_rect_has_row (level->rect, y);
  MrLineBuffer own_sums[MR_LEVEL_PIXEL_VALUE_COUNT], left_neighbor_sums[MR_LEVEL_PIXEL_VALUE_COUNT];
  MrBits words[MAX_CHANNELS][MR_STRIP_VECTOR_COUNT];

  for (int v = 0; v < strip->vector_count; v++)
    {
      const MrLevelPixel *a = above->pixel[v], *b = below->pixel[v];

      MR_UNROLL
      for (int k = 0; k < mr_count_level_values (variant); k++)
        {
          const MrFloatVector left =
              mr_reduce_level_column (variant, k, &a[0], &a[2], &b[0], &b[2]);
          const MrFloatVector right =
              mr_reduce_level_column (variant, k, &a[1], &a[3], &b[1], &b[3]);

          *mr_line_get_vector (&own_sums[k], v) = mr_apply_tent_taps (right, left);
          *mr_line_get_vector (&left_neighbor_sums[k], v) = mr_apply_tent_taps (left, right);
        }
    }
  MR_UNROLL
  for (int k = 0; k < mr_count_level_values (variant); k++)
    *mr_line_get_vector (&left_neighbor_sums[k], strip->vector_count) = mr_splat (1.0f);

  for (int v = 0; v < strip->vector_count; v++)
    {
      MrLevelPixel sum;
      MrCoarsePixel pixel;

      MR_UNROLL
      for (int k = 0; k < mr_count_level_values (variant); k++)
        sum.value[k] = *mr_line_get_vector (&own_sums[k], v)
                       + mr_line_load_shifted (&left_neighbor_sums[k], v, 1);
      mr_finish_coarse_pixel (strip->params, variant, &sum, &pixel);
      MR_UNROLL
      for (int w = 0; w < MR_BASIS_COUNT; w++)
        *mr_line_get_vector (&coarse->basis[w], v) = pixel.basis[w];
      MR_UNROLL
      for (int c = 0; c < mr_count_level_channels (variant.is_weighted); c++)
        words[c][v] = pixel.words[c];
    }
  for (int c = 0; should_store && c < mr_count_level_channels (variant.is_weighted); c++)
    mr_write_run (level, c, strip->first_quad + 1, y, strip->quad_count - 2,
                  (const uint32_t *) words[c] + 1);
}

/* Computes and stores the band of quad row `y`, which lies between the coarse rows `above` and
 * `below`. */
MR_INLINE void
write_band_row (const Strip *strip, MrLaplacianVariant variant, int y, const QuadRow *quads,
                const CoarseRow *above, const CoarseRow *below)
{
  const int x = 2 * strip->first_quad - 1;
  MrBits pairs[2][MR_STRIP_VECTOR_COUNT], scratch[2][MR_STRIP_VECTOR_COUNT];
  const void *previous_band[2] = { NULL, NULL };

  for (int row = 0; !variant.is_first_chain && row < 2; row++)
    previous_band[row] =
        mr_read_run (&strip->call->reads[MR_ANALYZE_READ_PREVIOUS_BAND], 0, x, 2 * y - 1 + row,
                     2 * strip->vector_count * MR_LANE_COUNT, sizeof (uint16_t), scratch[row]);
  for (int v = 0; v < strip->vector_count; v++)
    {
      MrFloatVector expanded[4][MR_BASIS_COUNT], coefficients[4];
      MrBits band[4];

      MR_UNROLL
      for (int w = 0; w < MR_BASIS_COUNT; w++)
        {
          const MrFloatVector corners[2][2] = {
            { mr_line_load_shifted (&above->basis[w], v, -1),
              mr_line_load_shifted (&above->basis[w], v, 0) },
            { mr_line_load_shifted (&below->basis[w], v, -1),
              mr_line_load_shifted (&below->basis[w], v, 0) },
          };

          MR_UNROLL
          for (int i = 0; i < 4; i++)
            expanded[i][w] = mr_expand_quad (corners, i / 2, i % 2);
        }
      MR_UNROLL
      for (int i = 0; i < 4; i++)
        {
          const MrBits pair = variant.is_first_chain
                                  ? (MrBits){ 0 }
                                  : mr_to_bits (mr_load_vector (previous_band[i / 2],
                                                                (ptrdiff_t) v * MR_LANE_COUNT));

          coefficients[i] =
              mr_compute_laplacian_coefficient (strip->params, variant, &quads->pixel[v][i],
                                                expanded[i], i % 2 ? pair >> 16 : pair & 0xffffu);
        }
      mr_compute_quad_band (strip->params, quads->pixel[v], coefficients, band);
      pairs[0][v] = mr_pack_u16_pair (band[0], band[1]);
      pairs[1][v] = mr_pack_u16_pair (band[2], band[3]);
    }
  for (int row = 0; row < 2; row++)
    mr_write_run (&strip->call->writes[MR_ANALYZE_WRITE_BAND], 0, x + 2, 2 * y - 1 + row,
                  2 * (strip->quad_count - 2), (const uint32_t *) pairs[row] + 1);
}

MR_INLINE void
analyze_strips (const MrKernelArguments *call, MrLaplacianVariant variant)
{
  const MrLaplacianParams params = *MR_GET_PARAMS (MrLaplacianParams, call);
  const bool writes_band = !mr_rect_is_empty (call->writes[MR_ANALYZE_WRITE_BAND].rect);
  /* The last fine pixels of the rectangle belong to one additional quad. */
  const int right = call->rect.x + call->rect.width + writes_band;
  const int bottom = call->rect.y + call->rect.height + writes_band;
  const int top = call->rect.y - writes_band;
  QuadRow quads[2];
  CoarseRow coarse[2] = { 0 };

  for (int x = call->rect.x; x < right; x += MR_STRIP_WIDTH - 2)
    {
      const int quad_count = mr_imin (MR_STRIP_WIDTH, right - x + 2);
      const Strip strip = { call, &params, x - 1, quad_count, mr_count_vectors (quad_count) };

      for (int y = top; y <= bottom; y++)
        {
          const int current = y & 1, previous = !current;

          for (int row = 0; row < 2; row++)
            read_row (&strip, variant, 2 * y - 1 + row, row, &quads[current]);
          if (y > top)
            reduce_row (&strip, variant, y - 1, &quads[previous], &quads[current],
                        y <= call->rect.y, &coarse[current]);
          if (writes_band && y > call->rect.y)
            write_band_row (&strip, variant, y - 1, &quads[previous], &coarse[previous],
                            &coarse[current]);
        }
    }
}

MR_INLINE void
analyze_level (const MrKernelArguments *call, bool from_pixels, bool is_weighted)
{
  if (MR_GET_PARAMS (MrLaplacianParams, call)->harmonic_offset == 0)
    analyze_strips (call, (MrLaplacianVariant){ from_pixels, is_weighted, true });
  else
    analyze_strips (call, (MrLaplacianVariant){ from_pixels, is_weighted, false });
}

MR_CPU_KERNEL (laplacian_pixels) { analyze_level (call, true, false); }

MR_CPU_KERNEL (laplacian_pixels_weighted) { analyze_level (call, true, true); }

MR_CPU_KERNEL (laplacian_level) { analyze_level (call, false, false); }

MR_CPU_KERNEL (laplacian_level_weighted) { analyze_level (call, false, true); }
