/* The span kernels of alignment: one reduces the frames to luma for registration, and the other
 * unpacks the input for resampling. */
#pragma once

#include "filters/align/luma.h"
#include "filters/align/resample.h"
#include "kernel/span.h"

#define MR_ALIGN_BLOCK_SIZE (1 << MR_ALIGN_LUMA_LEVEL)

typedef union
{
  MrFloatVector vectors[MR_SPAN_VECTOR_COUNT];
  float floats[MR_SPAN_VECTOR_COUNT * MR_RESAMPLE_LANES];
} MrAlignSpanValues;

/* Sums each column of `span` over MR_ALIGN_BLOCK_SIZE rows: luma times weight into sums[0], and
 * weight into sums[1]. Rows beyond the image repeat the last row. */
MR_INLINE void
mr_align_sum_rows (const MrFormat *format, const MrView *source, MrSpan span,
                   MrAlignSpanValues sums[2])
{
  MR_FOR_EACH (i, span.count)
    sums[0].vectors[i] = sums[1].vectors[i] = mr_splat (0.0f);
  for (int row = 0; row < MR_ALIGN_BLOCK_SIZE;
       row++, span.y = mr_imin (span.y + 1, source->height - 1))
    {
      MrPixel pixels[MR_SPAN_VECTOR_COUNT], perceptual[MR_SPAN_VECTOR_COUNT];

      mr_span_read_pixels (span, source, 0, format, pixels);
      mr_pixels_decode (format, span.count, pixels, perceptual);
      MR_FOR_EACH (i, span.count)
        {
          const MrFloatVector luma =
              (perceptual[i].color[0] + perceptual[i].color[1] + perceptual[i].color[2])
              * (1.0f / 3);

          sums[0].vectors[i] +=
              perceptual[i].alpha
              * (mr_format_is_floating (format) ? mr_align_compress_range (luma) : luma);
          sums[1].vectors[i] += perceptual[i].alpha;
        }
    }
}

/* For each of the two frames, writes the means over 4×4 pixels of luma times weight, and of weight.
 * This luma weights the color channels equally, which minimizes its noise. */
MR_SPAN_KERNEL (align_luma)
{
  const int count = span.count * MR_RESAMPLE_LANES, block_count = count / MR_ALIGN_BLOCK_SIZE;

  for (int pad = 0; pad < 2; pad++)
    {
      const MrView source =
          pad ? call->reads[MR_ALIGN_LUMA_READ_AUX] : call->reads[MR_ALIGN_LUMA_READ_INPUT];
      const int last_block_x = (source.rect.x + source.rect.width - 1) & -MR_ALIGN_BLOCK_SIZE;
      MrAlignSpanValues means[2];

      MR_FOR_EACH (part, MR_ALIGN_BLOCK_SIZE)
        {
          MrSpan source_span = span;
          MrAlignSpanValues sums[2];

          source_span.x =
              mr_iclamp (MR_ALIGN_BLOCK_SIZE * span.x + part * count, source.rect.x, last_block_x);
          source_span.y = MR_ALIGN_BLOCK_SIZE * span.y;
          mr_align_sum_rows (&call->format, &source, source_span, sums);
          MR_FOR_EACH (c, 2)
            {
              float *column_sums = sums[c].floats;

              if (source_span.x + count > source.width)
                MR_FOR_EACH (i, count - 1)
                  column_sums[i + 1] =
                      source_span.x + i + 1 < source.width ? column_sums[i + 1] : column_sums[i];
              MR_FOR_EACH (i, block_count)
                means[c].floats[part * block_count + i] =
                    ((column_sums[4 * i] + column_sums[4 * i + 1])
                     + (column_sums[4 * i + 2] + column_sums[4 * i + 3]))
                    * (1.0f / 16);
            }
        }
      MR_FOR_EACH (c, 2)
        mr_span_store (span, &call->writes[0], 2 * pad + c, means[c].vectors);
    }
}

/* Decodes the input into the float plane that filters/align/resample.h reads. For an integer shift,
 * the values keep their transfer curve. */
MR_SPAN_KERNEL (resample_unpack)
{
  const MrFormat *format = &call->format;
  MrPixel pixels[MR_SPAN_VECTOR_COUNT], perceptual[MR_SPAN_VECTOR_COUNT];
  MrFloatVector values[MR_SPAN_VECTOR_COUNT];

  mr_span_read_pixels (span, &call->reads[0], 0, format, pixels);
  if (MR_GET_PARAMS (MrResampleParams, call)->is_integer_shift)
    MR_FOR_EACH (i, span.count)
      perceptual[i] = pixels[i];
  else
    mr_pixels_decode (format, span.count, pixels, perceptual);
  MR_UNROLL
  for (int c = 0; c < 4; c++)
    if (c < 3 ? c < format->colors : mr_format_is_weighted (format))
      {
        MR_FOR_EACH (i, span.count)
          values[i] = c < 3 ? perceptual[i].color[c % 3] : perceptual[i].alpha;
        mr_span_store (span, &call->writes[0], mr_imin (c, format->colors), values);
      }
}
