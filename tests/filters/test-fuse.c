/* Tests specific to fuse and blend. The tests that all operations share are elsewhere. */
#include <math.h>

#include "ops/bridge/formats.h"
#include "tests/support/noise.h"
#include "tests/support/scenes.h"
#include "tests/support/suite.h"

#define WIDTH 384
#define HEIGHT 256

static TestImage *
run_fuse (const TestVariant *variant, const char *operation_string, const TestImage *stack)
{
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, stack, NULL);

  run_test_job (variant, test_job);
  return image_convert_encoding (test_job->output, WORKING_FORMAT);
}

static TestImage *
generate_textured_scene (int width, int height, guint32 seed)
{
  g_autoptr (TestImage) scene = image_generate_scene (width, height, seed);

  return image_add_white_noise (scene, 6, seed);
}

static double
compute_mean_gradient (const TestImage *image, MrRect area)
{
  double sum = 0;

  for (int y = area.y; y < area.y + area.height; y++)
    for (int x = area.x; x < area.x + area.width; x++)
      sum += fabsf (image_get_pixel (image, x, y)[1] - image_get_pixel (image, x + 1, y)[1]);
  return sum / area.width / area.height;
}

static void
test_focus (const TestVariant *variant)
{
  g_autoptr (TestImage) sharp = generate_textured_scene (WIDTH, HEIGHT, 3);
  g_autoptr (TestImage) stack = generate_focus_stack (sharp, 6, 1.5);
  g_autoptr (TestImage) result = run_fuse (variant, "multires:fuse frames=6 mode=focus", stack);

  g_assert_cmpfloat (image_compute_psnr (result, sharp), >, 35);
}

/* The two halves are six stops apart. Each must keep the detail of its best exposure. */
static void
test_bracket (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = generate_textured_scene (WIDTH, HEIGHT, 4);
  g_autoptr (TestImage) stack = image_new (WIDTH, 3 * HEIGHT, scene->format);

  for (int i = 0; i < 6; i++)
    {
      const int frame = i / 2, half = i % 2;
      const MrRect side = { half * WIDTH / 2, 0, WIDTH / 2, HEIGHT };
      g_autoptr (TestImage) crop = image_crop (scene, side);
      g_autoptr (TestImage) exposed = image_apply_exposure (crop, 3 * frame - 6 * half);

      image_paste (stack, exposed, side.x, frame * HEIGHT);
    }
  g_autoptr (TestImage) result = run_fuse (variant, "multires:fuse frames=3", stack);
  for (int half = 0; half < 2; half++)
    {
      const MrRect inner = { half * WIDTH / 2 + 8, 0, WIDTH / 2 - 16, HEIGHT };

      g_assert_cmpfloat (compute_mean_gradient (result, inner), >,
                         0.7 * compute_mean_gradient (scene, inner));
    }
}

/* Returns a copy of `image` whose colors are multiplied by `factor` from column `left` on. */
static TestImage *
scale_colors (const TestImage *image, float factor, int left)
{
  TestImage *result = image_convert (image, image->format);

  for (int y = 0; y < result->height; y++)
    for (int x = left; x < result->width; x++)
      for (int c = 0; c < 3; c++)
        image_get_pixel (result, x, y)[c] *= factor;
  return result;
}

/* The factors model 10-bit data in a 16-bit file, and raw sensor counts in a float file. */
static void
test_focus_at_any_scale (const TestVariant *variant)
{
  static const float factors[] = { 1.0f / 64, 4096 };
  g_autoptr (TestImage) flat = image_new_flat (192, 128, 0.5f);
  g_autoptr (TestImage) sharp = image_add_white_noise (flat, 2, 1);
  g_autoptr (TestImage) stack = generate_focus_stack (sharp, 3, 1.5);

  for (size_t i = 0; i < G_N_ELEMENTS (factors); i++)
    {
      g_autoptr (TestImage) stored = scale_colors (stack, factors[i], 0);
      g_autoptr (TestImage) output =
          run_fuse (variant, "multires:fuse frames=3 mode=focus", stored);
      g_autoptr (TestImage) result = scale_colors (output, 1 / factors[i], 0);

      g_assert_cmpfloat (image_compute_psnr (result, sharp), >,
                         image_compute_psnr (flat, sharp) + 12);
    }
}

/* Three unclipped float exposures of a scene whose right half is eight times as bright. */
static void
test_unclipped_bracket (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = generate_textured_scene (WIDTH, HEIGHT, 4);
  g_autoptr (TestImage) room = scale_colors (scene, 8, WIDTH / 2);
  g_autoptr (TestImage) stack = image_new (WIDTH, 3 * HEIGHT, scene->format);

  for (int frame = 0; frame < 3; frame++)
    {
      g_autoptr (TestImage) exposed = scale_colors (room, powf (3, (float) frame) / 9, 0);

      image_paste (stack, exposed, 0, frame * HEIGHT);
    }
  g_autoptr (TestImage) clipped = image_convert_encoding (stack, "R'G'B' u16");
  g_autoptr (TestImage) expected = run_fuse (variant, "multires:fuse frames=3", clipped);
  g_autoptr (TestImage) output = run_fuse (variant, "multires:fuse frames=3", stack);
  g_autoptr (TestImage) result = image_convert_encoding (output, "R'G'B' u16");

  g_assert_cmpfloat (image_compute_psnr (result, expected), >, 30);
}

static void
test_equal_frames (const TestVariant *variant)
{
  static const int frame_counts[] = { 2, 3, 4, 5, 7, 20 };
  g_autoptr (TestImage) scene = generate_textured_scene (70, 50, 5);

  for (size_t i = 0; i < 2 * G_N_ELEMENTS (frame_counts); i++)
    {
      g_autofree char *operation_string = g_strdup_printf (
          "multires:fuse frames=%d mode=%s", frame_counts[i / 2], i % 2 ? "focus" : "exposure");
      g_autoptr (TestImage) stack = image_new (70, 50 * frame_counts[i / 2], scene->format);

      for (int frame = 0; frame < frame_counts[i / 2]; frame++)
        image_paste (stack, scene, 0, 50 * frame);
      g_autoptr (TestImage) opaque_result = run_fuse (variant, operation_string, stack);
      assert_images_close (opaque_result, scene, 1e-5);

      /* The other frames must fill a transparent border, as alignment produces, regardless of the
       * colors stored in it. */
      for (int x = 0; x < 70 * 3; x++)
        image_get_pixel (stack, x, 0)[x % 3] = image_get_pixel (stack, x, 0)[3] = 0;
      g_autoptr (TestImage) result = run_fuse (variant, operation_string, stack);
      g_assert_cmpfloat (image_compute_psnr (result, scene), >, 40);
      g_assert_cmpfloat (image_get_pixel (result, 5, 1)[3], ==, 1);
    }
}

static void
test_invalid_inputs (void)
{
  static const char *const cases[][2] = { { "multires:fuse frames=3", "*40 pixels*3 frames*" },
                                          { "multires:blend", "*second image*" } };
  g_autoptr (TestImage) scene = image_generate_scene (30, 40, 1);
  g_autoptr (GeglBuffer) input = image_to_buffer (scene, 0, 0);

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      GeglNode *node = node_new_from_string (graph, cases[i][0]);

      node_connect_buffer (node, "input", input);
      g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, cases[i][1]);
      g_autoptr (TestImage) result = node_render (node, NULL);
      g_test_assert_expected_messages ();
      g_assert_true (image_equal (result, scene));
    }
}

/* The height of 121 rows is not a multiple of 3, but the 30 rows at a scale of 1/4 are. */
static void
test_invalid_stack_mipmap (void)
{
  g_autoptr (TestImage) scene = image_generate_scene (64, 121, 1);
  g_autoptr (GeglBuffer) input = image_to_buffer (scene, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_without_variants (graph, "multires:fuse frames=3", input);

  g_object_set (gegl_config (), "mipmap-rendering", TRUE, NULL);
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*121 pixels*3 frames*");
  gegl_node_blit (node, 0.25, GEGL_RECTANGLE (0, 0, 16, 30), scene->format, scene->pixels,
                  GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
  g_test_assert_expected_messages ();
  g_object_set (gegl_config (), "mipmap-rendering", FALSE, NULL);
}

/* Blends `input_rect` of `input` with `aux_rect` of `aux`, each at its own position. `mask` may be
 * NULL. */
static TestImage *
run_blend (const TestImage *input, MrRect input_rect, const TestImage *aux, MrRect aux_rect,
           const TestImage *mask)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_from_string (graph, "multires:blend");

  for (int i = 0; i < 2; i++)
    {
      const MrRect rect = i ? aux_rect : input_rect;
      g_autoptr (TestImage) crop = image_crop (i ? aux : input, rect);
      g_autoptr (TestImage) opaque = image_convert_encoding (crop, i ? "R'G'B' u16" : "RGB float");
      g_autoptr (GeglBuffer) buffer = image_to_buffer (opaque, rect.x - 50, rect.y - 9);

      node_connect_buffer (node, i ? "aux" : "input", buffer);
    }
  if (mask)
    {
      g_autoptr (GeglBuffer) buffer = image_to_buffer (mask, -50, -9);
      node_connect_buffer (node, "aux2", buffer);
    }
  g_autoptr (TestImage) result = node_render (node, NULL);
  g_assert_cmpstr (node_get_report_string (node, "backend"), ==, g_getenv ("MULTIRES_DEVICE"));
  return image_convert_encoding (result, WORKING_FORMAT);
}

static TestImage *
create_half_mask (void)
{
  g_autoptr (TestImage) mask = image_new_flat (WIDTH, HEIGHT, 0);
  g_autoptr (TestImage) white = image_new_flat (WIDTH / 2 - 7, HEIGHT, 1);

  image_paste (mask, white, WIDTH - white->width, 0);
  return image_convert_encoding (mask, "Y' u8");
}

static const MrRect full_rect = { 0, 0, WIDTH, HEIGHT };

static void
test_no_step (const TestVariant *variant G_GNUC_UNUSED)
{
  g_autoptr (TestImage) dark = image_new_flat (WIDTH, HEIGHT, 0.5f);
  g_autoptr (TestImage) bright = image_apply_exposure (dark, 1);
  g_autoptr (TestImage) mask = create_half_mask ();

  for (int overlap = 0; overlap <= 100; overlap += 4 + 23 * overlap)
    {
      g_autoptr (TestImage) result =
          overlap ? run_blend (dark, (MrRect){ 0, 0, 190 + overlap, HEIGHT }, bright,
                               (MrRect){ 190, 0, WIDTH - 190, HEIGHT }, NULL)
                  : run_blend (dark, full_rect, bright, full_rect, mask);
      const float *row = image_get_pixel (result, 0, 100);

      /* The two images are 47/255 apart. */
      for (ptrdiff_t x = 1; x < WIDTH; x++)
        g_assert_cmpfloat_with_epsilon (row[4 * x], row[4 * x - 4], 1.0 / 255);
      g_assert_cmpfloat_with_epsilon (row[0], 0.5, 1e-3);
      g_assert_cmpfloat_with_epsilon (image_get_pixel (result, WIDTH - 1, 100)[0],
                                      image_get_pixel (bright, 0, 0)[0], 1e-3);
    }
}

/* The seam crosses a very bright region and a dark one. The large difference in the bright region
 * must not leak into the dark one. */
static void
test_no_step_near_highlight (const TestVariant *variant)
{
  g_autoptr (TestImage) room = image_new_flat (WIDTH, HEIGHT, 0.3f);
  g_autoptr (TestImage) window = image_new_flat (WIDTH, HEIGHT / 2, 20);
  g_autoptr (TestImage) mask = create_half_mask ();

  image_paste (room, window, 0, 0);
  g_autoptr (TestImage) brighter = scale_colors (room, 1.33f, 0);
  g_autoptr (TestJob) test_job = test_job_new_with_inputs ("multires:blend", room, brighter);

  test_job->job.image.mask = mr_choose_formats (mask->format).format;
  test_job->job.context.sources[MR_PAD_MASK] = image_make_source_accessor (mask);
  run_test_job (variant, test_job);
  for (int x = 0; x < WIDTH; x++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (test_job->output, x, HEIGHT / 2 + 8)[1], 0.35,
                                    0.06);
}

/* The images have independent noise. A few pixels from the seam, each side must contain only its
 * own image's noise. */
static void
test_no_ghosting (const TestVariant *variant G_GNUC_UNUSED)
{
  g_autoptr (TestImage) flat = image_new_flat (WIDTH, HEIGHT, 0.5f);
  g_autoptr (TestImage) left = image_add_white_noise (flat, 20, 1);
  g_autoptr (TestImage) right = image_add_white_noise (flat, 20, 2);
  g_autoptr (TestImage) mask = create_half_mask ();
  g_autoptr (TestImage) result = run_blend (left, full_rect, right, full_rect, mask);

  for (int side = 0; side < 2; side++)
    {
      const MrRect seam_margin = { WIDTH / 2 + (side ? 11 : -5), 0, 8, HEIGHT };
      g_autoptr (TestImage) output = image_crop (result, seam_margin);
      g_autoptr (TestImage) expected = image_crop (side ? right : left, seam_margin);

      g_assert_cmpfloat (image_compute_psnr (output, expected), >, 40);
    }
}

/* The automatic seam must average almost no pixels, even in a wide overlap. */
static void
test_automatic_seam_width (const TestVariant *variant G_GNUC_UNUSED)
{
  g_autoptr (TestImage) flat = image_new_flat (WIDTH, HEIGHT, 0.5f);
  g_autoptr (TestImage) left = image_add_white_noise (flat, 20, 1);
  g_autoptr (TestImage) right = image_add_white_noise (flat, 20, 2);
  g_autoptr (TestImage) result = run_blend (left, (MrRect){ 0, 0, 340, HEIGHT }, right,
                                            (MrRect){ 40, 0, WIDTH - 40, HEIGHT }, NULL);

  for (int x = 0; x < WIDTH - 4; x++)
    g_assert_cmpfloat (compute_mean_gradient (result, (MrRect){ x, 0, 3, HEIGHT }), >,
                       0.85 * compute_mean_gradient (left, (MrRect){ 0, 0, 50, HEIGHT }));
}

static void
test_blend_identity (const TestVariant *variant G_GNUC_UNUSED)
{
  const MrRect upper = { 0, 0, 250, 200 }, lower = { 150, 60, WIDTH - 150, HEIGHT - 60 };
  g_autoptr (TestImage) scene = image_generate_scene (WIDTH, HEIGHT, 6);
  g_autoptr (TestImage) mask = create_half_mask ();
  g_autoptr (TestImage) expected = image_new (WIDTH, HEIGHT, scene->format);

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (TestImage) crop = image_crop (scene, i ? lower : upper);
      image_paste (expected, crop, i * lower.x, i * lower.y);
    }
  for (int masked = 0; masked < 2; masked++)
    {
      g_autoptr (TestImage) result = run_blend (scene, upper, scene, lower, masked ? mask : NULL);
      assert_images_close (result, expected, 1e-4);
    }
}

static void
test_patch (const TestVariant *variant G_GNUC_UNUSED)
{
  const MrRect patch = { 100, 80, 120, 90 }, inner = mr_rect_grow (patch, -4);
  g_autoptr (TestImage) flat = image_new_flat (WIDTH, HEIGHT, 0.5f);
  g_autoptr (TestImage) noisy = image_add_white_noise (flat, 20, 1);

  /* A single invalid pixel must not count as an exclusive area of the patch. */
  image_get_pixel (flat, 150, 120)[1] = NAN;
  g_autoptr (TestImage) patch_as_aux = run_blend (flat, full_rect, noisy, patch, NULL);
  g_autoptr (TestImage) patch_as_input = run_blend (noisy, patch, flat, full_rect, NULL);

  g_assert_cmpfloat (compute_mean_gradient (patch_as_aux, inner), >,
                     0.99 * compute_mean_gradient (noisy, inner));
  g_assert_cmpfloat (compute_mean_gradient (patch_as_input, inner), >,
                     0.99 * compute_mean_gradient (noisy, inner));
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add_single ("focus-stack-is-sharp-everywhere", test_focus);
  suite_add_single ("bracket-preserves-shadows-and-highlights", test_bracket);
  suite_add_single ("focus-stack-is-sharp-at-any-value-scale", test_focus_at_any_scale);
  suite_add_single ("unclipped-bracket-matches-clipped", test_unclipped_bracket);
  suite_add_single ("seam-has-no-step-near-highlight", test_no_step_near_highlight);
  suite_add_single ("fusing-equal-frames-is-identity", test_equal_frames);
  suite_add_single ("seam-has-no-step", test_no_step);
  suite_add_single ("seam-has-no-ghosting", test_no_ghosting);
  suite_add_single ("automatic-seam-is-narrow", test_automatic_seam_width);
  suite_add_single ("blending-equal-images-is-identity", test_blend_identity);
  suite_add_single ("enclosed-patch-is-visible", test_patch);
  g_test_add_func ("/missing-or-invalid-inputs-pass-through", test_invalid_inputs);
  g_test_add_func ("/invalid-stack-height-is-rejected-at-mipmap-levels", test_invalid_stack_mipmap);
  return suite_run ();
}
