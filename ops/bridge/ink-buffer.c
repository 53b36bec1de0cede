#include "ops/bridge/ink-buffer.h"

#include "ops/bridge/accessors.h"
#include "ops/bridge/alpha.h"

typedef struct
{
  const Babl *format; /* in which pixels are exchanged with the buffer */
  int component_count, component_size;
  gboolean is_inverted; /* 0 is solid ink, as in JPEG */
} InkLayout;

static InkLayout
choose_layout (GeglBuffer *buffer, const Babl *space)
{
  const Babl *format = gegl_buffer_get_format (buffer), *type = babl_format_get_type (format, 0);

  if (!mr_format_is_cmyk (format) || babl_format_get_space (format) != space
      || (babl_get_model_flags (format) & BABL_MODEL_FLAG_ASSOCIATED)
      || (type != babl_type ("u8") && type != babl_type ("u16") && type != babl_type ("float")))
    format = babl_format_with_space ("CMYKA float", space);

  const int component_count = babl_format_get_n_components (format);

  return (InkLayout){ format, component_count,
                      babl_format_get_bytes_per_pixel (format) / component_count,
                      (babl_get_model_flags (format) & BABL_MODEL_FLAG_INVERTED) != 0 };
}

static inline float
load_component (const void *components, size_t index, int size)
{
  return size == 1   ? (float) ((const guint8 *) components)[index] / G_MAXUINT8
         : size == 2 ? (float) ((const guint16 *) components)[index] / G_MAXUINT16
                     : ((const float *) components)[index];
}

static inline void
store_component (void *components, size_t index, int size, float value)
{
  const float clamped = value > 0 ? MIN (value, 1) : 0;

  if (size == 1)
    ((guint8 *) components)[index] = (guint8) (clamped * G_MAXUINT8 + 0.5f);
  else if (size == 2)
    ((guint16 *) components)[index] = (guint16) (clamped * G_MAXUINT16 + 0.5f);
  else
    ((float *) components)[index] = value;
}

void
mr_read_inks (GeglBuffer *buffer, const GeglRectangle *area, int level, const Babl *space,
              MrInkPixel *pixels)
{
  const InkLayout layout = choose_layout (buffer, space);
  const GeglRectangle covered =
      mr_scale_rectangle_to_level (*gegl_buffer_get_abyss (buffer), level);
  const MrRect inside = mr_get_relative_intersection (&covered, area);
  g_autofree void *components = g_malloc_n ((size_t) area->width * area->height,
                                            babl_format_get_bytes_per_pixel (layout.format));
  size_t index = 0;

  gegl_buffer_get (buffer, area, 1.0 / (1 << level), layout.format, components, GEGL_AUTO_ROWSTRIDE,
                   GEGL_ABYSS_NONE);
  for (int y = 0; y < area->height; y++)
    for (int x = 0; x < area->width; x++, pixels++, index += layout.component_count)
      {
        if (!mr_rect_has_row (inside, y) || !mr_rect_has_column (inside, x))
          {
            *pixels = (MrInkPixel){ 0 };
            continue;
          }
        for (int ink = 0; ink < MR_INK_COUNT; ink++)
          {
            const float value = load_component (components, index + ink, layout.component_size);

            pixels->inks[ink] = layout.is_inverted ? 1 - value : value;
          }
        pixels->alpha =
            layout.component_count > MR_INK_COUNT
                ? load_component (components, index + MR_INK_COUNT, layout.component_size)
                : 1;
      }
}

void
mr_write_inks (GeglBuffer *buffer, const GeglRectangle *area, int level, const Babl *space,
               const MrInkPixel *pixels)
{
  const InkLayout layout = choose_layout (buffer, space);
  const size_t pixel_count = (size_t) area->width * area->height;
  g_autofree void *components =
      g_malloc_n (pixel_count, babl_format_get_bytes_per_pixel (layout.format));

  for (size_t i = 0, index = 0; i < pixel_count; i++, index += layout.component_count)
    {
      for (int ink = 0; ink < MR_INK_COUNT; ink++)
        store_component (components, index + ink, layout.component_size,
                         layout.is_inverted ? 1 - pixels[i].inks[ink] : pixels[i].inks[ink]);
      if (layout.component_count > MR_INK_COUNT)
        store_component (components, index + MR_INK_COUNT, layout.component_size, pixels[i].alpha);
    }
  gegl_buffer_set (buffer, area, level, layout.format, components, GEGL_AUTO_ROWSTRIDE);
}
