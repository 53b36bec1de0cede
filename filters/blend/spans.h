/* The blending kernels. Pyramids are linear, so one pyramid of the two images' difference
 * suffices. */
#pragma once

#include "filters/blend/params.h"
#include "filters/common/rolloff.h"
#include "kernel/span.h"

/* An area that only one image covers is ignored if it is a smaller fraction of the output. */
#define MR_MIN_EXCLUSIVE_FRACTION 1e-3f

typedef struct
{
  MrPixel stored[MR_SPAN_VECTOR_COUNT]; /* the input's pixels before decoding */
  MrPixel input[MR_SPAN_VECTOR_COUNT], aux[MR_SPAN_VECTOR_COUNT];
  MrFloatVector aux_weight[MR_SPAN_VECTOR_COUNT]; /* 0 selects the input, and 1 the aux */
} MrBlendSpan;

MR_INLINE void
mr_blend_read_pair (const MrKernelArguments *call, MrSpan span, MrBlendSpan *pair)
{
  mr_span_read_colors (span, &call->reads[MR_BLEND_READ_AUX], &call->format, pair->stored,
                       pair->aux);
  mr_span_read_colors (span, &call->reads[MR_BLEND_READ_INPUT], &call->format, pair->stored,
                       pair->input);
}

/* Assigns each pixel to the image whose exclusive area is nearer. An image that lies entirely
 * inside the other has no exclusive area, and is selected everywhere. */
MR_INLINE void
mr_blend_compute_seam_weights (const MrKernelArguments *call, MrSpan span,
                               MrFloatVector *aux_weight)
{
  const MrView *mean_side = &call->reads[MR_BLEND_READ_MEAN_SIDE];
  const float balance = *(const float *) mr_view_get_address (mean_side, 0, 0, 0),
              exclusive_fraction = *(const float *) mr_view_get_address (mean_side, 1, 0, 0);
  const bool input_has_exclusive_area =
                 exclusive_fraction * (1 + balance) > 2 * MR_MIN_EXCLUSIVE_FRACTION,
             aux_has_exclusive_area =
                 exclusive_fraction * (1 - balance) > 2 * MR_MIN_EXCLUSIVE_FRACTION;
  MrRow side;

  mr_span_expand (span, &call->reads[MR_BLEND_READ_SIDES], 0, &side);
  /* The slope limits the transition to one pixel in the widest overlap. The offset moves it away
   * from 0, the value of every tie. */
  MR_FOR_EACH (i, span.count)
    aux_weight[i] = input_has_exclusive_area && aux_has_exclusive_area
                        ? mr_saturate (10.0f - 1000.0f * mr_row_get (&side, i, 0))
                        : mr_splat (aux_has_exclusive_area ? 0.0f : 1.0f);
}

/* Sets `pair->aux_weight` from the mask or the seam, and shifts it towards the more opaque
 * image. */
MR_INLINE void
mr_blend_compute_weights (const MrKernelArguments *call, MrSpan span, MrBlendSpan *pair)
{
  const MrBlendParams *params = MR_GET_PARAMS (MrBlendParams, call);

  if (params->mask.colors > 0)
    {
      MrPixel stored[MR_SPAN_VECTOR_COUNT], mask[MR_SPAN_VECTOR_COUNT];

      mr_span_read_pixels (span, &call->reads[MR_BLEND_READ_MASK], 0, &params->mask, stored);
      mr_pixels_decode (&params->mask, span.count, stored, mask);
      MR_FOR_EACH (i, span.count)
        pair->aux_weight[i] =
            mr_saturate (mr_compute_luma (&params->mask, mask[i].color)) * mask[i].alpha;
    }
  else if (params->has_seam)
    mr_blend_compute_seam_weights (call, span, pair->aux_weight);
  else
    MR_FOR_EACH (i, span.count)
      pair->aux_weight[i] = mr_splat (1.0f);

  if (mr_format_is_weighted (&call->format))
    MR_FOR_EACH (i, span.count)
      {
        const MrFloatVector input = pair->input[i].alpha, aux = pair->aux[i].alpha,
                            requested = pair->aux_weight[i];
        const MrFloatVector alpha_difference =
            mr_divide (aux - input, mr_max (mr_max (input, aux), mr_splat (1e-20f)));

        pair->aux_weight[i] =
            requested
            + alpha_difference * mr_select (alpha_difference > 0.0f, 1.0f - requested, requested);
      }
}

MR_INLINE MrFloatVector
mr_pixel_get_coverage (const MrPixel *pixel)
{
  return mr_select (mr_pixel_get_weight (pixel) > 0.0f, mr_splat (1.0f), mr_splat (0.0f));
}

/* Channel 0 is +1 where only the input has coverage, and -1 where only the aux has. Channels 1 and
 * 2 are its magnitude: one to be averaged, and one as the weight. */
MR_REDUCING_KERNEL (blend_sides)
{
  MrPixel pixels[MR_SPAN_VECTOR_COUNT];

  mr_span_read_pixels (span, &call->reads[MR_BLEND_READ_INPUT], 0, &call->format, pixels);
  MR_FOR_EACH (i, span.count)
    values[0][i] = mr_pixel_get_coverage (&pixels[i]);
  mr_span_read_pixels (span, &call->reads[MR_BLEND_READ_AUX], 0, &call->format, pixels);
  MR_FOR_EACH (i, span.count)
    {
      values[0][i] -= mr_pixel_get_coverage (&pixels[i]);
      values[1][i] = values[2][i] = mr_abs (values[0][i]);
    }
}

/* Writes level 1 of the pyramid: (aux - input) · overlap, the aux's weight, and the overlap. */
MR_REDUCING_KERNEL (blend_difference)
{
  MrBlendSpan pair;
  MrFloatVector overlap[MR_SPAN_VECTOR_COUNT];

  mr_blend_read_pair (call, span, &pair);
  mr_blend_compute_weights (call, span, &pair);
  MR_FOR_EACH (i, span.count)
    {
      overlap[i] = mr_min (pair.input[i].alpha, pair.aux[i].alpha);
      MR_UNROLL
      for (int c = 0; c < 3; c++)
        values[c][i] = overlap[i]
                       * mr_clamp (pair.aux[i].color[c] - pair.input[i].color[c],
                                   -MR_PYRAMID_MAX_VALUE, MR_PYRAMID_MAX_VALUE);
    }
  mr_span_append_channels (span, &call->format, pair.aux_weight, overlap, values);
}

/* Replaces `values`, one channel of a level, by its band times `aux_weight` plus the expanded
 * coarser result. The views of the next level and of its result start at `coarser_index`, unless
 * the call has no such read. */
MR_INLINE void
mr_blend_collapse_band (const MrKernelArguments *call, MrSpan span, int coarser_index, int channel,
                        const MrFloatVector *aux_weight, MrFloatVector *values)
{
  const bool has_coarser = call->read_count > coarser_index;
  const MrView *coarser = &call->reads[coarser_index];
  MrRow level, result;

  mr_span_expand_or_zero (span, has_coarser, coarser, channel, &level);
  mr_span_expand_or_zero (span, has_coarser, &coarser[MR_BLEND_COARSER_RESULT], channel, &result);
  MR_FOR_EACH (i, span.count)
    values[i] =
        aux_weight[i] * (values[i] - mr_row_get (&level, i, 0)) + mr_row_get (&result, i, 0);
}

MR_SPAN_KERNEL (blend_level)
{
  MrFloatVector aux_weight[MR_SPAN_VECTOR_COUNT], values[MR_SPAN_VECTOR_COUNT];

  mr_span_load (span, &call->reads[MR_BLEND_LEVEL_READ_LEVEL], call->format.colors, aux_weight);
  MR_FOR_EACH_COLOR (c, &call->format)
    {
      mr_span_load (span, &call->reads[MR_BLEND_LEVEL_READ_LEVEL], c, values);
      mr_blend_collapse_band (call, span, MR_BLEND_LEVEL_READ_COARSER, c, aux_weight, values);
      mr_span_store (span, &call->writes[0], c, values);
    }
}

MR_SPAN_KERNEL (blend_pixels)
{
  const MrBlendParams *params = MR_GET_PARAMS (MrBlendParams, call);
  const int coarser_index = mr_blend_get_coarser_read_index (params);
  MrBlendSpan pair;
  MrFloatVector colors[3][MR_SPAN_VECTOR_COUNT], alpha[MR_SPAN_VECTOR_COUNT];

  mr_blend_read_pair (call, span, &pair);
  mr_blend_compute_weights (call, span, &pair);
  MR_FOR_EACH_COLOR (c, &call->format)
    {
      MR_FOR_EACH (i, span.count)
        colors[c][i] = pair.aux[i].color[c] - pair.input[i].color[c];
      mr_blend_collapse_band (call, span, coarser_index, c, pair.aux_weight, colors[c]);
      MR_FOR_EACH (i, span.count)
        colors[c][i] += pair.input[i].color[c];
    }
  MR_FOR_EACH (i, span.count)
    {
      MrFloatVector mixed[3];

      MR_UNROLL
      for (int c = 0; c < 3; c++)
        mixed[c] = pair.input[i].color[c]
                   + pair.aux_weight[i] * (pair.aux[i].color[c] - pair.input[i].color[c]);
      mr_roll_off_blended (colors, i, call->format.colors, mr_get_channel_range (mixed),
                           params->ceiling);
      alpha[i] = mr_max (pair.input[i].alpha, pair.aux[i].alpha);
    }
  mr_span_write_colors (span, &call->writes[0], &call->format, colors, alpha, pair.stored);
}
