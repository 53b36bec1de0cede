/* No filter turns pixels black or white that its input holds apart from those. */
#include <math.h>

#include "tests/support/scenes.h"
#include "tests/support/suite.h"

#define WIDTH 320
#define HEIGHT 200
#define PIXEL_COUNT (WIDTH * HEIGHT)

static float
get_min_level (const float *rgb)
{
  return 255 * fminf (rgb[0], fminf (rgb[1], rgb[2]));
}

static float
get_max_level (const float *rgb)
{
  return 255 * fmaxf (rgb[0], fmaxf (rgb[1], rgb[2]));
}

/* A visible pixel of `output` is newly clipped if it is black or white, and at least 10 levels from
 * that in one of the stacked `frames`. */
static void
assert_no_new_clipping (const TestImage *output, const TestImage *frames)
{
  g_autoptr (TestImage) result = image_convert_encoding (output, WORKING_FORMAT);
  int clipped_count = 0;

  for (int i = 0; i < PIXEL_COUNT; i++)
    {
      const float *after = image_get_pixel (result, i, 0);
      bool is_clipped = false;

      for (int y = 0; y < frames->height; y += HEIGHT)
        {
          const float *before = image_get_pixel (frames, i, y);

          is_clipped |= get_min_level (after) > 254 && get_min_level (before) <= 245;
          is_clipped |= get_max_level (after) < 1 && get_max_level (before) >= 10;
        }
      clipped_count += is_clipped && after[3] > 0;
    }
  g_assert_cmpint (clipped_count, <=, PIXEL_COUNT / 1000);
}

static void
check_operation (const TestVariant *variant, const char *operation_string)
{
  static const char *const encodings[] = { "R'G'B' u8", "RGB float" };
  g_autoptr (TestImage) scene = generate_full_range_scene (WIDTH, HEIGHT);

  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autoptr (TestImage) input = image_convert_encoding (scene, encodings[i]);
      g_autoptr (TestJob) test_job = test_job_new (operation_string, input);

      g_test_message ("%s on %s", operation_string, encodings[i]);
      run_test_job (variant, test_job);
      assert_no_new_clipping (test_job->output, scene);
    }
}

static void
test_default_and_typical_settings (const TestVariant *variant)
{
  g_autofree char *defaults = g_strconcat ("multires:", variant->spec->name, NULL);

  check_operation (variant, defaults);
  check_operation (variant, variant->spec->typical_operation);
}

static void
test_strong_settings (const TestVariant *variant)
{
  check_operation (variant, "multires:local-laplacian detail=3 texture=2 threshold=0.4");
  check_operation (variant, "multires:local-laplacian detail=1 shadows=1 highlights=-1");
  check_operation (variant, "multires:local-laplacian exposure=1 saturation=1");
  check_operation (variant, "multires:wavelet-sharpen amount=10");
  check_operation (variant, "multires:wavelet-sharpen scale-1=9 scale-3=5 scale-5=3 color=true");
}

static TestImage *
generate_bracket (void)
{
  g_autoptr (TestImage) scene = generate_full_range_scene (WIDTH, HEIGHT);
  TestImage *frames = image_new (WIDTH, 2 * HEIGHT, scene->format);

  for (int frame = 0; frame < 2; frame++)
    {
      g_autoptr (TestImage) exposed = image_apply_exposure (scene, 2 * frame);

      image_paste (frames, exposed, 0, frame * HEIGHT);
    }
  return frames;
}

static void
test_fused_bracket (const TestVariant *variant)
{
  g_autoptr (TestImage) frames = generate_bracket ();
  g_autoptr (TestJob) test_job = test_job_new_with_inputs ("multires:fuse frames=2", frames, NULL);

  run_test_job (variant, test_job);
  assert_no_new_clipping (test_job->output, frames);
}

/* The coarse bands of a brighter frame lift the highlights on the darker frame's side of the seam,
 * and the reverse. */
static void
test_blended_exposures (const TestVariant *variant)
{
  g_autoptr (TestImage) input = generate_full_range_scene (WIDTH, HEIGHT);
  g_autoptr (TestImage) aux = image_convert_encoding (input, WORKING_FORMAT);
  g_autoptr (TestJob) test_job = test_job_new ("multires:blend", input);

  for (int i = 0; i < PIXEL_COUNT; i++)
    for (int c = 0; c < 3; c++)
      image_get_pixel (aux, i, 0)[c] = image_get_pixel (input, i, 0)[c] > 0.2f ? 0.95f : 0.05f;
  image_paste (test_job->aux, aux, 0, 0);
  run_test_job (variant, test_job);
  assert_no_new_clipping (test_job->output, input);
}

static void
test_blend_crosses_white_smoothly (const TestVariant *variant)
{
  g_autoptr (TestImage) white = image_new_flat (WIDTH, HEIGHT, 1);
  g_autoptr (TestImage) brighter = image_new_flat (WIDTH, HEIGHT, 1.35f);
  g_autoptr (TestImage) left_half = image_new_flat (WIDTH / 2, HEIGHT, 0);
  g_autoptr (TestJob) test_job = test_job_new ("multires:blend", white);

  image_paste (test_job->aux, brighter, 0, 0);
  image_paste (white, left_half, 0, 0);
  g_autoptr (TestImage) mask = image_convert (white, test_job->mask->format);
  image_paste (test_job->mask, mask, 0, 0);
  run_test_job (variant, test_job);
  for (int x = 1; x < WIDTH; x++)
    g_assert_cmpfloat_with_epsilon (image_get_pixel (test_job->output, x, 0)[1],
                                    image_get_pixel (test_job->output, x - 1, 0)[1], 0.02);
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add ("default-and-typical-settings", EACH_BACKEND, test_default_and_typical_settings);
  suite_add_single ("strong-settings", test_strong_settings);
  suite_add_single ("fused-bracket", test_fused_bracket);
  suite_add_single ("blended-exposures", test_blended_exposures);
  suite_add_single ("a-blend-crosses-white-smoothly", test_blend_crosses_white_smoothly);
  return suite_run ();
}
