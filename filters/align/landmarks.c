/* An initial estimate from point features (landmarks). Stars are invisible on the coarse levels
 * where correlation is affordable, but the distances between them are invariant under rigid
 * motion. */
#include "filters/align/search.h"

#define MAX_LEVEL_SIZE 512
#define MAX_LANDMARK_COUNT 64
#define ANCHOR_COUNT 16      /* pairs are formed from this many of the strongest landmarks */
#define MATCH_TOLERANCE 1.25 /* in pixels of the level */
#define MIN_INLIER_COUNT 5

typedef struct
{
  int count;
  MrPoint positions[MAX_LANDMARK_COUNT];
  float strengths[MAX_LANDMARK_COUNT]; /* in descending order */
} Landmarks;

/* Inserts a landmark in order of `strength`. If the list is full, its weakest landmark is
 * dropped. */
static void
insert_landmark (Landmarks *landmarks, MrPoint position, float strength)
{
  int i = MIN (landmarks->count, MAX_LANDMARK_COUNT - 1);

  landmarks->count = i + 1;
  for (; i > 0 && landmarks->strengths[i - 1] < strength; i--)
    {
      landmarks->positions[i] = landmarks->positions[i - 1];
      landmarks->strengths[i] = landmarks->strengths[i - 1];
    }
  landmarks->positions[i] = position;
  landmarks->strengths[i] = strength;
}

/* Returns the offset from `value` of the vertex of the parabola through value[-stride], value[0]
 * and value[stride]. value[0] must be the largest. */
static double
interpolate_peak (const float *value, ptrdiff_t stride)
{
  return (value[stride] - value[-stride]) / (2 * (2 * value[0] - value[stride] - value[-stride]));
}

/* Returns the strongest local maxima of the high-pass filtered `level`, with subpixel positions. */
static Landmarks
find_landmarks (const MrAlignFrames *frames, MrPad pad, int level)
{
  g_auto (MrWindow) high_pass = mr_search_read_high_pass (
      frames, pad, level, mr_rect_to_level (frames->content_bounds[pad], 0, level));
  const MrRect interior = mr_rect_grow (high_pass.rect, -1);
  const ptrdiff_t width = high_pass.rect.width;
  Landmarks landmarks = { 0 };

  for (int y = interior.y; y < interior.y + interior.height; y++)
    for (int x = interior.x; x < interior.x + interior.width; x++)
      {
        const float *value = high_pass.values + mr_window_get_index (&high_pass, x, y);
        bool is_peak = *value > MAX (landmarks.strengths[MAX_LANDMARK_COUNT - 1], 1e-5f);

        for (int k = 0; k < 4 && is_peak; k++)
          {
            const ptrdiff_t step = k == 3 ? 1 : width - 1 + k;

            is_peak = *value > value[-step] && *value >= value[step];
          }
        if (is_peak)
          insert_landmark (
              &landmarks,
              (MrPoint){ x + interpolate_peak (value, 1), y + interpolate_peak (value, width) },
              *value);
      }
  return landmarks;
}

/* Counts the `reference` landmarks that `transform` maps to within MATCH_TOLERANCE of a `moving`
 * one. */
static int
count_inliers (const Landmarks *reference, const Landmarks *moving, const MrHomography *transform)
{
  int inlier_count = 0;

  for (int i = 0; i < reference->count; i++)
    {
      const MrPoint mapped = mr_homography_apply (transform, reference->positions[i]);

      for (int k = 0; k < moving->count; k++)
        if (fabs (mapped.x - moving->positions[k].x) < MATCH_TOLERANCE
            && fabs (mapped.y - moving->positions[k].y) < MATCH_TOLERANCE)
          {
            inlier_count++;
            break;
          }
    }
  return inlier_count;
}

/* Tries each rigid transform that maps the reference landmarks `a` and `b` to two anchors of the
 * moving frame that are equally far apart. Updates `best` and `best_inlier_count` if one has more
 * inliers. */
static void
match_landmark_pair (const Landmarks *reference, const Landmarks *moving, MrPoint a, MrPoint b,
                     MrHomography *best, int *best_inlier_count)
{
  const int anchor_count = MIN (moving->count, 2 * ANCHOR_COUNT);
  const double length = mr_point_get_distance (a, b);

  for (int i = 0; i < anchor_count * anchor_count && length > 8 * MATCH_TOLERANCE; i++)
    {
      const MrPoint c = moving->positions[i / anchor_count],
                    d = moving->positions[i % anchor_count];

      if (fabs (mr_point_get_distance (c, d) - length) > MATCH_TOLERANCE / 2)
        continue;
      const MrHomography transform =
          mr_homography_from_rigid (atan2 (d.y - c.y, d.x - c.x) - atan2 (b.y - a.y, b.x - a.x),
                                    (MrPoint){ (a.x + b.x) / 2, (a.y + b.y) / 2 },
                                    (MrPoint){ (c.x + d.x) / 2, (c.y + d.y) / 2 });
      const int inlier_count = count_inliers (reference, moving, &transform);

      if (inlier_count > *best_inlier_count)
        {
          *best_inlier_count = inlier_count;
          *best = transform;
        }
    }
}

gboolean
mr_search_landmarks (const MrAlignFrames *frames, MrInitialEstimate *initial_estimate)
{
  const int level = mr_align_choose_level (
      mr_rect_union (frames->content_bounds[0], frames->content_bounds[1]), MAX_LEVEL_SIZE, 16);
  const Landmarks reference = find_landmarks (frames, MR_REFERENCE, level),
                  moving = find_landmarks (frames, MR_MOVING, level);
  const MrPoint origin = { 0, 0 };
  MrHomography best = mr_homography_from_rigid (0, origin, origin);
  int best_inlier_count = 0;

  for (int i = 0; i < MIN (reference.count, ANCHOR_COUNT); i++)
    for (int k = 0; k < i; k++)
      match_landmark_pair (&reference, &moving, reference.positions[i], reference.positions[k],
                           &best, &best_inlier_count);
  initial_estimate->level = level;
  initial_estimate->transform =
      mr_homography_from_rigid (atan2 (best.h[3], best.h[0]), mr_point_to_level (origin, level, 0),
                                mr_point_to_level (mr_homography_apply (&best, origin), level, 0));
  return best_inlier_count >= MIN_INLIER_COUNT;
}
