/* Loads and stores of runs, which are consecutive pixels of one row.
 *
 * Every pixel is processed by the same vector code, without a scalar remainder loop, so its
 * result does not depend on tile boundaries. */
#pragma once

#include <string.h>

#include "core/view.h"
#include "kernel/pyramid.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "packed 16-bit pairs must be little-endian");

#if MR_LANE_COUNT == 16
#define MR_EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define MR_ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define MR_ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define MR_ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif MR_LANE_COUNT == 8
#define MR_EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define MR_ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#define MR_ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define MR_ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#else
#define MR_EVEN_LANES 0, 2, 4, 6
#define MR_ODD_LANES 1, 3, 5, 7
#define MR_ZIP_LOW 0, 4, 1, 5
#define MR_ZIP_HIGH 2, 6, 3, 7
#endif

/* In pixels. */
#define MR_MAX_RUN_LENGTH (MR_SPAN_VECTOR_COUNT * MR_LANE_COUNT)

/* The pixels that a stencil may add to a run. It is a whole number of vectors in every ISA. */
#define MR_MAX_RUN_HALO 16

/* The width of a vertical strip that a stencil traverses from top to bottom, with its rows in
 * the L1 cache. */
#define MR_STRIP_WIDTH (MR_MAX_RUN_LENGTH / 2)
#define MR_STRIP_VECTOR_COUNT (MR_STRIP_WIDTH / MR_LANE_COUNT)

/* Returns the number of vectors needed for `count` pixels. */
MR_INLINE int
mr_count_vectors (int count)
{
  return mr_ceil_div (count, MR_LANE_COUNT);
}

/* Loads the vector that starts `index` 32-bit words into `row`. No alignment is required. */
MR_INLINE MrFloatVector
mr_load_vector (const void *row, ptrdiff_t index)
{
  MrFloatVector vector;

  memcpy (&vector, (const float *) row + index, sizeof vector);
  return vector;
}

MR_INLINE void
mr_store_vector (void *row, ptrdiff_t index, MrFloatVector vector)
{
  memcpy ((float *) row + index, &vector, sizeof vector);
}

MR_INLINE MrBits
mr_load_u16 (const void *row, ptrdiff_t index)
{
  const uint16_t *source = (const uint16_t *) row + index;
#if MR_LANE_COUNT == 16
  return (MrBits) _mm512_cvtepu16_epi32 (_mm256_loadu_si256 ((const __m256i *) source));
#elif MR_LANE_COUNT == 8
  return (MrBits) _mm256_cvtepu16_epi32 (_mm_loadu_si128 ((const __m128i *) source));
#elif defined(MR_NEON)
  return vmovl_u16 (vld1_u16 (source));
#else
  uint16_t narrow __attribute__ ((vector_size (2 * MR_LANE_COUNT)));

  memcpy (&narrow, source, sizeof narrow);
  return __builtin_convertvector(narrow, MrBits);
#endif
}

/* One row of a strip, with one vector of padding on each side for reading neighbors. */
typedef struct
{
  MrFloatVector padded[MR_STRIP_VECTOR_COUNT + 2];
} MrLineBuffer;

MR_INLINE MrFloatVector *
mr_line_get_vector (MrLineBuffer *line, int vector_index)
{
  return &line->padded[vector_index + 1];
}

/* Returns vector `vector_index` of `line`, offset by `lane_offset` pixels. */
MR_INLINE MrFloatVector
mr_line_load_shifted (const MrLineBuffer *line, int vector_index, int lane_offset)
{
  return mr_load_vector (&line->padded[vector_index + 1], lane_offset);
}

/* Loads two vectors starting at word `index` of `row`, and splits them into `even` and `odd`
 * lanes. */
MR_INLINE void
mr_load_deinterleaved (const void *row, ptrdiff_t index, MrFloatVector *even, MrFloatVector *odd)
{
  const MrFloatVector low = mr_load_vector (row, index),
                      high = mr_load_vector (row, index + MR_LANE_COUNT);

  *even = __builtin_shufflevector (low, high, MR_EVEN_LANES);
  *odd = __builtin_shufflevector (low, high, MR_ODD_LANES);
}

MR_INLINE void
mr_store_interleaved (void *row, ptrdiff_t index, MrFloatVector even, MrFloatVector odd)
{
  mr_store_vector (row, index, __builtin_shufflevector (even, odd, MR_ZIP_LOW));
  mr_store_vector (row, index + MR_LANE_COUNT, __builtin_shufflevector (even, odd, MR_ZIP_HIGH));
}

/* The slow path of mr_read_run. If inlined, it would be most of a stencil's code size. */
static __attribute__ ((noinline, unused)) const void *
mr_gather_run (const MrView *view, const char *row, int x, int count, size_t pixel_bytes,
               void *scratch)
{
  const int left = view->rect.x, right = left + view->rect.width;
  const int first = mr_iclamp (left - x, 0, count), last = mr_iclamp (right - x, first, count);

  if (last > first)
    memcpy ((char *) scratch + first * pixel_bytes, row + (x + first - left) * pixel_bytes,
            (last - first) * pixel_bytes);
  for (int i = 0; i < first; i++)
    memcpy ((char *) scratch + i * pixel_bytes,
            row + (mr_view_mirror_x (view, x + i) - left) * pixel_bytes, pixel_bytes);
  /* Most runs that reach this point only extend beyond a tile, and need no mirroring. */
  for (int i = last; i < count; i++)
    memcpy ((char *) scratch + i * pixel_bytes,
            row
                + ((right < view->width ? right - 1 : mr_view_mirror_x (view, x + i)) - left)
                      * pixel_bytes,
            pixel_bytes);
  return scratch;
}

/* Returns a pointer to `count` pixels starting at (`x`, `y`), with mirrored borders. It points
 * into `view` if that contains all of them; otherwise they are copied to `scratch`. Pixels that
 * are outside `view` even after mirroring have unspecified values. */
MR_INLINE const void *
mr_read_run (const MrView *view, int channel, int x, int y, int count, size_t pixel_bytes,
             void *scratch)
{
  const int left = view->rect.x, right = left + view->rect.width;
  const char *row = mr_view_get_address (view, channel, left, mr_view_mirror_y (view, y));

  if (x >= left && x + count <= right)
    return row + (x - left) * pixel_bytes;
  return mr_gather_run (view, row, x, count, pixel_bytes, scratch);
}

/* Stores `count` `pixels` starting at (`x`, `y`), clipped to `view`. */
MR_INLINE void
mr_write_run (const MrView *view, int channel, int x, int y, int count, const void *pixels)
{
  const MrRect run = mr_rect_intersect (view->rect, (MrRect){ x, y, count, 1 });

  if (!mr_rect_is_empty (run))
    memcpy (mr_view_get_address (view, channel, run.x, y),
            (const char *) pixels + (size_t) (run.x - x) * view->pixel_bytes,
            (size_t) run.width * view->pixel_bytes);
}

/* The horizontal pass of a reduction, which writes `count` coarse pixels to `reduced`. `columns`
 * starts one fine pixel to the left of the first coarse pixel. It holds 2n + 2 values, where n
 * is `count` rounded up to whole vectors. */
MR_INLINE void
mr_reduce_columns (const float *columns, int count, float *reduced)
{
  for (ptrdiff_t i = 0; i < count; i += MR_LANE_COUNT)
    {
      MrFloatVector taps[4];

      mr_load_deinterleaved (columns, 2 * i, &taps[0], &taps[1]);
      mr_load_deinterleaved (columns, 2 * i + 2, &taps[2], &taps[3]);
      mr_store_vector (reduced, i,
                       mr_apply_reduce_taps (taps[0], taps[1], taps[2], taps[3]) * MR_REDUCE_SCALE);
    }
}

/* Expands the coarse rows `nearer` and `farther` into 2 · `vector_count` vectors in `fine`. Each
 * coarse row starts one pixel to the left of the first parent, and holds `vector_count` vectors
 * plus two pixels. */
MR_INLINE void
mr_expand_row (const float *nearer, const float *farther, int vector_count, float *fine)
{
  for (int i = 0; i < vector_count * MR_LANE_COUNT; i += MR_LANE_COUNT)
    {
      MrFloatVector column[3];

      MR_UNROLL
      for (int k = 0; k < 3; k++)
        column[k] =
            mr_apply_tent_taps (mr_load_vector (nearer, i + k), mr_load_vector (farther, i + k));
      mr_store_interleaved (fine, 2 * (ptrdiff_t) i,
                            mr_apply_tent_taps (column[1], column[0]) * MR_EXPAND_SCALE,
                            mr_apply_tent_taps (column[1], column[2]) * MR_EXPAND_SCALE);
    }
}

typedef struct
{
  float fine[MR_MAX_RUN_LENGTH + MR_MAX_RUN_HALO + 2 * MR_LANE_COUNT];
} MrExpandedRun;

/* Returns `count` pixels, starting at (`x`, `y`), of the expansion of the float plane `coarse`.
 * `count` is a multiple of MR_LANE_COUNT. The result points into `run`. */
MR_INLINE const float *
mr_expand_run (const MrView *coarse, int channel, int x, int y, int count, MrExpandedRun *run)
{
  const int vector_count = mr_count_vectors (count / 2 + (x & 1));
  float scratch[2][(MR_MAX_RUN_LENGTH + MR_MAX_RUN_HALO) / 2 + 2 * MR_LANE_COUNT];
  const float *rows[2];

  for (int i = 0; i < 2; i++)
    rows[i] = mr_read_run (coarse, channel, (x >> 1) - 1, i ? mr_get_far_parent_index (y) : y >> 1,
                           vector_count * MR_LANE_COUNT + 2, sizeof (float), scratch[i]);
  mr_expand_row (rows[0], rows[1], vector_count, run->fine);
  return run->fine + (x & 1);
}

/* Sets `sums` to `count` pixels of `fine` starting at (`x`, `y`), plus the expansion of `coarse`
 * unless that is NULL. The pixels must be within `fine`. */
MR_INLINE void
mr_sum_levels (const MrView *fine, const MrView *coarse, int channel, int x, int y, int count,
               float *sums)
{
  const int padded_count = mr_count_vectors (count) * MR_LANE_COUNT;
  float scratch[MR_MAX_RUN_LENGTH + MR_MAX_RUN_HALO];
  const void *fine_run = mr_read_run (fine, channel, x, y, padded_count, sizeof (float), scratch);
  MrExpandedRun run;
  const float *expanded = coarse ? mr_expand_run (coarse, channel, x, y, padded_count, &run) : NULL;

  for (int i = 0; i < padded_count; i += MR_LANE_COUNT)
    mr_store_vector (sums, i,
                     mr_load_vector (fine_run, i)
                         + (coarse ? mr_load_vector (expanded, i) : mr_splat (0.0f)));
}
