/* The parameters of the shared kernels. */
#pragma once

typedef struct
{
  int weighted_count; /* see mr_add_gaussian_pyramid */
} MrFillParams;

/* Read indices of fill. */
enum
{
  MR_FILL_READ_WEIGHTED,
  MR_FILL_READ_COARSER /* optional; the next coarser level, already filled */
};
