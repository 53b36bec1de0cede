/* The sharpener's kernels. The image plane and its blurs hold the components. For a weighted format
 * they are premultiplied by a weight, which is the last channel. */
#pragma once

#include "filters/common/blur-spans.h"
#include "filters/common/component-spans.h"
#ifndef __CUDACC__
#include "filters/common/full-weights.h"
#endif
#include "filters/wavelet-sharpen/params.h"

MR_INLINE void
mr_load_expanded (MrSpan span, const MrView *coarse, int channel, MrFloatVector *values)
{
  MrRow row;

  mr_span_expand (span, coarse, channel, &row);
  MR_FOR_EACH (i, span.count)
    values[i] = mr_row_get (&row, i, 0);
}

/* A blur's radius is at least that of an expansion, so no valid pixel has a weight of 0 here. */
MR_INLINE void
mr_divide_by_weights (MrSpan span, const MrFloatVector *weights, MrFloatVector *values)
{
  MR_FOR_EACH (i, span.count)
    values[i] = mr_divide (values[i], mr_max (weights[i], mr_splat (1e-20f)));
}

MR_INLINE MrFloatVector
mr_compute_band_change (MrBandParams band_params, bool should_denoise, MrFloatVector band)
{
  const MrFloatVector normalized = band * band_params.inverse_threshold,
                      square = normalized * normalized;

  return band
         * (should_denoise
                ? band_params.excess_gain
                      - mr_divide (mr_splat (band_params.noise_gain), 1.0f + square * square)
                : mr_splat (band_params.excess_gain));
}

/* Adds the change of the band `finer` - `coarser` to `change`. Also adds the expansion of the
 * coarser levels' change, if the call has a read at `coarser_read_index`. */
MR_INLINE void
mr_add_reduced_band (const MrKernelArguments *call, MrSpan span, MrBandParams band_params,
                     const MrFloatVector *finer, const MrFloatVector *coarser,
                     int coarser_read_index, int component, MrFloatVector *change)
{
  if (band_params.noise_gain != 0.0f)
    MR_FOR_EACH (i, span.count)
      change[i] += mr_compute_band_change (band_params, true, finer[i] - coarser[i]);
  else
    MR_FOR_EACH (i, span.count)
      change[i] += mr_compute_band_change (band_params, false, finer[i] - coarser[i]);
  if (coarser_read_index < call->read_count)
    {
      MrRow row;

      mr_span_expand (span, &call->reads[coarser_read_index], component, &row);
      MR_FOR_EACH (i, span.count)
        change[i] += mr_row_get (&row, i, 0);
    }
}

/* Writes the summed change of this level's band and of all coarser bands. */
MR_SPAN_KERNEL (sharpen_band)
{
  const MrSharpenParams *params = MR_GET_PARAMS (MrSharpenParams, call);
  const bool is_weighted =
      call->reads[MR_SHARPEN_BAND_READ_BLUR].channels > params->component_count;
  MrFloatVector weights[2][MR_SPAN_VECTOR_COUNT];

  if (is_weighted)
    {
      mr_span_load (span, &call->reads[MR_SHARPEN_BAND_READ_BLUR], params->component_count,
                    weights[0]);
      mr_load_expanded (span, &call->reads[MR_SHARPEN_BAND_READ_COARSER_BLUR],
                        params->component_count, weights[1]);
    }
  MR_NO_UNROLL
  for (int c = 0; c < params->component_count; c++)
    {
      MrFloatVector finer[MR_SPAN_VECTOR_COUNT], coarser[MR_SPAN_VECTOR_COUNT],
          change[MR_SPAN_VECTOR_COUNT];

      mr_span_load (span, &call->reads[MR_SHARPEN_BAND_READ_BLUR], c, finer);
      mr_load_expanded (span, &call->reads[MR_SHARPEN_BAND_READ_COARSER_BLUR], c, coarser);
      if (is_weighted)
        {
          mr_divide_by_weights (span, weights[0], finer);
          mr_divide_by_weights (span, weights[1], coarser);
        }
      MR_FOR_EACH (i, span.count)
        change[i] = mr_splat (0.0f);
      mr_add_reduced_band (call, span, params->bands[0], finer, coarser,
                           MR_SHARPEN_BAND_READ_COARSER_CHANGE, c, change);
      mr_span_store (span, &call->writes[0], c, change);
    }
}

/* One channel of the image and of its first three blurs. Recomputing the first two blurs is cheaper
 * than storing them. */
typedef MrFloatVector MrFineBlurs[1 + MR_FULL_SIZE_BAND_COUNT][MR_SPAN_VECTOR_COUNT];

MR_INLINE void
mr_compute_fine_blurs (const MrKernelArguments *call, MrSpan span, int channel, MrFineBlurs blurs)
{
  const int radius = MR_SECOND_BLUR_RADIUS;
  MrRow rows[2 * MR_SECOND_BLUR_RADIUS + 1];
  MrBlurLine first_line, second_line;

  MR_UNROLL
  for (int first_dy = 0; first_dy <= radius; first_dy += MR_ROW_PAIRS_PER_CHUNK)
    {
      mr_span_load_row_pairs (span, &call->reads[MR_SHARPEN_READ_IMAGE], channel, first_dy, radius,
                              &rows[radius]);
      MR_FOR_EACH (vector_index, mr_count_line_vectors (span, radius))
        {
          mr_sum_columns (span, &rows[radius], first_dy, 1, radius, vector_index, &first_line);
          mr_sum_columns (span, &rows[radius], first_dy, radius, radius, vector_index,
                          &second_line);
        }
    }
  MR_FOR_EACH (i, span.count)
    {
      blurs[0][i] = mr_row_get (&rows[radius], i, 0);
      blurs[1][i] = mr_sum_line (&first_line, 1, radius, i);
      blurs[2][i] = mr_sum_line (&second_line, radius, radius, i);
    }
  if (call->read_count > MR_SHARPEN_READ_COARSER_BLUR)
    mr_load_expanded (span, &call->reads[MR_SHARPEN_READ_COARSER_BLUR], channel, blurs[3]);
}

MR_INLINE void
mr_sum_finest_bands (MrSpan span, const MrBandParams *bands, bool should_denoise, MrFineBlurs blurs,
                     MrFloatVector *change)
{
  MR_FOR_EACH (i, span.count)
    change[i] = mr_compute_band_change (bands[0], should_denoise, blurs[0][i] - blurs[1][i])
                + mr_compute_band_change (bands[1], should_denoise, blurs[1][i] - blurs[2][i]);
}

/* Rolls off the part of `change` that takes a pixel out of the range of its 3×3 neighborhood. That
 * range includes `blurred`, so that smoothing is never limited. */
MR_INLINE void
mr_limit_overshoot (const MrKernelArguments *call, MrSpan span, int component,
                    const MrFloatVector *values, const MrFloatVector *blurred,
                    MrFloatVector *change)
{
  const MrSharpenParams *params = MR_GET_PARAMS (MrSharpenParams, call);
  const bool is_weighted = call->reads[MR_SHARPEN_READ_IMAGE].channels > params->component_count;
  MrChannelRange ranges[MR_SPAN_VECTOR_COUNT];

  MR_FOR_EACH (i, span.count)
    ranges[i].min = ranges[i].max = blurred[i];
  MR_NO_UNROLL
  for (int dy = -1; dy <= 1; dy++)
    {
      MrRow row, weights;

      mr_span_load_row (span, &call->reads[MR_SHARPEN_READ_IMAGE], component, 0, dy, 1, &row);
      mr_span_load_row (span, &call->reads[MR_SHARPEN_READ_IMAGE],
                        is_weighted ? params->component_count : component, 0, dy, 1, &weights);
      MR_FOR_EACH (i, span.count)
        MR_FOR_EACH (column, 3)
          {
            MrFloatVector value = mr_row_get (&row, i, column - 1);

            if (is_weighted)
              value = mr_select (mr_row_get (&weights, i, column - 1) > 0.0f, value, blurred[i]);
            ranges[i].min = mr_min (ranges[i].min, value);
            ranges[i].max = mr_max (ranges[i].max, value);
          }
    }
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector inside =
          mr_min (mr_max (change[i], ranges[i].min - values[i]), ranges[i].max - values[i]);

      change[i] = inside + mr_roll_off (change[i] - inside, mr_splat (params->overshoot));
    }
}

/* The part of a change that moves a pixel towards its blurred value cannot clip. The rest is the
 * boost, which needs a rolloff. With three components that is applied here. With one, the boost is
 * moved from `change` to `boost`, as its rolloff depends on the pixel's color. */
MR_INLINE void
mr_separate_boost (MrSpan span, int component_count, const MrFloatVector *values,
                   const MrFloatVector *blurred, MrFloatVector *change, MrFloatVector *boost)
{
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector distance = blurred[i] - values[i];
      const MrFloatVector smoothing =
          mr_min (mr_max (change[i], mr_min (distance, mr_splat (0.0f))),
                  mr_max (distance, mr_splat (0.0f)));

      if (component_count == 1)
        {
          boost[i] = change[i] - smoothing;
          change[i] = smoothing;
        }
      else
        change[i] = mr_add_with_rolloff (values[i] + smoothing, change[i] - smoothing,
                                         mr_get_display_ceiling ())
                    - values[i];
    }
}

MR_INLINE void
mr_compute_component_change (const MrKernelArguments *call, MrSpan span, int component,
                             MrFineBlurs weights, MrFloatVector changes[3][MR_SPAN_VECTOR_COUNT])
{
  const MrSharpenParams *params = MR_GET_PARAMS (MrSharpenParams, call);
  const MrBandParams *bands = params->bands;
  const bool is_weighted = call->reads[MR_SHARPEN_READ_IMAGE].channels > params->component_count;
  MrFloatVector *change = changes[component];
  MrFineBlurs blurs;

  mr_compute_fine_blurs (call, span, component, blurs);
  MR_UNROLL
  for (int scale = 1; scale <= MR_FULL_SIZE_BAND_COUNT; scale++)
    if (is_weighted
        && (scale < MR_FULL_SIZE_BAND_COUNT || call->read_count > MR_SHARPEN_READ_COARSER_BLUR))
      mr_divide_by_weights (span, weights[scale], blurs[scale]);
  if (bands[0].noise_gain != 0.0f || bands[1].noise_gain != 0.0f)
    mr_sum_finest_bands (span, bands, true, blurs, change);
  else
    mr_sum_finest_bands (span, bands, false, blurs, change);
  if (call->read_count > MR_SHARPEN_READ_COARSER_BLUR)
    mr_add_reduced_band (call, span, bands[2], blurs[2], blurs[3], MR_SHARPEN_READ_COARSER_CHANGE,
                         component, change);
  if (params->shows_on_gray)
    return;
  if (params->overshoot < 1.0f)
    mr_limit_overshoot (call, span, component, blurs[0], blurs[2], change);
  mr_separate_boost (span, params->component_count, blurs[0], blurs[2], change, changes[1]);
}

/* Computes the full-size bands, adds the coarser levels' change, and applies the sum to the
 * source. */
MR_SPAN_KERNEL (sharpen_finish)
{
  const MrSharpenParams *params = MR_GET_PARAMS (MrSharpenParams, call);
  const MrChangeMode mode = params->shows_on_gray          ? MR_CHANGE_ADD_TO_GRAY
                            : params->component_count == 1 ? MR_CHANGE_ADD_AND_BOOST
                                                           : MR_CHANGE_ADD;
  MrFloatVector change[3][MR_SPAN_VECTOR_COUNT];
  MrFineBlurs weights;

  if (call->reads[MR_SHARPEN_READ_IMAGE].channels > params->component_count)
    mr_compute_fine_blurs (call, span, params->component_count, weights);
  MR_UNROLL
  for (int c = 0; c < 3; c++)
    if (c == 0 || params->component_count > 1)
      mr_compute_component_change (call, span, c, weights, change);
#ifndef __CUDACC__
  if (call->reads[MR_SHARPEN_READ_IMAGE].channels == params->component_count)
    {
      mr_span_write_changed_unweighted (call, span, MR_SHARPEN_READ_SOURCE, params->component_count,
                                        mode, change);
      return;
    }
#endif
  mr_span_write_changed (call, span, MR_SHARPEN_READ_SOURCE, params->component_count, mode, change);
}

#ifndef __CUDACC__
/* Removes the weight channel from read `read_index` if its weights are all 1 within `radius` of the
 * call's rectangle, and so are those of the following, coarser read if there is one. */
static void
mr_drop_unit_band_weights (MrKernelArguments *call, int read_index, int radius)
{
  MrView *view = &call->reads[read_index];

  if (view->channels > MR_GET_PARAMS (MrSharpenParams, call)->component_count
      && mr_has_unit_weights (view, mr_rect_grow (call->rect, radius))
      && (read_index + 1 == call->read_count
          || mr_has_unit_weights (view + 1, mr_get_parent_rect (call->rect))))
    view->channels--;
}

MR_INLINE void
mr_drop_full_weights_sharpen_band (MrKernelArguments *call)
{
  mr_drop_unit_band_weights (call, MR_SHARPEN_BAND_READ_BLUR, 0);
}

MR_INLINE void
mr_drop_full_weights_sharpen_finish (MrKernelArguments *call)
{
  mr_drop_unit_band_weights (call, MR_SHARPEN_READ_IMAGE, MR_SECOND_BLUR_RADIUS);
}
#endif
