/* A small block of decoded pixels: the unit in which analysis reads an image. */
#pragma once

#include "core/format.h"

#define MR_PIXEL_BLOCK_SIZE 32

/* Colors are perceptual. `width` and `height` are at most MR_PIXEL_BLOCK_SIZE. */
typedef struct
{
  int width, height;
  const MrFormat *format;
  float color[3][MR_PIXEL_BLOCK_SIZE][MR_PIXEL_BLOCK_SIZE];
  float weight[MR_PIXEL_BLOCK_SIZE][MR_PIXEL_BLOCK_SIZE];
} MrPixelBlock;
