/* Reads and writes a GeglBuffer as inks. babl converts between CMYK models under a global lock and
 * in double precision, so the common formats are packed and unpacked here. */
#pragma once

#include <gegl.h>

#include "ops/bridge/ink-model.h"

/* Reads `area`, in the coordinates of mipmap `level`, into `pixels`, whose rows are contiguous. If
 * the buffer is not CMYK in `space`, babl converts it. Pixels in the abyss are transparent. */
void mr_read_inks (GeglBuffer *buffer, const GeglRectangle *area, int level, const Babl *space,
                   MrInkPixel *pixels);

/* The inverse of mr_read_inks. Values are clamped to 0…1 if the buffer has an integer type. */
void mr_write_inks (GeglBuffer *buffer, const GeglRectangle *area, int level, const Babl *space,
                    const MrInkPixel *pixels);
