/* Separates noise from texture in a bin, a set of blocks of similar brightness. */
#pragma once

#include <stddef.h>

#include "filters/noise/blocks.h"

/* The index into MrNoiseBlock.energy at which noise is measured. A detector's blur removes the
 * energy of the finer scales. */
#define MR_OBSERVATION_SCALE 2
/* A block with less energy is treated as constant. */
#define MR_MAX_CONSTANT_ENERGY 1e-6f
#define MR_MIN_OBSERVATION_COUNT 4

/* The statistics of one block that is usable for noise estimation, on the 8-bit scale. */
typedef struct
{
  float brightness;
  float diagonal_energy;   /* of the diagonal band of the finest scale */
  float fine_energy;       /* the mean of the three bands of the finest scale */
  float energy;            /* at MR_OBSERVATION_SCALE */
  float fine_ratio;        /* fine_energy divided by energy */
  float coarse_ratio;      /* the next coarser scale's energy divided by energy */
  float energy_dispersion; /* see MrBlockUniformity */
  bool is_flat;            /* see MrBlockUniformity */
} MrNoiseObservation;

/* One point of the curve of noise variance against brightness, on the 8-bit scale. */
typedef struct
{
  float brightness, variance;
  /* The number of blocks that show this noise. If it is 0, `variance` is only an upper bound. */
  int support_count;
} MrNoiseKnot;

MrNoiseObservation mr_make_observation (const MrNoiseBlock *block,
                                        const MrBlockUniformity *uniformity);

#define MR_MEMBER_QUANTILE(observations, count, member, fraction)                                  \
  mr_compute_member_quantile (observations, count, offsetof (MrNoiseObservation, member), fraction)

/* Returns the `fraction` quantile of the float member at byte `offset` of `count` observations. */
float mr_compute_member_quantile (const MrNoiseObservation *observations, int count, size_t offset,
                                  float fraction);

/* Returns the knot for the `count` observations in `bin`, which are sorted by brightness. Appends
 * those that contain only noise to `noise_only`, which needs room for `count` more, and increases
 * `noise_only_count`. */
MrNoiseKnot mr_estimate_bin_noise (const MrNoiseObservation *bin, int count,
                                   MrNoiseObservation *noise_only, int *noise_only_count);

/* Estimates the noise from the lowest-energy observations of any brightness. This is the fallback
 * for an image with so much texture that no bin has enough noise-only blocks. The knot's
 * support_count is 0 if these observations do not show noise either. */
MrNoiseKnot mr_estimate_noise_floor (const MrNoiseObservation *observations, int count);

/* Returns the ratio of σ at the next coarser scale to σ at MR_OBSERVATION_SCALE. */
float mr_measure_coarse_ratio (const MrNoiseObservation *noise_only, int count);

/* Returns whether the `noise_only` observations that support `knots` are more likely texture.
 * `observation_count` is the total for the image. */
bool mr_is_texture_mistaken_for_noise (const MrNoiseKnot *knots, int knot_count,
                                       const MrNoiseObservation *noise_only, int noise_only_count,
                                       int observation_count);
