/* The local Laplacian filter's per-pixel steps, on perceptual values. */
#pragma once

#include "filters/local-laplacian/local-laplacian.h"
#include "tests/reference/rolloff.h"

typedef struct
{
  const MrLaplacianSettings *settings;
  double luma_weights[3];
  double knee, input_white, output_white; /* of the compression; off at knee 0 */
  double shoulder_input, shoulder_output; /* the point that the shoulder ends in; off at 0 */
  double shadows, highlights;
  ReferenceCeiling ceiling;
} ReferenceTone;

ReferenceTone reference_tone_new (const MrLaplacianSettings *settings, const MrEstimates *estimates,
                                  const double luma_weights[3]);

/* Returns what the pyramid sees of a pixel. */
double reference_get_intensity (const ReferenceTone *tone, const float rgb[3]);

/* Returns the factor on a coefficient of band `level`, whose Gaussian value is `intensity`. */
double reference_get_gain (const ReferenceTone *tone, int level, double intensity);

/* `change` is the collapsed pyramid at that pixel. */
void reference_finish_pixel (const ReferenceTone *tone, double change, float rgb[3]);
