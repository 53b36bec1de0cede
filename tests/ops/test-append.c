/* Tests multires:append, which stacks frames in a graph. */
#include "tests/support/suite.h"

#define WIDTH 150
#define HEIGHT 70

static GeglNode *
append_frame (GeglNode *stack_node, GeglBuffer *frame)
{
  GeglNode *node = node_new_from_string (gegl_node_get_parent (stack_node), "multires:append");

  gegl_node_link (stack_node, node);
  node_connect_buffer (node, "aux", frame);
  return node;
}

static GeglNode *
add_source_node (GeglNode *graph, const TestImage *image, int x, int y)
{
  g_autoptr (GeglBuffer) buffer = image_to_buffer (image, x, y);

  return gegl_node_new_child (graph, "operation", "gegl:buffer-source", "buffer", buffer, NULL);
}

static void
test_formats_and_offsets (void)
{
  static const char *const cases[][4] = {
    /* The encodings of three frames, and the expected encoding of the stack. */
    { "R'G'B' u8", "R'G'B' u8", "R'G'B' u8", "R'G'B' u8" },
    { "Y' u16", "Y' u16", "Y'A u16", "Y'A u16" },
    { "R'G'B' u8", "R'G'B'A u16", "Y' u8", "R'G'B'A u16" },
    { "RGB half", "R'G'B' u8", "RGB half", "RGB float" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      g_autoptr (TestImage) expected = image_new (WIDTH, 3 * HEIGHT, babl_format (cases[i][3]));
      GeglNode *node = NULL;

      for (int frame_index = 0; frame_index < 3; frame_index++)
        {
          g_autoptr (TestImage) scene = image_generate_scene (WIDTH, HEIGHT, frame_index);
          g_autoptr (TestImage) frame = image_convert_encoding (scene, cases[i][frame_index]);
          g_autoptr (TestImage) converted = image_convert (frame, expected->format);
          g_autoptr (GeglBuffer) buffer =
              image_to_buffer (frame, 40 - 33 * frame_index, 900 * frame_index);

          node = node ? append_frame (node, buffer) : add_source_node (graph, frame, -7, -200);
          image_paste (expected, converted, 0, frame_index * HEIGHT);
        }
      g_autoptr (TestImage) whole = node_render (node, NULL);
      g_autoptr (TestImage) region = node_render (node, GEGL_RECTANGLE (3, -110, 50, 80));
      g_autoptr (TestImage) expected_region = image_crop (expected, (MrRect){ 10, 90, 50, 80 });

      g_assert_true (whole->format == expected->format);
      assert_images_close (whole, expected, 1e-4);
      assert_images_close (region, expected_region, 1e-4);
    }
}

static void
test_frame_invalidation (void)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) first = image_generate_scene (WIDTH, HEIGHT, 1);
  g_autoptr (TestImage) second = image_generate_scene (WIDTH, HEIGHT, 2);
  g_autoptr (GeglBuffer) frame = image_to_buffer (first, 500, -300);
  GeglNode *cache = node_new_from_string (graph, "gegl:cache");

  gegl_node_link (append_frame (add_source_node (graph, first, 0, 0), frame), cache);
  image_free (node_render (cache, NULL));
  gegl_buffer_set (frame, gegl_buffer_get_extent (frame), 0, second->format, second->pixels,
                   GEGL_AUTO_ROWSTRIDE);
  g_autoptr (TestImage) result = node_render (cache, GEGL_RECTANGLE (0, HEIGHT, WIDTH, HEIGHT));
  assert_images_close (result, second, 1e-4);
}

static void
test_mipmap (void)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) dark = image_new_flat (128, 72, 0.25f);
  g_autoptr (TestImage) light = image_new_flat (128, 72, 0.75f);
  g_autoptr (TestImage) result = image_new_flat (32, 36, 0);
  g_autoptr (GeglBuffer) frame = image_to_buffer (light, 64, -128);

  g_object_set (gegl_config (), "mipmap-rendering", TRUE, NULL);
  gegl_node_blit (append_frame (add_source_node (graph, dark, 0, 0), frame), 0.25,
                  GEGL_RECTANGLE (0, 0, 32, 36), result->format, result->pixels,
                  GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
  g_object_set (gegl_config (), "mipmap-rendering", FALSE, NULL);
  for (int i = 0; i < 32 * 36; i++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (result, i, 0)[1], i < 32 * 18 ? 0.25 : 0.75,
                                    1e-4);
}

static void
test_incompatible_size (void)
{
  static const MrRect sizes[] = { { 0, 0, WIDTH + 1, HEIGHT }, { 0, 0, WIDTH, HEIGHT + 3 } };
  g_autoptr (TestImage) stack = image_generate_scene (WIDTH, HEIGHT, 1);

  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      g_autoptr (TestImage) other = image_generate_scene (sizes[i].width, sizes[i].height, 2);
      g_autoptr (GeglBuffer) frame = image_to_buffer (other, 0, 0);

      g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*does not fit a stack of 150×70*");
      g_autoptr (TestImage) result =
          node_render (append_frame (add_source_node (graph, stack, 0, 0), frame), NULL);
      g_test_assert_expected_messages ();
      g_assert_true (image_equal (result, stack));
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/stacks-any-format-and-offset", test_formats_and_offsets);
  g_test_add_func ("/changed-frame-invalidates-output", test_frame_invalidation);
  g_test_add_func ("/mipmap-contains-both-frames", test_mipmap);
  g_test_add_func ("/incompatible-frame-is-omitted", test_incompatible_size);
  return suite_run ();
}
