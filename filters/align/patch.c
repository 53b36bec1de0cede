#include "filters/align/patch.h"

#include <string.h>

#define GRADIENT_RADIUS 2
#define SPLINE_RADIUS 2
#define MAX_DISPLACEMENT 3
#define MAX_ITERATIONS 5

/* For a displacement below this (pixels), one linearized step is accurate. */
#define LINEAR_RANGE 0.3

/* The lower bound on a patch's standard error, in pixels. It limits the influence of aliasing and
 * of lighting changes. */
#define MIN_ERROR 0.02

#define TILE_STRIDE (MR_MAX_PATCH_SIZE + 2 * GRADIENT_RADIUS)

typedef float Float4 __attribute__ ((vector_size (16)));
typedef float Tile[TILE_STRIDE][TILE_STRIDE];

static inline Float4
load_float4 (const float *source)
{
  Float4 vector;

  memcpy (&vector, source, sizeof vector);
  return vector;
}

static inline float
sum_lanes (Float4 vector)
{
  return (vector[0] + vector[2]) + (vector[1] + vector[3]);
}

static bool
is_smoothed_level (const MrPatchContext *context)
{
  return context->level >= context->frames->first_cached_level;
}

/* Convolves `plane` in place with (outer_tap, 1 - 2 outer_tap, outer_tap) along both axes. The
 * outermost pixels become invalid. */
static void
blur_plane (float *restrict plane, MrRect rect, float outer_tap)
{
  const ptrdiff_t width = rect.width, count = width * rect.height;
  g_autofree float *horizontal = g_new (float, count);

  horizontal[0] = horizontal[count - 1] = 0;
  for (ptrdiff_t i = 1; i < count - 1; i++)
    horizontal[i] = plane[i] + outer_tap * (plane[i - 1] + plane[i + 1] - 2 * plane[i]);
  for (ptrdiff_t i = width; i < count - width; i++)
    plane[i] = horizontal[i]
               + outer_tap * (horizontal[i - width] + horizontal[i + width] - 2 * horizontal[i]);
}

/* Fills small groups of invalid pixels from their neighbors. The weights become a confidence that
 * falls to 0 before a filter's support reaches a large invalid region. A uniformly translucent
 * window gets full confidence. */
static void
fill_invalid_pixels (const MrWindow *window)
{
  const int count = window->rect.width * window->rect.height;
  float *values = window->values, *weights = window->weights, max_weight = 1e-20f;
  g_auto (MrWindow) neighborhood = mr_window_new (window->rect);

  for (int i = 0; i < count; i++)
    {
      neighborhood.values[i] = values[i] * weights[i];
      neighborhood.weights[i] = weights[i];
      max_weight = MAX (max_weight, weights[i]);
    }
  blur_plane (neighborhood.values, window->rect, 0.25f);
  blur_plane (neighborhood.weights, window->rect, 0.25f);
  for (int i = 0; i < count; i++)
    {
      values[i] += (1 - weights[i] / max_weight)
                   * (neighborhood.values[i] / (neighborhood.weights[i] + 1e-20f) - values[i]);
      weights[i] = MIN (neighborhood.weights[i] * (3 / max_weight), 1.5f) - 0.5f;
    }
  blur_plane (weights, window->rect, 1.0f / 3);
  blur_plane (weights, window->rect, 1.0f / 3);
  for (int i = 0; i < count; i++)
    weights[i] = MAX (weights[i] * 20 - 19, 0);
}

/* Reads `rect` of the frame on `pad`; the caller clears the window. Cached levels are smoothed,
 * which widens the range from which a patch converges. */
static MrWindow
read_window (const MrPatchContext *context, MrPad pad, MrRect rect)
{
  const MrWindow window = mr_align_frames_read_window (context->frames, pad, context->level, rect,
                                                       context->histogram_match);
  int has_invalid_pixels = 0;

  for (int i = 0; i < rect.width * rect.height; i++)
    has_invalid_pixels |= window.weights[i] < 0.999f;
  if (has_invalid_pixels)
    fill_invalid_pixels (&window);
  if (is_smoothed_level (context))
    blur_plane (window.values, rect, 0.25f);
  return window;
}

/* Returns the four weights of the cubic B-spline at the fractional position `t`. */
static inline Float4
get_spline_weights (float t)
{
  return (Float4){ 1, 4, 1, 0 } / 6
         + t
               * ((Float4){ -3, 0, 3, 0 } / 6
                  + t * ((Float4){ 3, -6, 3, 0 } / 6 + t * ((Float4){ -1, 3, -3, 1 } / 6)));
}

/* Fills `size` × `size` pixels of `values` and `weights` by sampling `window` at the positions that
 * `affine` gives, relative to the window's origin. The window's values are used as B-spline
 * coefficients. */
static void
resample_tile (const MrWindow *window, MrAffineTransform affine, int size, Tile values,
               Tile weights)
{
  const ptrdiff_t width = window->rect.width;
  const float step_x = (float) affine.x_step.x, step_y = (float) affine.x_step.y;

  for (int y = 0; y < size; y++)
    {
      const float first_x = (float) (affine.origin.x + y * affine.y_step.x),
                  first_y = (float) (affine.origin.y + y * affine.y_step.y);

      for (int x = 0; x < size; x++)
        {
          const float u = first_x + step_x * (float) x, v = first_y + step_y * (float) x;
          const int column = (int) u, row = (int) v;
          const float *source = window->values + (row - 1) * width + column - 1;
          const Float4 row_weights = get_spline_weights (v - (float) row);

          values[y][x] = sum_lanes (get_spline_weights (u - (float) column)
                                    * ((row_weights[0] * load_float4 (source)
                                        + row_weights[1] * load_float4 (source + width))
                                       + (row_weights[2] * load_float4 (source + 2 * width)
                                          + row_weights[3] * load_float4 (source + 3 * width))));
          /* The weight is that of the nearest pixel. */
          weights[y][x] = window->weights[((int) (2 * v) - row) * width + (int) (2 * u) - column];
        }
    }
}

/* The terms whose covariances are computed over a patch: each frame's value and gradient. */
enum
{
  REFERENCE,
  REFERENCE_X,
  REFERENCE_Y,
  MOVING,
  MOVING_X,
  MOVING_Y,
  TERM_COUNT
};

typedef struct
{
  double weight;
  double matrix[TERM_COUNT][TERM_COUNT];
} Covariances;

/* Returns the fourth-order central difference at four consecutive pixels, along the axis of
 * `stride`. */
static inline Float4
compute_derivative (const float *source, ptrdiff_t stride)
{
  return (load_float4 (source + stride) - load_float4 (source - stride)) * (8.0f / 12)
         - (load_float4 (source + 2 * stride) - load_float4 (source - 2 * stride)) * (1.0f / 12);
}

static Covariances
compute_covariances (Tile values[2], Tile weights[2], int size)
{
  const int center = GRADIENT_RADIUS + size / 2;
  Float4 products[TERM_COUNT][TERM_COUNT] = { 0 }, sums[TERM_COUNT] = { 0 }, weight = { 0 };
  Covariances result;

  for (int y = GRADIENT_RADIUS; y < GRADIENT_RADIUS + size; y++)
    for (int x = GRADIENT_RADIUS; x < GRADIENT_RADIUS + size; x += 4)
      {
        const Float4 pixel_weights =
            load_float4 (&weights[0][y][x]) * load_float4 (&weights[1][y][x]);
        Float4 terms[TERM_COUNT];

        MR_UNROLL
        for (ptrdiff_t frame = 0; frame < 2; frame++)
          {
            /* Subtracting the center value keeps low contrast from being lost to rounding. */
            terms[3 * frame] = load_float4 (&values[frame][y][x]) - values[frame][center][center];
            terms[3 * frame + 1] = compute_derivative (&values[frame][y][x], 1);
            terms[3 * frame + 2] = compute_derivative (&values[frame][y][x], TILE_STRIDE);
          }
        weight += pixel_weights;
        MR_UNROLL
        for (int i = 0; i < TERM_COUNT; i++)
          {
            sums[i] += pixel_weights * terms[i];
            MR_UNROLL
            for (int k = 0; k <= i; k++)
              products[i][k] += pixel_weights * terms[i] * terms[k];
          }
      }
  result.weight = sum_lanes (weight);
  for (int i = 0; i < TERM_COUNT; i++)
    for (int k = 0; k <= i; k++)
      result.matrix[i][k] = result.matrix[k][i] =
          sum_lanes (products[i][k])
          - (double) sum_lanes (sums[i]) * sum_lanes (sums[k]) / (result.weight + 1e-20);
  return result;
}

typedef struct
{
  MrPoint displacement, damped_displacement; /* the second shrinks where the precision is low */
  MrSymmetricMatrix precision;
  double correlation; /* between the two frames' gradients */
} GaussNewtonStep;

/* Scales both frames to unit variance, and projects out of the gradients the component that a
 * change of gain explains. Returns false if either frame is constant. */
static bool
normalize_contrast (Covariances *covariances)
{
  double scales[2], projections[TERM_COUNT];

  for (ptrdiff_t frame = 0; frame < 2; frame++)
    {
      if (covariances->matrix[3 * frame][3 * frame] < 1e-11 * covariances->weight)
        return false;
      scales[frame] = 1 / sqrt (covariances->matrix[3 * frame][3 * frame]);
    }
  for (int i = 0; i < TERM_COUNT; i++)
    for (int k = 0; k < TERM_COUNT; k++)
      covariances->matrix[i][k] *= scales[i / 3] * scales[k / 3];
  for (int i = 0; i < TERM_COUNT; i++)
    projections[i] = (covariances->matrix[i][REFERENCE] + covariances->matrix[i][MOVING])
                     / sqrt (2 + 2 * fabs (covariances->matrix[REFERENCE][MOVING]));
  for (int i = 0; i < TERM_COUNT; i++)
    for (int k = 0; k < TERM_COUNT; k++)
      covariances->matrix[i][k] -= projections[i] * projections[k];
  return true;
}

/* Returns the symmetrized covariance of the gradients of frames `a` and `b`, each REFERENCE or
 * MOVING. */
static MrSymmetricMatrix
get_gradient_tensor (const Covariances *covariances, int a, int b)
{
  return (MrSymmetricMatrix){
    covariances->matrix[a + 1][b + 1],
    (covariances->matrix[a + 1][b + 2] + covariances->matrix[a + 2][b + 1]) / 2,
    covariances->matrix[a + 2][b + 2]
  };
}

/* Solves Σ g (reference - moving) = 0 for the displacement, where g is the mean of the two frames'
 * gradients. The Hessian is the product of one frame's gradient with the other's, which noise does
 * not bias, so a featureless patch gets no precision. `independent_count` is the effective number
 * of independent samples. */
static GaussNewtonStep
solve_step (const Covariances *c, double independent_count)
{
  const MrSymmetricMatrix reference = get_gradient_tensor (c, REFERENCE, REFERENCE),
                          moving = get_gradient_tensor (c, MOVING, MOVING),
                          cross = get_gradient_tensor (c, REFERENCE, MOVING);
  const double noise = MAX (c->matrix[REFERENCE][REFERENCE] + c->matrix[MOVING][MOVING]
                                - 2 * c->matrix[REFERENCE][MOVING],
                            0)
                       / independent_count;
  const double angle = atan2 (2 * cross.xy, cross.xx - cross.yy) / 2;
  MrPoint axis = { cos (angle), sin (angle) }, right_side;
  GaussNewtonStep step = {
    .correlation = (cross.xx + cross.yy)
                   / sqrt (fabs ((reference.xx + reference.yy) * (moving.xx + moving.yy)) + 1e-12)
  };

  right_side.x = (c->matrix[REFERENCE_X][REFERENCE] + c->matrix[MOVING_X][REFERENCE]
                  - c->matrix[REFERENCE_X][MOVING] - c->matrix[MOVING_X][MOVING])
                 / 2;
  right_side.y = (c->matrix[REFERENCE_Y][REFERENCE] + c->matrix[MOVING_Y][REFERENCE]
                  - c->matrix[REFERENCE_Y][MOVING] - c->matrix[MOVING_Y][MOVING])
                 / 2;
  for (int i = 0; i < 2; i++, axis = (MrPoint){ -axis.y, axis.x })
    {
      const double signal = MAX (mr_evaluate_quadratic_form (cross, axis), 0);
      const double energy = (mr_evaluate_quadratic_form (reference, axis)
                             + mr_evaluate_quadratic_form (moving, axis) + 2 * signal)
                                / 4
                            + 1e-4;
      const double displacement =
          (right_side.x * axis.x + right_side.y * axis.y) / MAX (signal, 0.4 * energy);
      const double precision =
          signal * signal / (noise * energy + MIN_ERROR * MIN_ERROR * signal * signal + 1e-20);
      const double damped = displacement * precision / (precision + 4);

      step.displacement = (MrPoint){ step.displacement.x + displacement * axis.x,
                                     step.displacement.y + displacement * axis.y };
      step.damped_displacement = (MrPoint){ step.damped_displacement.x + damped * axis.x,
                                            step.damped_displacement.y + damped * axis.y };
      step.precision.xx += precision * axis.x * axis.x;
      step.precision.xy += precision * axis.x * axis.y;
      step.precision.yy += precision * axis.y * axis.y;
    }
  return step;
}

/* Returns the rectangle of the moving frame that a tile can read at any allowed displacement. It is
 * empty if the tile's center maps outside the frame, or if `affine` enlarges the tile
 * excessively. */
static MrRect
get_moving_rect (const MrPatchContext *context, MrAffineTransform affine, double tile_radius)
{
  const MrImage *image = context->frames->analysis_context->image;
  const MrPoint center = mr_point_to_level (affine.origin, context->level, 0);
  const double radius_x = (tile_radius + MAX_DISPLACEMENT)
                          * (fabs (affine.x_step.x) + fabs (affine.y_step.x)),
               radius_y = (tile_radius + MAX_DISPLACEMENT)
                          * (fabs (affine.x_step.y) + fabs (affine.y_step.y));

  if (!(center.x > 0 && center.x < image->width && center.y > 0 && center.y < image->height
        && radius_x + radius_y < 8 * tile_radius))
    return (MrRect){ 0 };
  return mr_rect_grow (mr_rect_from_edges ((int) floor (affine.origin.x - radius_x),
                                           (int) floor (affine.origin.y - radius_y),
                                           (int) floor (affine.origin.x + radius_x) + 1,
                                           (int) floor (affine.origin.y + radius_y) + 1),
                       SPLINE_RADIUS + 1);
}

/* Evaluates the reference's B-spline at the pixel centers of `tile`. */
static void
read_reference_tile (const MrPatchContext *context, MrRect tile, Tile values, Tile weights)
{
  g_auto (MrWindow) window = read_window (context, MR_REFERENCE, mr_rect_grow (tile, 2));

  blur_plane (window.values, window.rect, 1.0f / 6);
  for (int y = 0; y < tile.height; y++)
    {
      const ptrdiff_t first = mr_window_get_index (&window, tile.x, tile.y + y);

      memcpy (values[y], window.values + first, tile.width * sizeof (float));
      memcpy (weights[y], window.weights + first, tile.width * sizeof (float));
    }
}

MrPatchMatch
mr_patch_register (const MrPatchContext *context, MrRect patch)
{
  const MrRect tile = mr_rect_grow (patch, GRADIENT_RADIUS);
  const MrAffineTransform affine =
      mr_homography_linearize (&context->transform, context->level, mr_rect_get_center (patch));
  const double tile_radius = (tile.width - 1) / 2.0,
               pixel_area = (double) (1 << context->level) * (1 << context->level);
  const MrRect rect = get_moving_rect (context, affine, tile_radius);
  MrPatchMatch match = { .from =
                             mr_point_to_level (mr_rect_get_center (patch), context->level, 0) };
  MrPoint displacement = { 0, 0 };
  Tile values[2], weights[2];

  if (mr_rect_is_empty (rect))
    return match;
  g_auto (MrWindow) moving = read_window (context, MR_MOVING, rect);

  read_reference_tile (context, tile, values[0], weights[0]);
  for (int i = 0;
       i < MAX_ITERATIONS && MAX (fabs (displacement.x), fabs (displacement.y)) <= MAX_DISPLACEMENT;
       i++)
    {
      const MrPoint first =
          mr_affine_apply (affine, displacement.x - tile_radius, displacement.y - tile_radius);

      resample_tile (&moving,
                     (MrAffineTransform){
                         { first.x - rect.x, first.y - rect.y }, affine.x_step, affine.y_step },
                     tile.width, values[1], weights[1]);
      Covariances covariances = compute_covariances (values, weights, patch.width);

      if (covariances.weight < 0.25 * patch.width * patch.height)
        break;
      match.status = MR_PATCH_UNMATCHED;
      if (!normalize_contrast (&covariances))
        break;
      /* Smoothing correlates the noise, so there are fewer independent samples than pixels. */
      const double independent_count = covariances.weight / (is_smoothed_level (context) ? 7 : 3);
      const GaussNewtonStep step = solve_step (&covariances, independent_count);

      if (mr_point_get_distance (step.damped_displacement, (MrPoint){ 0, 0 }) > LINEAR_RANGE)
        {
          displacement = (MrPoint){ displacement.x + step.damped_displacement.x,
                                    displacement.y + step.damped_displacement.y };
          continue;
        }
      /* For noise alone, this statistic has a standard deviation of about 1. */
      if (step.correlation * sqrt (independent_count) > 3)
        match.status = MR_PATCH_MATCHED;
      match.to = mr_point_to_level (mr_affine_apply (affine, displacement.x + step.displacement.x,
                                                     displacement.y + step.displacement.y),
                                    context->level, 0);
      /* Convert the precision from the reference's axes to the moving frame's. */
      const MrPoint x_row = { affine.x_step.x, affine.y_step.x },
                    y_row = { affine.x_step.y, affine.y_step.y };
      const double xx = mr_evaluate_quadratic_form (step.precision, x_row),
                   yy = mr_evaluate_quadratic_form (step.precision, y_row),
                   diagonal = mr_evaluate_quadratic_form (
                       step.precision, (MrPoint){ x_row.x + y_row.x, x_row.y + y_row.y });

      match.precision = (MrSymmetricMatrix){ xx / pixel_area, (diagonal - xx - yy) / 2 / pixel_area,
                                             yy / pixel_area };
      break;
    }
  return match;
}
