/* What the local Laplacian filter's kernels are told. docs/local-laplacian.md derives it. */
#pragma once

#include "core/portable.h"
#include "filters/common/ceiling.h"

/* One chain of passes carries this many harmonics of the remapping, each as a cosine and a sine. */
#define MR_HARMONICS 4
#define MR_WAVES (2 * MR_HARMONICS)

#define MR_GAIN_TERMS 5

/* Channels of a level's plane, 32 bits each. */
enum
{
  MR_LEVEL_INTENSITY,
  MR_LEVEL_HARMONIC, /* MR_HARMONICS pairs of 16-bit cosine and sine */
  MR_LEVEL_WEIGHT = MR_LEVEL_HARMONIC + MR_HARMONICS /* weighted formats only */
};

MR_INLINE int
mr_level_channels (bool weighted)
{
  return MR_LEVEL_WEIGHT + weighted;
}

/* Multiplies the light of a perceptual value v by `gain`, in three segments. */
typedef struct
{
  float gain, linear_end; /* gain · v, up to linear_end */
  float power_offset, exponent, power_scale,
      power_bias;                       /* scale · (v + offset) ^ exponent + bias */
  float affine_start, slope, intercept; /* slope · v + intercept, from affine_start on */
} MrExposureCurve;

#define MR_SHOULDER_START (2.0f / 3.0f)

/* The per-pixel steps, in the order of their application. */
typedef struct
{
  MrExposureCurve exposure;
  float knee, scale; /* compression: tone = scale · log2 (1 + knee · v); off at knee 0 */
  /* An excess x over MR_SHOULDER_START becomes x / (1 + curvature · x). Tones above shoulder_end
   * are multiplied by the ratio there. Off at curvature 0. */
  float shoulder_curvature, shoulder_end, shoulder_end_ratio;
  float shadows, highlights; /* how far the curve's two ends bend towards the middle */
  bool fits_display;         /* whether the curves' result is clamped to 0 to 1 */
  bool changes_tones;        /* whether any of compression, shoulder and bends is on */
  MrCeiling ceiling;
  float saturation;
} MrToneCurve;

typedef struct
{
  MrToneCurve tone;
  float low, high;               /* the intensities that the harmonics tell apart */
  float frequency;               /* of the fundamental, in turns per unit of intensity */
  int harmonics_before;          /* those that earlier chains carried */
  float amplitude[MR_HARMONICS]; /* from a fixed-point wave to the bands' units */
  float gain[MR_GAIN_TERMS];     /* a polynomial in intensity, constant term first */
  int gain_varies;
  float noise_squared; /* in the bands' units */
  float step;          /* the value of one such unit */
} MrLaplacianParams;

/* Read indices of the analysis kernels. */
enum
{
  MR_ANALYZE_READ_FINE,         /* the source, or the finer level */
  MR_ANALYZE_READ_PREVIOUS_BAND /* optional; the band that earlier chains accumulated */
};

/* Write indices of the analysis kernels. */
enum
{
  MR_ANALYZE_WRITE_LEVEL,
  MR_ANALYZE_WRITE_BAND
};

/* Read indices of laplacian_finish. */
enum
{
  MR_FINISH_READ_SOURCE,
  MR_FINISH_READ_FIRST_BAND /* of level 0; one read for each coarser band follows */
};
