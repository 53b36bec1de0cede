/* Appends a frame below a stack, for the operations with several input frames. gegl:pack would
 * convert them to premultiplied floats, which costs more time and memory than filtering them. */
#include <glib/gi18n-lib.h>

#ifdef GEGL_PROPERTIES
#else

#include "ops/bridge/accessors.h"
#include "ops/bridge/inputs.h"
#include "ops/names.h"

#define GEGL_OP_COMPOSER
#define GEGL_OP_NAME multires_append
#define GEGL_OP_C_FILE "multires-append.c"
#include <gegl-op.h>

typedef struct
{
  GeglRectangle stack, frame; /* the bounding boxes of input and aux */
  GeglRectangle destination;  /* of the frame in the output; empty if its size is incompatible */
} AppendLayout;

static AppendLayout
get_layout (GeglOperation *operation)
{
  AppendLayout layout = { mr_get_pad_bounds (operation, MR_PAD_INPUT),
                          mr_get_pad_bounds (operation, MR_PAD_AUX),
                          { 0 } };
  const GeglRectangle stack = layout.stack, frame = layout.frame;

  if (frame.height > 0 && frame.width == stack.width && stack.height % frame.height == 0
      && (gint64) stack.height + frame.height <= G_MAXINT / 2)
    layout.destination =
        (GeglRectangle){ stack.x, stack.y + stack.height, frame.width, frame.height };
  return layout;
}

/* Clips `rect` to `source_rect`, and translates it by the offset from `source_rect` to
 * `target_rect`. */
static GeglRectangle
map_rectangle (const GeglRectangle *rect, const GeglRectangle *source_rect,
               const GeglRectangle *target_rect)
{
  const MrRect intersection = mr_get_relative_intersection (rect, source_rect);

  return (GeglRectangle){ target_rect->x + intersection.x, target_rect->y + intersection.y,
                          intersection.width, intersection.height };
}

static void
prepare (GeglOperation *operation)
{
  const Babl *stack_format = mr_get_pad_source_format (operation, MR_PAD_INPUT),
             *frame_format = mr_get_pad_source_format (operation, MR_PAD_AUX);
  const MrFormats formats =
      mr_choose_filter_formats (&(MrFilter){ 0 }, stack_format, frame_format, false);

  gegl_operation_set_format (operation, "input", stack_format);
  gegl_operation_set_format (operation, "aux", frame_format);
  gegl_operation_set_format (operation, "output",
                             formats.cmyk_input ? formats.cmyk_input : formats.input);
}

static GeglRectangle
get_bounding_box (GeglOperation *operation)
{
  AppendLayout layout = get_layout (operation);

  layout.stack.height += layout.destination.height;
  return layout.stack;
}

static GeglRectangle
get_required_for_output (GeglOperation *operation, const char *pad, const GeglRectangle *roi)
{
  const AppendLayout layout = get_layout (operation);

  return g_str_equal (pad, "aux") ? map_rectangle (roi, &layout.destination, &layout.frame) : *roi;
}

static GeglRectangle
get_invalidated_by_change (GeglOperation *operation, const char *pad, const GeglRectangle *changed)
{
  const AppendLayout layout = get_layout (operation);

  return g_str_equal (pad, "aux") ? map_rectangle (changed, &layout.frame, &layout.destination)
                                  : *changed;
}

/* At level 0, the output shares those tiles of `source` that are aligned with its own. */
static void
copy_rectangle (GeglBuffer *source, GeglRectangle source_rect, GeglBuffer *output,
                GeglRectangle target_rect, int level)
{
  if (gegl_rectangle_is_empty (&target_rect))
    return;
  if (level == 0)
    {
      mr_copy_pixels (source, &source_rect, output, &target_rect);
      return;
    }

  const Babl *format = gegl_buffer_get_format (output);

  source_rect = mr_scale_rectangle_to_level (source_rect, level);
  target_rect = mr_scale_rectangle_to_level (target_rect, level);
  g_autofree void *row = g_malloc_n (target_rect.width, babl_format_get_bytes_per_pixel (format));
  for (int y = 0; y < MIN (source_rect.height, target_rect.height); y++)
    {
      gegl_buffer_get (source,
                       GEGL_RECTANGLE (source_rect.x, source_rect.y + y, target_rect.width, 1),
                       1.0 / (1 << level), format, row, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      gegl_buffer_set (output,
                       GEGL_RECTANGLE (target_rect.x, target_rect.y + y, target_rect.width, 1),
                       level, format, row, GEGL_AUTO_ROWSTRIDE);
    }
}

static gboolean
process (GeglOperation *operation, GeglBuffer *input, GeglBuffer *aux, GeglBuffer *output,
         const GeglRectangle *roi, int level)
{
  const AppendLayout layout = get_layout (operation);
  const GeglRectangle stack_rect = map_rectangle (roi, &layout.stack, &layout.stack);

  if (gegl_rectangle_is_empty (&layout.destination))
    g_warning (_ ("A frame of %d×%d pixels was left out: it does not fit a stack of %d×%d"),
               layout.frame.width, layout.frame.height, layout.stack.width, layout.stack.height);
  copy_rectangle (input, stack_rect, output, stack_rect, level);
  copy_rectangle (aux, map_rectangle (roi, &layout.destination, &layout.frame), output,
                  map_rectangle (roi, &layout.destination, &layout.destination), level);
  return TRUE;
}

static void
gegl_op_class_init (GeglOpClass *klass)
{
  GeglOperationClass *operation_class = GEGL_OPERATION_CLASS (klass);

  GEGL_OPERATION_COMPOSER_CLASS (klass)->process = process;
  GEGL_OPERATION_COMPOSER_CLASS (klass)->aux_label = _ ("Frame");
  GEGL_OPERATION_COMPOSER_CLASS (klass)->aux_description =
      _ ("The frame that is put below the stack");
  operation_class->prepare = prepare;
  operation_class->get_bounding_box = get_bounding_box;
  operation_class->get_required_for_output = get_required_for_output;
  operation_class->get_invalidated_by_change = get_invalidated_by_change;
  operation_class->threaded = FALSE;
  operation_class->cache_policy = GEGL_CACHE_POLICY_NEVER;
  gegl_operation_class_set_keys (
      operation_class, "name", "multires:append", "title", _ ("Append Frame"), "categories",
      "compositors:programming", "description",
      _ ("Put a frame below a stack of frames, for Fuse and Stack Denoise"), MR_HELPER_KEY, "true",
      NULL);
}

#endif
