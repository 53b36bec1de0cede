/* Parameters that control how the back ends divide their work. */
#pragma once

#define MR_MAX_STREAMS 8

/* The values that `multires tune` chooses. None of them changes the output pixels. */
typedef struct
{
  int max_stream_count;        /* CUDA streams for kernels */
  int block_height_eighths;    /* scales each kernel's max_block_height */
  int max_strip_count;         /* different strips' upload, compute and download overlap */
  int tile_width, tile_height; /* the maximum tile size on the CPU */
} MrTuning;

#define MR_DEFAULT_TUNING ((MrTuning){ MR_MAX_STREAMS, 8, 6, 256, 128 })
