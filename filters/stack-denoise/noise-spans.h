/* The kernels that accumulate the stack denoiser's noise planes and subtract them from the
 * frames. */
#pragma once

#include <string.h>

#include "filters/noise/opponent.h"
#include "filters/stack-denoise/params.h"
#include "kernel/span.h"

/* Writes base + amount · (added - subtracted). `subtracted` is 0 if that read is absent. */
MR_SPAN_KERNEL (add_noise)
{
  for (int c = 0; c < call->format.colors; c++)
    {
      const bool has_subtracted = call->read_count > MR_ADD_NOISE_READ_SUBTRACTED;
      MrRow base, added, subtracted;
      MrFloatVector result[MR_SPAN_VECTOR_COUNT];

      mr_span_load_row (span, &call->reads[MR_ADD_NOISE_READ_BASE], c, 0, 0, 0, &base);
      mr_span_load_row (span, &call->reads[MR_ADD_NOISE_READ_ADDED], c, 0, 0, 0, &added);
      mr_span_load_row (span, &call->reads[call->read_count - 1], c, 0, 0, 0, &subtracted);
      MR_FOR_EACH (i, span.count)
        result[i] = mr_row_get (&base, i, 0)
                    + MR_GET_PARAMS (MrAddNoiseParams, call)->amount[c > 0]
                          * (mr_row_get (&added, i, 0)
                             - (has_subtracted ? mr_row_get (&subtracted, i, 0) : mr_splat (0.0f)));
      mr_span_store (span, &call->writes[0], c, result);
    }
}

/* Subtracts each frame's noise plane from that frame of the source. */
MR_SPAN_KERNEL (subtract_from_frames)
{
  const MrSubtractFramesParams *params = MR_GET_PARAMS (MrSubtractFramesParams, call);

  for (int frame = 0; frame < call->writes[0].channels; frame++)
    {
      MrPixel pixels[MR_SPAN_VECTOR_COUNT];
      MrFloatVector noise[3][MR_SPAN_VECTOR_COUNT];

      MR_FOR_EACH (c, 3)
        if (params->noise_read_indices[frame] && c < call->format.colors)
          {
            MrRow row;

            mr_span_load_row (span, &call->reads[params->noise_read_indices[frame]], c, 0, 0, 0,
                              &row);
            MR_FOR_EACH (i, span.count)
              noise[c][i] = mr_row_get (&row, i, 0);
          }
        else
          memset (noise[c], 0, sizeof noise[c]);
      mr_span_read_pixels (span, &call->reads[MR_SUBTRACT_FRAMES_READ_SOURCE], frame, &call->format,
                           pixels);
      mr_pixels_subtract_noise (&call->format, &params->opponent[frame], span.count, noise, pixels);
      mr_span_write_pixels (span, &call->writes[0], frame, &call->format, pixels);
    }
}
