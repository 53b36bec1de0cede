/* Converts pixels to planes of luma or color components, and applies a change of those components
 * to the pixels. */
#pragma once

#include "filters/common/rolloff.h"
#include "kernel/span.h"

/* See filters/common/components.h. */
MR_SPAN_KERNEL (components)
{
  const MrView *image = &call->writes[0];
  const int component_count = image->channels - mr_format_is_weighted (&call->format);
  MrPixel pixels[MR_SPAN_VECTOR_COUNT];
  MrFloatVector values[MR_SPAN_VECTOR_COUNT];

  mr_span_read_pixels (span, &call->reads[0], 0, &call->format, pixels);
  mr_pixels_decode (&call->format, span.count, pixels, pixels);
  if (component_count < call->format.colors)
    {
      MR_FOR_EACH (i, span.count)
        values[i] = mr_compute_luma (&call->format, pixels[i].color);
      mr_span_store (span, image, 0, values);
    }
  else
    MR_FOR_EACH_COLOR (c, &call->format)
      {
        MR_FOR_EACH (i, span.count)
          values[i] = pixels[i].color[c];
        mr_span_store (span, image, c, values);
      }
  if (image->channels > component_count)
    {
      MR_FOR_EACH (i, span.count)
        values[i] = mr_select (pixels[i].alpha > 0.0f, mr_splat (1.0f), mr_splat (0.0f));
      mr_span_store (span, image, component_count, values);
    }
}

/* A change never raises a value above this, which stays below MR_MAX_VALID_COMPONENT under every
 * transfer curve. */
#define MR_MAX_CHANGED_VALUE 256.0f

typedef enum
{
  MR_CHANGE_ADD,          /* change[c] is added to channel c, or change[0] to all if there is one */
  MR_CHANGE_ADD_TO_GRAY,  /* the same, with middle gray instead of the image */
  MR_CHANGE_ADD_AND_BOOST /* one component: adds change[0], then change[1] with rolloff */
} MrChangeMode;

/* Adds `boost` to all channels of `color`, with a rolloff that keeps the hue. */
MR_INLINE void
mr_boost_color (MrFloatVector color[3], MrFloatVector boost)
{
  const MrChannelRange range = mr_get_channel_range (color);
  const MrChannelRange target = { mr_add_with_rolloff (range.min, boost, mr_get_display_ceiling ()),
                                  mr_add_with_rolloff (range.max, boost,
                                                       mr_get_display_ceiling ()) };

  mr_set_channel_range (color, range, target);
}

/* Adds `change` to the perceptual pixels `decoded`. The result is clamped so that the dark side of
 * an edge does not become negative, and the bright side does not exceed MR_MAX_CHANGED_VALUE. */
MR_INLINE void
mr_apply_change (MrSpan span, int component_count, MrChangeMode mode,
                 MrFloatVector change[3][MR_SPAN_VECTOR_COUNT], MrPixel *decoded)
{
  if (mode == MR_CHANGE_ADD_TO_GRAY)
    MR_FOR_EACH (i, span.count)
      decoded[i].color[0] = decoded[i].color[1] = decoded[i].color[2] = mr_splat (0.5f);
  MR_FOR_EACH (i, span.count)
    {
      MR_UNROLL
      for (int c = 0; c < 3; c++)
        {
          const MrFloatVector original = decoded[i].color[c];
          const MrFloatVector changed =
              original + (component_count == 1 ? change[0][i] : change[c][i]);

          decoded[i].color[c] = mr_min (mr_max (changed, mr_min (original, mr_splat (0.0f))),
                                        mr_max (original, mr_splat (MR_MAX_CHANGED_VALUE)));
        }
    }
  if (mode == MR_CHANGE_ADD_AND_BOOST)
    MR_FOR_EACH (i, span.count)
      mr_boost_color (decoded[i].color, change[1][i]);
}

/* Applies `change` to the pixels of read `read_index` as `mode` specifies, and writes the
 * result. */
MR_INLINE void
mr_span_write_changed (const MrKernelArguments *call, MrSpan span, int read_index,
                       int component_count, MrChangeMode mode,
                       MrFloatVector change[3][MR_SPAN_VECTOR_COUNT])
{
  MrPixel stored[MR_SPAN_VECTOR_COUNT], decoded[MR_SPAN_VECTOR_COUNT];

  mr_span_read_pixels (span, &call->reads[read_index], 0, &call->format, stored);
  if (mr_format_is_weighted (&call->format) || call->format.gamma != MR_GAMMA_SRGB)
    {
      mr_pixels_decode (&call->format, span.count, stored, decoded);
      mr_apply_change (span, component_count, mode, change, decoded);
      mr_pixels_encode (&call->format, span.count, decoded, stored);
    }
  else
    mr_apply_change (span, component_count, mode, change, stored);
  mr_span_write_pixels (span, &call->writes[0], 0, &call->format, stored);
}

#ifndef __CUDACC__
/* As mr_span_write_changed, for spans in which every pixel is valid, so that no stored value has to
 * be preserved. */
MR_INLINE void
mr_span_write_changed_unweighted (const MrKernelArguments *call, MrSpan span, int read_index,
                                  int component_count, MrChangeMode mode,
                                  MrFloatVector change[3][MR_SPAN_VECTOR_COUNT])
{
  MrPixel pixels[MR_SPAN_VECTOR_COUNT];

  mr_span_read_pixels (span, &call->reads[read_index], 0, &call->format, pixels);
  if (call->format.gamma != MR_GAMMA_SRGB)
    mr_colors_to_perceptual (call->format.gamma, call->format.colors, span.count, pixels);
  mr_apply_change (span, component_count, mode, change, pixels);
  if (call->format.gamma != MR_GAMMA_SRGB)
    mr_colors_to_power (call->format.gamma, call->format.colors, span.count, pixels);
  mr_span_write_pixels (span, &call->writes[0], 0, &call->format, pixels);
}
#endif
