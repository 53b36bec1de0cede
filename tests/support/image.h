/* Test images in host memory, in any babl format: storage, conversion and comparison. The caller
 * frees every returned TestImage with image_free. */
#pragma once

#include <gegl.h>

#include "core/run-context.h"

typedef struct
{
  int width, height;
  const Babl *format;
  char *pixels; /* owned; rows have no padding */
} TestImage;

/* The format in which images are generated and compared. */
#define WORKING_FORMAT "R'G'B'A float"

/* Returns an image whose bytes are all zero. */
TestImage *image_new (int width, int height, const Babl *format);

/* Returns an opaque image in WORKING_FORMAT whose color samples all equal `value`. */
TestImage *image_new_flat (int width, int height, float value);

/* Sets every byte of the pixels to 0, as in a new image. */
void image_clear (TestImage *image);

void image_free (TestImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestImage, image_free)

size_t image_get_byte_count (const TestImage *image);

/* Returns the single-channel format with the component type of `image`, in which each sample can be
 * converted as a gray pixel. babl is slow to find a conversion for a new pair of formats, and this
 * keeps the pairs few. */
const Babl *image_get_sample_format (const TestImage *image);

/* Returns the pixel count times the channel count. */
int image_count_samples (const TestImage *image);

/* These two require a format of four floats, such as WORKING_FORMAT. `x` may exceed the width, so
 * (index, 0) addresses any pixel. */
float *image_get_pixel (const TestImage *image, int x, int y);
void image_set_gray (TestImage *image, int x, int y, float value);

TestImage *image_convert (const TestImage *image, const Babl *format);

/* Converts to the babl `encoding` in the color space of `image`. */
TestImage *image_convert_encoding (const TestImage *image, const char *encoding);

TestImage *image_crop (const TestImage *image, MrRect rect);

/* Returns `image` repeated to `width` × `height` pixels, mirrored at each border. */
TestImage *image_tile_mirrored (const TestImage *image, int width, int height);

/* Copies `source` into `image` at (`x`, `y`). The formats must be equal, and `source` must fit. */
void image_paste (TestImage *image, const TestImage *source, int x, int y);

TestImage *image_from_buffer (GeglBuffer *buffer, const GeglRectangle *rect);

/* Returns a new buffer whose extent starts at (`x`, `y`). */
GeglBuffer *image_to_buffer (const TestImage *image, int x, int y);

/* Returns NULL if `path` cannot be read. */
TestImage *image_load (const char *path);

/* These return accessors that read or write `image`, which must outlive them. */
MrPixelAccessor image_make_source_accessor (const TestImage *image);
MrPixelAccessor image_make_sink_accessor (TestImage *image);

/* Returns the maximum absolute difference over all four channels in WORKING_FORMAT. A sample that
 * is NaN in only one image gives infinity. */
double image_compute_max_difference (const TestImage *a, const TestImage *b);

/* Returns the PSNR of the color channels in dB, for a peak of 1. */
double image_compute_psnr (const TestImage *a, const TestImage *b);

/* Returns true if the formats and all bytes are equal. */
bool image_equal (const TestImage *a, const TestImage *b);
