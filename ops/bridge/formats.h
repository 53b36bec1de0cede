/* Chooses the babl formats in which the kernels read and write an image's pixels. */
#pragma once

#include <babl/babl.h>

#include "core/filter.h"

typedef struct
{
  const Babl *input, *output; /* as the kernels read and write them */
  MrFormat format;            /* the kernels' description of `input` */
  /* The CMYK formats that hold the inputs and the result; NULL unless the first image is CMYK. The
   * kernels then get the R'G'B' of ops/bridge/ink-model.h. */
  const Babl *cmyk_input, *cmyk_output;
} MrFormats;

/* Chooses `source` itself if the kernels support it, and otherwise the closest lossless format. */
MrFormats mr_choose_formats (const Babl *source);

/* Like mr_choose_formats, but chooses one format for both images of `filter`; `aux` may be NULL.
 * Set `needs_alpha` if an image does not cover the union of both bounding boxes. */
MrFormats mr_choose_filter_formats (const MrFilter *filter, const Babl *input, const Babl *aux,
                                    bool needs_alpha);
