/* Converts runs of interleaved pixels in any MrFormat to and from vectors. */
#pragma once

#include "core/pixel-block.h"
#include "kernel/cpu/entry-point.h"
#include "kernel/cpu/rows.h"
#include "kernel/pixel.h"

#define mr_read_pixels MR_FOR_ISA (mr_read_pixels)
#define mr_write_pixels MR_FOR_ISA (mr_write_pixels)
#define mr_decode_pixel_block MR_FOR_ISA (mr_decode_pixel_block)

/* Reads `vector_count` vectors of pixels, starting at (`x`, `y`), into `pixels`. Borders are
 * mirrored. */
void mr_read_pixels (const MrView *view, const MrFormat *format, int x, int y, int vector_count,
                     MrPixel *pixels);

/* Writes `vector_count` vectors of `pixels`, starting at (`x`, `y`) and clipped to `view`, in
 * the sink format for `source_format`. */
void mr_write_pixels (const MrView *view, const MrFormat *source_format, int x, int y,
                      int vector_count, const MrPixel *pixels);

/* Decodes `view`, which is at most MR_PIXEL_BLOCK_SIZE pixels wide and high, into the perceptual
 * colors and weights of `block`. `block` borrows `format`. */
void mr_decode_pixel_block (const MrView *view, const MrFormat *format, MrPixelBlock *block);
