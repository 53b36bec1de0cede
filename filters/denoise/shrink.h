/* Shrinkage in the undecimated 3×3 DCT: estimates the noise in each of its eight detail bands. */
#pragma once

#include "filters/noise/variance.h"

/* The coefficients of a 3×3 patch, indexed by channel, vertical order and horizontal order. Order
 * 0,0 is the mean, which is not shrunk. */
typedef struct
{
  MrFloatVector band[3][3][3];
} MrDctBands;

/* All bands share three windows of local energy: two directions of luma, and chroma. */
enum
{
  MR_WINDOW_HORIZONTAL,
  MR_WINDOW_VERTICAL,
  MR_WINDOW_CHROMA,
  MR_WINDOW_COUNT
};

/* Applies the unnormalized taps 1 1 1, 1 0 -1 and 1 -2 1. MrShrinkWeights includes their norms. */
MR_INLINE void
mr_apply_dct3 (MrFloatVector before, MrFloatVector center, MrFloatVector after, MrFloatVector *mean,
               MrFloatVector *slope, MrFloatVector *curvature)
{
  const MrFloatVector outer = before + after;

  *mean = outer + center;
  *slope = before - after;
  *curvature = outer - 2.0f * center;
}

/* Applies the transpose of mr_apply_dct3. `contributions` receives the terms for the previous, the
 * center and the next pixel. */
MR_INLINE void
mr_apply_dct3_adjoint (MrFloatVector mean, MrFloatVector slope, MrFloatVector curvature,
                       MrFloatVector contributions[3])
{
  const MrFloatVector outer = mean + curvature;

  contributions[0] = outer + slope;
  contributions[1] = mean - 2.0f * curvature;
  contributions[2] = outer - slope;
}

/* Completes the 2D transform. `rows` holds the horizontal transforms of three rows, indexed by row,
 * channel and order. */
MR_INLINE void
mr_apply_vertical_dct (int color_count, MrFloatVector rows[3][3][3], MrDctBands *bands)
{
  MR_UNROLL
  for (int c = 0; c < color_count; c++)
    {
      MR_UNROLL
      for (int j = 0; j < 3; j++)
        mr_apply_dct3 (rows[0][c][j], rows[1][c][j], rows[2][c][j], &bands->band[c][0][j],
                       &bands->band[c][1][j], &bands->band[c][2][j]);
    }
}

/* Returns 0 to 4 for the orders `i`,`j` of 0,1; 0,2; 1,1; 1,2 and 2,2, or their transposes. */
MR_INLINE int
mr_get_band_class (int i, int j)
{
  return i + j - 1 + (i > 0 && j > 0);
}

MR_INLINE MrFloatVector
mr_compute_luma_energy (const MrDctBands *bands, int i, int j)
{
  return mr_multiply_unfused (bands->band[0][i][j], bands->band[0][i][j]);
}

MR_INLINE MrFloatVector
mr_compute_chroma_energy (const MrDctBands *bands, int i, int j)
{
  return bands->band[1][i][j] * bands->band[1][i][j]
         + mr_multiply_unfused (bands->band[2][i][j], bands->band[2][i][j]);
}

/* If the noise is signal-dependent, divides `energy` by the model's variance at the mean of the
 * same patch. An isolated photon then raises the expected variance along with the energy, and is
 * not mistaken for detail. */
MR_INLINE MrFloatVector
mr_normalize_energy (const MrShrinkParams *params, bool is_signal_dependent,
                     const MrDctBands *bands, MrFloatVector energy)
{
  if (!is_signal_dependent)
    return energy;
  return mr_multiply_unfused (
      energy,
      mr_noise_model_get_precision (
          &params->noise_model, mr_multiply_unfused (bands->band[0][0][0], mr_splat (1.0f / 9))));
}

/* Writes one pixel's contribution to each window to `energies`. A window is the 3×3 sum of
 * these. */
MR_INLINE void
mr_compute_window_energies (const MrShrinkParams *params, int color_count, bool is_signal_dependent,
                            const MrDctBands *bands, MrFloatVector energies[MR_WINDOW_COUNT])
{
  MR_UNROLL
  for (int w = 0; w < MR_WINDOW_COUNT; w++)
    energies[w] = mr_splat (0.0f);
  MR_UNROLL
  for (int index = 1; index < 9; index++)
    {
      const int i = index / 3, j = index % 3, k = mr_get_band_class (i, j);

      if (i <= j)
        energies[MR_WINDOW_HORIZONTAL] +=
            params->weights[0][k].window_contribution * mr_compute_luma_energy (bands, i, j);
      if (i >= j)
        energies[MR_WINDOW_VERTICAL] +=
            params->weights[0][k].window_contribution * mr_compute_luma_energy (bands, i, j);
      if (color_count == 3)
        energies[MR_WINDOW_CHROMA] +=
            params->weights[1][k].window_contribution * mr_compute_chroma_energy (bands, i, j);
    }
  MR_UNROLL
  for (int w = 0; w < MR_WINDOW_COUNT; w++)
    energies[w] = mr_normalize_energy (params, is_signal_dependent, bands, energies[w]);
}

MR_INLINE MrFloatVector
mr_compute_noise_fraction (const MrShrinkWeights *weights, MrFloatVector band_energy,
                           MrFloatVector window_energy, MrFloatVector cross_energy,
                           MrFloatVector precision)
{
  const MrFloatVector t =
      (weights->band_weight * band_energy + weights->window_weight * window_energy
       + weights->cross_weight * cross_energy)
      * precision;

  return mr_approximate_reciprocal (t * t + weights->bias);
}

/* Estimates the noise in `bands` and applies the adjoint vertical transform. The result, `columns`,
 * is indexed by channel, horizontal order and destination row (above, own, below). Luma does not
 * depend on chroma, so a gray image gives the same result in any format. `precision` is the
 * variance that `params` assumes, divided by the noise variance at this pixel. */
MR_INLINE void
mr_shrink_bands (const MrShrinkParams *params, int color_count, bool is_signal_dependent,
                 const MrDctBands *bands, const MrFloatVector windows[MR_WINDOW_COUNT],
                 MrFloatVector precision, MrFloatVector columns[3][3][3])
{
  MR_UNROLL
  for (int j = 0; j < 3; j++)
    {
      MrFloatVector noise_fractions[2][3] = { { mr_splat (0.0f) }, { mr_splat (0.0f) } };

      MR_UNROLL
      for (int i = j == 0; i < 3; i++)
        {
          const int k = mr_get_band_class (i, j),
                    same_direction = i < j ? MR_WINDOW_HORIZONTAL : MR_WINDOW_VERTICAL;
          const MrFloatVector luma = mr_normalize_energy (params, is_signal_dependent, bands,
                                                          mr_compute_luma_energy (bands, i, j));

          noise_fractions[0][i] =
              mr_compute_noise_fraction (&params->weights[0][k], luma, windows[same_direction],
                                         windows[!same_direction], precision);
          if (color_count == 3)
            noise_fractions[1][i] = mr_compute_noise_fraction (
                &params->weights[1][k],
                mr_normalize_energy (params, is_signal_dependent, bands,
                                     mr_compute_chroma_energy (bands, i, j)),
                windows[MR_WINDOW_CHROMA], luma, precision);
        }
      MR_UNROLL
      for (int c = 0; c < color_count; c++)
        mr_apply_dct3_adjoint (j ? noise_fractions[c > 0][0] * bands->band[c][0][j]
                                 : mr_splat (0.0f),
                               noise_fractions[c > 0][1] * bands->band[c][1][j],
                               noise_fractions[c > 0][2] * bands->band[c][2][j], columns[c][j]);
    }
}

/* Adds one channel of a row's mr_shrink_bands result, `columns`, which completes the row above.
 * `contributions` receives what that row's pixel adds to its left neighbor, to itself and to its
 * right neighbor. `pending` holds partial sums between rows. */
MR_INLINE void
mr_synthesize_row (MrFloatVector columns[3][3], MrFloatVector pending[3][2],
                   MrFloatVector contributions[3])
{
  MrFloatVector orders[3];

  MR_UNROLL
  for (int j = 0; j < 3; j++)
    {
      orders[j] = pending[j][0] + columns[j][0];
      pending[j][0] = pending[j][1] + columns[j][1];
      pending[j][1] = columns[j][2];
    }
  mr_apply_dct3_adjoint (orders[0], orders[1], orders[2], contributions);
}
