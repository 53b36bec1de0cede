/* CMYK test data. */
#pragma once

#include "tests/support/image.h"

/* The space of a generated press profile with dot gain, impure inks and a cyan outside sRGB. */
const Babl *get_press_space (void);

/* The C, M, Y, K and alpha of a pixel of a "CMYKA float" picture. */
float *get_ink_pixel (const TestImage *image, int x, int y);

/* The largest difference of any ink between two CMYK pictures of one size and space. */
double get_ink_difference (const TestImage *a, const TestImage *b);
