/* Generated test scenes, and simulated captures of them. Images are in WORKING_FORMAT unless stated
 * otherwise. The caller frees every result. */
#pragma once

#include "tests/support/image.h"

/* Returns a substitute for a photograph: a sky gradient, and sharp-edged discs with texture at
 * several scales. `seed` selects the discs. */
TestImage *image_generate_scene (int width, int height, guint32 seed);

/* Returns a textured scene that spans the tonal range: a shadow of 10 to 30 8-bit levels on the
 * left, a cream-colored sky on the right, and between them midtones with dark and light lines. */
TestImage *generate_full_range_scene (int width, int height);

/* Returns `image`, in any format, with a tone curve applied to its color samples. The curve's
 * strength grows with `index`; index 0 gives a copy. Values of 0, ½ and 1, and values outside 0 to
 * 1, are unchanged. */
TestImage *generate_tone_variant (const TestImage *image, int index);

/* Returns the tone variants 0 to `frame_count` - 1 of `image`, stacked vertically. */
TestImage *generate_tone_variant_stack (const TestImage *image, int frame_count);

/* Returns `image` with its linear light multiplied by 2^`stops` and clipped at white. */
TestImage *image_apply_exposure (const TestImage *image, double stops);

/* Returns `frame_count` vertically stacked frames of `sharp`, whose depth increases along a wavy
 * diagonal. The σ of the Gaussian blur grows by `blur_sigma` pixels for each frame of distance from
 * the focal plane. */
TestImage *generate_focus_stack (const TestImage *sharp, int frame_count, double blur_sigma);
