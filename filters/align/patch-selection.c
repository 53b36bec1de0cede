#include "filters/align/patch-selection.h"

/* Returns the central-difference gradient at (`x`, `y`), or 0 if a neighbor is transparent or
 * outside the level. */
static inline MrPoint
get_cached_gradient (const MrWindow *cached, int x, int y)
{
  const ptrdiff_t index = mr_window_get_index (cached, x, y), width = cached->rect.width;
  const float *values = cached->values + index, *weights = cached->weights + index;

  if (x < 1 || y < 1 || x >= cached->rect.width - 1 || y >= cached->rect.height - 1
      || MIN (MIN (weights[-1], weights[1]), MIN (weights[-width], weights[width]))
             <= 0.9f * *weights)
    return (MrPoint){ 0, 0 };
  return (MrPoint){ values[1] - values[-1], values[width] - values[-width] };
}

MrRect
mr_patch_select (const MrPatchContext *context, MrRect cell)
{
  const MrAlignFrames *frames = context->frames;
  const int level =
      CLAMP (context->level + 2, frames->first_cached_level, frames->last_cached_level);
  const int level_difference = level - context->level,
            coarse_patch_size = context->patch_size >> level_difference;
  MrRect best = { cell.x + (cell.width - context->patch_size) / 2,
                  cell.y + (cell.height - context->patch_size) / 2, context->patch_size,
                  context->patch_size };
  const MrRect coarse = mr_rect_from_edges (
      mr_ceil_div (cell.x, 1 << level_difference), mr_ceil_div (cell.y, 1 << level_difference),
      (cell.x + cell.width) >> level_difference, (cell.y + cell.height) >> level_difference);

  if (MIN (coarse.width, coarse.height) < coarse_patch_size
      || MAX (coarse.width, coarse.height) == coarse_patch_size)
    return best;

  const ptrdiff_t stride = coarse.width + 1;
  const MrAffineTransform affine =
      mr_homography_linearize (&context->transform, level, (MrPoint){ coarse.x, coarse.y });
  g_autofree double *summed_area_table = g_new0 (double, stride *(coarse.height + 1));
  double best_correlation = 0;

  for (int y = 0; y < coarse.height; y++)
    for (int x = 0; x < coarse.width; x++)
      {
        const MrPoint position = mr_affine_apply (affine, x, y);
        const MrPoint a = get_cached_gradient (&frames->cached_levels[MR_REFERENCE][level],
                                               coarse.x + x, coarse.y + y),
                      b = get_cached_gradient (&frames->cached_levels[MR_MOVING][level],
                                               (int) (position.x + 0.5), (int) (position.y + 0.5));
        double *sum = summed_area_table + (y + 1) * stride + x + 1;

        /* The summed-area table gives the sum over any patch from its four corners. */
        *sum = sum[-1] + sum[-stride] - sum[-stride - 1]
               + (a.x * affine.x_step.x + a.y * affine.y_step.x) * b.x
               + (a.x * affine.x_step.y + a.y * affine.y_step.y) * b.y;
        if (x + 1 < coarse_patch_size || y + 1 < coarse_patch_size)
          continue;
        const double correlation = *sum - sum[-coarse_patch_size] - sum[-coarse_patch_size * stride]
                                   + sum[-coarse_patch_size * (stride + 1)];

        if (correlation > best_correlation)
          {
            best_correlation = correlation;
            best.x = (coarse.x + x + 1 - coarse_patch_size) << level_difference;
            best.y = (coarse.y + y + 1 - coarse_patch_size) << level_difference;
          }
      }
  return best;
}
