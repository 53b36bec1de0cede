#include "filters/align/search.h"

#include <string.h>

#include "kernel/simd.h"

#define MIN_LEVEL_SIZE 12

/* These limit the cost for a panorama, or for a small crop of a large frame. They are in pixels of
 * the search level. */
#define MAX_TEMPLATE_SIZE 128
#define WIDE_RADIUS 96

/* The candidate rotations and scales, in units of pose_step. A tie goes to the earlier pose. */
static const struct
{
  int rotation, scale;
} poses[] = {
  { 0, 0 },  { 1, 0 },  { -1, 0 }, { 2, 0 },  { -2, 0 }, { 3, 0 },  { -3, 0 },
  { 4, 0 },  { -4, 0 }, { 5, 0 },  { -5, 0 }, { 6, 0 },  { -6, 0 }, { 0, 1 },
  { 0, -1 }, { 0, 2 },  { 0, -2 }, { 0, 3 },  { 0, -3 }, { 0, 4 },  { 0, -4 },
};
#define NARROW_POSE_COUNT 3

/* Replaces each value of `plane` with the sum over its 5×5 neighborhood. */
static void
apply_box_sum (float *plane, MrRect rect)
{
  const ptrdiff_t width = rect.width;
  g_autofree float *row_sums = g_new0 (float, width *(rect.height + 4));

  for (int y = 0; y < rect.height; y++)
    for (int dx = -2; dx <= 2; dx++)
      for (int x = MAX (-dx, 0); x < MIN (width - dx, width); x++)
        row_sums[(y + 2) * width + x] += plane[y * width + x + dx];
  for (ptrdiff_t i = 0; i < width * rect.height; i++)
    plane[i] = row_sums[i] + row_sums[i + width] + row_sums[i + 2 * width] + row_sums[i + 3 * width]
               + row_sums[i + 4 * width];
}

MrWindow
mr_search_read_high_pass (const MrAlignFrames *frames, MrPad pad, int level, MrRect rect)
{
  const MrWindow window = mr_align_frames_read_window (frames, pad, level, rect, NULL);
  const ptrdiff_t count = (ptrdiff_t) rect.width * rect.height;
  g_auto (MrWindow) neighborhood = mr_window_new (rect);

  for (ptrdiff_t i = 0; i < count; i++)
    {
      neighborhood.values[i] = window.values[i] * window.weights[i];
      neighborhood.weights[i] = window.weights[i];
    }
  apply_box_sum (neighborhood.values, rect);
  apply_box_sum (neighborhood.weights, rect);
  for (ptrdiff_t i = 0; i < count; i++)
    window.values[i] =
        window.weights[i]
        * (window.values[i] - neighborhood.values[i] / (neighborhood.weights[i] + 1e-20f));
  return window;
}

/* Returns the high-pass signal divided by its local RMS, which is nearly independent of exposure.
 * The window's weights are overwritten. */
static MrWindow
read_normalized_detail (const MrAlignFrames *frames, MrPad pad, int level, MrRect rect)
{
  const MrWindow window = mr_search_read_high_pass (frames, pad, level, rect);
  const ptrdiff_t count = (ptrdiff_t) window.rect.width * window.rect.height;
  float *energy = window.weights, mean = 0;

  for (ptrdiff_t i = 0; i < count; i++)
    {
      energy[i] = window.values[i] * window.values[i];
      mean += energy[i] / (float) count;
    }
  apply_box_sum (energy, window.rect);
  for (ptrdiff_t i = 0; i < count; i++)
    window.values[i] /= sqrtf (energy[i] + 0.5f * mean + 1e-10f);
  return window;
}

typedef struct
{
  float score;
  MrPoint shift;
} CorrelationPeak;

typedef struct
{
  MrWindow reference, moving;
  MrRect shifts;
  double pose_step;       /* in radians, and in the logarithm of the scale */
  CorrelationPeak *peaks; /* one for each pose */
} CorrelationSearch;

static MrHomography
get_pose_transform (const CorrelationSearch *search, int pose, MrPoint from, MrPoint to)
{
  return mr_homography_from_similarity (search->pose_step * poses[pose].rotation,
                                        exp (search->pose_step * poses[pose].scale), from, to);
}

/* Returns `source` sampled at the positions that `transform` gives. Each row is padded with
 * MR_LANE_COUNT zeros for vector loads. */
static MrWindow
resample_bilinear (const MrWindow *source, MrHomography transform)
{
  const MrRect rect = source->rect;
  const MrWindow resampled =
      mr_window_new ((MrRect){ rect.x, rect.y, rect.width + MR_LANE_COUNT, rect.height });

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++)
      {
        const MrPoint position = mr_homography_apply (&transform, (MrPoint){ x, y });
        const int column = (int) (position.x + 1) - 1, row = (int) (position.y + 1) - 1;
        float sum = 0;

        for (int k = 0; k < 4; k++)
          {
            const int u = column + k % 2, v = row + k / 2;

            if (mr_rect_has_column (rect, u) && mr_rect_has_row (rect, v))
              sum +=
                  (float) (MAX (1 - fabs (position.x - u), 0) * MAX (1 - fabs (position.y - v), 0))
                  * source->values[mr_window_get_index (source, u, v)];
          }
        resampled.values[mr_window_get_index (&resampled, x, y)] = sum;
      }
  return resampled;
}

/* Returns the cross-correlation at the shift (`dx`, `dy`) of two windows from resample_bilinear. It
 * is divided by the square root of the overlap's area, so that unrelated content has the same score
 * variance at every shift. */
static float
correlate_windows (const MrWindow *reference, const MrWindow *moving, int dx, int dy)
{
  const MrRect a = reference->rect, b = moving->rect;
  const MrRect overlap =
      mr_rect_intersect ((MrRect){ a.x, a.y, a.width - MR_LANE_COUNT, a.height },
                         (MrRect){ b.x - dx, b.y - dy, b.width - MR_LANE_COUNT, b.height });
  MrFloatVector sums = mr_splat (0.0f);
  float sum = 0;

  for (int y = overlap.y; y < overlap.y + overlap.height; y++)
    {
      const float *reference_row =
                      reference->values + mr_window_get_index (reference, overlap.x, y),
                  *moving_row =
                      moving->values + mr_window_get_index (moving, overlap.x + dx, y + dy);
      MrFloatVector row_sums = mr_splat (0.0f);

      for (int x = 0; x < overlap.width; x += MR_LANE_COUNT)
        {
          MrFloatVector u, v;

          memcpy (&u, reference_row + x, sizeof u);
          memcpy (&v, moving_row + x, sizeof v);
          row_sums += u * v;
        }
      sums += row_sums;
    }
  for (int lane = 0; lane < MR_LANE_COUNT; lane++)
    sum += sums[lane];
  return sum / sqrtf ((float) overlap.width * (float) overlap.height + 64);
}

/* Finds the shift with the highest correlation for pose `index`. */
static void
search_pose (int index, int worker G_GNUC_UNUSED, void *data)
{
  const CorrelationSearch *search = data;
  const MrRect shifts = search->shifts;
  const MrPoint center = mr_rect_get_center (search->moving.rect);
  g_auto (MrWindow) resampled =
      resample_bilinear (&search->moving, get_pose_transform (search, index, center, center));
  CorrelationPeak best = { 0 };

  for (int dy = shifts.y; dy < shifts.y + shifts.height; dy++)
    for (int dx = shifts.x; dx < shifts.x + shifts.width; dx++)
      {
        const float score = correlate_windows (&search->reference, &resampled, dx, dy);

        if (score > best.score)
          best = (CorrelationPeak){ score, { dx, dy } };
      }
  search->peaks[index] = best;
}

/* Returns the rectangle within `bounds`, of at most `max_size` pixels on each side, whose center is
 * nearest to `center`. */
static MrRect
get_centered_subrect (MrRect bounds, MrPoint center, int max_size)
{
  const int width = MIN (max_size, bounds.width), height = MIN (max_size, bounds.height);

  return (
      MrRect){ mr_iclamp ((int) center.x - width / 2, bounds.x, bounds.x + bounds.width - width),
               mr_iclamp ((int) center.y - height / 2, bounds.y, bounds.y + bounds.height - height),
               width, height };
}

static MrPad
get_smaller_pad (const MrAlignFrames *frames)
{
  const MrRect a = frames->content_bounds[MR_MOVING], b = frames->content_bounds[MR_REFERENCE];

  return (int64_t) a.width * a.height < (int64_t) b.width * b.height ? MR_MOVING : MR_REFERENCE;
}

static gboolean
search_level (const MrAlignFrames *frames, bool is_wide, MrInitialEstimate *initial_estimate)
{
  const MrPad smaller_pad = get_smaller_pad (frames);
  const int level = MIN (mr_align_choose_level (frames->content_bounds[smaller_pad],
                                                is_wide ? 80 : 64, MIN_LEVEL_SIZE),
                         frames->last_cached_level);
  const MrRect smaller_bounds = mr_rect_to_level (frames->content_bounds[smaller_pad], 0, level);
  const int longer_side = MAX (smaller_bounds.width, smaller_bounds.height),
            template_size = MIN (longer_side, MAX_TEMPLATE_SIZE);
  const int radius = is_wide ? WIDE_RADIUS : MIN (longer_side / 8 + 1, WIDE_RADIUS),
            pose_count = is_wide ? (int) G_N_ELEMENTS (poses) : NARROW_POSE_COUNT;
  MrRect rects[2];

  for (MrPad pad = 0; pad < 2; pad++)
    rects[pad] =
        get_centered_subrect (mr_rect_to_level (frames->content_bounds[pad], 0, level),
                              mr_rect_get_center (smaller_bounds),
                              pad == smaller_pad ? template_size : template_size + 2 * radius);

  const MrRect a = rects[MR_REFERENCE], b = rects[MR_MOVING];
  const MrRect overlapping_shifts = mr_rect_from_edges (b.x - a.x - a.width, b.y - a.y - a.height,
                                                        b.x + b.width - a.x, b.y + b.height - a.y);
  g_auto (MrWindow) detail = read_normalized_detail (frames, MR_REFERENCE, level, a);
  g_auto (MrWindow) reference =
      resample_bilinear (&detail, (MrHomography){ { 1, 0, 0, 0, 1, 0, 0, 0, 1 } });
  g_auto (MrWindow) moving = read_normalized_detail (frames, MR_MOVING, level, b);
  g_autofree CorrelationPeak *peaks = g_new (CorrelationPeak, pose_count);
  /* With this pose_step, the nearest pose displaces the corners by less than a pixel. */
  CorrelationSearch search = {
    reference, moving,
    is_wide ? overlapping_shifts
            : mr_rect_intersect (overlapping_shifts, mr_rect_grow ((MrRect){ 0, 0, 1, 1 }, radius)),
    2.6 / MAX (template_size, 26), peaks
  };
  int best = 0;

  mr_parallel_for (frames->analysis_context->threads, pose_count, pose_count, search_pose, &search);
  for (int i = 1; i < pose_count; i++)
    if (peaks[i].score > peaks[best].score)
      best = i;

  const MrPoint center = mr_rect_get_center (b), shift = peaks[best].shift;

  initial_estimate->level = MAX (level - 1, 0);
  initial_estimate->transform = get_pose_transform (
      &search, best,
      mr_point_to_level ((MrPoint){ center.x - shift.x, center.y - shift.y }, level, 0),
      mr_point_to_level (center, level, 0));
  return peaks[best].score > 0;
}

gboolean
mr_search_narrow_range (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate)
{
  return search_level (frames, false, initial_estimate);
}

gboolean
mr_search_wide_range (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate)
{
  return search_level (frames, true, initial_estimate);
}
