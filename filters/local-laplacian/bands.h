/* The local Laplacian filter's pyramid arithmetic.
 *
 * Around a reference intensity g, the remapping adds gain · Σ aₘ sin (m ω (i - g)) to intensity i.
 * The sine of a difference splits into products, so pyramids of cos (m ω i) and sin (m ω i) give
 * every coefficient for its own g, with nothing to look up or interpolate. */
#pragma once

#include "filters/local-laplacian/tone.h"
#include "kernel/pyramid.h"

/* Indices into the values that the Gaussian pyramids have at one pixel of a level. */
enum
{
  MR_LEVEL_PIXEL_INTENSITY = MR_BASIS_COUNT, /* follows the basis values: cosine, sine, cosine, … */
  MR_LEVEL_PIXEL_WEIGHT,
  MR_LEVEL_PIXEL_VALUE_COUNT
};

typedef struct
{
  MrFloatVector value[MR_LEVEL_PIXEL_VALUE_COUNT];
} MrLevelPixel;

/* Compile-time switches: each kernel inlines the traversal with constant values. */
typedef struct
{
  bool from_pixels; /* true on level 0, where the basis is computed instead of read */
  bool is_weighted;
  bool is_first_chain;
} MrLaplacianVariant;

MR_INLINE int
mr_count_level_values (MrLaplacianVariant variant)
{
  return variant.is_weighted ? MR_LEVEL_PIXEL_VALUE_COUNT : MR_LEVEL_PIXEL_WEIGHT;
}

/* Evaluates the Fourier basis at `intensity`: the cosine and sine of each harmonic of this
 * chain. */
MR_INLINE void
mr_evaluate_basis (const MrLaplacianParams *params, MrLaplacianVariant variant,
                   MrFloatVector intensity, MrFloatVector basis[MR_BASIS_COUNT])
{
  MrFloatVector cosine, sine, previous_harmonic[2] = { mr_splat (1.0f), mr_splat (0.0f) };

  mr_cos_sin (intensity, params->frequency, &cosine, &sine);
  basis[0] = cosine;
  basis[1] = sine;
  if (!variant.is_first_chain)
    {
      mr_cos_sin (intensity, params->frequency * (float) params->harmonic_offset,
                  &previous_harmonic[0], &previous_harmonic[1]);
      basis[0] = previous_harmonic[0] * cosine - previous_harmonic[1] * sine;
      basis[1] = previous_harmonic[1] * cosine + previous_harmonic[0] * sine;
    }
  /* The Chebyshev recurrence takes one multiply-add for each basis value. */
  MR_UNROLL
  for (int w = 2; w < MR_BASIS_COUNT; w++)
    basis[w] =
        variant.is_first_chain && w == 3
            ? mr_multiply_unfused (cosine + cosine, sine)
            : (cosine + cosine) * basis[w - 2] - (w < 4 ? previous_harmonic[w & 1] : basis[w - 4]);
}

/* Level 0 does not store the basis values. */
MR_INLINE bool
mr_level_has_channel (MrLaplacianVariant variant, int channel)
{
  return !variant.from_pixels || channel == MR_LEVEL_INTENSITY || channel == MR_LEVEL_WEIGHT;
}

MR_INLINE void
mr_unpack_level_pixel (const MrLaplacianParams *params, MrLaplacianVariant variant,
                       const MrBits *words, MrLevelPixel *pixel)
{
  pixel->value[MR_LEVEL_PIXEL_INTENSITY] = mr_from_bits (words[MR_LEVEL_INTENSITY]);
  if (variant.is_weighted)
    pixel->value[MR_LEVEL_PIXEL_WEIGHT] = mr_from_bits (words[MR_LEVEL_WEIGHT]);
  if (variant.from_pixels)
    {
      mr_evaluate_basis (params, variant, pixel->value[MR_LEVEL_PIXEL_INTENSITY], pixel->value);
      return;
    }
  MR_UNROLL
  for (int w = 0; w < MR_BASIS_COUNT; w++)
    {
      const MrBits pair = words[MR_LEVEL_HARMONIC + w / 2];
      pixel->value[w] = mr_from_fixed (w % 2 ? pair >> 16 : pair & 0xffffu);
    }
}

/* Returns the value that represents 1 in the basis, which is not rescaled after unpacking: it is ±1
 * on level 0, and fixed point on coarser levels. */
MR_INLINE float
mr_get_basis_unit (MrLaplacianVariant variant)
{
  return variant.from_pixels ? 1.0f : MR_FIXED_MAX;
}

/* Applies the reduction taps to one value of the four vertically adjacent pixels `a` to `d`. Values
 * are multiplied by their weights, so that transparent pixels do not contribute. */
MR_INLINE MrFloatVector
mr_reduce_level_column (MrLaplacianVariant variant, int value_index, const MrLevelPixel *a,
                        const MrLevelPixel *b, const MrLevelPixel *c, const MrLevelPixel *d)
{
  if (!variant.is_weighted || value_index == MR_LEVEL_PIXEL_WEIGHT)
    return mr_apply_reduce_taps (a->value[value_index], b->value[value_index],
                                 c->value[value_index], d->value[value_index]);
  return mr_apply_reduce_taps (
      mr_multiply_unfused (a->value[value_index], a->value[MR_LEVEL_PIXEL_WEIGHT]),
      mr_multiply_unfused (b->value[value_index], b->value[MR_LEVEL_PIXEL_WEIGHT]),
      mr_multiply_unfused (c->value[value_index], c->value[MR_LEVEL_PIXEL_WEIGHT]),
      mr_multiply_unfused (d->value[value_index], d->value[MR_LEVEL_PIXEL_WEIGHT]));
}

/* A pixel of the coarser level, in the forms for storage and for expansion. */
typedef struct
{
  MrBits words[MR_LEVEL_WEIGHT + 1];   /* as the next level stores it */
  MrFloatVector basis[MR_BASIS_COUNT]; /* multiplied by the amplitudes, ready for expansion */
} MrCoarsePixel;

/* Normalizes `sum`, the reduction of 4×4 fine pixels, into `coarse`. */
MR_INLINE void
mr_finish_coarse_pixel (const MrLaplacianParams *params, MrLaplacianVariant variant,
                        const MrLevelPixel *sum, MrCoarsePixel *coarse)
{
  const MrFloatVector scale =
      variant.is_weighted ? mr_divide (mr_splat (1.0f), sum->value[MR_LEVEL_PIXEL_WEIGHT] + 1e-30f)
                          : mr_splat (MR_REDUCE_SCALE);
  const MrFloatVector to_fixed = scale * (MR_FIXED_MAX / mr_get_basis_unit (variant));

  coarse->words[MR_LEVEL_INTENSITY] = mr_to_bits (sum->value[MR_LEVEL_PIXEL_INTENSITY] * scale);
  if (variant.is_weighted)
    coarse->words[MR_LEVEL_WEIGHT] =
        mr_to_bits (sum->value[MR_LEVEL_PIXEL_WEIGHT] * MR_REDUCE_SCALE);
  MR_UNROLL
  for (int w = 0; w < MR_BASIS_COUNT; w += 2)
    {
      const MrFloatVector amplitude = to_fixed * (MR_EXPAND_SCALE * params->amplitude[w / 2]);

      coarse->words[MR_LEVEL_HARMONIC + w / 2] = mr_pack_u16_pair (
          mr_to_fixed (sum->value[w] * to_fixed), mr_to_fixed (sum->value[w + 1] * to_fixed));
      coarse->basis[w] = mr_multiply_unfused (sum->value[w], amplitude);
      coarse->basis[w + 1] = mr_multiply_unfused (sum->value[w + 1], amplitude);
    }
}

/* Returns the Laplacian coefficient of the remapping around the intensity of `pixel`, in the bands'
 * fixed-point units. `expanded` is the expansion of MrCoarsePixel.basis, and `previous_band` is the
 * sum of the previous chains. */
MR_INLINE MrFloatVector
mr_compute_laplacian_coefficient (const MrLaplacianParams *params, MrLaplacianVariant variant,
                                  const MrLevelPixel *pixel,
                                  const MrFloatVector expanded[MR_BASIS_COUNT],
                                  MrBits previous_band)
{
  MrFloatVector own_basis[MR_BASIS_COUNT],
      sum = variant.is_first_chain ? mr_splat (0.0f) : mr_from_fixed (previous_band);
  /* On level 0 the pixel's basis values are those of its own intensity, so their terms cancel. */
  const MrFloatVector *reference = variant.from_pixels ? pixel->value : own_basis;

  if (!variant.from_pixels)
    mr_evaluate_basis (params, variant, pixel->value[MR_LEVEL_PIXEL_INTENSITY], own_basis);
  MR_UNROLL
  for (int w = 0; w < MR_BASIS_COUNT; w++)
    {
      const MrFloatVector band = variant.from_pixels
                                     ? expanded[w]
                                     : expanded[w] - params->amplitude[w / 2] * pixel->value[w];

      sum += (w % 2 ? -band : band) * reference[w ^ 1];
    }
  return sum;
}

/* Returns `coefficient` · `gain` in fixed point. A positive gain is attenuated for coefficients at
 * or below the noise level; a negative gain, which smooths, is not. */
MR_INLINE MrBits
mr_apply_detail_gain (MrFloatVector coefficient, MrFloatVector gain, float noise_squared)
{
  const MrFloatVector guarded_gain =
      gain
      - mr_divide (mr_max (gain, mr_splat (0.0f)) * noise_squared,
                   coefficient * coefficient + (noise_squared + 1e-10f));

  return mr_to_fixed (mr_clamp (coefficient * guarded_gain, -MR_FIXED_MAX, MR_FIXED_MAX));
}

/* Applies the gain to the `coefficients` of a quad's `pixels`. All arrays are in row-major
 * order. */
MR_INLINE void
mr_compute_quad_band (const MrLaplacianParams *params, const MrLevelPixel pixels[4],
                      const MrFloatVector coefficients[4], MrBits band[4])
{
  if (!params->has_variable_gain)
    {
      MR_UNROLL
      for (int i = 0; i < 4; i++)
        band[i] = mr_apply_detail_gain (coefficients[i], mr_splat (params->gain[0]),
                                        params->noise_squared);
      return;
    }
  MR_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const MrFloatVector tone = mr_saturate (pixels[i].value[MR_LEVEL_PIXEL_INTENSITY]);
      MrFloatVector gain = mr_splat (params->gain[MR_GAIN_TERM_COUNT - 1]);

      MR_UNROLL
      for (int term = MR_GAIN_TERM_COUNT - 2; term >= 0; term--)
        gain = gain * tone + params->gain[term];
      band[i] = mr_apply_detail_gain (coefficients[i], gain, params->noise_squared);
    }
}
