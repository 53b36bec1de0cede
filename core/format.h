/* The pixel formats that kernels read and write directly: interleaved, with unassociated alpha. */
#pragma once

#include "core/portable.h"

typedef enum
{
  MR_U8,
  MR_U16,
  MR_HALF,
  MR_FLOAT
} MrComponentType;

#define MR_MAX_PIXEL_BYTES 16 /* bytes */

/* The value of MrFormat.gamma that selects the sRGB curve, which is the filters' perceptual
 * encoding. */
#define MR_GAMMA_SRGB 0.0f

typedef struct
{
  MrComponentType type;
  int colors; /* the number of color channels, 1 or 3 */
  int has_alpha;
  float gamma;   /* linear light = value ^ gamma; or MR_GAMMA_SRGB */
  float luma[3]; /* each primary's fraction of the luminance of white */
} MrFormat;

MR_INLINE int
mr_get_component_bytes (MrComponentType type)
{
  return type == MR_U8 ? 1 : type == MR_FLOAT ? 4 : 2;
}

MR_INLINE int
mr_format_get_channel_count (const MrFormat *format)
{
  return format->colors + format->has_alpha;
}

MR_INLINE int
mr_format_get_pixel_bytes (const MrFormat *format)
{
  return mr_format_get_channel_count (format) * mr_get_component_bytes (format->type);
}

MR_INLINE bool
mr_format_is_floating (const MrFormat *format)
{
  return format->type == MR_HALF || format->type == MR_FLOAT;
}

/* Returns true if pixels of `format` can have a weight below 1, because they can be transparent
 * or non-finite. */
MR_INLINE bool
mr_format_is_weighted (const MrFormat *format)
{
  return format->has_alpha || mr_format_is_floating (format);
}

/* Returns the format of a filter's output for input in the format `source`. The output has more
 * than 8 bits per component, so that a chain of filters does not cause banding. babl converts
 * fastest from 16-bit integers, except for gray with alpha. */
MR_INLINE MrFormat
mr_get_sink_format (const MrFormat *source)
{
  MrFormat sink = *source;

  if (sink.type == MR_U8)
    sink.type = mr_format_get_channel_count (source) == 2 ? MR_FLOAT : MR_U16;
  return sink;
}

/* Returns a copy of `format` with the given component `type` and number of `channels`, so that
 * the compiler can treat them as constants. */
MR_INLINE MrFormat
mr_format_specialize (const MrFormat *format, MrComponentType type, int channels)
{
  MrFormat specialized = *format;

  specialized.type = type;
  specialized.colors = channels < 3 ? 1 : 3;
  specialized.has_alpha = channels % 2 == 0;
  return specialized;
}

/* Calls `function (MrFormat, …)` with the component type and channel count of `format` as
 * constants, so that an inline function is compiled once for each of the 16 combinations. */
#define MR_SPECIALIZE(format, function, ...)                                                       \
  switch ((format)->type * 4 + mr_format_get_channel_count (format))                               \
    {                                                                                              \
      MR_SPECIALIZE_TYPE (format, MR_U8, function, __VA_ARGS__)                                    \
      MR_SPECIALIZE_TYPE (format, MR_U16, function, __VA_ARGS__)                                   \
      MR_SPECIALIZE_TYPE (format, MR_HALF, function, __VA_ARGS__)                                  \
      MR_SPECIALIZE_TYPE (format, MR_FLOAT, function, __VA_ARGS__)                                 \
    default:                                                                                       \
      __builtin_unreachable ();                                                                    \
    }

#define MR_SPECIALIZE_TYPE(format, type, function, ...)                                            \
  case (type) *4 + 1:                                                                              \
    function (mr_format_specialize (format, type, 1), __VA_ARGS__);                                \
    break;                                                                                         \
  case (type) *4 + 2:                                                                              \
    function (mr_format_specialize (format, type, 2), __VA_ARGS__);                                \
    break;                                                                                         \
  case (type) *4 + 3:                                                                              \
    function (mr_format_specialize (format, type, 3), __VA_ARGS__);                                \
    break;                                                                                         \
  case (type) *4 + 4:                                                                              \
    function (mr_format_specialize (format, type, 4), __VA_ARGS__);                                \
    break;
