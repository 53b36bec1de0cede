/* Resampling by a homography on the CPU. Adjacent output pixels usually have the same integer
 * offset to their source, so a vector uses contiguous loads instead of gathers. If its lanes have
 * different offsets, each offset is processed separately. A pixel's result therefore does not
 * depend on which vector contains it. */
#include "filters/align/resample.h"
#include "kernel/cpu/pixels.h"

/* Returns a bit mask with bit i set if lane i of `mask` is set. */
MR_INLINE unsigned
get_lane_bits (MrMask mask)
{
#if MR_LANE_COUNT == 16
  return _mm512_movepi32_mask ((__m512i) mask);
#elif defined(MR_X86)
  return (unsigned) MR_X86 (movemask_ps) ((MrFloatVector) mask);
#elif defined(MR_NEON)
  return vaddvq_u32 ((MrBits) mask & (MrBits){ 1, 2, 4, 8 });
#else
  unsigned bits = 0;

  for (int lane = 0; lane < MR_LANE_COUNT; lane++)
    bits |= (mask[lane] & 1u) << lane;
  return bits;
#endif
}

/* Resamples the MR_LANE_COUNT output pixels from (`x`, `y`). `axes` holds their offsets along x and
 * y. */
MR_INLINE MrPixel
resample_vector (int colors, bool is_weighted, const MrKernelArguments *call,
                 const MrResampleAxis axes[2], int x, int y)
{
  const MrView *plane = &call->reads[0];
  const MrFloatVector coverage = axes[0].coverage * axes[1].coverage;
  MrPixel result = { 0 };
  MrResampleScratch scratch;

  for (unsigned pending_lanes = get_lane_bits (coverage > 0.0f); pending_lanes;)
    {
      const int lane = __builtin_ctz (pending_lanes);
      const float dx = axes[0].integer[lane], dy = axes[1].integer[lane];
      const MrMask has_same_offset =
          (axes[0].integer == dx) & (axes[1].integer == dy) & (coverage > 0.0f);
      const int left = x + (int) dx - MR_RESAMPLE_TAPS_BEFORE,
                top = y + (int) dy - MR_RESAMPLE_TAPS_BEFORE;
      const MrResampleTaps taps = mr_resample_taps_are_inside (plane, left, top)
                                      ? mr_resample_get_direct_taps (plane, left, top)
                                      : mr_resample_get_mirrored_taps (plane, left, top, scratch);
      const MrPixel pixel =
          mr_resample_compute_pixel (colors, is_weighted, MR_GET_PARAMS (MrResampleParams, call),
                                     taps, axes[0].fraction, axes[1].fraction);

      MR_UNROLL
      for (int c = 0; c < 3; c++)
        result.color[c] = mr_select (has_same_offset, pixel.color[c], result.color[c]);
      result.alpha = mr_select (has_same_offset, pixel.alpha * coverage, result.alpha);
      pending_lanes &= ~get_lane_bits (has_same_offset);
    }
  return result;
}

MR_INLINE void
resample_span (int colors, bool is_weighted, const MrKernelArguments *call, int x, int y,
               int vector_count, MrPixel *pixels)
{
  MrResampleAxis axes[MR_SPAN_VECTOR_COUNT][2];
  MrFloatVector lane_indices;

  for (int lane = 0; lane < MR_LANE_COUNT; lane++)
    lane_indices[lane] = (float) lane;
  MR_FOR_EACH (i, vector_count)
    mr_resample_map_position (MR_GET_PARAMS (MrResampleParams, call), &call->reads[0],
                              lane_indices + (float) (x + i * MR_LANE_COUNT), (float) y,
                              &axes[i][0], &axes[i][1]);
  MR_FOR_EACH (i, vector_count)
    pixels[i] = resample_vector (colors, is_weighted, call, axes[i], x + i * MR_LANE_COUNT, y);
}

/* Processes vertical strips one span wide, so that the source rows stay in the L1 cache. */
MR_CPU_KERNEL (resample)
{
  const MrKernelArguments arguments = *call;
  const MrRect rect = arguments.rect;
  MrFormat with_alpha = arguments.format;

  with_alpha.has_alpha = true;
  for (int x = rect.x; x < rect.x + rect.width; x += MR_MAX_RUN_LENGTH)
    for (int y = rect.y; y < rect.y + rect.height; y++)
      {
        const int vector_count =
            mr_iclamp (mr_count_vectors (rect.x + rect.width - x), 1, MR_SPAN_VECTOR_COUNT);
        MrPixel pixels[MR_SPAN_VECTOR_COUNT];

        MR_RESAMPLE_SPECIALIZE (&arguments.format, resample_span, &arguments, x, y, vector_count,
                                pixels);
        mr_resample_encode_pixels (&arguments.format, MR_GET_PARAMS (MrResampleParams, &arguments),
                                   vector_count, pixels);
        mr_write_pixels (&arguments.writes[0], &with_alpha, x, y, vector_count, pixels);
      }
}
