/* The global shift is the shift at which smoothed blocks of the two frames differ least. Only
 * integer shifts are evaluated, because they all leave the same noise variance, and a paraboloid
 * fit around the best one gives the subpixel offset. The cost sums the logarithms of the blocks'
 * match errors, so independently moving objects have little influence. */
#include "filters/stack-denoise/global-shift.h"

#include <math.h>

/* Noise alone lowers the cost by less than this. */
#define MIN_COST_REDUCTION 0.5f
/* A subpixel offset below this many pixels is rounded to 0, since it does not justify
 * interpolation. */
#define MIN_SUBPIXEL_OFFSET 0.03f

/* Returns the matching cost of the shift (dx, dy). Unrelated blocks have a match error of about
 * twice their contrast. A much larger error is caused by an outlier in one frame, and is clamped so
 * that shifting the outlier out of the window does not count as a match. */
static float
compute_cost (const MrFramePair *pair, int dx, int dy)
{
  float sum = 0;

  for (int i = 0; i < pair->block_count; i++)
    {
      MrBlockPair *block = &pair->blocks[i];

      if (block->has_detail)
        sum += logf (fminf (mr_block_pair_get_match_error (block, dx, dy), 8 * block->contrast)
                     + pair->noise_variance / 4);
    }
  return sum;
}

/* Finds a local minimum of the cost by greedy descent from a shift of zero. The search stays one
 * pixel inside MR_MAX_MATCH_SHIFT, because the paraboloid fit needs the surrounding costs. */
static void
find_integer_shift (const MrFramePair *pair, int *dx, int *dy)
{
  float min_cost = compute_cost (pair, 0, 0), previous_cost;

  *dx = *dy = 0;
  do
    {
      const int x0 = *dx, y0 = *dy;

      previous_cost = min_cost;
      for (int y = MAX (y0 - 1, 1 - MR_MAX_MATCH_SHIFT); y <= MIN (y0 + 1, MR_MAX_MATCH_SHIFT - 1);
           y++)
        for (int x = MAX (x0 - 1, 1 - MR_MAX_MATCH_SHIFT);
             x <= MIN (x0 + 1, MR_MAX_MATCH_SHIFT - 1); x++)
          {
            const float candidate_cost = compute_cost (pair, x, y);

            if (candidate_cost < min_cost)
              {
                min_cost = candidate_cost;
                *dx = x;
                *dy = y;
              }
          }
    }
  while (min_cost < previous_cost);
}

static bool
is_block_match (const MrFramePair *pair, MrBlockPair *block, int dx, int dy)
{
  const float contrast = mr_block_pair_compute_contrast (block, MR_FRAME_PREVIOUS, 0, 0)
                         + mr_block_pair_compute_contrast (block, MR_FRAME_CURRENT, dx, dy);

  return mr_block_pair_get_match_error (block, dx, dy)
         < 1.5f * pair->noise_variance + 0.15f * contrast;
}

/* Returns whether the match errors around (dx, dy) are strongly asymmetric. A true match has
 * similar errors on opposite sides. Asymmetry means that a bright feature lies just outside the
 * window, and that this block would outweigh all others. */
static bool
is_error_asymmetric (const MrFramePair *pair, MrBlockPair *block, int dx, int dy)
{
  const float center_error = mr_block_pair_get_match_error (block, dx, dy) + pair->noise_variance;

  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++)
      if (mr_block_pair_get_match_error (block, dx + x, dy + y)
          > 4 * mr_block_pair_get_match_error (block, dx - x, dy - y) + 16 * center_error)
        return true;
  return false;
}

/* Fits a paraboloid to 3×3 `costs`, and writes the position of its minimum to `offset`. Returns how
 * far that minimum is below the central cost. It uses doubles, because the squares of noiseless
 * frames' costs can overflow a float. */
static double
fit_subpixel_offset (double costs[3][3], MrShift *offset)
{
  const double gx = (costs[1][2] - costs[1][0]) / 2, gy = (costs[2][1] - costs[0][1]) / 2;
  const double xx = costs[1][2] + costs[1][0] - 2 * costs[1][1],
               yy = costs[2][1] + costs[0][1] - 2 * costs[1][1],
               xy = (costs[2][2] - costs[2][0] - costs[0][2] + costs[0][0]) / 4;
  /* The damping regularizes the fit for stripes, which do not constrain a shift along them. */
  const double damping = 0.002 * (xx + yy);
  const double determinant = (xx + damping) * (yy + damping) - xy * xy;

  *offset = (MrShift){ 0, 0 };
  if (xx + yy > 0 && determinant > 0)
    *offset =
        (MrShift){ (float) fmin (fmax ((xy * gy - (yy + damping) * gx) / determinant, -0.75), 0.75),
                   (float) fmin (fmax ((xy * gx - (xx + damping) * gy) / determinant, -0.75),
                                 0.75) };
  return -(gx * offset->x + gy * offset->y) / 2;
}

MrShift
mr_estimate_global_shift (const MrFramePair *pair)
{
  double costs[3][3] = { { 0 } };
  int dx, dy, detailed_count = 0, match_count = 0;
  MrShift offset;

  find_integer_shift (pair, &dx, &dy);
  for (int i = 0; i < pair->block_count; i++)
    {
      MrBlockPair *block = &pair->blocks[i];

      detailed_count += block->has_detail;
      if (!block->has_detail || !is_block_match (pair, block, dx, dy))
        continue;
      match_count++;
      if (is_error_asymmetric (pair, block, dx, dy))
        continue;
      for (int j = 0; j < 9; j++)
        costs[j / 3][j % 3] +=
            (double) mr_block_pair_get_match_error (block, dx + j % 3 - 1, dy + j / 3 - 1)
            / (mr_block_pair_get_match_error (block, dx, dy) + pair->noise_variance / 4);
    }

  const double cost_reduction = fit_subpixel_offset (costs, &offset) + compute_cost (pair, 0, 0)
                                - compute_cost (pair, dx, dy);
  if (3 * match_count <= detailed_count || cost_reduction < MIN_COST_REDUCTION)
    return (MrShift){ 0, 0 };
  return (MrShift){ (float) dx + (fabsf (offset.x) < MIN_SUBPIXEL_OFFSET ? 0 : offset.x),
                    (float) dy + (fabsf (offset.y) < MIN_SUBPIXEL_OFFSET ? 0 : offset.y) };
}
