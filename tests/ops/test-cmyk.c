/* Tests that CMYK input gives CMYK output in the same space, and that its separation is preserved.
 */
#include <math.h>

#include "ops/bridge/ink-model.h"
#include "tests/support/cmyk.h"
#include "tests/support/noise.h"
#include "tests/support/suite.h"

#define WIDTH 192
#define HEIGHT 144 /* divides into 2 and 3 frames */
#define INK_TOLERANCE 5e-4
#define CLARITY_OPERATION "multires:local-laplacian detail=1"

enum
{
  CYAN,
  MAGENTA,
  YELLOW,
  BLACK,
  ALPHA
};

/* Space 0 has no CMYK profile, and space 1 has the press profile. */
#define SPACE_COUNT 2

static const Babl *
get_format (const char *encoding, int space_index)
{
  return babl_format_with_space (encoding, space_index ? get_press_space () : babl_space ("sRGB"));
}

static TestImage *
generate_flat (const float inks[4], int space_index)
{
  TestImage *image = image_new (WIDTH, HEIGHT, get_format ("CMYKA float", space_index));

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    for (int c = 0; c <= ALPHA; c++)
      get_ink_pixel (image, i % WIDTH, i / WIDTH)[c] = c == ALPHA ? 1 : inks[c];
  return image;
}

/* Generates a noisy scene whose first `black_only_width` columns have no chromatic ink. */
static TestImage *
generate_scene (int black_only_width, int space_index)
{
  g_autoptr (TestImage) clean = image_generate_scene (WIDTH, HEIGHT, 2);
  g_autoptr (TestImage) scene = image_add_white_noise (clean, 4, 1);
  TestImage *image = generate_flat ((float[4]){ 0 }, space_index);

  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      {
        const float *rgb = image_get_pixel (scene, x, y);
        float *inks = get_ink_pixel (image, x, y);

        for (int c = CYAN; x >= black_only_width && c <= YELLOW; c++)
          inks[c] = 0.75f * (1 - rgb[c]);
        inks[BLACK] = (x < black_only_width ? 1 : 0.4f) * (1 - rgb[1]);
      }
  return image;
}

static TestImage *
render_inks (GeglNode *node, const GeglRectangle *rect)
{
  g_autoptr (TestImage) result = node_render (node, rect);

  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "done");
  return image_convert_encoding (result, "CMYKA float");
}

static GeglNode *
add_node (GeglNode *graph, const char *operation_string, const TestImage *input)
{
  g_autoptr (GeglBuffer) buffer = image_to_buffer (input, 0, 0);

  return node_new_without_variants (graph, operation_string, buffer);
}

static void
connect_image (GeglNode *node, const char *pad, const TestImage *image, int x)
{
  g_autoptr (GeglBuffer) buffer = image_to_buffer (image, x, 0);

  node_connect_buffer (node, pad, buffer);
}

static TestImage *
filter_inks (const char *operation_string, const TestImage *input)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();

  return render_inks (add_node (graph, operation_string, input), NULL);
}

static void
assert_inks_close (const TestImage *actual, const TestImage *expected, MrRect rect,
                   double tolerance)
{
  g_autoptr (TestImage) actual_crop = image_crop (actual, rect);
  g_autoptr (TestImage) expected_crop = image_crop (expected, rect);

  g_assert_cmpfloat (get_ink_difference (actual_crop, expected_crop), <=, tolerance);
}

static void
test_format_is_kept (void)
{
  static const char *const encodings[][2] = {
    { "cmyk u8", "cmyk u16" },       { "CMYK u8", "CMYK u16" },
    { "CMYKA u16", "CMYKA u16" },    { "CMYK float", "CMYK float" },
    { "cmykA half", "cmykA float" }, { "CaMaYaKaA u16", "CMYKA float" },
  };

  for (int space = 0; space < SPACE_COUNT; space++)
    for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
      {
        g_autoptr (GeglNode) graph = gegl_node_new ();
        g_autoptr (TestImage) scene = generate_scene (0, space);
        g_autoptr (TestImage) input = image_convert_encoding (scene, encodings[i][0]);
        g_autoptr (TestImage) rounded = image_convert_encoding (input, "CMYKA float");
        g_autoptr (TestImage) expected = filter_inks (CLARITY_OPERATION, rounded);
        g_autoptr (TestImage) result =
            node_render (add_node (graph, CLARITY_OPERATION, input), NULL);

        g_assert_true (result->format == get_format (encodings[i][1], space));
        g_assert_cmpfloat (get_ink_difference (result, expected), <=, INK_TOLERANCE);
      }
}

/* The colors are solids outside sRGB, two separations of gray, paper, rich black, and 400% total
 * ink. */
static void
test_flat_colors_keep_their_inks (const TestVariant *variant)
{
  static const float colors[][4] = { { 1, 0, 0, 0 },    { 1, 0, 1, 0 },
                                     { 0, 0, 0, 0.5f }, { 0.5f, 0.4f, 0.4f, 0 },
                                     { 0, 0, 0, 0 },    { 0.6f, 0.4f, 0.4f, 1 },
                                     { 1, 1, 1, 1 } };

  /* A flat image has no features to align, so align is tested with a scene. */
  const size_t input_count = variant->spec->moves_pixels ? 1 : G_N_ELEMENTS (colors);

  for (int space = 0; space < SPACE_COUNT; space++)
    for (size_t i = 0; i < input_count; i++)
      {
        g_autoptr (TestImage) input = variant->spec->moves_pixels
                                          ? generate_scene (WIDTH / 2, space)
                                          : generate_flat (colors[i], space);
        g_autoptr (TestImage) result =
            filter_image_without_variants (variant, variant->spec->typical_operation, input);

        assert_inks_close (result, input, (MrRect){ 0, 0, WIDTH, result->height }, INK_TOLERANCE);
      }
}

static void
test_black_only_stays_black_only (const TestVariant *variant)
{
  for (int space = 0; space < SPACE_COUNT; space++)
    {
      g_autoptr (TestImage) input = generate_scene (WIDTH / 2, space);
      g_autoptr (TestImage) result =
          filter_image_without_variants (variant, variant->spec->typical_operation, input);

      g_assert_true (result->format == input->format);
      for (int y = 0; y < result->height; y++)
        for (int x = 0; x < WIDTH / 2; x++)
          for (int ink = CYAN; ink <= YELLOW; ink++)
            g_assert_cmpfloat (get_ink_pixel (result, x, y)[ink], <=, 1e-5);
    }
}

static void
test_small_change_gives_small_ink_change (void)
{
  for (int space = 0; space < SPACE_COUNT; space++)
    {
      g_autoptr (TestImage) input = generate_scene (WIDTH / 2, space);
      g_autoptr (TestImage) weak =
          filter_inks ("multires:wavelet-sharpen scale-1=1.01 scale-2=1", input);
      g_autoptr (TestImage) strong =
          filter_inks ("multires:wavelet-sharpen scale-1=1.1 scale-2=1", input);
      const double weak_change = get_ink_difference (weak, input);

      g_assert_cmpfloat (weak_change, <, 0.01);
      g_assert_cmpfloat_with_epsilon (get_ink_difference (strong, input) / weak_change, 10, 3);
    }
}

/* Converted to RGB through the profile, the result must be close to that of filtering the RGB
 * image. */
static void
test_appearance_follows_rgb (void)
{
  const Babl *rgb_format = babl_format (WORKING_FORMAT);

  for (int space = 0; space < SPACE_COUNT; space++)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      g_autoptr (TestImage) input = generate_scene (WIDTH / 2, space);
      g_autoptr (TestImage) result = filter_inks (CLARITY_OPERATION, input);
      g_autoptr (TestImage) input_rgb = image_convert (input, rgb_format);
      g_autoptr (TestImage) result_rgb = image_convert (result, rgb_format);
      g_autoptr (TestImage) expected =
          node_render (add_node (graph, CLARITY_OPERATION, input_rgb), NULL);

      g_assert_cmpfloat (image_compute_psnr (result_rgb, expected), >,
                         image_compute_psnr (input_rgb, expected) + 10);
    }
}

static void
test_darkening_respects_ink_limits (void)
{
  const float black[3] = { 0 }, dark[3] = { 0.1f, 0.1f, 0.1f };
  float shadow[] = { 0.6f, 0.5f, 0.5f, 0.8f }, gray[] = { 0, 0, 0, 0.9f };
  MrInkModel model;

  mr_ink_model_init (&model, get_press_space ());
  mr_adjust_inks (&model, black, shadow);
  g_assert_cmpfloat_with_epsilon (shadow[CYAN] + shadow[MAGENTA] + shadow[YELLOW] + shadow[BLACK],
                                  model.total_ink_limit, 1e-5);
  g_assert_cmpfloat (model.total_ink_limit, <=, 3);
  mr_adjust_inks (&model, dark, gray);
  g_assert_cmpfloat (gray[BLACK], >, 0.95);
  g_assert_cmpfloat (gray[BLACK], <, 0.999);
}

static void
test_every_separation_survives_a_round_trip (void)
{
  static const float coverages[] = { 0, 0.004f, 0.1f, 0.5f, 0.97f, 1 };
  const int coverage_count = G_N_ELEMENTS (coverages);

  for (int space = 0; space < SPACE_COUNT; space++)
    {
      MrInkModel model;

      mr_ink_model_init (&model, babl_format_get_space (get_format ("CMYK float", space)));
      for (int i = 0; i < coverage_count * coverage_count * coverage_count * coverage_count; i++)
        {
          float expected[MR_INK_COUNT], inks[MR_INK_COUNT], rgb[3];

          for (int ink = 0, digits = i; ink < MR_INK_COUNT; ink++, digits /= coverage_count)
            inks[ink] = expected[ink] = coverages[digits % coverage_count];
          mr_convert_inks_to_rgb (&model, inks, rgb);
          mr_adjust_inks (&model, rgb, inks);
          for (int ink = 0; ink < MR_INK_COUNT; ink++)
            g_assert_cmpfloat_with_epsilon (inks[ink], expected[ink], 0.5 / 65535);
        }
    }
}

static void
test_region_equals_crop (void)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) scene = generate_scene (WIDTH / 2, 1);
  g_autoptr (TestImage) input = image_tile_mirrored (scene, 700, HEIGHT);
  g_autoptr (TestImage) whole = filter_inks ("multires:wavelet-sharpen", input);
  g_autoptr (TestImage) expected = image_crop (whole, (MrRect){ 600, 20, 70, 90 });
  GeglNode *node = add_node (graph, "multires:wavelet-sharpen", input);

  connect_image (node, "input", input, -650);
  g_autoptr (TestImage) region = render_inks (node, GEGL_RECTANGLE (-50, 20, 70, 90));

  g_assert_true (image_equal (region, expected));
}

static void
test_invalid_and_transparent_pixels_are_kept (void)
{
  g_autoptr (TestImage) input = generate_scene (0, 1);

  get_ink_pixel (input, 10, 10)[MAGENTA] = NAN;
  get_ink_pixel (input, 20, 10)[ALPHA] = 0;
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) result = node_render (add_node (graph, CLARITY_OPERATION, input), NULL);

  g_assert_true (isnan (get_ink_pixel (result, 10, 10)[MAGENTA]));
  g_assert_true (isfinite (get_ink_pixel (result, 11, 10)[MAGENTA]));
  for (int c = 0; c <= ALPHA; c++)
    g_assert_cmpfloat_with_epsilon (get_ink_pixel (result, 20, 10)[c],
                                    get_ink_pixel (input, 20, 10)[c], 1e-5);
}

static void
test_align_moves_inks (void)
{
  const int shift = 7;
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) scene = generate_scene (WIDTH / 2, 1);
  g_autoptr (TestImage) moving = image_crop (scene, (MrRect){ shift, 0, WIDTH - shift, HEIGHT });
  GeglNode *node = add_node (graph, "multires:align model=translation", moving);

  connect_image (node, "aux", scene, 0);
  g_autoptr (TestImage) result = render_inks (node, NULL);

  assert_inks_close (result, scene, (MrRect){ shift + 1, 1, WIDTH - shift - 2, HEIGHT - 2 }, 0.01);
  g_assert_cmpfloat (get_ink_pixel (result, 2, 50)[ALPHA], ==, 0);
}

static void
test_blend_keeps_each_side (void)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) left = generate_flat ((float[]){ 0, 0, 0, 0.5f }, 1);
  g_autoptr (TestImage) right = generate_flat ((float[]){ 0.5f, 0.4f, 0.4f, 0 }, 1);
  g_autoptr (TestImage) opaque_right = image_convert_encoding (right, "cmyk u16");
  GeglNode *node = add_node (graph, "multires:blend levels=3", left);

  connect_image (node, "aux", opaque_right, WIDTH / 2);
  g_autoptr (TestImage) left_result = render_inks (node, GEGL_RECTANGLE (0, 0, WIDTH, HEIGHT));
  g_autoptr (TestImage) right_result =
      render_inks (node, GEGL_RECTANGLE (WIDTH / 2, 0, WIDTH, HEIGHT));

  assert_inks_close (left_result, left, (MrRect){ 0, 0, WIDTH / 2 + 8, HEIGHT }, INK_TOLERANCE);
  assert_inks_close (right_result, right, (MrRect){ WIDTH / 2 - 8, 0, WIDTH / 2 + 8, HEIGHT },
                     INK_TOLERANCE);
}

static void
test_blend_separates_an_rgb_aux (void)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) input = generate_scene (0, 0);
  g_autoptr (TestImage) aux = image_generate_scene (WIDTH, HEIGHT, 5);
  g_autoptr (TestImage) mask = image_new_flat (WIDTH, HEIGHT, 1);
  GeglNode *node = add_node (graph, "multires:blend", input);

  connect_image (node, "aux", aux, 0);
  connect_image (node, "aux2", mask, 0);
  g_autoptr (TestImage) result = node_render (node, NULL);

  g_assert_true (result->format == input->format);
  assert_images_close (aux, result, 0.005);
}

/* The frames are too different to be mixed, and only the second has chromatic ink. */
static void
test_appended_frames_keep_their_inks (void)
{
  g_autoptr (TestImage) first = generate_flat ((float[]){ 0, 0, 0, 0.2f }, 1);
  g_autoptr (TestImage) second = generate_flat ((float[]){ 1, 0.6f, 0, 0.2f }, 1);
  g_autoptr (TestImage) first_u8 = image_convert_encoding (first, "cmyk u8");
  g_autoptr (TestImage) second_u16 = image_convert_encoding (second, "CMYK u16");

  for (int frame = 0; frame <= 2; frame += 2)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      GeglNode *stack = add_node (graph, "multires:append", first_u8);
      GeglNode *node = node_new_from_string (graph, "multires:stack-denoise frames=2 sigma=2");

      connect_image (stack, "aux", second_u16, 0);
      gegl_node_set (node, "frame", frame, NULL);
      gegl_node_link (stack, node);
      g_autoptr (TestImage) result =
          render_inks (node, GEGL_RECTANGLE (0, frame ? 0 : HEIGHT, WIDTH, HEIGHT));

      g_assert_cmpfloat (get_ink_difference (result, second), <=, INK_TOLERANCE);
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add ("unchanged-colors-keep-their-inks", EACH_BACKEND, test_flat_colors_keep_their_inks);
  suite_add ("black-only-stays-black-only", EACH_BACKEND, test_black_only_stays_black_only);
  g_test_add_func ("/format-is-kept", test_format_is_kept);
  g_test_add_func ("/small-change-gives-small-ink-change",
                   test_small_change_gives_small_ink_change);
  g_test_add_func ("/appearance-follows-rgb", test_appearance_follows_rgb);
  g_test_add_func ("/darkening-respects-ink-limits", test_darkening_respects_ink_limits);
  g_test_add_func ("/round-trip", test_every_separation_survives_a_round_trip);
  g_test_add_func ("/region-equals-crop", test_region_equals_crop);
  g_test_add_func ("/invalid-and-transparent-pixels", test_invalid_and_transparent_pixels_are_kept);
  g_test_add_func ("/align-moves-inks", test_align_moves_inks);
  g_test_add_func ("/blend-keeps-each-side", test_blend_keeps_each_side);
  g_test_add_func ("/blend-separates-an-rgb-aux", test_blend_separates_an_rgb_aux);
  g_test_add_func ("/appended-frames-keep-their-inks", test_appended_frames_keep_their_inks);
  return suite_run ();
}
