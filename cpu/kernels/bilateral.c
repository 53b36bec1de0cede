/* The bilateral pass. It processes vertical strips, and keeps the window's rows in a ring
 * buffer. */
#include "filters/denoise/bilateral.h"
#include "kernel/cpu/pixels.h"

#define WINDOW_SIZE (2 * MR_BILATERAL_RADIUS + 1)
#define RING_SIZE 8

/* The length of a run with its halo, which starts MR_BILATERAL_RADIUS pixels to its left. */
#define PITCH (MR_MAX_RUN_LENGTH + MR_MAX_RUN_HALO)

typedef struct
{
  float guide[3][PITCH], value[3][PITCH], noise[3][PITCH];
} Row;

/* Returns `count` values of the level's own noise plus the expanded coarser noise, from `x`, `y`.
 * The sum is computed before mirroring, because the two levels mirror differently at an odd
 * size. */
MR_INLINE const void *
read_noise (const MrKernelArguments *call, int channel, int x, int y, int count, float sums[PITCH],
            float scratch[PITCH])
{
  const MrView *own = &call->reads[MR_BILATERAL_READ_NOISE];
  MrView summed = *own;

  summed.rect = mr_rect_intersect (own->rect, (MrRect){ x, mr_view_mirror_y (own, y), count, 1 });
  summed.data = (char *) sums;
  mr_sum_levels (own,
                 call->read_count > MR_BILATERAL_READ_COARSER_NOISE
                     ? &call->reads[MR_BILATERAL_READ_COARSER_NOISE]
                     : NULL,
                 channel, summed.rect.x, summed.rect.y, summed.rect.width, sums);
  return mr_read_run (&summed, 0, x, y, count, sizeof (float), scratch);
}

/* Fills `row` with the guides, values and noise of `count` pixels from `x`, `y`, and of their
 * halo. */
MR_INLINE void
prepare_row (const MrKernelArguments *call, int color_count, bool is_signal_dependent, int x, int y,
             int count, Row *row)
{
  const MrBilateralParams params = *MR_GET_PARAMS (MrBilateralParams, call);
  const int padded_count = mr_count_vectors (count + WINDOW_SIZE - 1) * MR_LANE_COUNT;
  MrFloatVector sigmas[PITCH / MR_LANE_COUNT];

  for (int c = 0; c < color_count; c++)
    {
      float scratch[3][PITCH];
      const void *level =
          mr_read_run (&call->reads[MR_BILATERAL_READ_LEVEL], c, x - MR_BILATERAL_RADIUS, y,
                       padded_count, sizeof (float), scratch[0]);
      const void *noise =
          read_noise (call, c, x - MR_BILATERAL_RADIUS, y, padded_count, scratch[1], scratch[2]);

      for (int i = 0; i < padded_count; i += MR_LANE_COUNT)
        {
          MrFloatVector guide, value;

          mr_bilateral_prepare_channel (&params, is_signal_dependent, c, mr_load_vector (level, i),
                                        mr_load_vector (noise, i), &sigmas[i / MR_LANE_COUNT],
                                        &guide, &value);
          mr_store_vector (row->guide[c], i, guide);
          mr_store_vector (row->value[c], i, value);
          mr_store_vector (row->noise[c], i, mr_load_vector (noise, i));
        }
    }
}

MR_INLINE MrBilateralPixel
load_pixel (const Row *row, int color_count, int index)
{
  MrBilateralPixel pixel = { 0 };

  MR_UNROLL
  for (int c = 0; c < color_count; c++)
    {
      pixel.guide[c] = mr_load_vector (row->guide[c], index);
      pixel.value[c] = mr_load_vector (row->value[c], index);
    }
  return pixel;
}

MR_INLINE void
filter_row (const MrKernelArguments *call, int color_count, int x, int y, int count,
            const Row ring[RING_SIZE])
{
  const MrBilateralParams params = *MR_GET_PARAMS (MrBilateralParams, call);
  float result[3][MR_MAX_RUN_LENGTH];

  for (int i = 0; i < count; i += MR_LANE_COUNT)
    {
      const MrBilateralPixel center =
          load_pixel (&ring[y % RING_SIZE], color_count, i + MR_BILATERAL_RADIUS);
      MrBilateralSum sum = { 0 };

      MR_UNROLL
      for (int dy = -MR_BILATERAL_RADIUS; dy <= MR_BILATERAL_RADIUS; dy++)
        {
          MR_UNROLL
          for (int dx = -MR_BILATERAL_RADIUS; dx <= MR_BILATERAL_RADIUS; dx++)
            if (mr_bilateral_get_spatial_weight (dx, dy) > 0)
              {
                const MrBilateralPixel neighbor =
                    load_pixel (&ring[(y + dy + RING_SIZE) % RING_SIZE], color_count,
                                i + MR_BILATERAL_RADIUS + dx);
                mr_bilateral_accumulate (color_count, mr_bilateral_get_spatial_weight (dx, dy),
                                         &center, &neighbor, &sum);
              }
        }
      MR_UNROLL
      for (int c = 0; c < color_count; c++)
        mr_store_vector (result[c], i,
                         mr_bilateral_update_noise (
                             &params, c,
                             mr_load_vector (ring[y % RING_SIZE].noise[c], i + MR_BILATERAL_RADIUS),
                             &center, &sum));
    }
  for (int c = 0; c < color_count; c++)
    mr_write_run (&call->writes[0], c, x, y, count, result[c]);
}

MR_INLINE void
filter_rect (const MrKernelArguments *call, int color_count, bool is_signal_dependent)
{
  const MrRect rect = call->rect;
  Row ring[RING_SIZE];

  for (int x = rect.x; x < rect.x + rect.width; x += MR_MAX_RUN_LENGTH)
    {
      const int count =
          mr_count_vectors (mr_imin (MR_MAX_RUN_LENGTH, rect.x + rect.width - x)) * MR_LANE_COUNT;

      for (int y = rect.y - MR_BILATERAL_RADIUS; y < rect.y + rect.height + MR_BILATERAL_RADIUS;
           y++)
        {
          prepare_row (call, color_count, is_signal_dependent, x, y, count,
                       &ring[(y + RING_SIZE) % RING_SIZE]);
          if (y - MR_BILATERAL_RADIUS >= rect.y)
            filter_row (call, color_count, x, y - MR_BILATERAL_RADIUS, count, ring);
        }
    }
}

MR_INLINE void
dispatch_bilateral (const MrKernelArguments *call, bool is_signal_dependent)
{
  if (call->format.colors == 3)
    filter_rect (call, 3, is_signal_dependent);
  else
    filter_rect (call, 1, is_signal_dependent);
}

MR_CPU_KERNEL (bilateral) { dispatch_bilateral (call, false); }

MR_CPU_KERNEL (bilateral_photons) { dispatch_bilateral (call, true); }
