/* Generates synthetic frame sequences. A sequence is one image of square frames stacked from top to
 * bottom, in WORKING_FORMAT. The caller owns every returned image. */
#pragma once

#include "tests/support/image.h"

/* Returns frame_count copies of `frame`. */
TestImage *sequence_new_static (const TestImage *frame, int frame_count);

/* Returns size×size crops from the center of `scene`. The crop moves by `speed` pixels per frame in
 * the direction (0.8, -0.6). */
TestImage *sequence_new_translating (const TestImage *scene, int size, int frame_count,
                                     double speed);

/* Returns sequence_new_translating of the image_generate_scene with `seed`. */
TestImage *sequence_new_scene (int size, int frame_count, double speed, guint32 seed);

/* Returns sequence_new_scene with a fixed seed, plus white noise of σ 10. */
TestImage *sequence_new_noisy_scene (int size, int frame_count, double speed);

/* Returns a linear cross-fade from first_image to last_image. */
TestImage *sequence_new_dissolve (const TestImage *first_image, const TestImage *last_image,
                                  int frame_count);

/* Returns slices, `spacing` pixels apart, through a volume of textured and tinted spheres that
 * resemble cells under a microscope. */
TestImage *sequence_new_slices (int size, int frame_count, double spacing, guint32 seed);

/* Draws a disk cut from `object` on each frame. It moves right by `speed` pixels per frame. */
void sequence_add_moving_disk (TestImage *sequence, const TestImage *object, int speed);

/* Returns a copy of the frame at `index`, counted from 0. */
TestImage *sequence_get_frame (const TestImage *sequence, int index);
void sequence_set_frame (TestImage *sequence, int index, const TestImage *frame);
int sequence_count_frames (const TestImage *sequence);
