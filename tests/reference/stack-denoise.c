/* The reference implementation of the stack denoiser, which processes one whole frame at a time.
 * Each frame's noise and global shift come from the estimates, which must cover every frame that is
 * read. */
#include "filters/stack-denoise/stack-denoise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/reference/denoise.h"

typedef struct
{
  GPtrArray *owner;
  const TestImage *image;
  const MrStackDenoiseSettings *settings;
  MrStackAnalysis analysis;
} Stack;

typedef struct
{
  NoiseProfile noise;
  Plane levels[LEVEL_COUNT + 2];
} Frame;

/* A neighbor minus the frame, padded to whole blocks. The weight is 0 where either is invalid. */
typedef struct
{
  Plane plane;
  Plane lumas;           /* the luma of the frame and of the neighbor */
  double noise_gains[2]; /* the white-noise variance gains of the luma and chroma interpolation */
} Detail;

/* The weight of each component in an energy, and its noise variances, for luma and chroma. */
typedef struct
{
  double component_weights[2], pixel_variance[2], block_variance[2];
  const NoiseProfile *noise;
} ExpectedNoise;

static const MrFrameAnalysis *
get_frame_analysis (const Stack *stack, int index)
{
  g_assert_cmpint (index, >=, stack->analysis.end - MR_MAX_ANALYZED_FRAMES);
  return &stack->analysis.frames[index % MR_MAX_ANALYZED_FRAMES];
}

static TestImage *
crop_frame (const Stack *stack, int index)
{
  const int height = stack->image->height / stack->settings->frames;

  return image_crop (stack->image, (MrRect){ 0, index * height, stack->image->width, height });
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

static bool
has_similar_noise (const Stack *stack, int index, int other)
{
  const double a = get_frame_analysis (stack, index)->noise.sigma,
               b = get_frame_analysis (stack, other)->noise.sigma;

  return a <= 1.5 * b + 1 && b <= 1.5 * a + 1;
}

static int
get_window_size (const Stack *stack)
{
  return MIN (2 * stack->settings->radius + 1, stack->settings->frames);
}

static int
get_window_start (const Stack *stack, int index)
{
  return CLAMP (index - stack->settings->radius, 0,
                stack->settings->frames - get_window_size (stack));
}

static int
compare_slopes (const void *a, const void *b)
{
  return compare_floats (&((const MrNoiseModel *) a)->slope, &((const MrNoiseModel *) b)->slope);
}

static MrNoiseModel
select_noise_model (const Stack *stack, int index)
{
  const MrNoiseModel frame_model = get_frame_analysis (stack, index)->noise.model;
  MrNoiseModel models[MR_STACK_MAX_NEIGHBORS];
  int count = 0;

  for (int i = 1; i < get_window_size (stack); i++)
    {
      const int other = get_window_start (stack, index) + i;

      models[count] = get_frame_analysis (stack, other)->difference.noise_model;
      count += models[count].slope > 0 && has_similar_noise (stack, index, other - 1)
               && has_similar_noise (stack, index, other);
    }
  qsort (models, count, sizeof models[0], compare_slopes);
  return count == 0 || (frame_model.slope > 0 && frame_model.slope < models[(count - 1) / 2].slope)
             ? frame_model
             : models[(count - 1) / 2];
}

static Frame
load_frame (const Stack *stack, int index, MrNoiseModel noise_model)
{
  const MrStackDenoiseSettings *settings = stack->settings;
  const MrDenoiseSettings spatial = {
    settings->sigma, settings->luma, settings->chroma, { 1, 1, 1 }, false
  };
  g_autoptr (TestImage) image = crop_frame (stack, index);
  MrNoiseEstimate estimate = get_frame_analysis (stack, index)->noise;
  Frame frame;

  estimate.model = noise_model;
  frame.noise = denoise_make_noise_profile (&spatial, &estimate);
  denoise_build_pyramid (stack->owner, image, frame.noise.declip_offset, frame.levels);
  return frame;
}

/* Returns the interpolation weight at `offset`: Spline36 for luma (component 0), linear for
 * chroma. */
static double
compute_tap (int component, double offset)
{
  static const double pieces[3][4] = { { 247, -453, -3, 209 },
                                       { -114, 270, -156, 0 },
                                       { 19, -45, 26, 0 } };
  const double distance = fabs (offset), f = distance - floor (distance);

  if (component > 0 || distance >= 3)
    return fmax (1 - distance, 0);

  const double *piece = pieces[(int) distance];
  return (((piece[0] * f + piece[1]) * f + piece[2]) * f + piece[3]) / 209;
}

static Detail
compute_detail (GPtrArray *owner, const Plane *frame_plane, const Plane *neighbor, MrShift shift)
{
  const int left = (int) floorf (shift.x) - 2, top = (int) floorf (shift.y) - 2;
  const bool is_integer_shift = shift.x == floorf (shift.x) && shift.y == floorf (shift.y);
  const int width = (frame_plane->width + 3) / 4 * 4, height = (frame_plane->height + 3) / 4 * 4;
  Detail detail = { plane_new (owner, width, height), plane_new (owner, width, height), { 0, 0 } };
  double taps[2][36];

  for (int i = 0; i < 2 * 36; i++)
    {
      const int c = i / 36, t = i % 36, dx = left + t % 6, dy = top + t / 6;

      taps[c][t] = compute_tap (c, (double) dx - shift.x) * compute_tap (c, (double) dy - shift.y);
      detail.noise_gains[c] += taps[c][t] * taps[c][t];
    }
  for (int i = 0; i < detail.plane.width * detail.plane.height; i++)
    {
      const int x = i % detail.plane.width, y = i / detail.plane.width;
      double *pixel = detail.plane.pixels[i];

      pixel[3] = plane_get_pixel (frame_plane, x, y)[3];
      for (int t = 0; t < 36; t++)
        {
          const double *source = plane_get_pixel (neighbor, x + left + t % 6, y + top + t / 6);

          for (int c = 0; c < 3; c++)
            pixel[c] += taps[c > 0][t] * source[c];
          pixel[3] *= is_integer_shift && taps[0][t] == 0 ? 1 : source[3];
        }
      detail.lumas.pixels[i][0] = plane_get_pixel (frame_plane, x, y)[0];
      detail.lumas.pixels[i][1] = pixel[0];
      for (int c = 0; c < 3; c++)
        pixel[c] = pixel[3] * (pixel[c] - plane_get_pixel (frame_plane, x, y)[c]);
    }
  return detail;
}

/* Returns the energy of the mean of details `a` and `b` in the block at (x, y). is_single is true
 * if only one neighbor's detail is measured, in which case `a` and `b` are the same. */
static double
compute_block_energy (const Detail *a, const Detail *b, bool is_single,
                      const ExpectedNoise *expected, int x, int y)
{
  double pixel_energy = 0, mean_energy = 0, lumas[16], luma = 0;

  for (int p = 0; p < 16; p++)
    {
      const double *u = plane_get_pixel (&a->lumas, 4 * x + p % 4, 4 * y + p / 4),
                   *v = plane_get_pixel (&b->lumas, 4 * x + p % 4, 4 * y + p / 4);

      lumas[p] = (u[0] + u[1] + v[0] + v[1]) / 4;
      luma += lumas[p] / 16;
    }

  const double factor = denoise_get_variance_scale (expected->noise, luma);
  for (int c = 0; c < 3; c++)
    {
      const int k = c > 0;
      const double variance = expected->pixel_variance[k]
                              * (1 + (a->noise_gains[k] + b->noise_gains[k]) / (is_single ? 2 : 4));
      double mean = 0;

      for (int p = 0; p < 16; p++)
        {
          const double *u = plane_get_pixel (&a->plane, 4 * x + p % 4, 4 * y + p / 4),
                       *v = plane_get_pixel (&b->plane, 4 * x + p % 4, 4 * y + p / 4);
          const double value = (u[c] + v[c]) / 2, energy = value * value / variance;
          const double outlier_threshold =
              12 * denoise_get_variance_scale (expected->noise, lumas[p]);

          mean += value / 16;
          pixel_energy += expected->component_weights[k]
                          * (energy + (c ? 0 : 8 * fmax (energy - outlier_threshold, 0))) / 16
                          / factor;
          pixel_energy += c ? 0 : 1.25 * (1 - u[3] * v[3]) / 16;
        }
      mean_energy += expected->component_weights[k] * mean * mean
                     / (expected->block_variance[k] / 16 * (is_single ? 2 : 1.5));
    }
  return 0.75 * pixel_energy + 0.25 * mean_energy / factor;
}

static Plane
compute_weights (GPtrArray *owner, const Detail *detail, const Detail *partner,
                 const ExpectedNoise *expected, bool is_nearest)
{
  const int width = detail->plane.width / 4, height = detail->plane.height / 4;
  const Plane energies = plane_new (owner, width, height),
              weights = plane_new (owner, width, height);

  for (int i = 0; i < width * height; i++)
    {
      energies.pixels[i][0] =
          compute_block_energy (detail, detail, true, expected, i % width, i / width);
      energies.pixels[i][1] =
          compute_block_energy (detail, partner, false, expected, i % width, i / width);
    }
  for (int i = 0; i < width * height; i++)
    {
      double narrow[2] = { 0, 0 }, wide[2] = { 0, 0 }, excess = INFINITY;

      for (int t = 0; t < 2 * 25; t++)
        {
          const int dx = t % 5 - 2, dy = t / 5 % 5 - 2;
          const double energy = plane_get_pixel (&energies, i % width + dx, i / width + dy)[t / 25];

          wide[t / 25] += energy / 25;
          narrow[t / 25] += ABS (dx) < 2 && ABS (dy) < 2 ? energy / 9 : 0;
        }
      for (int k = 0; k < 2; k++)
        excess = fmin (
            excess, fmax (5 * fmax (narrow[k] - 1.03, 0), is_nearest ? 0 : 10 * (wide[k] - 1.03)));
      weights.pixels[i][0] =
          fmax (1.03 / (1 + excess * excess) - 0.03, 0) * CLAMP ((narrow[0] - 0.08) / 0.25, 0, 1);
    }
  return weights;
}

/* Interpolates the blocks' `weights` bilinearly at the pixel (x, y). */
static double
interpolate_weight (const Plane *weights, int x, int y)
{
  const double u = (x - 1.5) / 4, v = (y - 1.5) / 4;
  double sum = 0;

  for (int t = 0; t < 4; t++)
    {
      const int column = (int) floor (u) + t % 2, row = (int) floor (v) + t / 2;
      sum += compute_tap (1, u - column) * compute_tap (1, v - row)
             * plane_get_pixel (weights, column, row)[0];
    }
  return sum;
}

static ExpectedNoise
compute_expected_noise (const Stack *stack, const Frame *frame, int index, int first, int end)
{
  const bool is_gray = get_frame_analysis (stack, index)->noise.is_gray;
  ExpectedNoise expected = { .component_weights = { is_gray ? 1 : 0.5, is_gray ? 0 : 0.25 },
                             .noise = &frame->noise };
  double variance_factor = 0.8;

  for (int other = MAX (index, first + 1); other < MIN (index + 2, end); other++)
    variance_factor =
        get_frame_analysis (stack, other)->difference.has_widespread_change ? variance_factor : 1;
  for (int c = 0; c < 2; c++)
    {
      const double assumed_variance = pow (frame->noise.measured_sigma[c][1] / 255, 2);
      float measured_variances[2][MR_STACK_MAX_NEIGHBORS];
      int count = 0;

      expected.block_variance[c] = pow (frame->noise.measured_sigma[c][3] / 255, 2);
      expected.pixel_variance[c] = assumed_variance;
      for (int other = first + 1; other < end; other++)
        {
          const MrFrameDifference *difference = &get_frame_analysis (stack, other)->difference;

          if (difference->max_variance[c] > 0.03 * assumed_variance)
            expected.pixel_variance[c] =
                fmin (expected.pixel_variance[c], difference->max_variance[c]);
          measured_variances[0][count] = difference->pixel_variance[c];
          measured_variances[1][count] = difference->block_variance[c];
          count += difference->pixel_variance[c] > 0.03 * assumed_variance
                   && difference->pixel_variance[c] < 8 * assumed_variance
                   && has_similar_noise (stack, index, other - 1)
                   && has_similar_noise (stack, index, other);
        }
      for (int k = 0; k < 2 && count > 0; k++)
        {
          qsort (measured_variances[k], count, sizeof (float), compare_floats);
          (k ? expected.block_variance : expected.pixel_variance)[c] =
              measured_variances[k][(count - 1) / 2];
        }
      if (frame->noise.noise_model.slope > 0)
        expected.pixel_variance[c] = expected.block_variance[c] = pow (255, -2);
      expected.pixel_variance[c] *= variance_factor;
      expected.block_variance[c] *= variance_factor;
    }
  return expected;
}

/* Sums in single precision like the filter, because rounding decides whether the shift is an
 * integer. */
static MrShift
sum_global_shifts (const Stack *stack, int index, int other)
{
  MrShift sum = { 0, 0 };

  for (int later_frame = MIN (index, other) + 1; later_frame <= MAX (index, other); later_frame++)
    sum = (MrShift){ sum.x + get_frame_analysis (stack, later_frame)->difference.global_shift.x,
                     sum.y + get_frame_analysis (stack, later_frame)->difference.global_shift.y };
  return other > index ? sum : (MrShift){ -sum.x, -sum.y };
}

/* Returns the change that merging makes to each pixel, padded to whole blocks. The weight channel
 * holds the remaining fraction of the noise variance. */
static Plane
compute_merge_change (const Stack *stack, const Frame *frame, int index)
{
  const int size = get_window_size (stack), first = get_window_start (stack, index);
  const ExpectedNoise expected = compute_expected_noise (stack, frame, index, first, first + size);
  const Plane *frame_plane = &frame->levels[0];
  const Plane change =
      plane_new (stack->owner, (frame_plane->width + 3) / 4 * 4, (frame_plane->height + 3) / 4 * 4);
  Detail details[MR_STACK_MAX_NEIGHBORS];
  Plane weights[MR_STACK_MAX_NEIGHBORS];
  int count = 0;

  for (int order_index = 2; order_index < 2 * size; order_index++)
    {
      const int other = index + (order_index % 2 ? 1 : -1) * (order_index / 2);

      if (other < first || other >= first + size)
        continue;
      const Frame neighbor = load_frame (stack, other, (MrNoiseModel){ 0 });
      details[count++] = compute_detail (stack->owner, frame_plane, &neighbor.levels[0],
                                         sum_global_shifts (stack, index, other));
    }
  for (int n = 0; n < count; n++)
    weights[n] = compute_weights (stack->owner, &details[n], &details[MIN (n ^ 1, count - 1)],
                                  &expected, n < 2);
  for (int i = 0; i < change.width * change.height; i++)
    {
      double sums[3] = { 0, 0, 0 }, weight_sum = 1, variance_sum = 1;

      for (int n = 0; n < count; n++)
        {
          const double *detail = details[n].plane.pixels[i];
          const double weight =
              detail[3] * interpolate_weight (&weights[n], i % change.width, i / change.width);

          weight_sum += weight;
          variance_sum += weight * weight * details[n].noise_gains[0];
          for (int c = 0; c < 3; c++)
            sums[c] += weight * detail[c];
        }
      for (int c = 0; c < 4; c++)
        change.pixels[i][c] =
            c < 3 ? sums[c] / weight_sum : variance_sum / (weight_sum * weight_sum);
    }
  return change;
}

static Plane
compute_frame_noise (const Stack *stack, const Frame *frame, int index)
{
  GPtrArray *owner = stack->owner;
  const NoiseProfile *noise = &frame->noise;
  const Plane *frame_plane = &frame->levels[0], change = compute_merge_change (stack, frame, index);
  const Plane block_means = plane_new (owner, change.width / 4, change.height / 4);
  Plane merged[3] = { plane_new (owner, frame_plane->width, frame_plane->height) },
        noise_plane = plane_new (owner, 1, 1);

  for (int y = 0; y < change.height; y++)
    for (int x = 0; x < change.width; x++)
      for (int c = 0; c < 4; c++)
        {
          plane_get_pixel (&block_means, x / 4, y / 4)[c] +=
              plane_get_pixel (&change, x, y)[c] / 16;
          if (x < frame_plane->width && y < frame_plane->height)
            plane_get_pixel (&merged[0], x, y)[c] =
                plane_get_pixel (&change, x, y)[c]
                + (c < 3 ? plane_get_pixel (frame_plane, x, y)[c] : 0);
        }
  for (int l = 1; l < 3; l++)
    merged[l] = plane_reduce (owner, &merged[l - 1]);

  const Plane coarse_change = plane_reduce (owner, &block_means);
  for (int l = LEVEL_COUNT - 1; l >= 3; l--)
    noise_plane = denoise_shrink_level (owner, &frame->levels[l], NULL, noise, l, &noise_plane);
  for (int i = 0; i < noise_plane.width * noise_plane.height * 3; i++)
    noise_plane.pixels[i / 3][i % 3] +=
        noise->amount[i % 3 > 0][0] * coarse_change.pixels[i / 3][i % 3];
  for (int l = 2; l >= 0; l--)
    noise_plane = denoise_shrink_level (owner, &merged[l], &merged[l], noise, l, &noise_plane);
  for (int i = 0; i < noise_plane.width * noise_plane.height * 3; i++)
    noise_plane.pixels[i / 3][i % 3] -=
        noise->amount[i % 3 > 0][0]
        * plane_get_pixel (&change, i / 3 % noise_plane.width, i / 3 / noise_plane.width)[i % 3];
  return noise_plane;
}

TestImage *
reference_stack_denoise (const TestImage *image, const void *data, const MrEstimates *estimates)
{
  const MrStackDenoiseSettings *settings = data;
  const int count = settings->frame ? 1 : settings->frames;
  TestImage *result =
      image_new (image->width, image->height / settings->frames * count, image->format);
  Stack stack = { .image = image, .settings = settings };

  stack.analysis = *MR_GET_ESTIMATES (MrStackAnalysis, estimates);
  for (int i = 0; i < count; i++)
    {
      const int index = settings->frame ? settings->frame - 1 : i;
      g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);

      stack.owner = owner;
      const Frame frame = load_frame (&stack, index, select_noise_model (&stack, index));
      const Plane noise_plane = compute_frame_noise (&stack, &frame, index);
      g_autoptr (TestImage) noisy = crop_frame (&stack, index);
      g_autoptr (TestImage) clean = denoise_subtract_noise (
          noisy, &noise_plane, frame.noise.declip_offset, settings->show_noise);

      image_paste (result, clean, 0, i * clean->height);
    }
  return result;
}
