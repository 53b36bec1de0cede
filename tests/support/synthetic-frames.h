/* Synthetic frames of an unbounded procedural scene, seen by a moving camera. Each pixel is
 * evaluated at its own scene position, so the transform between two frames is exact. */
#pragma once

#include "filters/align/align.h"
#include "tests/support/image.h"

typedef struct
{
  int width, height;
  guint32 seed;             /* selects the scene and the noise */
  bool is_star_field;       /* sparse stars instead of discs of many sizes */
  const MrHomography *view; /* maps a pixel to its scene position; NULL for the identity */
  double blur[2];           /* extra edge width in pixels, at the left and right borders */
  double ev, sigma;         /* see simulate_exposure */
} SyntheticFrame;

/* Renders `frame` in the working format. The caller frees the result. */
TestImage *generate_synthetic_frame (SyntheticFrame frame);

/* Returns a copy of `image` with its linear light multiplied by 2^`ev` and clipped, plus white
 * noise of standard deviation `sigma` (in 8-bit levels; 0 for none). */
TestImage *simulate_exposure (const TestImage *image, double ev, double sigma, guint32 seed);

/* Returns a transform typical of a hand-held camera: a translation by 5% of `width` and, as far as
 * `model` allows, a rotation by 3°, scale, shear and perspective. Bits 0, 1 and 2 of `signs` negate
 * the x translation, the y translation and the rotation. */
MrHomography make_handheld_transform (MrAlignModel model, int width, int height, unsigned signs);

MrEstimates make_align_estimates (const MrHomography *transform);

/* A mock analysis for the shared tests, whose images are mostly too small to register. It reports
 * the transform of make_handheld_transform, with the image's width as `signs`. */
gboolean mock_align_analysis (const MrAnalysisContext *analysis_context, const void *settings,
                              MrEstimates *estimates, GError **error);
