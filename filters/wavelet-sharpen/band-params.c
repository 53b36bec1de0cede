#include "filters/wavelet-sharpen/band-params.h"

#include <math.h>

#include "filters/noise/estimate.h"

/* The period of the finest scale, in pixels. Each further scale doubles it. */
#define FINEST_PERIOD 2.5

/* The threshold at a `denoise` of 1, in standard deviations of the band's noise. */
#define THRESHOLD_SIGMAS 2.5

/* The lower bound of the noise σ, in 8-bit levels. A stack of many frames can measure less. */
#define MIN_SIGMA 0.25
#define MIN_THRESHOLD 1e-9

/* The number of samples that suffices to integrate the narrowest frequency response. */
#define FREQUENCY_COUNT 256

/* Computes the response of the image (index 0) and of each blur to a horizontal sine. A binomial
 * filter of n + 1 taps has the response cosⁿ of half the phase step between taps. */
static void
compute_blur_responses (double radians_per_pixel, double responses[1 + MR_SHARPEN_SCALE_COUNT])
{
  double cosine = cos (radians_per_pixel / 2);

  responses[0] = 1;
  responses[1] = cosine * cosine;
  responses[2] = responses[1] * responses[1] * responses[1];
  for (int scale = 3; scale <= MR_SHARPEN_SCALE_COUNT; scale++)
    {
      const double reduction = cosine * cosine * cosine;

      cosine = 2 * cosine * cosine - 1;
      responses[scale] =
          responses[scale - 1] * reduction * reduction * (cosine * cosine) * (cosine * cosine);
    }
}

/* Returns the response of `band` to a sine with the period of `sine_scale`. Both indices start at
 * 0. */
static double
compute_band_response (int sine_scale, int band)
{
  double responses[1 + MR_SHARPEN_SCALE_COUNT];

  compute_blur_responses (2 * G_PI / ldexp (FINEST_PERIOD, sine_scale), responses);
  return responses[band] - responses[band + 1];
}

/* Returns the factor by which `band` is added to the image. Bands overlap, and each has a response
 * of only about 0.5 at its own period. The requested excess gain is therefore divided by the total
 * response of all bands whose excess has the same sign. That is exact for a single gain, and nearly
 * exact for equal gains. An exact solution for all six would give bands opposite signs, and cause
 * ringing. */
static double
compute_excess_gain (const double gains[MR_SHARPEN_SCALE_COUNT], int band)
{
  const double excess = gains[band] - 1;
  double total_response = 0;

  for (int other = 0; other < MR_SHARPEN_SCALE_COUNT; other++)
    if ((gains[other] - 1) * excess > 0)
      total_response += compute_band_response (band, other) * (gains[other] - 1) / excess;
  return total_response > 0 ? excess / total_response : 0;
}

/* Returns the σ in `band` of white noise with a σ of 1. The sums are squared because the blurs are
 * separable. */
static double
compute_white_noise_gain (int band)
{
  double finer = 0, cross_term = 0, coarser = 0;

  for (int i = 0; i < FREQUENCY_COUNT; i++)
    {
      double responses[1 + MR_SHARPEN_SCALE_COUNT];

      compute_blur_responses (G_PI * (i + 0.5) / FREQUENCY_COUNT, responses);
      finer += responses[band] * responses[band];
      cross_term += responses[band] * responses[band + 1];
      coarser += responses[band + 1] * responses[band + 1];
    }
  return sqrt (finer * finer - 2 * cross_term * cross_term + coarser * coarser) / FREQUENCY_COUNT;
}

/* Returns the σ of the white noise that matches the measured noise in `band`, for the sharpened
 * components, on a scale of 0 to 1. */
static double
get_band_sigma (const MrSharpenSettings *settings, const MrFormat *format,
                const MrEstimates *estimates, int band)
{
  const MrNoiseEstimate *noise = MR_GET_ESTIMATES (MrNoiseEstimate, estimates);
  const int knot = MAX (band, 1);
  const float luma = noise->knots[0][knot];
  const double chroma = noise->is_gray ? 0 : noise->knots[1][knot];
  double sum_of_squares = 0;

  /* A weighted sum of R, G and B has more chroma noise the further it is from their mean. */
  for (int c = 0; c < 3; c++)
    sum_of_squares += settings->color ? 1.0 / 3 : format->luma[c] * format->luma[c];
  return MAX (sqrt (luma * luma + MAX (3 * sum_of_squares - 1, 0) * chroma * chroma), MIN_SIGMA)
         / 255;
}

void
mr_compute_band_params (const MrSharpenSettings *settings, const MrFormat *format,
                        const MrEstimates *estimates, MrBandParams bands[MR_SHARPEN_SCALE_COUNT])
{
  for (int band = 0; band < MR_SHARPEN_SCALE_COUNT; band++)
    {
      const double view_gain = settings->view == band + 1
                                   ? settings->gains[band] / compute_band_response (band, band)
                                   : 0;
      const double excess_gain =
          settings->view ? view_gain : compute_excess_gain (settings->gains, band);

      bands[band] = (MrBandParams){ .excess_gain = (float) excess_gain };
      if (settings->denoise[band] > 0)
        {
          const double threshold = THRESHOLD_SIGMAS * settings->denoise[band]
                                   * compute_white_noise_gain (band)
                                   * get_band_sigma (settings, format, estimates, band);

          bands[band].noise_gain = (float) (settings->view ? excess_gain : 1 + excess_gain);
          bands[band].inverse_threshold = (float) (1 / MAX (threshold, MIN_THRESHOLD));
        }
    }
}
