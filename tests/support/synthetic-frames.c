#include "tests/support/synthetic-frames.h"

#include "tests/support/noise.h"
#include "tests/support/scenes.h"

/* Computes eight pseudorandom values from 0 to 1 for a grid cell. */
static void
hash_cell (guint32 seed, int cell_size, double column, double row, float random_values[8])
{
  guint64 bits = (guint64) (gint64) column * 0x9e3779b97f4a7c15u
                 + (guint64) (gint64) row * 0xc2b2ae3d27d4eb4fu + ((guint64) seed << 32)
                 + (guint64) cell_size;

  for (int iteration = 0; iteration < 2; iteration++)
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9u;
  bits ^= bits >> 32;
  for (int i = 0; i < 8; i++)
    random_values[i] = (float) (bits >> 8 * i & 0xff) / 255;
}

/* Returns the distance from `position` to the center of the object in its grid cell, and stores
 * that cell's `random_values`. */
static double
get_distance_to_object (const SyntheticFrame *frame, int cell_size, MrPoint position,
                        float random_values[8])
{
  const double column = floor (position.x / cell_size), row = floor (position.y / cell_size);

  hash_cell (frame->seed, cell_size, column, row, random_values);
  return mr_point_get_distance (position,
                                (MrPoint){ (column + 0.35 + 0.3 * random_values[0]) * cell_size,
                                           (row + 0.35 + 0.3 * random_values[1]) * cell_size });
}

static void
add_discs (const SyntheticFrame *frame, MrPoint position, double edge_width, float color[3])
{
  for (int cell_size = 29; cell_size < frame->width; cell_size = cell_size * 5 / 2)
    {
      float random_values[8];
      const double distance = get_distance_to_object (frame, cell_size, position, random_values);
      const double depth =
                       (cell_size * (0.1 + 0.15 * random_values[2]) - distance) / edge_width + 0.5,
                   t = CLAMP (depth, 0, 1);

      for (int c = 0; c < 3; c++)
        color[c] += (float) (t * t * (3 - 2 * t)
                             * (0.4 * random_values[3] + 0.1 * random_values[4 + c] - 0.25));
    }
}

static void
add_stars (const SyntheticFrame *frame, MrPoint position, float color[3])
{
  float random_values[8];
  const double distance =
      get_distance_to_object (frame, frame->width / 12, position, random_values);

  for (int c = 0; c < 3 && random_values[2] < 0.3f && distance < 8; c++)
    color[c] += (float) ((0.3 + random_values[3]) * exp (-distance * distance / 3.5));
}

TestImage *
generate_synthetic_frame (SyntheticFrame frame)
{
  g_autoptr (TestImage) image =
      image_new_flat (frame.width, frame.height, frame.is_star_field ? 0.12f : 0.4f);

  for (int y = 0; y < frame.height; y++)
    for (int x = 0; x < frame.width; x++)
      {
        const MrPoint pixel = { x, y },
                      position = frame.view ? mr_homography_apply (frame.view, pixel) : pixel;

        if (frame.is_star_field)
          add_stars (&frame, position, image_get_pixel (image, x, y));
        else
          add_discs (&frame, position,
                     2.5 + frame.blur[0] + (frame.blur[1] - frame.blur[0]) * x / frame.width,
                     image_get_pixel (image, x, y));
      }
  return simulate_exposure (image, frame.ev, frame.sigma, 2 * frame.seed + (frame.view != NULL));
}

TestImage *
simulate_exposure (const TestImage *image, double ev, double sigma, guint32 seed)
{
  g_autoptr (TestImage) exposed = image_apply_exposure (image, ev);

  return sigma > 0 ? image_add_white_noise (exposed, sigma, seed) : g_steal_pointer (&exposed);
}

MrHomography
make_handheld_transform (MrAlignModel model, int width, int height, unsigned signs)
{
  const MrPoint origin = { 0, 0 }, center = mr_rect_get_center ((MrRect){ 0, 0, width, height });
  const double x_sign = signs & 1 ? -1 : 1, y_sign = signs & 2 ? -1 : 1,
               rotation_sign = signs & 4 ? -1 : 1;
  const double scale = model >= MR_ALIGN_SIMILARITY ? 1 + 0.02 * x_sign : 1,
               shear = model >= MR_ALIGN_AFFINE ? 0.008 * y_sign : 0,
               perspective =
                   model >= MR_ALIGN_HOMOGRAPHY ? 0.02 * rotation_sign / MAX (width, height) : 0;
  const MrHomography distortion = { { scale + shear, shear, 0, 0, scale, 0, perspective,
                                      -perspective / 2, 1 } };
  const MrPoint mapped_center = { center.x + x_sign * (0.05 * width - 0.27),
                                  center.y + y_sign * (0.05 * width - 0.41) };
  MrHomography transform = mr_homography_compose (
      mr_homography_compose (mr_homography_from_rigid (0, center, origin), distortion),
      mr_homography_from_rigid (model >= MR_ALIGN_RIGID ? rotation_sign * G_PI / 60 : 0, origin,
                                mapped_center));

  for (int i = 0; i < 9; i++)
    transform.h[i] /= transform.h[8];
  return transform;
}

MrEstimates
make_align_estimates (const MrHomography *transform)
{
  return mr_align_create_estimates (transform, 0, 1);
}

gboolean
mock_align_analysis (const MrAnalysisContext *analysis_context, const void *settings,
                     MrEstimates *estimates, GError **error G_GNUC_UNUSED)
{
  const MrHomography transform = make_handheld_transform (
      ((const MrAlignSettings *) settings)->model, analysis_context->image->width,
      analysis_context->image->height, (unsigned) analysis_context->image->width);

  *estimates = make_align_estimates (&transform);
  return TRUE;
}
