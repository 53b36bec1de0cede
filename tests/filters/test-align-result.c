/* Tests of alignment's resampled output. They include the faults that test-faults.c skips for this
 * filter, because its tests assume that pixels do not move. test-kernels.c compares the resampling
 * with the reference implementation.
 *
 * test_job_new replaces the registration with a mock that reports a known transform, so those tests
 * can use images that could not be registered. */
#include "tests/reference/reference.h"
#include "tests/support/pairs.h"
#include "tests/support/suite.h"

#define ALIGN "multires:align"

/* The spline's support radius of 3 pixels, plus a margin for the rounding of positions. */
#define SUPPORT_RADIUS 3.01

static void
test_self_alignment (const TestVariant *variant)
{
  static const char *const encodings[] = { "R'G'B'A float", "RGBA half", "RGBA u16", "Y'A u16",
                                           "R'G'B' u8" };
  g_autoptr (TestImage) image = generate_synthetic_frame ((SyntheticFrame){ 203, 151, .sigma = 5 });

  image_get_pixel (image, 5, 7)[3] = 0;
  image_get_pixel (image, 6, 7)[3] = 0.3f;
  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autoptr (TestImage) stored = image_convert_encoding (image, encodings[i]);
      g_autoptr (TestJob) test_job =
          test_job_new_with_inputs (align_operation_strings[i], stored, stored);
      g_autoptr (TestImage) expected = image_convert (stored, test_job->output->format);

      run_test_job (variant, test_job);
      g_assert_true (image_equal (test_job->output, expected));
    }
}

static void
test_maximum_width (const TestVariant *variant)
{
  const MrRect checked_rect = { MR_MAX_IMAGE_SIDE - 300, 10, 200, 30 };
  g_autoptr (TestImage) moving = image_new (MR_MAX_IMAGE_SIDE, 64, babl_format ("Y' u8"));
  g_autoptr (TestImage) reference = image_new (MR_MAX_IMAGE_SIDE, 64, moving->format);
  g_autoptr (TestImage) frame = generate_synthetic_frame ((SyntheticFrame){ 4099, 64, .sigma = 2 });
  g_autoptr (TestImage) period = image_convert (frame, moving->format);

  for (int x = 0; x < MR_MAX_IMAGE_SIDE; x++)
    for (ptrdiff_t y = 0; y < 64; y++)
      {
        const guint8 *row = (guint8 *) period->pixels + y * period->width;

        ((guint8 *) moving->pixels)[y * MR_MAX_IMAGE_SIDE + x] = row[x % period->width];
        ((guint8 *) reference->pixels)[y * MR_MAX_IMAGE_SIDE + x] = row[(x + 3) % period->width];
      }
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, moving, reference);

  run_test_job (variant, test_job);
  g_autoptr (TestImage) result = image_crop (test_job->output, checked_rect);
  g_autoptr (TestImage) expected = image_crop (reference, checked_rect);

  assert_images_close (result, expected, 1.0 / 255);
}

static void
test_sharpness (const TestVariant *variant)
{
  g_auto (FramePair) pair =
      generate_handheld_pair (MR_ALIGN_HOMOGRAPHY, (SyntheticFrame){ 0 }, (SyntheticFrame){ 0 });
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);
  const MrRect covered = { 0, 0, PAIR_WIDTH - 50, PAIR_HEIGHT - 50 };

  run_test_job (variant, test_job);
  g_autoptr (TestImage) result = image_crop (test_job->output, mr_rect_grow (covered, -10));
  g_autoptr (TestImage) expected = image_crop (pair.reference, mr_rect_grow (covered, -10));

  g_assert_cmpfloat (image_compute_psnr (result, expected), >, 55);
  /* This corner maps outside the moving frame. */
  g_assert_cmpfloat (image_get_pixel (test_job->output, PAIR_WIDTH - 1, PAIR_HEIGHT - 1)[3], ==, 0);
}

/* No output value leaves the input's range, at an edge, at a point light or at the frame's border,
 * even for values far above white. */
static void
test_no_ringing (const TestVariant *variant)
{
  static const float value_ranges[][2] = { { 0.15f, 0.85f }, { -0.1f, 1000 } };

  for (size_t i = 0; i < G_N_ELEMENTS (value_ranges); i++)
    {
      const float dark = value_ranges[i][0], light = value_ranges[i][1], tolerance = 1e-6f * light;
      g_autoptr (TestImage) image = image_new_flat (128, 96, dark);
      float maximum = dark;

      image_set_gray (image, 30, 41, light);
      for (int p = 0; p < 64 * 96; p++)
        image_set_gray (image, 64 + p % 64, p / 64, light);
      g_autoptr (TestJob) test_job = test_job_new (ALIGN, image);

      run_test_job (variant, test_job);
      for (int p = 0; p < 128 * 96; p++)
        {
          const float *pixel = image_get_pixel (test_job->output, p, 0);

          g_assert_true (pixel[3] == 0
                         || (pixel[1] >= dark - tolerance && pixel[1] <= light + tolerance));
          maximum = MAX (maximum, pixel[1]);
        }
      g_assert_cmpfloat_with_epsilon (maximum, light, 2 * tolerance);
    }
}

static void
test_ramp (const TestVariant *variant)
{
  g_autoptr (TestImage) ramp = image_new_flat (1024, 128, 0);

  for (int p = 0; p < 1024 * 128; p++)
    image_set_gray (ramp, p, 0, (float) (16384 + 8 * (p % 1024)) / 65535);
  g_autoptr (TestImage) stored = image_convert_encoding (ramp, "R'G'B' u16");
  g_autoptr (TestJob) test_job = test_job_new (ALIGN, stored);
  const MrReport report = run_test_job (variant, test_job);
  const MrHomography transform = mr_align_get_homography (&report.estimates);
  g_autoptr (TestImage) result = image_convert_encoding (test_job->output, WORKING_FORMAT);

  for (int x = 10; x < 900; x++)
    g_assert_cmpfloat_with_epsilon (
        image_get_pixel (result, x, 32)[1] * 65535,
        16384 + 8 * mr_homography_apply (&transform, (MrPoint){ x, 32 }).x, 0.6);
}

/* Returns `image` resampled by the mock's transform, in the working format, and stores that
 * transform in `transform` unless it is NULL. */
static TestImage *
resample_with_mock (const TestVariant *variant, MrAlignModel model, const TestImage *image,
                    MrHomography *transform)
{
  g_autoptr (TestJob) test_job = test_job_new (align_operation_strings[model], image);
  const MrReport report = run_test_job (variant, test_job);

  if (transform)
    *transform = mr_align_get_homography (&report.estimates);
  return image_convert_encoding (test_job->output, WORKING_FORMAT);
}

static double
get_chebyshev_distance (MrPoint a, MrPoint b)
{
  return fmax (fabs (a.x - b.x), fabs (a.y - b.y));
}

/* Only output pixels that map between the two columns of the edge may differ from their side. */
static void
test_step_edge (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_new_flat (256, 64, 0.15f);
  MrHomography transform;

  for (int y = 0; y < 64; y++)
    for (int x = 101; x < 256; x++)
      image_set_gray (image, x, y, 0.85f);
  g_autoptr (TestImage) result =
      resample_with_mock (variant, MR_ALIGN_HOMOGRAPHY, image, &transform);

  for (int y = 8; y < 32; y++)
    for (int x = 0; x < 200; x++)
      {
        const double source_x = mr_homography_apply (&transform, (MrPoint){ x, y }).x;

        if (fabs (source_x - 100.5) > 0.51)
          g_assert_cmpfloat_with_epsilon (image_get_pixel (result, x, y)[1],
                                          source_x < 100.5 ? 0.15 : 0.85, 1e-5);
      }
}

static void
test_point_light (const TestVariant *variant)
{
  const MrPoint light = { 60, 61 };
  g_autoptr (TestImage) image = image_new_flat (128, 128, 0.1f);
  MrHomography transform;
  float peak = 0;

  image_set_gray (image, (int) light.x, (int) light.y, 1);
  g_autoptr (TestImage) result =
      resample_with_mock (variant, MR_ALIGN_HOMOGRAPHY, image, &transform);

  for (int y = 20; y < 100; y++)
    for (int x = 20; x < 100; x++)
      {
        const float value = image_get_pixel (result, x, y)[1];

        if (get_chebyshev_distance (mr_homography_apply (&transform, (MrPoint){ x, y }), light)
            > 1.01)
          g_assert_cmpfloat_with_epsilon (value, 0.1, 1e-5);
        g_assert_cmpfloat (value, >, 0.1 - 1e-5);
        peak = MAX (peak, value);
      }
  /* The peak is lowest midway between four pixels, where the spline's weight is 0.6². */
  g_assert_cmpfloat (peak, >, 0.1 + 0.9 * 0.33);
}

/* Each band is 64 pixels wide, and the transform moves its center by less than 20. */
static void
test_out_of_range (const TestVariant *variant)
{
  static const float values[] = { -0.1f, 0.2f, 4, 1000 };
  g_autoptr (TestImage) image = image_new (256, 64, babl_format ("RGBA float"));

  for (int i = 0; i < 256 * 64; i++)
    image_set_gray (image, i, 0, values[i % 256 / 64]);
  g_autoptr (TestJob) test_job = test_job_new (ALIGN, image);

  run_test_job (variant, test_job);
  g_assert_true (test_job->output->format == image->format);
  for (int i = 0; i < 4; i++)
    g_assert_cmpfloat_with_epsilon (
        image_get_pixel (test_job->output, 32 + 64 * i, 24)[1] / values[i], 1, 1.0 / 1024);
}

/* An invalid color or alpha leaves the output finite, and changes it only within the support. */
static void
test_invalid_pixel (const TestVariant *variant)
{
  static const float invalid_values[] = { NAN, INFINITY, -INFINITY, -5, 1e30f, 3e38f };
  const MrPoint position = { 40, 30 };
  g_autoptr (TestImage) clean = image_generate_scene (96, 64, 7);
  MrHomography transform;
  g_autoptr (TestImage) expected =
      resample_with_mock (variant, MR_ALIGN_HOMOGRAPHY, clean, &transform);

  for (size_t i = 0; i < 2 * G_N_ELEMENTS (invalid_values); i++)
    {
      g_autoptr (TestImage) image = image_convert_encoding (clean, WORKING_FORMAT);

      image_get_pixel (image, (int) position.x, (int) position.y)[i % 2 ? 3 : 1] =
          invalid_values[i / 2];
      g_autoptr (TestImage) result = resample_with_mock (variant, MR_ALIGN_HOMOGRAPHY, image, NULL);

      for (int y = 0; y < result->height; y++)
        for (int x = 0; x < result->width; x++)
          for (int c = 0; c < 4; c++)
            {
              const MrPoint source = mr_homography_apply (&transform, (MrPoint){ x, y });
              const float value = image_get_pixel (result, x, y)[c];

              g_assert_true (isfinite (value));
              if (get_chebyshev_distance (source, position) > SUPPORT_RADIUS)
                g_assert_cmpfloat_with_epsilon (value, image_get_pixel (expected, x, y)[c], 1e-6);
            }
    }
}

/* Colors are compared premultiplied, since rounding determines them where alpha is nearly 0. */
static void
test_tiny_sizes (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = image_generate_scene (33, 33, 7);

  for (int i = 0; i < 33 * 33; i++)
    {
      g_autoptr (TestImage) image = image_crop (scene, (MrRect){ 0, 0, i % 33 + 1, i / 33 + 1 });
      g_autoptr (TestJob) test_job = test_job_new (ALIGN, image);
      const MrReport report = run_test_job (variant, test_job);
      g_autoptr (TestImage) expected = reference_resample (image, &report.estimates);

      for (int p = 0; p < image->width * image->height; p++)
        {
          const float *actual_pixel = image_get_pixel (test_job->output, p, 0),
                      *expected_pixel = image_get_pixel (expected, p, 0);

          g_assert_cmpfloat_with_epsilon (actual_pixel[3], expected_pixel[3], 1.0 / 4096);
          for (int c = 0; c < 3; c++)
            g_assert_cmpfloat_with_epsilon (actual_pixel[c] * actual_pixel[3],
                                            expected_pixel[c] * expected_pixel[3], 1.0 / 4096);
        }
    }
}

/* Gray RGB pixels stay gray, and the gray formats give the same result. */
static void
test_gray (const TestVariant *variant)
{
  static const char *const encodings[] = { "Y' u8", "Y'A u8" };
  g_autoptr (TestImage) scene = image_generate_scene (100, 80, 7);
  g_autoptr (TestImage) gray = image_convert_encoding (scene, "Y' u8");
  g_autoptr (TestImage) rgb = image_convert_encoding (gray, "R'G'B' u8");
  g_autoptr (TestImage) expected = resample_with_mock (variant, MR_ALIGN_HOMOGRAPHY, rgb, NULL);

  for (int p = 0; p < 100 * 80; p++)
    for (int c = 1; c < 3; c++)
      g_assert_cmpfloat (image_get_pixel (expected, p, 0)[c], ==,
                         image_get_pixel (expected, p, 0)[0]);
  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autoptr (TestImage) stored = image_convert_encoding (gray, encodings[i]);
      g_autoptr (TestJob) test_job = test_job_new (ALIGN, stored);

      run_test_job (variant, test_job);
      g_assert_cmpint (babl_format_get_n_components (test_job->output->format), ==, 2);
      assert_images_close (test_job->output, expected, 1.0 / 1024);
    }
}

/* The texture has a period of 6 pixels and is symmetric about each border, so after a translation
 * every covered pixel must equal the interior pixel of the same phase. The mock translates in
 * opposite directions for the two sizes, which brings all four borders into the output. */
static void
test_borders (const TestVariant *variant)
{
  for (int size = 120; size <= 123; size += 3)
    {
      g_autoptr (TestImage) image = image_new_flat (size, size, 0);
      MrHomography transform;

      for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
          image_set_gray (
              image, x, y,
              (float) (0.5 + 0.3 * cos ((x + 0.5) * G_PI / 3) * cos ((y + 0.5) * G_PI / 3)));
      g_autoptr (TestImage) result =
          resample_with_mock (variant, MR_ALIGN_TRANSLATION, image, &transform);

      for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++)
          {
            const MrPoint source = mr_homography_apply (&transform, (MrPoint){ x, y });
            const double margin =
                fmin (fmin (source.x, source.y), size - 1 - fmax (source.x, source.y));
            const float *pixel = image_get_pixel (result, x, y);

            if (margin >= 0 || margin <= -1)
              g_assert_cmpfloat_with_epsilon (pixel[3], margin >= 0, 1e-5);
            if (margin > -1)
              g_assert_cmpfloat_with_epsilon (
                  pixel[1], image_get_pixel (result, 60 + x % 6, 60 + y % 6)[1], 1e-5);
          }
    }
}

/* Returns an 8-bit gray image of `width` × `height` pixels that repeats `period`. */
static TestImage *
repeat_as_gray (const TestImage *period, int width, int height)
{
  g_autoptr (TestImage) gray = image_convert_encoding (period, "Y' u8");
  TestImage *image = image_new (width, height, gray->format);

  for (ptrdiff_t y = 0; y < height; y++)
    for (ptrdiff_t x = 0; x < width; x++)
      image->pixels[y * width + x] = gray->pixels[y % gray->height * gray->width + x % gray->width];
  return image;
}

/* Registers and resamples a wide and a tall strip, whose float plane exceeds the memory budget. */
static void
test_panorama (const TestVariant *variant)
{
  for (int is_tall = 0; is_tall < 2; is_tall++)
    {
      const int width = is_tall ? 70 : 70000, height = is_tall ? 70000 : 70;
      const MrRect far_end = { width - 60, height - 60, 50, 50 };
      g_auto (FramePair) pair =
          generate_pair ((MrHomography){ { 1, 0, 3.3, 0, 1, -2.6, 0, 0, 1 } },
                         (SyntheticFrame){ MIN (width, 4099), MIN (height, 4099), .sigma = 0 },
                         (SyntheticFrame){ 0 });
      g_autoptr (TestImage) moving = repeat_as_gray (pair.moving, width, height);
      g_autoptr (TestImage) reference = repeat_as_gray (pair.reference, width, height);
      g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, moving, reference);

      test_job->job.preferences.budget_bytes = 8 << 20;
      const MrReport report = run_test_job (variant, test_job);
      const MrHomography estimated = mr_align_get_homography (&report.estimates);
      g_autoptr (TestImage) result = image_crop (test_job->output, far_end);
      g_autoptr (TestImage) expected = image_crop (reference, far_end);

      g_assert_cmpfloat (mr_homography_get_corner_distance (&estimated, &pair.true_transform,
                                                            (MrRect){ 0, 0, width, height }),
                         <=, 0.05);
      assert_images_close (result, expected, 3.0 / 255);
    }
}

int
main (int argc, char **argv)
{
  static const SuiteCase cases[] = {
    { "self-alignment-is-exact", test_self_alignment },
    { "maximum-width", test_maximum_width },
    { "result-is-sharp", test_sharpness },
    { "result-stays-within-input-range", test_no_ringing },
    { "ramp-has-no-banding", test_ramp },
    { "step-edge-has-no-halo", test_step_edge },
    { "point-light-has-no-ringing", test_point_light },
    { "out-of-range-values-are-preserved", test_out_of_range },
    { "invalid-pixel-has-local-effect", test_invalid_pixel },
    { "tiny-sizes-match-the-reference", test_tiny_sizes },
    { "gray-input-gives-gray-output", test_gray },
    { "borders-match-the-interior", test_borders },
    { "panorama-with-small-memory-budget", test_panorama },
  };

  suite_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    suite_add_single (cases[i].name, cases[i].func);
  return suite_run ();
}
