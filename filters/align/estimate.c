#include "filters/align/estimate.h"

#include <glib/gi18n-lib.h>

#include "core/error.h"
#include "filters/align/exposure.h"
#include "filters/align/fit.h"
#include "filters/align/patch-selection.h"
#include "filters/align/search.h"

#define MIN_FRAME_SIZE 48

/* The number of patches on a cached level, on an uncached level above 0, and on level 0. The last
 * grows until the error is at most TARGET_ERROR (pixels). */
#define COARSE_PATCH_COUNT 96
#define INTERMEDIATE_PATCH_COUNT 48
#define FINE_PATCH_COUNT 160
#define MAX_FINE_PATCH_COUNT 2560
#define TARGET_ERROR 0.02

#define SMALL_PATCH_SIZE (MR_MAX_PATCH_SIZE / 2)

#define MAX_INLIER_DISTANCE 0.35 /* in pixels of the level */
#define MIN_INLIER_COUNT 6

/* A transform within this distance (pixels) of an integer shift is rounded to it, which avoids
 * interpolation. */
#define INTEGER_SHIFT_TOLERANCE 0.01

/* The state of one coarse-to-fine registration, which starts from one initial estimate. */
typedef struct
{
  const MrAlignFrames *frames;
  MrRect area; /* the part of the reference that the moving frame covers */
  MrHistogramMatch coarse_histogram_match, fine_histogram_match;
  bool has_fine_histogram_match;
  MrFit fit;
  GArray *matches;        /* MrPatchMatch: the inliers of `fit` */
  double inlier_fraction; /* the maximum over the levels; 0 if no level had enough inliers */
} Registration;

static void
registration_free (Registration *registration)
{
  g_array_unref (registration->matches);
  g_free (registration);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Registration, registration_free)

/* Returns whether camera motion could explain `transform`: at each corner of `image`, it preserves
 * orientation and scales areas by a factor between 1/4 and 4. */
static bool
is_plausible (const MrHomography *transform, const MrImage *image)
{
  const double *h = transform->h;
  const double determinant = h[0] * (h[4] * h[8] - h[5] * h[7]) - h[1] * (h[3] * h[8] - h[5] * h[6])
                             + h[2] * (h[3] * h[7] - h[4] * h[6]);

  for (int corner = 0; corner < 4; corner++)
    {
      const double denominator = mr_homography_get_denominator (
          transform, mr_rect_get_corner ((MrRect){ 0, 0, image->width, image->height }, corner));
      const double area_ratio = determinant / (denominator * denominator * denominator);

      if (!(denominator > 0 && area_ratio > 0.25 && area_ratio < 4))
        return false;
    }
  return true;
}

/* Returns the part of the reference that the moving frame covers. `transform` must be a similarity,
 * as initial estimates are. */
static MrRect
find_overlap (const MrAlignFrames *frames, const MrHomography *transform)
{
  const MrPoint origin = { 0, 0 };
  const MrHomography inverse = mr_homography_from_similarity (
      -atan2 (transform->h[3], transform->h[0]), 1 / hypot (transform->h[3], transform->h[0]),
      mr_homography_apply (transform, origin), origin);
  MrRect covered = { 0 };

  for (int corner = 0; corner < 4; corner++)
    {
      const MrPoint point = mr_homography_apply (
          &inverse, mr_rect_get_corner (frames->content_bounds[MR_MOVING], corner));

      covered =
          mr_rect_union (covered, (MrRect){ (int) lround (point.x), (int) lround (point.y), 1, 1 });
    }
  return mr_rect_intersect (covered, frames->content_bounds[MR_REFERENCE]);
}

/* A grid over the overlap. One patch is registered in each cell. */
typedef struct
{
  MrPatchContext context;
  MrRect area; /* in the coordinates of the level */
  int column_count, row_count;
  MrPatchMatch *matches; /* one for each cell, in row-major order */
} PatchGrid;

static void
register_grid_cell (int index, int worker G_GNUC_UNUSED, void *data)
{
  const PatchGrid *grid = data;
  const MrRect area = grid->area;
  const int64_t column = index % grid->column_count, row = index / grid->column_count;
  const MrRect cell =
      mr_rect_from_edges (area.x + (int) (column * area.width / grid->column_count),
                          area.y + (int) (row * area.height / grid->row_count),
                          area.x + (int) ((column + 1) * area.width / grid->column_count),
                          area.y + (int) ((row + 1) * area.height / grid->row_count));

  grid->matches[index] = mr_patch_register (&grid->context, mr_patch_select (&grid->context, cell));
}

/* The parameters of one iteration, which registers a grid of patches and fits a transform. */
typedef struct
{
  int level, patch_size, patch_count;
  double max_error_ratio; /* the new fit is accepted if new error / old error is below this */
} IterationParams;

/* Returns the grid for `params`, without its `matches` array. The first call for an uncached level
 * also computes the fine levels' histogram match. */
static PatchGrid
prepare_patch_grid (Registration *registration, IterationParams params)
{
  const int level = params.level;
  const bool is_cached = level >= registration->frames->first_cached_level;
  const MrRect area = mr_rect_to_level (registration->area, 0, level);
  const double pixel_count = (double) area.width * area.height;
  /* If large patches would cover the whole area, small ones exclude flat and moving regions
   * better. */
  const int subdivision =
      params.patch_size > SMALL_PATCH_SIZE
              && pixel_count < params.patch_count * params.patch_size * params.patch_size
          ? 2
          : 1;
  const int patch_size = params.patch_size / subdivision,
            patch_count = params.patch_count * subdivision * subdivision;
  const double spacing = MAX (sqrt (pixel_count / patch_count), patch_size);
  const int row_count = CLAMP ((int) lround (area.height / spacing), 1, patch_count);

  if (!is_cached && !registration->has_fine_histogram_match)
    mr_exposure_match_fine_levels (registration->frames, &registration->fit.transform,
                                   registration->area, registration->matches,
                                   &registration->fine_histogram_match);
  registration->has_fine_histogram_match |= !is_cached;
  return (PatchGrid){ .context = { registration->frames,
                                   is_cached ? &registration->coarse_histogram_match
                                             : &registration->fine_histogram_match,
                                   registration->fit.transform, level, patch_size },
                      .area = area,
                      .column_count = CLAMP ((int) lround (area.width / spacing), 1,
                                             2 * patch_count / row_count),
                      .row_count = row_count };
}

static int
count_inliers (const GArray *matches, const MrHomography *transform, int level)
{
  const double limit = MAX_INLIER_DISTANCE * (1 << level);
  int count = 0;

  for (guint i = 0; i < matches->len; i++)
    {
      const MrPatchMatch *match = &g_array_index (matches, MrPatchMatch, i);

      count +=
          mr_point_get_distance (mr_homography_apply (transform, match->from), match->to) < limit;
    }
  return count;
}

/* Registers a grid of patches and fits a transform to them. Returns whether the new fit replaced
 * that of `registration`. */
static bool
run_iteration (Registration *registration, IterationParams params)
{
  const MrAnalysisContext *analysis_context = registration->frames->analysis_context;
  PatchGrid grid = prepare_patch_grid (registration, params);
  const int cell_count = grid.column_count * grid.row_count;
  g_autofree MrPatchMatch *cell_matches = grid.matches = g_new (MrPatchMatch, cell_count);
  g_autoptr (GArray) matches_found =
      g_array_sized_new (FALSE, FALSE, sizeof (MrPatchMatch), cell_count);
  int visible_count = 0;
  MrFit fit;

  mr_parallel_for (analysis_context->threads, mr_ceil_div (cell_count, 4), cell_count,
                   register_grid_cell, &grid);
  for (int i = 0; i < cell_count; i++)
    {
      visible_count += cell_matches[i].status != MR_PATCH_HIDDEN;
      if (cell_matches[i].status == MR_PATCH_MATCHED)
        g_array_append_val (matches_found, cell_matches[i]);
    }
  const int match_count = (int) matches_found->len;

  if (!mr_fit_transform (matches_found, registration->area, &registration->fit.transform, &fit)
      || !is_plausible (&fit.transform, analysis_context->image))
    return false;

  const int inlier_count = count_inliers (matches_found, &fit.transform, params.level);

  /* The error limit rejects frames that share only a straight edge: their patches are inliers, but
   * leave the transform underdetermined. */
  if (inlier_count >= MIN_INLIER_COUNT + (int) fit.model && inlier_count >= 0.35 * match_count
      && fit.error < 2 << params.level)
    registration->inlier_fraction =
        MAX (registration->inlier_fraction, (double) inlier_count / visible_count);
  if (fit.error >= params.max_error_ratio * registration->fit.error)
    return false;
  registration->fit = fit;
  g_array_unref (registration->matches);
  registration->matches = g_steal_pointer (&matches_found);
  return true;
}

/* Iterates on `level`, at most three times, until the update to the transform is small. A finer
 * level has less bias, so its fit is accepted unless blur doubles the error. */
static void
iterate_level (Registration *registration, int level, int patch_size, int patch_count)
{
  for (int iteration = 0; iteration < 3; iteration++)
    {
      const MrHomography previous = registration->fit.transform;

      run_iteration (registration, (IterationParams){ level, patch_size, patch_count, 2 });
      if (mr_homography_get_corner_distance (&previous, &registration->fit.transform,
                                             registration->area)
          < (level ? 1.5 : 0.3) * (1 << level))
        break;
    }
}

/* Refines `initial_estimate` from its level down to level 0. The caller frees the result, whose
 * inlier_fraction is 0 on failure. */
static Registration *
register_coarse_to_fine (const MrAlignFrames *frames, const MrInitialEstimate *initial_estimate)
{
  Registration *registration = g_new0 (Registration, 1);

  registration->frames = frames;
  registration->area = find_overlap (frames, &initial_estimate->transform);
  registration->fit =
      (MrFit){ initial_estimate->transform, MR_ALIGN_SIMILARITY, 2 << initial_estimate->level, 1 };
  registration->matches = g_array_new (FALSE, FALSE, sizeof (MrPatchMatch));
  if (MIN (registration->area.width, registration->area.height) < MIN_FRAME_SIZE / 2)
    return registration;
  mr_exposure_match_coarse_levels (frames, &initial_estimate->transform, registration->area,
                                   &registration->coarse_histogram_match);
  for (int level = initial_estimate->level; level > 0; level--)
    {
      /* An uncached level is skipped if the fit is already accurate enough for the next one. */
      if (level >= frames->first_cached_level)
        iterate_level (registration, level, SMALL_PATCH_SIZE, COARSE_PATCH_COUNT);
      else if (registration->fit.error > 0.3 * (1 << (level - 1)))
        iterate_level (registration, level, SMALL_PATCH_SIZE, INTERMEDIATE_PATCH_COUNT);
    }
  iterate_level (registration, 0, MR_MAX_PATCH_SIZE, FINE_PATCH_COUNT);
  return registration;
}

/* Returns whether the part of the error that is due to noise exceeds `target_multiple` times
 * TARGET_ERROR. More patches reduce that part, but not the effect of parallax or lens
 * distortion. */
static bool
is_noise_limited (const Registration *registration, double target_multiple)
{
  return registration->fit.error
         > target_multiple * TARGET_ERROR * registration->fit.residual_scale;
}

/* Reduces the error of a noise-limited fit. Blurred frames give a more precise fit on a coarser
 * level, so this chooses the level first and then increases the patch count. */
static void
refine_fit (Registration *registration)
{
  IterationParams params = { 0, MR_MAX_PATCH_SIZE, FINE_PATCH_COUNT, 1 };

  while (is_noise_limited (registration, 2)
         && params.level < MIN (2, registration->frames->first_cached_level - 1)
         && run_iteration (registration, (IterationParams){ params.level + 1, params.patch_size,
                                                            params.patch_count, 0.8 }))
    params.level++;

  const double full_size = params.patch_size << params.level;
  const double max_patch_count =
      MIN (registration->area.width / full_size * registration->area.height / full_size,
           params.level ? MAX_FINE_PATCH_COUNT / 4 : MAX_FINE_PATCH_COUNT);

  params.max_error_ratio = 1.25;
  while (is_noise_limited (registration, 1) && params.patch_count < max_patch_count)
    {
      params.patch_count *= 4;
      run_iteration (registration, params);
    }
}

/* Returns whether all visible pixels of the frame on `pad` have the same luma. */
static bool
is_blank (const MrAlignFrames *frames, MrPad pad)
{
  const MrWindow *cached = &frames->cached_levels[pad][frames->first_cached_level];
  float minimum = G_MAXFLOAT, maximum = -G_MAXFLOAT;

  for (ptrdiff_t i = 0;
       i < (ptrdiff_t) cached->rect.width * cached->rect.height && maximum - minimum < 1e-5f; i++)
    if (cached->weights[i] > 0)
      {
        minimum = MIN (minimum, cached->values[i]);
        maximum = MAX (maximum, cached->values[i]);
      }
  return maximum - minimum < 1e-5f;
}

static gboolean
set_content_error (GError **error, const char *message)
{
  g_set_error_literal (error, MR_ERROR, MR_ERROR_CONTENT, message);
  return FALSE;
}

static gboolean
check_size (int width, int height, GError **error)
{
  if (MIN (width, height) >= MIN_FRAME_SIZE)
    return TRUE;
  g_set_error (error, MR_ERROR, MR_ERROR_CONTENT,
               _ ("The frames are too small to align: each side needs %d pixels"), MIN_FRAME_SIZE);
  return FALSE;
}

static gboolean
check_frames (const MrAlignFrames *frames, GError **error)
{
  const MrRect a = frames->content_bounds[0], b = frames->content_bounds[1];

  if (is_blank (frames, MR_REFERENCE))
    return set_content_error (error,
                              _ ("The reference frame is blank, so there is nothing to align to"));
  if (is_blank (frames, MR_MOVING))
    return set_content_error (error, _ ("The frame is blank, so it cannot be aligned"));
  return check_size (MIN (a.width, b.width), MIN (a.height, b.height), error);
}

/* Restricts the fitted transform to `model`, normalizes it, and rounds it to an integer shift if it
 * is within INTEGER_SHIFT_TOLERANCE of one. */
static MrHomography
finalize_transform (const Registration *registration, MrAlignModel model)
{
  MrHomography transform = registration->fit.model <= model
                               ? registration->fit.transform
                               : mr_fit_restricted_model (registration->matches, registration->area,
                                                          &registration->fit.transform, model);
  const MrPoint center = mr_rect_get_center (registration->area),
                mapped_center = mr_homography_apply (&transform, center);
  const MrHomography integer_shift = { { 1, 0, round (mapped_center.x - center.x) + 0.0, 0, 1,
                                         round (mapped_center.y - center.y) + 0.0, 0, 0, 1 } };

  for (int i = 0; i < 9; i++)
    transform.h[i] /= transform.h[8];
  return mr_homography_get_corner_distance (&transform, &integer_shift, registration->area)
                 < INTEGER_SHIFT_TOLERANCE
             ? integer_shift
             : transform;
}

static bool
is_reliable (const Registration *registration)
{
  return registration && registration->inlier_fraction > 0.3;
}

/* Tries the search functions in order of increasing cost until `*best` is reliable. `*best` may be
 * NULL; a clearly better registration frees and replaces it. */
static void
find_best_registration (const MrAlignFrames *frames, Registration **best)
{
  static gboolean (*const search_functions[]) (const MrAlignFrames *, MrInitialEstimate *) = {
    mr_search_narrow_range, mr_search_landmarks, mr_search_wide_range
  };

  for (size_t i = 0; i < G_N_ELEMENTS (search_functions) && !is_reliable (*best); i++)
    {
      MrInitialEstimate initial_estimate;
      g_autoptr (Registration) registration =
          search_functions[i](frames, &initial_estimate)
              ? register_coarse_to_fine (frames, &initial_estimate)
              : NULL;

      if (registration
          && registration->inlier_fraction > (*best ? 1.25 * (*best)->inlier_fraction : 0))
        {
          g_clear_pointer (best, registration_free);
          *best = g_steal_pointer (&registration);
        }
    }
}

gboolean
mr_align_register_frames (const MrAnalysisContext *analysis_context, MrAlignModel model,
                          MrAlignment *alignment, GError **error)
{
  if (!check_size (analysis_context->image->width, analysis_context->image->height, error))
    return FALSE;

  g_autoptr (MrAlignFrames) frames = mr_align_frames_new (analysis_context, error);
  g_autoptr (Registration) best = NULL;

  if (!frames || !check_frames (frames, error))
    return FALSE;
  find_best_registration (frames, &best);
  if (!is_reliable (best) && mr_align_frames_crop_to_content (frames))
    find_best_registration (frames, &best);
  if (!best)
    return set_content_error (error, _ ("The frames have too little in common to be aligned"));
  refine_fit (best);
  *alignment =
      (MrAlignment){ finalize_transform (best, model), best->fit.error, best->inlier_fraction };
  return TRUE;
}
