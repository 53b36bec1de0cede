#include "tests/support/sequence.h"

#include <math.h>
#include <string.h>

#include "tests/support/noise.h"
#include "tests/support/scenes.h"

/* The radius of the Lanczos kernel that translates scenes. It exceeds that of any filter under
 * test. */
#define LANCZOS_RADIUS 5

int
sequence_count_frames (const TestImage *sequence)
{
  return sequence->height / sequence->width;
}

TestImage *
sequence_get_frame (const TestImage *sequence, int index)
{
  return image_crop (sequence,
                     (MrRect){ 0, index * sequence->width, sequence->width, sequence->width });
}

void
sequence_set_frame (TestImage *sequence, int index, const TestImage *frame)
{
  g_autoptr (TestImage) converted = image_convert (frame, sequence->format);

  image_paste (sequence, converted, 0, index * sequence->width);
}

TestImage *
sequence_new_static (const TestImage *frame, int frame_count)
{
  TestImage *sequence = image_new_flat (frame->width, frame->width * frame_count, 0);

  for (int i = 0; i < frame_count; i++)
    sequence_set_frame (sequence, i, frame);
  return sequence;
}

static double
sinc (double x)
{
  return x == 0 ? 1 : sin (G_PI * x) / (G_PI * x);
}

/* Resamples `count` columns from the fractional position `start` on, and returns them as rows. */
static TestImage *
resample_and_transpose (const TestImage *image, double start, int count)
{
  const int first = (int) floor (start) + 1 - LANCZOS_RADIUS;
  TestImage *result = image_new_flat (image->height, count, 0);
  double taps[2 * LANCZOS_RADIUS], tap_sum = 0;

  for (int t = 0; t < 2 * LANCZOS_RADIUS; t++)
    tap_sum += taps[t] = sinc (first + t - start) * sinc ((first + t - start) / LANCZOS_RADIUS);
  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < count; x++)
      for (int t = 0; t < 2 * LANCZOS_RADIUS; t++)
        {
          const float *source =
              image_get_pixel (image, CLAMP (first + x + t, 0, image->width - 1), y);

          for (int c = 0; c < 3; c++)
            image_get_pixel (result, y, x)[c] += (float) (taps[t] / tap_sum) * source[c];
        }
  return result;
}

TestImage *
sequence_new_translating (const TestImage *scene, int size, int frame_count, double speed)
{
  g_autoptr (TestImage) working = image_convert_encoding (scene, WORKING_FORMAT);
  TestImage *sequence = image_new_flat (size, size * frame_count, 0);

  for (int i = 0; i < frame_count; i++)
    {
      const double displacement = speed * (i - frame_count / 2.0);
      g_autoptr (TestImage) strip =
          resample_and_transpose (working, (scene->width - size) / 2.0 + 0.8 * displacement, size);
      g_autoptr (TestImage) frame =
          resample_and_transpose (strip, (scene->height - size) / 2.0 - 0.6 * displacement, size);

      sequence_set_frame (sequence, i, frame);
    }
  for (int i = 0; i < 4 * size * size * frame_count; i++)
    image_get_pixel (sequence, 0, 0)[i] = CLAMP (image_get_pixel (sequence, 0, 0)[i], 0, 1);
  return sequence;
}

TestImage *
sequence_new_scene (int size, int frame_count, double speed, guint32 seed)
{
  g_autoptr (TestImage) scene = image_generate_scene (size + 64, size + 64, seed);

  return sequence_new_translating (scene, size, frame_count, speed);
}

TestImage *
sequence_new_noisy_scene (int size, int frame_count, double speed)
{
  g_autoptr (TestImage) clean = sequence_new_scene (size, frame_count, speed, 3);

  return image_add_white_noise (clean, 10, 1);
}

TestImage *
sequence_new_dissolve (const TestImage *first_image, const TestImage *last_image, int frame_count)
{
  TestImage *sequence = sequence_new_static (first_image, frame_count);
  g_autoptr (TestImage) last = image_convert_encoding (last_image, WORKING_FORMAT);
  const int sample_count = 4 * sequence->width * sequence->width;

  for (int i = 1; i < frame_count; i++)
    for (int s = 0; s < sample_count; s++)
      {
        float *sample = image_get_pixel (sequence, 0, i * sequence->width) + s;
        *sample +=
            (float) i / (float) (frame_count - 1) * (image_get_pixel (last, 0, 0)[s] - *sample);
      }
  return sequence;
}

/* `random_values` are from 0 to 1, and give the sphere's position, radius, tint and texture
 * direction. */
static void
add_sphere (TestImage *sequence, double spacing, const double random_values[8])
{
  const int size = sequence->width, frame_count = sequence_count_frames (sequence);
  const double radius = 5 + 25 * random_values[3] * random_values[3];
  const double center[3] = { random_values[0] * size, random_values[1] * size,
                             random_values[2] * (frame_count + 40) - 20 };
  const MrRect box = mr_rect_intersect (
      mr_rect_grow ((MrRect){ (int) center[0], (int) center[1], 1, 1 }, (int) radius + 3),
      (MrRect){ 0, 0, size, size });

  for (int z = 0; z < frame_count; z++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++)
        {
          const double dx = x - center[0], dy = y - center[1], dz = z * spacing - center[2];
          const double coverage =
              CLAMP ((radius - sqrt (dx * dx + dy * dy + dz * dz)) / 2.5 + 0.5, 0, 1);
          const double texture = 0.06 * sin (dx * random_values[7] + dz / 4)
                                 * sin (dy * (1 - random_values[7]) - dz / 5);
          float *pixel = image_get_pixel (sequence, x, z * size + y);

          for (int c = 0; c < 3; c++)
            pixel[c] += (float) (coverage
                                 * (0.2 + 0.4 * random_values[4] + 0.2 * random_values[4 + c]
                                    + texture - pixel[c]));
        }
}

TestImage *
sequence_new_slices (int size, int frame_count, double spacing, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  TestImage *sequence = image_new_flat (size, size * frame_count, 0.15f);

  for (int sphere = 0; sphere < size * size * (frame_count + 40) / 30000; sphere++)
    {
      double random_values[8];

      for (int i = 0; i < 8; i++)
        random_values[i] = g_rand_double (random);
      add_sphere (sequence, spacing, random_values);
    }
  return sequence;
}

void
sequence_add_moving_disk (TestImage *sequence, const TestImage *object, int speed)
{
  const int size = sequence->width, radius = size / 4;
  g_autoptr (TestImage) working = image_convert_encoding (object, WORKING_FORMAT);

  for (int i = 0; i < sequence_count_frames (sequence); i++)
    for (int y = -radius; y <= radius; y++)
      for (int x = -radius; x <= radius; x++)
        if (x * x + y * y <= radius * radius)
          memcpy (
              image_get_pixel (sequence, (x + radius + i * speed) % size, i * size + size / 2 + y),
              image_get_pixel (working, x + radius, y + radius), 4 * sizeof (float));
}
