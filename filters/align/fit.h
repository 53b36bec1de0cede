/* Robust fitting of one transform to many patch matches, some of which lie on moving objects. */
#pragma once

#include "filters/align/patch.h"

typedef struct
{
  MrHomography transform;
  MrAlignModel model;    /* the simplest model that explains the matches */
  double error;          /* the standard error at the corners, in pixels */
  double residual_scale; /* the size of the residuals relative to what noise explains; at least 1 */
} MrFit;

/* Fits a transform to `matches` (MrPatchMatch), stores it in `fit`, and removes the outliers from
 * `matches`. `area` is the overlap on level 0. The fit starts from `initial_estimate` unless random
 * sampling finds a better consensus. Returns FALSE if there are fewer than three matches. */
gboolean mr_fit_transform (GArray *matches, MrRect area, const MrHomography *initial_estimate,
                           MrFit *fit);

/* Returns the transform of `model` that is closest to `transform`, in the least-squares sense, at
 * the reference positions of `matches`. */
MrHomography mr_fit_restricted_model (const GArray *matches, MrRect area,
                                      const MrHomography *transform, MrAlignModel model);
