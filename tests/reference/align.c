/* The reference for alignment's resampling. Registration is tested against known transforms. */
#include <math.h>

#include "filters/align/align.h"
#include "tests/reference/reference.h"

/* Evaluates the natural cubic spline through six `values`, at the fraction `t` between the third
 * and the fourth. */
static double
evaluate_spline (const double values[6], double t)
{
  double second_derivatives[6] = { 0 }, diagonal[6] = { 0, 4, 4, 4, 4 };

  for (int i = 1; i < 5; i++)
    second_derivatives[i] = 6 * (values[i - 1] - 2 * values[i] + values[i + 1]);
  for (int i = 2; i < 5; i++)
    {
      diagonal[i] -= 1 / diagonal[i - 1];
      second_derivatives[i] -= second_derivatives[i - 1] / diagonal[i - 1];
    }
  for (int i = 4; i > 0; i--)
    second_derivatives[i] = (second_derivatives[i] - second_derivatives[i + 1]) / diagonal[i];
  return (1 - t) * values[2] + t * values[3]
         - t * (1 - t) * ((2 - t) * second_derivatives[2] + (1 + t) * second_derivatives[3]) / 6;
}

static const float *
get_mirrored_pixel (const TestImage *image, int x, int y)
{
  return image_get_pixel (image, reference_mirror_index (x, image->width),
                          reference_mirror_index (y, image->height));
}

/* Interpolates a premultiplied color channel, or alpha if `channel` is 3, at (`u`, `v`). */
static double
interpolate_spline (const TestImage *image, int channel, double u, double v)
{
  double rows[6];

  for (int j = 0; j < 6; j++)
    {
      double values[6];

      for (int i = 0; i < 6; i++)
        {
          const float *pixel =
              get_mirrored_pixel (image, (int) floor (u) - 2 + i, (int) floor (v) - 2 + j);

          values[i] = channel == 3 ? pixel[3] : (double) pixel[channel] * pixel[3];
        }
      rows[j] = evaluate_spline (values, u - floor (u));
    }
  return evaluate_spline (rows, v - floor (v));
}

/* Returns `channel` at (`u`, `v`), not premultiplied, clamped to the range of the four nearest
 * pixels. */
static double
resample_channel (const TestImage *image, int channel, double u, double v)
{
  double values[4], bilinear_weights[4], weight_sum = 0, mean = 0, lower_limit = 0, upper_limit = 0;

  for (int k = 0; k < 4; k++)
    {
      const int x = (int) floor (u) + k % 2, y = (int) floor (v) + k / 2;
      const float *pixel = get_mirrored_pixel (image, x, y);

      values[k] = pixel[channel];
      bilinear_weights[k] = (1 - fabs (u - x)) * (1 - fabs (v - y)) * (channel == 3 ? 1 : pixel[3]);
      weight_sum += bilinear_weights[k];
    }
  if (weight_sum == 0)
    return 0;
  for (int k = 0; k < 4; k++)
    mean += values[k] * bilinear_weights[k] / weight_sum;
  for (int k = 0; k < 4; k++)
    {
      lower_limit =
          fmin (lower_limit, (values[k] - mean) * fmin (8 * bilinear_weights[k] / weight_sum, 1));
      upper_limit =
          fmax (upper_limit, (values[k] - mean) * fmin (8 * bilinear_weights[k] / weight_sum, 1));
    }

  const double weight = channel == 3 ? 1 : interpolate_spline (image, 3, u, v);
  const double detail =
      (interpolate_spline (image, channel, u, v) - mean * weight) / fmax (weight, weight_sum / 2);

  return mean + CLAMP (detail, lower_limit, upper_limit);
}

static double
get_coverage (double position, int size)
{
  return CLAMP (fmin (position + 1, size - position), 0, 1);
}

TestImage *
reference_resample (const TestImage *image, const MrEstimates *estimates)
{
  TestImage *result = image_new (image->width, image->height, image->format);
  const float *h = MR_GET_ESTIMATES (MrAlignmentEstimate, estimates)->homography;

  for (int y = 0; y < image->height; y++)
    for (int x = 0; x < image->width; x++)
      {
        const double denominator = (double) h[6] * x + (double) h[7] * y + h[8],
                     u = ((double) h[0] * x + (double) h[1] * y + h[2]) / denominator,
                     v = ((double) h[3] * x + (double) h[4] * y + h[5]) / denominator;
        const double coverage = get_coverage (u, image->width) * get_coverage (v, image->height);

        for (int c = 0; c < 4 && coverage > 0; c++)
          image_get_pixel (result, x, y)[c] =
              (float) (resample_channel (image, c, u, v) * (c == 3 ? coverage : 1));
      }
  return result;
}

TestImage *
reference_align (const TestImage *image, const void *settings G_GNUC_UNUSED,
                 const MrEstimates *estimates)
{
  g_autoptr (TestImage) input =
      image_crop (image, (MrRect){ 0, 0, image->width, image->height / 2 });

  return reference_resample (input, estimates);
}
