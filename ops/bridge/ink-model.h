/* Maps CMYK to the R'G'B' that the filters work in, and their changes back to the inks.
 *
 * Each R'G'B' channel is exp(-density), where the density is that of one chromatic ink plus that of
 * black. The densities are calibrated on the profile's gray ramps. Unlike an ICC round trip, this
 * has no gamut to clip to, and an unchanged color gives the same inks. */
#pragma once

#include <babl/babl.h>
#include <glib.h>

enum
{
  MR_CHROMATIC_INK_COUNT = 3,
  MR_INK_BLACK = 3,
  MR_INK_COUNT = 4,
  MR_INK_SEGMENT_COUNT = 32
};

/* The layout of babl's "CMYKA float". */
typedef struct
{
  float inks[MR_INK_COUNT]; /* coverage: 0 is paper, 1 is solid */
  float alpha;
} MrInkPixel;

typedef struct
{
  const Babl *space;
  float densities[MR_INK_COUNT]
                 [MR_INK_SEGMENT_COUNT + 1]; /* at equally spaced coverages; strictly increasing */
  float total_ink_limit;                     /* the maximum sum of the four coverages */
} MrInkModel;

/* A caller may put a calibrated MrInkModel on a node under this key. It then applies instead of the
 * input's space, of which babl can register only a few in one process. */
#define MR_INK_MODEL_KEY "multires-ink-model"

/* A profile's conversions between CMYKA and RGBA, as doubles from 0 to 1. */
typedef struct
{
  void (*apply) (const void *transform, const void *source, void *target, int pixel_count);
  const void *inks_to_srgb;
  const void *rgb_to_inks; /* only applied to black; NULL if the profile lacks it */
} MrInkTransforms;

/* Sets every field of `model` but `space`. */
void mr_ink_model_calibrate (MrInkModel *model, const MrInkTransforms *transforms);

/* Calibrates `model` for `space`. A space without a CMYK profile uses babl's uncalibrated
 * conversion. */
void mr_ink_model_init (MrInkModel *model, const Babl *space);

/* Sets `rgb` to NaN if any of `inks` is not finite. */
void mr_convert_inks_to_rgb (const MrInkModel *model, const float inks[MR_INK_COUNT], float rgb[3]);

/* Changes `inks` continuously towards `rgb`, and keeps black's fraction of the gray component. A
 * pixel without chromatic ink changes only in black. */
void mr_adjust_inks (const MrInkModel *model, const float rgb[3], float inks[MR_INK_COUNT]);
