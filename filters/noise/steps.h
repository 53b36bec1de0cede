/* Quantization of noise estimates. A local edit seldom changes a quantized estimate, so it seldom
 * invalidates the whole image. */
#pragma once

#include <glib.h>
#include <math.h>

/* Rounds `value` to the nearest of `steps_per_octave` geometric steps in each factor of 2. */
static inline float
mr_quantize_logarithmically (float value, float steps_per_octave)
{
  return exp2f (roundf (log2f (CLAMP (value, 1e-9f, 1e9f)) * steps_per_octave) / steps_per_octave);
}
