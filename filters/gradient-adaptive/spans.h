/* The gradient-adaptive filter's kernels, which work on planes of gray or of R, G and B.
 *
 * An orientation is the vector (gx² - gy², 2 gx gy) of a gradient g, in units of the noise's
 * gradient variance. Its angle is twice the gradient's, so the two sides of a line add up while
 * noise cancels. */
#pragma once

#include "filters/common/component-spans.h"
#include "filters/gradient-adaptive/params.h"

/* Orientations saturate at this length, so that a strong edge does not steer distant pixels. */
#define MR_MAX_ORIENTATION_LENGTH 64.0f

/* The rate at which the kernel narrows once an orientation exceeds the threshold, and the limit of
 * its narrowness. */
#define MR_NARROWING_RATE 4.0f
#define MR_MAX_NARROWNESS 2.5f

/* Writes a level minus the expansion of the next coarser one. */
MR_SPAN_KERNEL (adaptive_band)
{
  MR_NO_UNROLL
  for (int c = 0; c < call->writes[0].channels; c++)
    {
      MrRow level_row, expanded;
      MrFloatVector band[MR_SPAN_VECTOR_COUNT];

      mr_span_load_row (span, &call->reads[MR_ADAPTIVE_BAND_READ_LEVEL], c, 0, 0, 0, &level_row);
      mr_span_expand (span, &call->reads[MR_ADAPTIVE_BAND_READ_COARSER], c, &expanded);
      MR_FOR_EACH (i, span.count)
        band[i] = mr_row_get (&level_row, i, 0) - mr_row_get (&expanded, i, 0);
      mr_span_store (span, &call->writes[0], c, band);
    }
}

MR_INLINE MrFloatVector
mr_evaluate_variance_curve (const MrVarianceCurve *curve, MrFloatVector brightness)
{
  MrFloatVector variance = mr_splat (curve->first_variance);

  MR_UNROLL
  for (int s = 0; s < MR_CURVE_KNOT_COUNT - 1; s++)
    variance += curve->segments[s].slope
                * mr_clamp (brightness - curve->segments[s].start, 0.0f, curve->segments[s].length);
  return mr_max (variance, mr_splat (curve->min_variance));
}

/* Sums over the channels of each pixel's value, and of the products of the two diagonal differences
 * in the four 2×2 blocks that contain the pixel. */
typedef struct
{
  MrFloatVector brightness[MR_SPAN_VECTOR_COUNT], falling[MR_SPAN_VECTOR_COUNT],
      rising[MR_SPAN_VECTOR_COUNT], cross_product[MR_SPAN_VECTOR_COUNT];
} MrDiagonalSums;

MR_INLINE void
mr_add_diagonals (MrSpan span, const MrView *level, int channel, MrDiagonalSums *sums)
{
  MrRow rows[3];

  mr_span_load_rows (span, level, channel, 0, -1, 3, 1, rows);
  MR_FOR_EACH (i, span.count)
    {
      sums->brightness[i] += mr_row_get (&rows[1], i, 0);
      MR_UNROLL
      for (int block = 0; block < 4; block++)
        {
          const MrRow *upper = &rows[block / 2], *lower = upper + 1;
          const int right = block % 2, left = right - 1;
          const MrFloatVector falling = mr_row_get (lower, i, right) - mr_row_get (upper, i, left);
          const MrFloatVector rising = mr_row_get (upper, i, right) - mr_row_get (lower, i, left);

          sums->falling[i] += falling * falling;
          sums->rising[i] += rising * rising;
          sums->cross_product[i] += falling * rising;
        }
    }
}

/* Reads a level. Writes its orientations, and the inverse of the image's noise variance summed over
 * the channels. */
MR_SPAN_KERNEL (adaptive_orient)
{
  const MrOrientParams *params = MR_GET_PARAMS (MrOrientParams, call);
  const float colors = (float) call->reads[0].channels;
  MrFloatVector orientation[2][MR_SPAN_VECTOR_COUNT], inverse_variance[MR_SPAN_VECTOR_COUNT];
  MrDiagonalSums sums;

  MR_FOR_EACH (i, span.count)
    sums.brightness[i] = sums.falling[i] = sums.rising[i] = sums.cross_product[i] = mr_splat (0.0f);
  MR_NO_UNROLL
  for (int c = 0; c < call->reads[0].channels; c++)
    mr_add_diagonals (span, &call->reads[0], c, &sums);
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector variance =
          colors
          * mr_evaluate_variance_curve (&params->curve, sums.brightness[i] * (1.0f / colors));
      /* The diagonal differences are gx + gy and gx - gy, summed over four blocks. */
      const MrFloatVector scale =
          mr_divide (mr_splat (1.0f),
                     8.0f * params->gradient_variance * variance
                         + (sums.falling[i] + sums.rising[i]) * (1.0f / MR_MAX_ORIENTATION_LENGTH));

      orientation[0][i] = 2.0f * sums.cross_product[i] * scale;
      orientation[1][i] = (sums.falling[i] - sums.rising[i]) * scale;
      inverse_variance[i] = mr_divide (mr_splat (1.0f), variance);
    }
  mr_span_store (span, &call->writes[MR_ORIENT_WRITE_ORIENTATION], 0, orientation[0]);
  mr_span_store (span, &call->writes[MR_ORIENT_WRITE_ORIENTATION], 1, orientation[1]);
  mr_span_store (span, &call->writes[MR_ORIENT_WRITE_INVERSE_VARIANCE], 0, inverse_variance);
}

/* A pair of opposite taps has the weight (1 - cost)². The cost is a quadratic form (xx, xy, yy) of
 * the tap's offset, which increases across the edge, plus curvature_scale times the squared
 * curvature. The curvature is the second difference of the two taps and the center. */
typedef struct
{
  MrFloatVector xx[MR_SPAN_VECTOR_COUNT], xy[MR_SPAN_VECTOR_COUNT], yy[MR_SPAN_VECTOR_COUNT],
      curvature_scale[MR_SPAN_VECTOR_COUNT];
  MrFloatVector center[3][MR_SPAN_VECTOR_COUNT];
  MrFloatVector weights[MR_SPAN_VECTOR_COUNT]; /* the sum over the pairs added so far */
} MrSteering;

/* Computes the quadratic form and curvature_scale of `steering` from the coarser level's planes. */
MR_INLINE void
mr_compute_steering (const MrKernelArguments *call, MrSpan span, MrSteering *steering)
{
  const MrSteerParams *params = MR_GET_PARAMS (MrSteerParams, call);
  MrRow cosines, sines, inverse_variance;

  mr_span_expand (span, &call->reads[MR_STEER_READ_ORIENTATION], 0, &cosines);
  mr_span_expand (span, &call->reads[MR_STEER_READ_ORIENTATION], 1, &sines);
  mr_span_expand (span, &call->reads[MR_STEER_READ_INVERSE_VARIANCE], 0, &inverse_variance);
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector cosine = mr_row_get (&cosines, i, 0), sine = mr_row_get (&sines, i, 0);
      const MrFloatVector length = mr_sqrt (cosine * cosine + sine * sine + 1e-12f);
      const MrFloatVector excess = mr_max (length - params->threshold, mr_splat (0.0f));
      const MrFloatVector half_scale =
          mr_divide (0.5f * MR_MAX_NARROWNESS * excess,
                     (MR_MAX_NARROWNESS / MR_NARROWING_RATE + excess) * length);

      steering->xx[i] = half_scale * (length + cosine);
      steering->yy[i] = half_scale * (length - cosine);
      steering->xy[i] = half_scale * (sine + sine);
      steering->curvature_scale[i] =
          params->inverse_range_squared * mr_row_get (&inverse_variance, i, 0);
    }
}

/* Adds the weighted curvatures of the tap pairs `dy` rows above and below the center to
 * curvature_sums. If is_first is true, it initializes the sums instead. The spatial kernel is a
 * Gaussian of σ 1.5 on 5×5 pixels, without the corners. */
MR_INLINE void
mr_add_tap_pairs (MrSpan span, const MrView *band, int colors, int dy, bool is_first,
                  MrSteering *steering, MrFloatVector curvature_sums[3][MR_SPAN_VECTOR_COUNT])
{
  const float gaussian[] = { 1.0f, 0.800737403f, 0.411112291f };
  const int radius = dy == MR_STEER_RADIUS ? 1 : MR_STEER_RADIUS;
  MrRow above[3], below[3];

  MR_UNROLL
  for (int c = 0; c < colors; c++)
    {
      mr_span_load_row (span, band, c, 0, dy, radius, &below[c]);
      if (dy > 0)
        mr_span_load_row (span, band, c, 0, -dy, radius, &above[c]);
    }
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector row_weight =
          dy == 0 ? mr_splat (1.0f) : 1.0f - (float) (dy * dy) * steering->yy[i];
      MrFloatVector weights = is_first ? mr_splat (0.0f) : steering->weights[i], sums[3];

      MR_UNROLL
      for (int c = 0; c < colors; c++)
        sums[c] = is_first ? mr_splat (0.0f) : curvature_sums[c][i];
      MR_UNROLL
      for (int dx = dy == 0 ? 1 : -radius; dx <= radius; dx++)
        {
          MrFloatVector curvature[3], squares = mr_splat (0.0f), root_weight = row_weight;

          MR_UNROLL
          for (int c = 0; c < colors; c++)
            {
              curvature[c] = mr_row_get (&below[c], i, dx)
                             + mr_row_get (dy == 0 ? &below[c] : &above[c], i, -dx)
                             - 2.0f * steering->center[c][i];
              squares =
                  c == 0 ? curvature[c] * curvature[c] : squares + curvature[c] * curvature[c];
            }
          if (dx != 0)
            root_weight -= (float) (dx * dx) * steering->xx[i];
          if (dx * dy != 0)
            root_weight -= (float) (dx * dy) * steering->xy[i];
          root_weight = mr_clamp_fraction (root_weight - squares * steering->curvature_scale[i]);

          const MrFloatVector weight =
              gaussian[dx < 0 ? -dx : dx] * gaussian[dy] * root_weight * root_weight;
          weights += weight;
          MR_UNROLL
          for (int c = 0; c < colors; c++)
            sums[c] += weight * curvature[c];
        }
      steering->weights[i] = weights;
      MR_UNROLL
      for (int c = 0; c < colors; c++)
        curvature_sums[c][i] = sums[c];
    }
}

/* Writes to `change` what smoothing adds to the band, plus the expanded change of the coarser level
 * if has_coarser is true. */
MR_INLINE void
mr_smooth_colors (const MrKernelArguments *call, MrSpan span, int colors, bool has_coarser,
                  MrFloatVector change[3][MR_SPAN_VECTOR_COUNT])
{
  const MrView *band = &call->reads[MR_STEER_READ_BAND];
  MrSteering steering;
  MrFloatVector scale[MR_SPAN_VECTOR_COUNT];

  mr_compute_steering (call, span, &steering);
  MR_UNROLL
  for (int c = 0; c < colors; c++)
    mr_span_load (span, band, c, steering.center[c]);
  /* The rows with the most taps come first, while a GPU thread holds no sums in registers. */
  mr_add_tap_pairs (span, band, colors, 1, true, &steering, change);
  mr_add_tap_pairs (span, band, colors, 0, false, &steering, change);
  mr_add_tap_pairs (span, band, colors, 2, false, &steering, change);
  MR_FOR_EACH (i, span.count)
    scale[i] = mr_divide (mr_splat (MR_GET_PARAMS (MrSteerParams, call)->amount),
                          1.0f + 2.0f * steering.weights[i]);
  MR_UNROLL
  for (int c = 0; c < colors; c++)
    {
      MrRow coarser;

      if (has_coarser)
        mr_span_expand (span, &call->reads[MR_STEER_READ_COARSER_CHANGE], c, &coarser);
      MR_FOR_EACH (i, span.count)
        change[c][i] =
            change[c][i] * scale[i] + (has_coarser ? mr_row_get (&coarser, i, 0) : mr_splat (0.0f));
    }
}

MR_INLINE void
mr_smooth_band (const MrKernelArguments *call, MrSpan span, bool has_coarser,
                MrFloatVector change[3][MR_SPAN_VECTOR_COUNT])
{
  if (call->format.colors == 3)
    mr_smooth_colors (call, span, 3, has_coarser, change);
  else
    mr_smooth_colors (call, span, 1, has_coarser, change);
}

/* Reads a band, the next level's two planes from adaptive_orient, and optionally that level's
 * change. Writes that change, expanded, plus the change that smoothing makes to the band. */
MR_SPAN_KERNEL (adaptive_smooth)
{
  MrFloatVector change[3][MR_SPAN_VECTOR_COUNT];

  mr_smooth_band (call, span, call->read_count > MR_STEER_READ_COARSER_CHANGE, change);
  MR_FOR_EACH_COLOR (c, &call->format)
    mr_span_store (span, &call->writes[0], c, change[c]);
}

/* The variant of adaptive_smooth for level 0, which adds the change to the source. */
MR_SPAN_KERNEL (adaptive_finish)
{
  MrFloatVector change[3][MR_SPAN_VECTOR_COUNT];

  mr_smooth_band (call, span, true, change);
  mr_span_write_changed (call, span, MR_STEER_READ_SOURCE, call->format.colors, MR_CHANGE_ADD,
                         change);
}
