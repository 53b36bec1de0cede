/* Samples 32×32 blocks at the same positions in two successive frames, and measures their
 * differences. */
#pragma once

#include "core/filter.h"

#define MR_MAX_BLOCK_PAIRS_PER_AXIS 16
#define MR_MAX_BLOCK_PAIRS (MR_MAX_BLOCK_PAIRS_PER_AXIS * MR_MAX_BLOCK_PAIRS_PER_AXIS)

/* A block is smoothed by the binomial filter 1 4 6 4 1, which removes a border of 2 pixels and
 * scales the variance of white noise by MR_SMOOTHING_NOISE_GAIN. */
#define MR_SMOOTHED_SIZE (MR_PIXEL_BLOCK_SIZE - 4)
#define MR_SMOOTHING_NOISE_GAIN (70.0f * 70 / 65536)

/* The central window of a block is compared, at every shift that keeps it inside the smoothed
 * block. */
#define MR_MATCH_WINDOW_SIZE 16
#define MR_MAX_MATCH_SHIFT ((MR_SMOOTHED_SIZE - MR_MATCH_WINDOW_SIZE) / 2)

/* A block with a larger fraction of black or white samples is unreliable for estimating noise. */
#define MR_PAIR_MAX_CLIPPED_FRACTION 0.25f

enum
{
  MR_FRAME_PREVIOUS,
  MR_FRAME_CURRENT
};

/* Half the variance of the difference of two frames, in luma or averaged over both chroma
 * channels. */
typedef struct
{
  float total;
  /* The variance of white noise that has the same energy in the diagonal Haar detail, and after
   * smoothing. */
  float finest, smoothed;
  float finest_uncorrelated; /* the value that `finest` would have for uncorrelated frames */
} MrBlockDifference;

typedef struct
{
  float smoothed_luma[2][MR_SMOOTHED_SIZE][MR_SMOOTHED_SIZE];
  /* For luma and chroma, at the shift of the MrFramePair. */
  MrBlockDifference frame_differences[2];
  /* The smoothed luma difference over two frame intervals, divided by that over one. */
  float interval_ratio;
  bool is_valid;          /* whether every pixel is valid */
  bool has_detail;        /* whether it is valid and has enough structure to measure a shift */
  float brightness;       /* the mean luma of the window in both frames */
  float contrast;         /* the lower of the two frames' contrasts */
  float clipped_fraction; /* the fraction of samples at black or white */
  /* The cache of mr_block_pair_get_match_error. An entry is 0 until it is computed. */
  float match_errors[2 * MR_MAX_MATCH_SHIFT + 1][2 * MR_MAX_MATCH_SHIFT + 1];
} MrBlockPair;

typedef struct
{
  const MrAnalysisContext *analysis_context;
  int frame; /* the index of the later frame */
  int column_count, row_count, block_count;
  float noise_variance; /* the match error of smoothed blocks that differ only by noise */
  MrBlockPair *blocks;
  int dx, dy; /* the integer shift of the later frame, in pixels */
} MrFramePair;

/* Reads blocks of `frame` and of the previous frame, with a shift of zero. `sigma` is their luma
 * noise on a scale of 0 to 1. Frames smaller than a block give a block_count of 0. The caller
 * releases the result with mr_frame_pair_clear, and analysis_context must outlive it. */
MrFramePair mr_frame_pair_read (const MrAnalysisContext *analysis_context, int frame, float sigma);
void mr_frame_pair_clear (MrFramePair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrFramePair, mr_frame_pair_clear)

/* Measures the blocks' differences again, with the later frame shifted by dx and dy pixels. */
void mr_frame_pair_set_shift (MrFramePair *pair, int dx, int dy);

/* Returns the variance of the smoothed luma in the window at offset (dx, dy). frame_slot is
 * MR_FRAME_PREVIOUS or MR_FRAME_CURRENT. */
float mr_block_pair_compute_contrast (const MrBlockPair *block, int frame_slot, int dx, int dy);

/* Returns the variance of the difference in smoothed luma between the previous frame's window and
 * the current frame's window at offset (dx, dy), and caches it in `block`. */
float mr_block_pair_get_match_error (MrBlockPair *block, int dx, int dy);
