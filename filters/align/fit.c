/* In coordinates that are centered on the area, scaled to ±1 and rotated back by the known angle, a
 * match p → q is linear in eight small parameters:
 *
 *   q - p = translation + rotation (-p.y, p.x) + scale p + shear (p) - (perspective · p) q
 *
 * Each model uses a prefix of these parameters, so one Cholesky factorization solves and compares
 * all models. */
#include "filters/align/fit.h"

#include "core/quantile.h"

#define MAX_PARAMETERS 8
#define MIN_TRIAL_COUNT 16
#define MAX_TRIAL_COUNT 160
#define MAX_SCORED_MATCHES 48
#define REWEIGHTING_COUNT 4

/* These describe the χ² distribution with two degrees of freedom. */
#define SCALE_QUANTILE 0.3f
#define CHI_SQUARED_AT_QUANTILE 0.71
#define NOISE_ONLY_COST 1.2 /* twice its mean Cauchy loss */
#define OUTLIER_CHI_SQUARED 25.0

/* Indexed by MrAlignModel. */
static const int parameter_counts[] = { 2, 3, 4, 6, 8 };

typedef struct
{
  MrPoint center;
  double radius, angle, cosine, sine;
  /* factorize_equations replaces these with the Cholesky factor L and with L⁻¹ · vector. */
  double matrix[MAX_PARAMETERS][MAX_PARAMETERS], vector[MAX_PARAMETERS];
} NormalEquations;

static NormalEquations
create_equations (MrRect area, double angle)
{
  return (NormalEquations){ .center = mr_rect_get_center (area),
                            .radius = MAX (area.width, area.height) / 2.0,
                            .angle = angle,
                            .cosine = cos (angle),
                            .sine = sin (angle) };
}

static double
get_rotation_angle (const MrHomography *transform)
{
  return atan2 (transform->h[3] - transform->h[1], transform->h[0] + transform->h[4]);
}

/* Stores in `dx` and `dy` the derivatives of the mapped position of `from` with respect to each
 * parameter. Returns the residual to `to` when all parameters are 0. Both are in pixels of the
 * moving frame. */
static MrPoint
compute_jacobian (const NormalEquations *equations, MrPoint from, MrPoint to,
                  double dx[MAX_PARAMETERS], double dy[MAX_PARAMETERS])
{
  const double c = equations->cosine, s = equations->sine, r = equations->radius;
  const MrPoint p = { from.x - equations->center.x, from.y - equations->center.y },
                q = { to.x - equations->center.x, to.y - equations->center.y };
  const MrPoint unrotated[] = { { r, 0 }, { 0, r }, { -p.y, p.x }, p, { p.x, -p.y }, { p.y, p.x } };

  for (int i = 0; i < 6; i++)
    {
      dx[i] = c * unrotated[i].x - s * unrotated[i].y;
      dy[i] = s * unrotated[i].x + c * unrotated[i].y;
    }
  dx[6] = -p.x / r * q.x;
  dy[6] = -p.x / r * q.y;
  dx[7] = -p.y / r * q.x;
  dy[7] = -p.y / r * q.y;
  return (MrPoint){ q.x - dx[3], q.y - dy[3] };
}

static void
add_match (NormalEquations *equations, const MrPatchMatch *match, double weight)
{
  const MrSymmetricMatrix precision = match->precision;
  double dx[MAX_PARAMETERS], dy[MAX_PARAMETERS];
  const MrPoint residual = compute_jacobian (equations, match->from, match->to, dx, dy);

  for (int i = 0; i < MAX_PARAMETERS; i++)
    {
      const double x = weight * (precision.xx * dx[i] + precision.xy * dy[i]),
                   y = weight * (precision.xy * dx[i] + precision.yy * dy[i]);

      equations->vector[i] += x * residual.x + y * residual.y;
      for (int k = 0; k < MAX_PARAMETERS; k++)
        equations->matrix[i][k] += x * dx[k] + y * dy[k];
    }
}

/* Replaces `vector` with L⁻¹ · vector, where L is the Cholesky factor in `equations`. */
static void
substitute_forward (const NormalEquations *equations, double vector[MAX_PARAMETERS])
{
  for (int i = 0; i < MAX_PARAMETERS; i++)
    {
      for (int k = 0; k < i; k++)
        vector[i] -= equations->matrix[i][k] * vector[k];
      vector[i] /= equations->matrix[i][i];
    }
}

/* Computes the Cholesky factorization in place. A weak prior keeps a parameter at 0 if the matches
 * do not constrain it, as for a shift along stripes. */
static void
factorize_equations (NormalEquations *equations)
{
  for (int i = 0; i < MAX_PARAMETERS; i++)
    for (int k = 0; k <= i; k++)
      {
        double remainder = equations->matrix[i][k] * (i == k ? 1 + 1e-12 : 1)
                           + (i != k  ? 0
                              : i < 2 ? 1
                                      : 400);

        for (int j = 0; j < k; j++)
          remainder -= equations->matrix[i][j] * equations->matrix[k][j];
        equations->matrix[i][k] =
            i == k ? sqrt (MAX (remainder, 1e-6)) : remainder / equations->matrix[k][k];
      }
  substitute_forward (equations, equations->vector);
}

/* Solves the factorized `equations` for the parameters of `model`, by back substitution. */
static MrHomography
solve_equations (const NormalEquations *equations, MrAlignModel model)
{
  const double radius = equations->radius;
  const MrPoint origin = { 0, 0 };
  double parameters[MAX_PARAMETERS] = { 0 };

  for (int i = parameter_counts[model] - 1; i >= 0; i--)
    {
      parameters[i] = equations->vector[i];
      for (int k = i + 1; k < MAX_PARAMETERS; k++)
        parameters[i] -= equations->matrix[k][i] * parameters[k];
      parameters[i] /= equations->matrix[i][i];
    }
  const MrHomography correction =
      model == MR_ALIGN_RIGID
          ? mr_homography_from_rigid (parameters[2], origin,
                                      (MrPoint){ parameters[0] * radius, parameters[1] * radius })
          : (MrHomography){ { 1 + parameters[3] + parameters[4], parameters[5] - parameters[2],
                              parameters[0] * radius, parameters[5] + parameters[2],
                              1 + parameters[3] - parameters[4], parameters[1] * radius,
                              parameters[6] / radius, parameters[7] / radius, 1 } };

  return mr_homography_compose (
      mr_homography_compose (mr_homography_from_rigid (0, equations->center, origin), correction),
      mr_homography_from_rigid (equations->angle, origin, equations->center));
}

/* Returns the model that fits best after a penalty for each parameter, so that parameters are added
 * only if they lower χ² significantly. `variance` is the scale of χ². */
static MrAlignModel
choose_model (const NormalEquations *equations, double variance, int match_count)
{
  const double rotation = equations->vector[2] + equations->angle * equations->matrix[2][2];
  MrAlignModel best = MR_ALIGN_TRANSLATION;
  double gain = 0, best_gain = 0;

  for (MrAlignModel model = MR_ALIGN_RIGID;
       model <= MR_ALIGN_HOMOGRAPHY && parameter_counts[model] <= match_count; model++)
    {
      for (int i = parameter_counts[model - 1]; i < parameter_counts[model]; i++)
        gain +=
            (i == 2 ? rotation * rotation : equations->vector[i] * equations->vector[i]) / variance
            - 4;
      gain -= 3;
      if (gain > best_gain)
        {
          best = model;
          best_gain = gain;
        }
    }
  return best;
}

/* Returns the standard error of the position at the corners of `area`, in pixels. It includes all
 * eight parameters, since those that the model omits are only known to be small. */
static double
estimate_corner_error (const NormalEquations *equations, const MrHomography *transform, MrRect area)
{
  double variance = 0;

  for (int corner = 0; corner < 4; corner++)
    {
      const MrPoint p = mr_rect_get_corner (area, corner);
      double dx[MAX_PARAMETERS], dy[MAX_PARAMETERS];

      compute_jacobian (equations, p, mr_homography_apply (transform, p), dx, dy);
      substitute_forward (equations, dx);
      substitute_forward (equations, dy);
      for (int i = 0; i < MAX_PARAMETERS; i++)
        variance += (dx[i] * dx[i] + dy[i] * dy[i]) / 4;
    }
  return sqrt (variance);
}

static const MrPatchMatch *
get_match (const GArray *matches, guint index)
{
  return &g_array_index (matches, MrPatchMatch, index);
}

/* Returns the squared Mahalanobis distance between `match` and the prediction of `transform`. */
static double
compute_chi_squared (const MrPatchMatch *match, const MrHomography *transform)
{
  const MrPoint expected = mr_homography_apply (transform, match->from);

  return mr_evaluate_quadratic_form (
      match->precision, (MrPoint){ match->to.x - expected.x, match->to.y - expected.y });
}

/* Returns the weighted mean Cauchy loss of `transform` over a subset of `matches`. This loss needs
 * no scale estimate, and prefers a close fit to the majority over a compromise among all. Moving
 * objects are usually near the center, so the weight increases toward the edges of `area`. */
static double
compute_robust_cost (const GArray *matches, MrRect area, const MrHomography *transform)
{
  const guint scored_count = MIN (matches->len, MAX_SCORED_MATCHES);
  const MrPoint center = mr_rect_get_center (area);
  double sum = 0, weight_sum = 0;

  for (guint i = 0; i < scored_count; i++)
    {
      const MrPatchMatch *match = get_match (matches, i * matches->len / scored_count);
      const double x = (match->from.x - center.x) / area.width,
                   y = (match->from.y - center.y) / area.height;

      const double weight = 0.05 + x * x + y * y;

      weight_sum += weight;
      sum += weight * logf ((float) (1 + MIN (compute_chi_squared (match, transform) / 2, 1e3)));
    }
  return sum / weight_sum;
}

/* Returns the transform with the lowest robust cost, among `initial_estimate` and fits to random
 * subsets of `matches` (RANSAC). */
static MrHomography
find_consensus (const GArray *matches, MrRect area, const MrHomography *initial_estimate)
{
  const NormalEquations empty = create_equations (area, get_rotation_angle (initial_estimate));
  MrHomography best = *initial_estimate;
  double best_cost = compute_robust_cost (matches, area, initial_estimate);
  guint32 random_state = 1; /* seeding a GRand would take longer than this function */

  for (int trial = 0; trial < (best_cost < NOISE_ONLY_COST ? MIN_TRIAL_COUNT : MAX_TRIAL_COUNT);
       trial++)
    {
      const MrAlignModel model =
          trial % 2 && matches->len >= 16 ? MR_ALIGN_HOMOGRAPHY : MR_ALIGN_SIMILARITY;
      NormalEquations equations = empty;

      for (int i = 0; i < parameter_counts[model] * 3 / 4; i++)
        {
          random_state = random_state * 1664525 + 1013904223;
          add_match (&equations,
                     get_match (matches, (guint) ((guint64) random_state * matches->len >> 32)), 1);
        }
      factorize_equations (&equations);
      const MrHomography transform = solve_equations (&equations, model);
      const double cost = compute_robust_cost (matches, area, &transform);

      if (cost < best_cost)
        {
          best = transform;
          best_cost = cost;
        }
    }
  return best;
}

/* Stores Tukey's biweight of each match in `weights`. Returns the estimated variance by which the
 * χ² values were divided. */
static double
compute_tukey_weights (const GArray *matches, const MrHomography *transform, float *weights)
{
  g_autofree float *chi_squared = g_new (float, matches->len);

  for (guint i = 0; i < matches->len; i++)
    weights[i] = chi_squared[i] =
        (float) MIN (compute_chi_squared (get_match (matches, i), transform), 1e20);
  const double quantile = mr_select_quantile (chi_squared, (int) matches->len, SCALE_QUANTILE);
  const double variance = MAX (quantile / CHI_SQUARED_AT_QUANTILE, 1);

  for (guint i = 0; i < matches->len; i++)
    {
      const double root_weight = MAX (1 - weights[i] / (OUTLIER_CHI_SQUARED * variance), 0);

      weights[i] = (float) (root_weight * root_weight);
    }
  return variance;
}

/* Returns the factorized normal equations of the weighted `matches`, linearized at the rotation
 * `angle`. */
static NormalEquations
build_weighted_equations (const GArray *matches, const float *weights, MrRect area, double angle)
{
  NormalEquations equations = create_equations (area, angle);

  for (guint i = 0; i < matches->len; i++)
    if (weights[i] > 0)
      add_match (&equations, get_match (matches, i), weights[i]);
  factorize_equations (&equations);
  return equations;
}

gboolean
mr_fit_transform (GArray *matches, MrRect area, const MrHomography *initial_estimate, MrFit *fit)
{
  g_autofree float *weights = g_new (float, matches->len);
  guint inlier_count = 0;

  if (matches->len < 3)
    return FALSE;
  fit->transform = find_consensus (matches, area, initial_estimate);
  for (int iteration = 1; iteration <= REWEIGHTING_COUNT; iteration++)
    {
      const double variance = compute_tukey_weights (matches, &fit->transform, weights);
      NormalEquations equations =
          build_weighted_equations (matches, weights, area, get_rotation_angle (&fit->transform));

      fit->model = choose_model (&equations, variance, (int) matches->len);
      if (fit->model == MR_ALIGN_TRANSLATION && equations.angle != 0)
        equations = build_weighted_equations (matches, weights, area, 0);
      fit->transform = solve_equations (&equations, fit->model);
      fit->residual_scale = sqrt (variance);
      if (iteration == REWEIGHTING_COUNT)
        fit->error =
            fit->residual_scale * estimate_corner_error (&equations, &fit->transform, area);
    }
  for (guint i = 0; i < matches->len; i++)
    if (weights[i] > 0)
      g_array_index (matches, MrPatchMatch, inlier_count++) = *get_match (matches, i);
  g_array_set_size (matches, inlier_count);
  return TRUE;
}

MrHomography
mr_fit_restricted_model (const GArray *matches, MrRect area, const MrHomography *transform,
                         MrAlignModel model)
{
  NormalEquations equations =
      create_equations (area, model == MR_ALIGN_TRANSLATION ? 0 : get_rotation_angle (transform));

  for (guint i = 0; i < matches->len; i++)
    {
      const MrPoint from = get_match (matches, i)->from;

      add_match (&equations,
                 &(MrPatchMatch){
                     MR_PATCH_MATCHED, from, mr_homography_apply (transform, from), { 1, 0, 1 } },
                 1e4);
    }
  factorize_equations (&equations);
  return solve_equations (&equations, model);
}
