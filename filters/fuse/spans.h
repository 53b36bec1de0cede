/* Fusion: each band of the result is the weighted mean of the frames' bands. */
#pragma once

#include "filters/common/rolloff.h"
#include "filters/fuse/params.h"
#include "kernel/span.h"

/* These lower bounds keep the weights above 0 where every frame is overexposed or flat. */
#define MR_FUSE_MIN_LOG_WEIGHT (-24.0f)
#define MR_FUSE_MIN_VARIANCE 1e-3f
#define MR_FUSE_MIN_ENERGY 1e-11f /* the energy of 16-bit quantization noise */

/* Reads `source` into `stored` and, as perceptual color, into `decoded`. Computes `weights` from
 * the exposedness, saturation and alpha. */
MR_INLINE void
mr_fuse_read_frame (const MrKernelArguments *call, MrSpan span, const MrView *source,
                    MrPixel *stored, MrPixel *decoded, MrFloatVector *weights)
{
  const MrFuseParams *params = MR_GET_PARAMS (MrFuseParams, call);

  mr_span_read_colors (span, source, &call->format, stored, decoded);
  MR_FOR_EACH (i, span.count)
    weights[i] = decoded[i].alpha;
  if (params->exposedness == 0)
    return;
  MR_FOR_EACH (i, span.count)
    {
      const MrFloatVector r = decoded[i].color[0], g = decoded[i].color[1], b = decoded[i].color[2];
      const MrFloatVector distance = (r + g + b) * (1.0f / 3.0f) - params->optimum;
      MrFloatVector log_weight = params->exposedness * distance * distance;

      if (params->saturation > 0)
        log_weight += params->saturation
                      * mr_log2 (mr_min ((r - g) * (r - g) + (g - b) * (g - b) + (b - r) * (b - r),
                                         mr_splat (2.0f))
                                 + MR_FUSE_MIN_VARIANCE);
      weights[i] *= mr_exp2 (mr_max (log_weight, mr_splat (MR_FUSE_MIN_LOG_WEIGHT)));
    }
}

/* Writes level 1 of a frame's pyramid: premultiplied colors, the weight, and alpha if the format is
 * weighted. */
MR_REDUCING_KERNEL (fuse_weigh)
{
  MrPixel stored[MR_SPAN_VECTOR_COUNT], decoded[MR_SPAN_VECTOR_COUNT];
  MrFloatVector weights[MR_SPAN_VECTOR_COUNT], alphas[MR_SPAN_VECTOR_COUNT];

  mr_fuse_read_frame (call, span, &call->reads[0], stored, decoded, weights);
  MR_FOR_EACH (i, span.count)
    {
      alphas[i] = decoded[i].alpha;
      MR_UNROLL
      for (int c = 0; c < 3; c++)
        values[c][i] = mr_clamp (decoded[i].color[c], -MR_PYRAMID_MAX_VALUE,
                                 MR_GET_PARAMS (MrFuseParams, call)->ceiling)
                       * alphas[i];
    }
  mr_span_append_channels (span, &call->format, weights, alphas, values);
}

/* Computes the squared difference between a level and the expanded coarser level, averaged over the
 * color channels. */
MR_REDUCING_KERNEL (band_energy)
{
  const bool is_finest = call->level == 1;
  const float channel_weight = 1.0f / (float) call->format.colors;
  MrPixel stored[MR_SPAN_VECTOR_COUNT], decoded[MR_SPAN_VECTOR_COUNT];

  if (is_finest)
    mr_span_read_colors (span, &call->reads[MR_BAND_ENERGY_READ_LEVEL], &call->format, stored,
                         decoded);
  MR_FOR_EACH (i, span.count)
    values[0][i] = mr_splat (0.0f);
  MR_FOR_EACH_COLOR (c, &call->format)
    {
      MrRow level, coarser;

      if (!is_finest)
        mr_span_load_row (span, &call->reads[MR_BAND_ENERGY_READ_LEVEL], c, 0, 0, 0, &level);
      mr_span_expand (span, &call->reads[MR_BAND_ENERGY_READ_COARSER], c, &coarser);
      MR_FOR_EACH (i, span.count)
        {
          const MrFloatVector base = mr_row_get (&coarser, i, 0);
          const MrFloatVector band =
              (is_finest ? mr_select (decoded[i].alpha > 0.0f, decoded[i].color[c], base)
                         : mr_row_get (&level, i, 0))
              - base;

          values[0][i] += channel_weight * band * band;
        }
    }
}

/* The accumulators of a merge, in the channel order of a plane of partial sums. */
typedef struct
{
  MrFloatVector weight[MR_SPAN_VECTOR_COUNT];
  MrFloatVector color[3][MR_SPAN_VECTOR_COUNT];
  /* The rest exist only on level 0. */
  MrFloatVector alpha[MR_SPAN_VECTOR_COUNT]; /* the maximum over the frames */
  MrFloatVector min_channel[MR_SPAN_VECTOR_COUNT],
      max_channel[MR_SPAN_VECTOR_COUNT]; /* weighted sums over the frames */
} MrFuseSums;

/* Adds one frame's weighted band to `sums`. `reads` points to that frame's views. If `is_finest`,
 * the frame's undecoded pixels are returned in `stored`. */
MR_INLINE void
mr_fuse_accumulate_frame (const MrKernelArguments *call, MrSpan span, bool is_finest,
                          const MrView *reads, MrPixel *stored, MrFuseSums *sums)
{
  const MrFuseParams *params = MR_GET_PARAMS (MrFuseParams, call);
  MrPixel decoded[MR_SPAN_VECTOR_COUNT];
  MrFloatVector weights[MR_SPAN_VECTOR_COUNT];
  MrRow row, coarser;

  if (is_finest)
    mr_fuse_read_frame (call, span, &reads[MR_FUSE_FRAME_READ_LEVEL], stored, decoded, weights);
  else
    mr_span_load (span, &reads[MR_FUSE_FRAME_READ_LEVEL], call->format.colors, weights);
  if (params->penalizes_invalid_pixels && !is_finest)
    MR_FOR_EACH (i, span.count)
      {
        const MrFloatVector square = weights[i] * weights[i];
        weights[i] *= square * square * square * weights[i] + 1e-4f;
      }
  if (params->has_energy)
    {
      mr_span_expand (span, &reads[MR_FUSE_FRAME_READ_ENERGY], 0, &row);
      /* The energy is normalized by a typical value, so that high powers stay in float range. */
      MR_FOR_EACH (i, span.count)
        weights[i] *= mr_exp2 (
            params->contrast
            * mr_log2 (1e5f * (mr_saturate (mr_row_get (&row, i, 0)) + MR_FUSE_MIN_ENERGY)));
    }
  MR_FOR_EACH (i, span.count)
    sums->weight[i] += weights[i];
  if (is_finest)
    MR_FOR_EACH (i, span.count)
      {
        const MrChannelRange range = mr_get_channel_range (decoded[i].color);

        sums->alpha[i] = mr_max (sums->alpha[i], decoded[i].alpha);
        sums->min_channel[i] += weights[i] * range.min;
        sums->max_channel[i] += weights[i] * range.max;
      }
  MR_FOR_EACH_COLOR (c, &call->format)
    {
      if (!is_finest)
        mr_span_load_row (span, &reads[MR_FUSE_FRAME_READ_LEVEL], c, 0, 0, 0, &row);
      mr_span_expand_or_zero (span, params->has_coarser, &reads[MR_FUSE_FRAME_READ_COARSER], c,
                              &coarser);
      MR_FOR_EACH (i, span.count)
        sums->color[c][i] += weights[i]
                             * ((is_finest ? decoded[i].color[c] : mr_row_get (&row, i, 0))
                                - mr_row_get (&coarser, i, 0));
    }
}

MR_INLINE void
mr_fuse_merge_frames (const MrKernelArguments *call, MrSpan span, bool is_finest)
{
  const MrFuseParams *params = MR_GET_PARAMS (MrFuseParams, call);
  const MrView *previous_sums = &call->reads[MR_FUSE_READ_SUMS], *output = &call->writes[0];
  const int alpha_channel = 1 + call->format.colors;
  MrPixel stored[MR_SPAN_VECTOR_COUNT];
  MrFuseSums sums;

  mr_span_load_or_zero (span, params->has_sums, previous_sums, 0, sums.weight);
  MR_FOR_EACH_COLOR (c, &call->format)
    mr_span_load_or_zero (span, params->has_sums, previous_sums, 1 + c, sums.color[c]);
  if (is_finest)
    {
      mr_span_load_or_zero (span, params->has_sums, previous_sums, alpha_channel, sums.alpha);
      mr_span_load_or_zero (span, params->has_sums, previous_sums, alpha_channel + 1,
                            sums.min_channel);
      mr_span_load_or_zero (span, params->has_sums, previous_sums, alpha_channel + 2,
                            sums.max_channel);
    }
  int read_index = mr_fuse_get_frame_read_index (params, 0);
  MR_NO_UNROLL
  do
    mr_fuse_accumulate_frame (call, span, is_finest, &call->reads[read_index], stored, &sums);
  while ((read_index += mr_fuse_count_frame_reads (params)) < call->read_count);

  if (!params->is_last)
    {
      mr_span_store (span, output, 0, sums.weight);
      MR_FOR_EACH_COLOR (c, &call->format)
        mr_span_store (span, output, 1 + c, sums.color[c]);
      if (is_finest)
        {
          mr_span_store (span, output, alpha_channel, sums.alpha);
          mr_span_store (span, output, alpha_channel + 1, sums.min_channel);
          mr_span_store (span, output, alpha_channel + 2, sums.max_channel);
        }
      return;
    }

  MR_FOR_EACH (i, span.count)
    sums.weight[i] = mr_divide (mr_splat (1.0f), mr_max (sums.weight[i], mr_splat (1e-35f)));
  MR_FOR_EACH_COLOR (c, &call->format)
    {
      MrRow result;

      mr_span_expand_or_zero (span, params->has_result,
                              &call->reads[mr_fuse_get_result_read_index (params)], c, &result);
      MR_FOR_EACH (i, span.count)
        sums.color[c][i] = sums.color[c][i] * sums.weight[i] + mr_row_get (&result, i, 0);
      if (!is_finest)
        mr_span_store (span, output, c, sums.color[c]);
    }
  if (!is_finest)
    return;
  MR_FOR_EACH (i, span.count)
    {
      const MrChannelRange mixed = { sums.min_channel[i] * sums.weight[i],
                                     sums.max_channel[i] * sums.weight[i] };

      mr_roll_off_blended (sums.color, i, call->format.colors, mixed, mr_get_display_ceiling ());
    }
  mr_span_write_colors (span, output, &call->format, sums.color, sums.alpha, stored);
}

MR_SPAN_KERNEL (fuse_level) { mr_fuse_merge_frames (call, span, false); }

MR_SPAN_KERNEL (fuse_pixels) { mr_fuse_merge_frames (call, span, true); }
