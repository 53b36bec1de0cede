/* The result of analyzing a filter's inputs. Its type is known only to the filter or estimator that
 * produced it; other code can copy it and list its reported values. */
#pragma once

#include <stdbool.h>

#include "core/opaque.h"

#define MR_ESTIMATES_BYTES 2560
#define MR_MAX_NAMED_VALUES 32

/* The reported values of an estimate. Their names and order are public. */
typedef struct
{
  int count;
  struct
  {
    char name[16];
    float value;
  } items[MR_MAX_NAMED_VALUES];
} MrNamedValues;

/* A zero-initialized MrEstimates is empty, and reads as a zero-initialized struct of any type. */
typedef struct
{
  /* Appends the reported values of the struct in `bytes`. NULL if empty. */
  void (*list_values) (const void *bytes, MrNamedValues *values);
  __attribute__ ((aligned (8))) unsigned char bytes[MR_ESTIMATES_BYTES];
} MrEstimates;

/* The contents of `estimates` as a pointer to `Type`. */
#define MR_ESTIMATES_AS(Type, estimates) MR_BYTES_AS (Type, MrEstimates, (estimates)->bytes)
#define MR_GET_ESTIMATES(Type, estimates) MR_ESTIMATES_AS (const Type, estimates)

static inline bool
mr_estimates_is_empty (const MrEstimates *estimates)
{
  return !estimates->list_values;
}

MrNamedValues mr_estimates_list_values (const MrEstimates *estimates);

/* `name` is copied. */
void mr_named_values_append (MrNamedValues *values, const char *name, float value);

/* Appends `count` elements of `array`, named PREFIX-0, PREFIX-1 and so on. */
void mr_named_values_append_array (MrNamedValues *values, const char *prefix, const float *array,
                                   int count);
