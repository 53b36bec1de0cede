/* Seeded noise generators, and synthetic images to add noise to. Each function returns a new image
 * in the working format, which the caller frees. */
#pragma once

#include "tests/support/image.h"

/* Adds white Gaussian noise of `sigma` on the 8-bit scale. The result is rounded and clipped to 8
 * bits. */
TestImage *image_add_white_noise (const TestImage *clean, double sigma, guint32 seed);

/* Adds chroma noise of `sigma` that is correlated over several pixels, as after in-camera
 * processing, and white noise of half that. */
TestImage *image_add_chroma_noise (const TestImage *clean, double sigma, guint32 seed);

/* Replaces each sample with a Poisson count, where `white_count` photons give a sample of 1. Gray
 * pixels stay gray. */
TestImage *image_add_photon_noise (const TestImage *clean, double white_count, guint32 seed);

/* Returns a gray disk of `radius` pixels and `brightness`, with a soft edge, on `background`. */
TestImage *image_generate_disk (int side, double radius, double brightness, double background);

/* Returns random flat-colored, anti-aliased disks and bars. */
TestImage *image_generate_artwork (int side, guint32 seed);

/* Clips every component to 0…1 and rounds it to a multiple of 1/255. */
TestImage *image_quantize_to_8_bits (const TestImage *image);
