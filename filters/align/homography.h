/* Points, homographies and affine transforms. The transform between two frames maps a position in
 * the reference frame to the corresponding position in the moving frame. Pixel centers have integer
 * coordinates. */
#pragma once

#include <math.h>

#include "core/rect.h"

/* The motion models. Each one includes those before it. The numeric values are stored in users'
 * files and must not change. */
typedef enum
{
  MR_ALIGN_TRANSLATION,
  MR_ALIGN_RIGID,
  MR_ALIGN_SIMILARITY,
  MR_ALIGN_AFFINE,
  MR_ALIGN_HOMOGRAPHY
} MrAlignModel;

typedef struct
{
  double x, y;
} MrPoint;

/* A 3×3 matrix in row-major order. */
typedef struct
{
  double h[9];
} MrHomography;

/* Returns the homogeneous coordinate w of the transformed `point`. */
static inline double
mr_homography_get_denominator (const MrHomography *homography, MrPoint point)
{
  return homography->h[6] * point.x + homography->h[7] * point.y + homography->h[8];
}

static inline MrPoint
mr_homography_apply (const MrHomography *homography, MrPoint point)
{
  const double *h = homography->h, scale = 1 / mr_homography_get_denominator (homography, point);

  return (MrPoint){ (h[0] * point.x + h[1] * point.y + h[2]) * scale,
                    (h[3] * point.x + h[4] * point.y + h[5]) * scale };
}

/* Returns the transform that rotates by `angle` (radians), scales by `scale`, and maps the point
 * `from` to the point `to`. */
static inline MrHomography
mr_homography_from_similarity (double angle, double scale, MrPoint from, MrPoint to)
{
  const double c = scale * cos (angle), s = scale * sin (angle);

  return (MrHomography){ { c, -s, to.x - c * from.x + s * from.y, s, c,
                           to.y - s * from.x - c * from.y, 0, 0, 1 } };
}

/* Returns the transform that rotates by `angle` (radians) and maps `from` to `to`. */
static inline MrHomography
mr_homography_from_rigid (double angle, MrPoint from, MrPoint to)
{
  return mr_homography_from_similarity (angle, 1, from, to);
}

/* Returns the transform that applies `first` and then `second`. */
static inline MrHomography
mr_homography_compose (MrHomography first, MrHomography second)
{
  MrHomography product = { { 0 } };

  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++)
      product.h[i] += second.h[i / 3 * 3 + k] * first.h[3 * k + i % 3];
  return product;
}

/* Converts `point` from the pixel coordinates of `from_level` to those of `to_level`. */
static inline MrPoint
mr_point_to_level (MrPoint point, int from_level, int to_level)
{
  const double scale = (double) (1 << from_level) / (1 << to_level);

  return (MrPoint){ (point.x + 0.5) * scale - 0.5, (point.y + 0.5) * scale - 0.5 };
}

/* Applies `homography`, which is defined on level 0, to a `point` in the coordinates of `level`.
 * The result is in the same coordinates. */
static inline MrPoint
mr_homography_apply_at_level (const MrHomography *homography, int level, MrPoint point)
{
  return mr_point_to_level (mr_homography_apply (homography, mr_point_to_level (point, level, 0)),
                            0, level);
}

static inline double
mr_point_get_distance (MrPoint a, MrPoint b)
{
  return sqrt ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline MrPoint
mr_rect_get_center (MrRect rect)
{
  return (MrPoint){ rect.x + (rect.width - 1) / 2.0, rect.y + (rect.height - 1) / 2.0 };
}

/* Returns the center of a corner pixel. Bit 0 of `corner` selects the right column, and bit 1 the
 * bottom row. */
static inline MrPoint
mr_rect_get_corner (MrRect rect, int corner)
{
  return (MrPoint){ rect.x + (corner & 1 ? rect.width - 1 : 0),
                    rect.y + (corner & 2 ? rect.height - 1 : 0) };
}

/* Returns the mean distance, in pixels, between the corners of `rect` as transformed by `a` and by
 * `b`. */
static inline double
mr_homography_get_corner_distance (const MrHomography *a, const MrHomography *b, MrRect rect)
{
  double sum = 0;

  for (int corner = 0; corner < 4; corner++)
    sum += mr_point_get_distance (mr_homography_apply (a, mr_rect_get_corner (rect, corner)),
                                  mr_homography_apply (b, mr_rect_get_corner (rect, corner)));
  return sum / 4;
}

/* Maps (x, y) to origin + x · x_step + y · y_step. */
typedef struct
{
  MrPoint origin, x_step, y_step;
} MrAffineTransform;

static inline MrPoint
mr_affine_apply (MrAffineTransform affine, double x, double y)
{
  return (MrPoint){ affine.origin.x + x * affine.x_step.x + y * affine.y_step.x,
                    affine.origin.y + x * affine.x_step.y + y * affine.y_step.y };
}

/* Returns the local affine approximation of `homography`, in the coordinates of `level`. Its
 * arguments are offsets from `point`. */
static inline MrAffineTransform
mr_homography_linearize (const MrHomography *homography, int level, MrPoint point)
{
  const MrPoint origin = mr_homography_apply_at_level (homography, level, point),
                right = mr_homography_apply_at_level (homography, level,
                                                      (MrPoint){ point.x + 1, point.y }),
                below = mr_homography_apply_at_level (homography, level,
                                                      (MrPoint){ point.x, point.y + 1 });

  return (MrAffineTransform){ origin,
                              { right.x - origin.x, right.y - origin.y },
                              { below.x - origin.x, below.y - origin.y } };
}
