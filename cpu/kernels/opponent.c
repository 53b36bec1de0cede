/* The denoisers' first and last passes: conversion to opponent color, and subtraction of the
 * noise. */
#include "filters/noise/opponent.h"
#include "kernel/cpu/pixels.h"

MR_CPU_KERNEL (opponent)
{
  const MrFormat format = call->format;
  const MrOpponentParams params = *MR_GET_PARAMS (MrOpponentParams, call);
  const MrRect rect = call->rect;

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x += MR_MAX_RUN_LENGTH)
      {
        const int vector_count =
            mr_count_vectors (mr_imin (MR_MAX_RUN_LENGTH, rect.x + rect.width - x));
        MrPixel pixels[MR_SPAN_VECTOR_COUNT];
        MrFloatVector planes[4][MR_SPAN_VECTOR_COUNT];

        mr_read_pixels (&call->reads[0], &format, x, y, vector_count, pixels);
        mr_pixels_to_opponent (&format, &params, vector_count, pixels, planes);
        for (int c = 0; c < call->writes[0].channels; c++)
          mr_write_run (&call->writes[0], c, x, y, vector_count * MR_LANE_COUNT, planes[c]);
      }
}

MR_CPU_KERNEL (subtract_noise)
{
  const MrFormat format = call->format;
  const MrOpponentParams params = *MR_GET_PARAMS (MrOpponentParams, call);
  const MrRect rect = call->rect;
  MrFloatVector noise[3][MR_SPAN_VECTOR_COUNT] = { 0 };

  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x += MR_MAX_RUN_LENGTH)
      {
        const int count = mr_imin (MR_MAX_RUN_LENGTH, rect.x + rect.width - x),
                  vector_count = mr_count_vectors (count);
        MrPixel pixels[MR_SPAN_VECTOR_COUNT];

        for (int c = 0; call->read_count > MR_SUBTRACT_READ_NOISE && c < format.colors; c++)
          mr_sum_levels (&call->reads[MR_SUBTRACT_READ_NOISE],
                         call->read_count > MR_SUBTRACT_READ_COARSER_NOISE
                             ? &call->reads[MR_SUBTRACT_READ_COARSER_NOISE]
                             : NULL,
                         c, x, y, count, (float *) noise[c]);
        mr_read_pixels (&call->reads[MR_SUBTRACT_READ_SOURCE], &format, x, y, vector_count, pixels);
        mr_pixels_subtract_noise (&format, &params, vector_count, noise, pixels);
        mr_write_pixels (&call->writes[0], &format, x, y, vector_count, pixels);
      }
}
