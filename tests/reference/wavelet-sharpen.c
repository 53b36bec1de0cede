/* Reference sharpener, which processes whole planes. The product has closed forms for each band's
 * frequency response; this convolves the taps instead. */
#include <math.h>

#include "filters/noise/estimate.h"
#include "filters/wavelet-sharpen/wavelet-sharpen.h"
#include "tests/reference/blur.h"
#include "tests/reference/rolloff.h"

#define SCALE_COUNT 6

/* The one-dimensional impulse response of a blur on level 0, centered in the array. */
#define TAP_COUNT 257
typedef struct
{
  double taps[TAP_COUNT];
} Kernel;

/* Convolves `kernel` `iteration_count` times with the taps 1 2 1, which are `spacing` apart. */
static Kernel
smooth_kernel (Kernel kernel, int iteration_count, int spacing)
{
  for (; iteration_count > 0; iteration_count--)
    {
      const Kernel previous = kernel;

      for (int i = spacing; i < TAP_COUNT - spacing; i++)
        kernel.taps[i] =
            (previous.taps[i - spacing] + 2 * previous.taps[i] + previous.taps[i + spacing]) / 4;
    }
  return kernel;
}

/* A reduction followed by an expansion equals three convolutions with 1 2 1. */
static void
make_kernels (Kernel kernels[SCALE_COUNT + 1])
{
  kernels[0] = (Kernel){ .taps[TAP_COUNT / 2] = 1 };
  kernels[1] = smooth_kernel (kernels[0], 1, 1);
  kernels[2] = smooth_kernel (kernels[1], 2, 1);
  for (int k = 3; k <= SCALE_COUNT; k++)
    kernels[k] = smooth_kernel (smooth_kernel (kernels[k - 1], 3, 1 << (k - 3)), 2, 1 << (k - 2));
}

static double
compute_dot_product (const Kernel *a, const Kernel *b)
{
  double sum = 0;

  for (int i = 0; i < TAP_COUNT; i++)
    sum += a->taps[i] * b->taps[i];
  return sum;
}

static double
compute_band_response (const Kernel *kernels, int band, int sine_scale)
{
  Kernel sinusoid;

  for (int i = 0; i < TAP_COUNT; i++)
    sinusoid.taps[i] = cos (2 * G_PI * (i - (TAP_COUNT - 1) / 2.0) / (2.5 * pow (2, sine_scale)));
  return compute_dot_product (&kernels[band], &sinusoid)
         - compute_dot_product (&kernels[band + 1], &sinusoid);
}

/* Returns the factor by which the denoised `band` is multiplied. */
static double
compute_band_weight (const MrSharpenSettings *settings, const Kernel *kernels, int band)
{
  const double excess = settings->gains[band] - 1;
  double total_response = 0;

  if (settings->view)
    return settings->view == band + 1
               ? settings->gains[band] / compute_band_response (kernels, band, band)
               : 0;
  for (int other = 0; other < SCALE_COUNT; other++)
    total_response += compute_band_response (kernels, other, band)
                      * MAX ((settings->gains[other] - 1) * excess, 0);
  return excess == 0 ? 1 : 1 + excess * excess * excess / total_response;
}

static double
compute_threshold (const MrSharpenSettings *settings, const MrEstimates *estimates,
                   const Kernel *kernels, const double channel_weights[3], int band)
{
  const Kernel *finer = &kernels[band], *coarser = finer + 1;
  const MrNoiseEstimate *noise = MR_GET_ESTIMATES (MrNoiseEstimate, estimates);
  const int knot = MAX (band, 1);
  const double luma = noise->knots[0][knot], chroma = noise->is_gray ? 0 : noise->knots[1][knot];
  const double u = sqrt (1.5) * (channel_weights[0] - channel_weights[2]),
               v = sqrt (0.5) * (channel_weights[0] - 2 * channel_weights[1] + channel_weights[2]);
  const double variance = pow (compute_dot_product (finer, finer), 2)
                          - 2 * pow (compute_dot_product (finer, coarser), 2)
                          + pow (compute_dot_product (coarser, coarser), 2);

  return 2.5 * settings->denoise[band] * sqrt (variance)
         * MAX (hypot (luma, chroma * hypot (u, v)), 0.25) / 255;
}

/* Returns component `c` of `blur`, or of its expansion if `expands`, divided by the weight. */
static double
get_normalized_value (const Plane *blur, bool expands, int x, int y, int c)
{
  const double weight = expands ? plane_expand (blur, x, y, 3) : plane_get_pixel (blur, x, y)[3];

  return weight > 0
             ? (expands ? plane_expand (blur, x, y, c) : plane_get_pixel (blur, x, y)[c]) / weight
             : 0;
}

static void
make_blurs (GPtrArray *owner, const TestImage *image, double component_weights[3][3],
            Plane blurs[SCALE_COUNT + 1])
{
  blurs[0] = plane_new (owner, image->width, image->height);
  for (int i = 0; i < image->width * image->height; i++)
    {
      const float *pixel = image_get_pixel (image, i, 0);

      blurs[0].pixels[i][3] = pixel[3] > 1e-6f;
      for (int t = 0; t < 9; t++)
        blurs[0].pixels[i][t / 3] +=
            blurs[0].pixels[i][3] * component_weights[t / 3][t % 3] * pixel[t % 3];
    }
  blurs[1] = plane_blur (owner, &blurs[0], 1);
  blurs[2] = plane_blur (owner, &blurs[1], 2);
  for (int k = 3; k <= SCALE_COUNT; k++)
    {
      const Plane reduced = plane_reduce (owner, &blurs[k - 1]);

      blurs[k] = plane_blur (owner, &reduced, 2);
    }
}

static double
limit_overshoot (const Plane *blurs, double limit, int x, int y, int c, double change)
{
  const double value = get_normalized_value (&blurs[0], false, x, y, c);
  double low = get_normalized_value (&blurs[2], false, x, y, c), high = low;

  for (int i = 0; i < 9; i++)
    {
      const double *neighbor = plane_get_pixel (&blurs[0], x + i % 3 - 1, y + i / 3 - 1);

      if (neighbor[3] > 0)
        {
          low = MIN (low, neighbor[c]);
          high = MAX (high, neighbor[c]);
        }
    }
  const double inside = CLAMP (change, low - value, high - value);
  return inside + reference_roll_off (change - inside, limit);
}

static void
apply_change (const MrSharpenSettings *settings, const Plane *blurs, int x, int y,
              const double changes[3], float pixel[3])
{
  double color[3], boost = 0, range[2];

  for (int c = 0; c < 3; c++)
    {
      const double distance = get_normalized_value (&blurs[2], false, x, y, c)
                              - get_normalized_value (&blurs[0], false, x, y, c);
      const double change = settings->overshoot < 1
                                ? limit_overshoot (blurs, settings->overshoot, x, y, c, changes[c])
                                : changes[c];
      const double smoothing = CLAMP (change, MIN (distance, 0), MAX (distance, 0));

      boost = change - smoothing;
      color[c] = MAX (pixel[c] + smoothing, MIN (pixel[c], 0));
      if (settings->color)
        color[c] = reference_add_with_rolloff (color[c], boost, REFERENCE_DISPLAY_CEILING);
    }
  if (!settings->color)
    {
      reference_get_range (color, range);
      for (int end = 0; end < 2; end++)
        range[end] = reference_add_with_rolloff (range[end], boost, REFERENCE_DISPLAY_CEILING);
      reference_set_range (color, range);
    }
  for (int c = 0; c < 3; c++)
    pixel[c] = (float) (settings->view ? MAX (0.5 + changes[c], 0) : color[c]);
}

TestImage *
reference_wavelet_sharpen (const TestImage *image, const void *data, const MrEstimates *estimates)
{
  const MrSharpenSettings *settings = data;
  g_autoptr (GPtrArray) owner = g_ptr_array_new_with_free_func (g_free);
  TestImage *result = image_convert (image, image->format);
  Plane blurs[SCALE_COUNT + 1], change = plane_new (owner, 1, 1);
  double component_weights[3][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
  Kernel kernels[SCALE_COUNT + 1];

  for (int c = 0; c < 3 && !settings->color; c++)
    babl_space_get_rgb_luminance (babl_format_get_space (image->format), &component_weights[c][0],
                                  &component_weights[c][1], &component_weights[c][2]);
  make_kernels (kernels);
  make_blurs (owner, image, component_weights, blurs);
  for (int band = SCALE_COUNT - 1; band >= 0; band--)
    {
      const double weight = compute_band_weight (settings, kernels, band),
                   threshold =
                       compute_threshold (settings, estimates, kernels, component_weights[0], band);
      const bool expands = band >= 2;
      const Plane coarser = change;

      change = plane_new (owner, blurs[band].width, blurs[band].height);
      for (int i = 0; i < change.width * change.height * 3; i++)
        {
          const int x = i / 3 % change.width, y = i / 3 / change.width, c = i % 3;
          const double detail = get_normalized_value (&blurs[band], false, x, y, c)
                                - get_normalized_value (&blurs[band + 1], expands, x, y, c);
          const double denoised =
              threshold > 0 ? pow (detail, 5) / (pow (detail, 4) + pow (threshold, 4)) : detail;

          change.pixels[i / 3][c] =
              weight * denoised - (settings->view ? 0 : detail)
              + (expands ? plane_expand (&coarser, x, y, c) : plane_get_pixel (&coarser, x, y)[c]);
        }
    }
  for (int i = 0; i < image->width * image->height; i++)
    if (blurs[0].pixels[i][3] > 0)
      apply_change (settings, blurs, i % image->width, i / image->width, change.pixels[i],
                    image_get_pixel (result, i, 0));
  return result;
}
