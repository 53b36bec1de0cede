/* Evaluates the Poisson-Gaussian noise model, MrNoiseModel, at a brightness from 0 to 1. */
#pragma once

#include "filters/noise/params.h"
#include "kernel/simd.h"

MR_INLINE MrFloatVector
mr_noise_model_get_variance (const MrNoiseModel *model, MrFloatVector brightness)
{
  return model->min_variance
         + model->slope * mr_max (brightness - model->start_luma, mr_splat (0.0f));
}

/* Returns the reciprocal of the variance at `brightness`. */
MR_INLINE MrFloatVector
mr_noise_model_get_precision (const MrNoiseModel *model, MrFloatVector brightness)
{
  return mr_divide (mr_splat (1.0f), mr_noise_model_get_variance (model, brightness));
}

/* Applies the Anscombe transform, after which the noise has a σ of 1. `sigma` is the model's σ at
 * `brightness`. */
MR_INLINE MrFloatVector
mr_stabilize_variance (const MrNoiseModel *model, MrFloatVector brightness, MrFloatVector sigma)
{
  return mr_divide (2.0f * (brightness - model->start_luma),
                    sigma + mr_sqrt (mr_splat (model->min_variance)));
}
