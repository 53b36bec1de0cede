/* The input buffers for timings through GEGL. */
#include "ops/bridge/inputs.h"
#include "bench/bench.h"

#define STRIP_HEIGHT 256

/* The align filter copies a frame whose shift is an integer, so only a fractional shift times its
 * resampling. */
static TestImage *
shift_by_half_pixel (const TestImage *image)
{
  g_autoptr (TestImage) shifted = image_convert_encoding (image, WORKING_FORMAT);

  for (int y = 0; y < shifted->height; y++)
    for (int x = 0; x + 1 < shifted->width; x++)
      for (int c = 0; c < 3; c++)
        image_get_pixel (shifted, x, y)[c] =
            (image_get_pixel (shifted, x, y)[c] + image_get_pixel (shifted, x + 1, y)[c]) / 2;
  return image_convert (shifted, image->format);
}

BenchInputs
bench_create_inputs (const char *operation_string, const TestImage *strip, int height)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_from_string (graph, operation_string);
  BenchInputs inputs = { 0 };

  for (MrPad pad = 0; pad < MR_PAD_COUNT; pad++)
    {
      g_autoptr (TestImage) shifted =
          pad == MR_PAD_AUX && g_str_has_prefix (operation_string, "multires:align")
              ? shift_by_half_pixel (strip)
              : NULL;
      g_autoptr (TestImage) pad_image =
          create_pad_image (node, pad, shifted ? shifted : strip, strip->format);
      const int frame_count = pad_image ? pad_image->height / strip->height : 0;

      if (pad_image)
        inputs.pads[pad] = gegl_buffer_new (
            GEGL_RECTANGLE (0, 0, pad_image->width, frame_count * height), pad_image->format);
      for (int frame = 0; frame < frame_count; frame++)
        for (int y = 0; y < height; y += strip->height)
          gegl_buffer_set (inputs.pads[pad],
                           GEGL_RECTANGLE (0, frame * height + y, pad_image->width,
                                           MIN (strip->height, height - y)),
                           0, pad_image->format,
                           pad_image->pixels
                               + image_get_byte_count (pad_image) / frame_count * frame,
                           GEGL_AUTO_ROWSTRIDE);
    }
  return inputs;
}

BenchInputs
bench_create_noisy_inputs (const char *operation_string, int width, int height)
{
  g_autoptr (TestImage) strip = bench_create_noisy_image (width, STRIP_HEIGHT);

  return bench_create_inputs (operation_string, strip, height);
}

void
bench_inputs_clear (BenchInputs *inputs)
{
  for (MrPad pad = 0; pad < MR_PAD_COUNT; pad++)
    g_clear_object (&inputs->pads[pad]);
}

GeglNode *
node_new_with_inputs (GeglNode *graph, const char *operation_string, const BenchInputs *inputs)
{
  GeglNode *node = node_new_from_string (graph, operation_string);

  for (MrPad pad = 0; pad < MR_PAD_COUNT; pad++)
    if (inputs->pads[pad])
      node_connect_buffer (node, mr_pad_names[pad], inputs->pads[pad]);
  return node;
}
