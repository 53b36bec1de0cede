/* What the fusing kernels are told. docs/fuse.md explains the method. */
#pragma once

#include <stdbool.h>

#include "core/portable.h"

/* A weight's logarithm is a sum of the measures' logarithms, each times its power. */
typedef struct
{
  float optimum;     /* the value that counts as well exposed */
  float exposedness; /* times the squared distance from it */
  float saturation;  /* times the logarithm of the channels' variance */
  float contrast;    /* times the logarithm of a band's energy */
  /* What lies above this stays out of the coarser levels, and so counts only at its own pixel. */
  float ceiling;
  /* Beside a hole, a frame's levels are partly made up. If its weight is just its alpha, a power of
   * that leaves such places to the frames that are whole there. */
  bool penalizes_invalid_pixels;

  /* A merge reads these if they are set, and then for each frame its level, its next level if
   * `has_coarser`, and its energy if `has_energy`. */
  bool has_sums;   /* of the frames before these */
  bool has_result; /* the next level's */
  bool has_coarser, has_energy;
  bool is_last; /* whether it writes the level's result, and not sums for the next frames */
} MrFuseParams;

/* Read indices of band_energy. */
enum
{
  MR_BAND_ENERGY_READ_LEVEL,
  MR_BAND_ENERGY_READ_COARSER
};

/* The only fixed read index of fuse_level and fuse_pixels. The functions below give the others. */
enum
{
  MR_FUSE_READ_SUMS /* if `has_sums` */
};

/* Offsets of one frame's reads from mr_fuse_get_frame_read_index. */
enum
{
  MR_FUSE_FRAME_READ_LEVEL,
  MR_FUSE_FRAME_READ_COARSER, /* if `has_coarser` */
  MR_FUSE_FRAME_READ_ENERGY   /* if `has_energy`, which requires `has_coarser` */
};

/* Returns the read index of the next coarser level's result. Valid if `has_result`. */
MR_INLINE int
mr_fuse_get_result_read_index (const MrFuseParams *params)
{
  return params->has_sums;
}

MR_INLINE int
mr_fuse_count_frame_reads (const MrFuseParams *params)
{
  return 1 + params->has_coarser + params->has_energy;
}

/* Returns the index of the first read of `frame`, which counts from the first frame of the pass. */
MR_INLINE int
mr_fuse_get_frame_read_index (const MrFuseParams *params, int frame)
{
  return params->has_sums + params->has_result + frame * mr_fuse_count_frame_reads (params);
}
