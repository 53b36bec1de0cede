/* The soft limits that several filters share, on perceptual values. */
#pragma once

/* Returns `change` up to half of `limit`, and beyond that a value that approaches ±limit. */
double reference_roll_off (double change, double limit);

typedef struct
{
  double white, min_headroom;
} ReferenceCeiling;

#define REFERENCE_DISPLAY_CEILING ((ReferenceCeiling){ 1, 0 })

/* Returns how far `value` may rise. */
double reference_get_headroom (ReferenceCeiling ceiling, double value);

/* Returns `value` + `change`, which uses at most 80% of the distance to 0 or of the headroom. */
double reference_add_with_rolloff (double value, double change, ReferenceCeiling ceiling);

/* Gives the smallest and the largest channel of `rgb`. */
void reference_get_range (const double rgb[3], double range[2]);

/* Moves the smallest and the largest channel to `range`, and keeps the hue. */
void reference_set_range (double rgb[3], const double range[2]);

/* Limits a multi-band result. `mixed` is the channel range of the frames' weighted mean. */
void reference_roll_off_blended (double rgb[3], const double mixed[2], ReferenceCeiling ceiling);
