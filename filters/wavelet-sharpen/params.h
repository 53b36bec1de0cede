/* What the sharpener's kernels are told. docs/wavelet-sharpen.md explains the method. */
#pragma once

/* This many scales have their bands on level 0. Each further one has its band a level up. */
#define MR_FULL_SIZE_BANDS 3

/* The first blur is 1 2 1, and the second is that and 1 4 6 4 1. */
#define MR_SECOND_BLUR_RADIUS 3

/* A band changes the image by `added` times itself, less `removed` times its noise. */
typedef struct
{
  float added, removed;
  float per_threshold; /* one over the size at which half of a coefficient is noise */
} MrBandRule;

typedef struct
{
  MrBandRule rules[MR_FULL_SIZE_BANDS]; /* of a pass's bands, the finest first */
  int components;                       /* 1 for brightness, or 3 for R, G and B */
  int on_gray;     /* whether the change is shown on middle grey, in place of the image */
  float overshoot; /* see MrSharpenSettings */
} MrSharpenParams;

/* Read indices of sharpen_band. */
enum
{
  MR_SHARPEN_BAND_READ_BLUR,
  MR_SHARPEN_BAND_READ_COARSER_BLUR,
  MR_SHARPEN_BAND_READ_COARSER_CHANGE /* optional */
};

/* Read indices of sharpen_finish. */
enum
{
  MR_SHARPEN_READ_SOURCE,
  MR_SHARPEN_READ_IMAGE,         /* the source's components, not blurred */
  MR_SHARPEN_READ_COARSER_BLUR,  /* optional; of level 1 */
  MR_SHARPEN_READ_COARSER_CHANGE /* optional; of level 1 */
};
