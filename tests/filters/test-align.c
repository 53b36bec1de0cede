/* Tests that alignment recovers known transforms, and rejects frames that cannot be registered. */
#include <string.h>

#include "tests/reference/reference.h"
#include "tests/support/pairs.h"
#include "tests/support/suite.h"

#define ALIGN "multires:align"
/* Much smaller than a 16-bit step, but not 0: babl's conversions to float differ in the last
 * bit. */
#define COPY_TOLERANCE 1e-6

#define MAX_CORNER_ERROR 0.05       /* pixels */
#define MAX_SPARSE_CORNER_ERROR 0.1 /* for frames with little detail */

static MrRect
get_image_bounds (const TestImage *image)
{
  return (MrRect){ 0, 0, image->width, image->height };
}

static MrHomography
estimate_transform (const TestVariant *variant, const char *operation_string, const FramePair *pair)
{
  g_autoptr (TestJob) test_job =
      test_job_new_with_inputs (operation_string, pair->moving, pair->reference);
  const MrReport report = run_test_job (variant, test_job);

  return mr_align_get_homography (&report.estimates);
}

static double
measure_corner_error (const TestVariant *variant, const char *operation_string,
                      const FramePair *pair)
{
  const MrHomography estimated = estimate_transform (variant, operation_string, pair);
  const double error = mr_homography_get_corner_distance (&estimated, &pair->true_transform,
                                                          get_image_bounds (pair->reference));

  g_test_message ("%s: %.4f px", operation_string, error);
  return error;
}

static void
test_models (const TestVariant *variant)
{
  for (int model = 0; model <= MR_ALIGN_HOMOGRAPHY; model++)
    for (int ev = -2; ev <= 2; ev += 4)
      {
        g_auto (FramePair) pair = generate_handheld_pair (
            model, (SyntheticFrame){ 640, 480, 3 * model + ev + 2, .ev = ev, .sigma = 10 },
            (SyntheticFrame){ .sigma = 10 });

        g_assert_cmpfloat (measure_corner_error (variant, align_operation_strings[model], &pair),
                           <=, MAX_CORNER_ERROR);
      }
}

static void
test_model_is_upper_bound (const TestVariant *variant)
{
  g_auto (FramePair) perspective_pair = generate_handheld_pair (
      MR_ALIGN_HOMOGRAPHY, (SyntheticFrame){ .sigma = 2 }, (SyntheticFrame){ .sigma = 2 });
  g_auto (FramePair) translated_pair = generate_handheld_pair (
      MR_ALIGN_TRANSLATION, (SyntheticFrame){ .sigma = 10 }, (SyntheticFrame){ .sigma = 10 });
  const MrPoint center = mr_rect_get_center (get_image_bounds (perspective_pair.reference));

  for (int model = 0; model < MR_ALIGN_HOMOGRAPHY; model++)
    {
      const MrHomography estimated =
          estimate_transform (variant, align_operation_strings[model], &perspective_pair);
      const double *h = estimated.h;

      g_assert_true (h[6] == 0 && h[7] == 0);
      g_assert_true ((fabs (h[0] - h[4]) + fabs (h[1] + h[3]) < 1e-6)
                     == (model <= MR_ALIGN_SIMILARITY));
      g_assert_true ((fabs (hypot (h[0], h[3]) - 1) < 1e-6) == (model <= MR_ALIGN_RIGID));
      g_assert_true ((h[3] == 0) == (model == MR_ALIGN_TRANSLATION));
      g_assert_cmpfloat (
          mr_point_get_distance (mr_homography_apply (&estimated, center),
                                 mr_homography_apply (&perspective_pair.true_transform, center)),
          <, 2);
    }
  /* The default model loses no accuracy on a pure translation. */
  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &translated_pair), <=, 0.015);
}

static void
test_tenfold_gain (const TestVariant *variant)
{
  g_auto (FramePair) underexposed =
      generate_handheld_pair (MR_ALIGN_RIGID, (SyntheticFrame){ .ev = -log2 (10), .sigma = 10 },
                              (SyntheticFrame){ .sigma = 10 });
  g_auto (FramePair) scaled = generate_handheld_pair (
      MR_ALIGN_RIGID, (SyntheticFrame){ .seed = 1, .sigma = 10 }, (SyntheticFrame){ .sigma = 10 });

  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &underexposed), <=,
                     MAX_SPARSE_CORNER_ERROR);
  for (int i = 0; i < PAIR_WIDTH * PAIR_HEIGHT; i++)
    for (int c = 0; c < 3; c++)
      image_get_pixel (scaled.moving, i, 0)[c] *= 10;
  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &scaled), <=, MAX_SPARSE_CORNER_ERROR);
}

static void
test_star_field (const TestVariant *variant)
{
  static const double angles[] = { 0.04, -0.9, G_PI };

  for (guint32 i = 0; i < G_N_ELEMENTS (angles); i++)
    {
      g_auto (FramePair) pair = generate_pair (
          mr_homography_from_rigid (angles[i], (MrPoint){ 400, 300 }, (MrPoint){ 431.3, 280.6 }),
          (SyntheticFrame){ 800, 600, i, .is_star_field = true, .ev = -1, .sigma = 5 },
          (SyntheticFrame){ .sigma = 5 });

      g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_SPARSE_CORNER_ERROR);
    }
}

/* Both frames are black except for a small disc, such as the moon, which moves across much of the
 * frame. */
static void
test_small_subject (const TestVariant *variant)
{
  const MrPoint reference_center = { 300, 200 }, moving_center = { 710.4, 380.7 };
  g_auto (FramePair) pair =
      generate_pair (mr_homography_from_rigid (0.02, reference_center, moving_center),
                     (SyntheticFrame){ 900, 600, .ev = 1 }, (SyntheticFrame){ 0 });

  for (int frame = 0; frame < 2; frame++)
    {
      TestImage **image = frame ? &pair.moving : &pair.reference;
      g_autoptr (TestImage) clean = *image;

      for (int y = 0; y < clean->height; y++)
        for (int x = 0; x < clean->width; x++)
          for (int c = 0; c < 3; c++)
            image_get_pixel (clean, x, y)[c] *= (float) fmin (
                fmax (22
                          - mr_point_get_distance ((MrPoint){ x, y },
                                                   frame ? moving_center : reference_center)
                                / 2,
                      0),
                1);
      *image = simulate_exposure (clean, 0, 2, frame);
    }

  const MrHomography estimated = estimate_transform (variant, ALIGN, &pair);
  g_assert_cmpfloat (mr_homography_get_corner_distance (&estimated, &pair.true_transform,
                                                        (MrRect){ 270, 170, 60, 60 }),
                     <=, MAX_SPARSE_CORNER_ERROR);
}

static void
test_different_focus (const TestVariant *variant)
{
  g_auto (FramePair) pair =
      generate_handheld_pair (MR_ALIGN_SIMILARITY, (SyntheticFrame){ .blur = { 0, 4 }, .sigma = 2 },
                              (SyntheticFrame){ .blur = { 4, 0 }, .sigma = 2 });

  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
}

/* Focus breathing changes the scale this much between the ends of a deep focus stack. */
static void
test_large_scale_change (const TestVariant *variant)
{
  const MrPoint center = { 200, 150 };

  for (int sign = -1; sign <= 1; sign += 2)
    {
      g_auto (FramePair) pair =
          generate_pair (mr_homography_from_similarity (0, 1 + 0.13 * sign, center, center),
                         (SyntheticFrame){ .sigma = 2 }, (SyntheticFrame){ .sigma = 2 });

      g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
    }
}

/* A quarter of the frame moves independently, by a large displacement or by one too small to detect
 * on a coarse level. */
static void
test_moving_subject (const TestVariant *variant)
{
  static const double displacements[] = { 1.3, 5, 30 };
  const MrRect subject = { 100, 75, 200, 150 };

  for (size_t i = 0; i < G_N_ELEMENTS (displacements); i++)
    {
      g_auto (FramePair) pair = generate_handheld_pair (
          MR_ALIGN_HOMOGRAPHY, (SyntheticFrame){ .sigma = 4 }, (SyntheticFrame){ .sigma = 4 });
      const MrHomography subject_transform = mr_homography_compose (
          pair.true_transform,
          mr_homography_from_rigid (0, (MrPoint){ 0, 0 }, (MrPoint){ displacements[i], 0.5 }));
      g_autoptr (TestImage) subject_frame = generate_synthetic_frame (
          (SyntheticFrame){ PAIR_WIDTH, PAIR_HEIGHT, .view = &subject_transform, .sigma = 4 });

      for (int y = subject.y; y < subject.y + subject.height; y++)
        memcpy (image_get_pixel (pair.reference, subject.x, y),
                image_get_pixel (subject_frame, subject.x, y), subject.width * sizeof (float[4]));
      g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
    }
}

/* The transparent regions are at the same position in both frames, which would bias the estimate
 * toward the identity if they were not ignored. */
static void
test_hidden_color (const TestVariant *variant)
{
  g_auto (FramePair) pair = generate_handheld_pair (MR_ALIGN_RIGID, (SyntheticFrame){ .sigma = 4 },
                                                    (SyntheticFrame){ .sigma = 4 });
  g_autoptr (TestImage) expected = NULL;

  for (int iteration = 0; iteration < 2; iteration++)
    {
      for (int y = 0; y < PAIR_HEIGHT; y++)
        for (int x = 0; x < PAIR_WIDTH; x++)
          for (int frame = 0; frame < 2; frame++)
            {
              float *pixel = image_get_pixel (frame ? pair.moving : pair.reference, x, y);

              pixel[3] = (float) CLAMP (3 + 9 * sin (x / 25.0) * cos (y / 30.0), 0, 1);
              if (pixel[3] == 0 && iteration == 1)
                pixel[(x + y) % 3] = (float) g_test_rand_double_range (-9, 9);
            }
      g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);

      run_test_job (variant, test_job);
      g_assert_true (!expected || image_equal (test_job->output, expected));
      if (!expected)
        expected = image_convert (test_job->output, test_job->output->format);
    }
  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
}

static void
test_invalid_pixels (const TestVariant *variant)
{
  static const float invalid_values[] = { NAN, INFINITY, -INFINITY, -5, 1e11f, 1e30f };
  g_auto (FramePair) pair = generate_handheld_pair (MR_ALIGN_RIGID, (SyntheticFrame){ .sigma = 4 },
                                                    (SyntheticFrame){ .sigma = 4 });

  for (int i = 0; i < 24; i++)
    image_get_pixel (i % 2 ? pair.moving : pair.reference, 30 + 14 * i,
                     40 + 53 * i % 220)[i % 4 < 2 ? 1 : 3] = invalid_values[i / 4];
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);

  run_test_job (variant, test_job);
  for (int i = 0; i < PAIR_WIDTH * PAIR_HEIGHT * 4; i++)
    g_assert_true (isfinite (image_get_pixel (test_job->output, 0, 0)[i]));
  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
}

static void
test_formats (const TestVariant *variant)
{
  static const char *const encodings[] = { "R'G'B' u8", "R'G'B'A u16", "RGB float", "RGBA double" };
  /* Neither side is a multiple of the 4×4 reduction block. */
  g_auto (FramePair) pair = generate_handheld_pair (
      MR_ALIGN_AFFINE, (SyntheticFrame){ 333, 257, .sigma = 4 }, (SyntheticFrame){ .sigma = 4 });
  g_autoptr (TestJob) expected = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);

  run_test_job (&(TestVariant){ .device = MR_DEVICE_CPU, .isa = &mr_isa_baseline }, expected);
  for (size_t i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      g_autoptr (TestImage) moving = image_convert_encoding (pair.moving, encodings[i]);
      g_autoptr (TestImage) reference = image_convert_encoding (pair.reference, encodings[i]);
      g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, moving, reference);

      run_test_job (variant, test_job);
      assert_images_close (test_job->output, expected->output, 1.0 / 1024);
    }

  g_auto (FramePair) gray = { pair.true_transform, image_convert_encoding (pair.moving, "Y' u8"),
                              image_convert_encoding (pair.reference, "Y' u8") };
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (ALIGN, gray.moving, gray.reference);

  g_assert_cmpint (babl_format_get_n_components (test_job->output->format), ==, 2);
  g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &gray), <=, MAX_CORNER_ERROR);
}

static void
test_budget_and_thread_count (const TestVariant *variant)
{
  g_auto (FramePair) pair = generate_handheld_pair (
      MR_ALIGN_HOMOGRAPHY, (SyntheticFrame){ 1801, 1203, .ev = 1 }, (SyntheticFrame){ 0 });
  g_autoptr (TestJob) unlimited = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);
  g_autoptr (TestJob) limited = test_job_new_with_inputs (ALIGN, pair.moving, pair.reference);
  const MrReport report = run_test_job (variant, unlimited);
  const MrHomography estimated = mr_align_get_homography (&report.estimates);

  limited->job.preferences.budget_bytes = 8 << 20;
  limited->job.context.threads.count = 1;
  run_test_job (variant, limited);
  g_assert_true (image_equal (limited->output, unlimited->output));
  g_assert_cmpfloat (mr_homography_get_corner_distance (&estimated, &pair.true_transform,
                                                        get_image_bounds (pair.moving)),
                     <=, MAX_CORNER_ERROR);
}

static GeglNode *
create_align_node (GeglNode *graph, const TestImage *moving, MrRect moving_origin,
                   const TestImage *reference, MrRect reference_origin)
{
  g_autoptr (GeglBuffer) input = image_to_buffer (moving, moving_origin.x, moving_origin.y);
  g_autoptr (GeglBuffer) aux = image_to_buffer (reference, reference_origin.x, reference_origin.y);
  GeglNode *node = node_new_from_string (graph, ALIGN);

  node_connect_buffer (node, "input", input);
  node_connect_buffer (node, "aux", aux);
  return node;
}

/* The input is a crop of the reference, placed near its true position, elsewhere on the reference,
 * and outside it. */
static void
test_sizes_and_offsets (const TestVariant *variant)
{
  static const MrRect crop_origins[] = { { .x = 145, .y = -1874 },
                                         { .x = -60, .y = -1990 },
                                         { .x = 500, .y = -2100 } };
  const MrRect origin = { .x = -50, .y = -2000 }, crop_rect = { 190, 120, 170, 140 };
  g_autoptr (TestImage) frame =
      generate_synthetic_frame ((SyntheticFrame){ PAIR_WIDTH, PAIR_HEIGHT, .sigma = 5 });
  g_autoptr (TestImage) reference = image_convert_encoding (frame, "R'G'B' u16");
  g_autoptr (TestImage) crop = image_crop (reference, crop_rect);

  for (size_t i = 0; i < G_N_ELEMENTS (crop_origins); i++)
    {
      g_autoptr (GeglNode) graph = gegl_node_new ();
      GeglNode *node = create_align_node (graph, crop, crop_origins[i], reference, origin);
      g_autoptr (TestImage) result =
          node_render (node, GEGL_RECTANGLE (origin.x + crop_rect.x, origin.y + crop_rect.y,
                                             crop_rect.width, crop_rect.height));
      g_autoptr (TestImage) adjacent_column =
          node_render (node, GEGL_RECTANGLE (origin.x + crop_rect.x - 1, origin.y, 1, PAIR_HEIGHT));
      g_autoptr (TestImage) transparent = image_new (1, PAIR_HEIGHT, adjacent_column->format);

      g_assert_cmpstr (node_get_report_string (node, "backend"), ==, variant->name);
      assert_images_close (result, crop, COPY_TOLERANCE);
      g_assert_true (image_equal (adjacent_column, transparent));
    }
}

static void
assert_rejected (const TestImage *moving, const TestImage *reference, const char *reason_pattern)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = create_align_node (graph, moving, get_image_bounds (moving), reference,
                                      get_image_bounds (reference));

  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, reason_pattern);
  g_autoptr (TestImage) result = node_render (node, NULL);

  g_test_assert_expected_messages ();
  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "refused");
  g_assert_true (g_pattern_match_simple (reason_pattern, node_get_report_string (node, "why")));
  assert_images_close (result, moving, COPY_TOLERANCE);
}

static void
test_unrelated (const TestVariant *variant G_GNUC_UNUSED)
{
  g_autoptr (TestImage) gray = image_new_flat (PAIR_WIDTH, PAIR_HEIGHT, 0.5f);

  for (guint32 i = 0; i < 4; i++)
    {
      g_autoptr (TestImage) a = generate_synthetic_frame (
          (SyntheticFrame){ PAIR_WIDTH, PAIR_HEIGHT, i, .is_star_field = i == 3, .sigma = 3 });
      g_autoptr (TestImage) b = i ? image_generate_scene (PAIR_WIDTH, PAIR_HEIGHT, i)
                                  : simulate_exposure (gray, 0, 10, 9);
      g_autoptr (TestImage) c = generate_synthetic_frame (
          (SyntheticFrame){ PAIR_WIDTH, PAIR_HEIGHT, i + 9, .is_star_field = i == 3, .sigma = 3 });

      assert_rejected (a, b, "*too little in common*");
      assert_rejected (a, c, "*too little in common*");
    }
}

static void
test_single_straight_edge (const TestVariant *variant G_GNUC_UNUSED)
{
  TestImage *frames[2];

  for (int frame = 0; frame < 2; frame++)
    {
      g_autoptr (TestImage) clean = image_new_flat (PAIR_WIDTH, PAIR_HEIGHT, 0.7f);

      for (int i = (140 + 9 * frame) * PAIR_WIDTH; i < PAIR_WIDTH * PAIR_HEIGHT; i++)
        image_set_gray (clean, i, 0, 0.3f);
      frames[frame] = simulate_exposure (clean, 0, 5, frame);
    }
  assert_rejected (frames[0], frames[1], "*too little in common*");
  image_free (frames[0]);
  image_free (frames[1]);
}

static void
test_blank_and_tiny (const TestVariant *variant G_GNUC_UNUSED)
{
  static const MrRect tiny_sizes[] = {
    { 0, 0, 1, 1 }, { 0, 0, 2, 33 }, { 0, 0, 47, 47 }, { 0, 0, 70000, 3 }, { 0, 0, 3, 70000 }
  };
  g_autoptr (TestImage) scene = image_generate_scene (90, 70, 1);
  g_autoptr (TestImage) transparent = image_new (90, 70, scene->format);

  for (int halves = 0; halves <= 2; halves++)
    {
      g_autoptr (TestImage) flat = image_new_flat (90, 70, (float) halves / 2);

      assert_rejected (flat, scene, "*The frame is blank*");
      assert_rejected (scene, flat, "*reference frame is blank*");
    }
  assert_rejected (transparent, scene, "*The frame is blank*");
  for (int size = 1; size < 48; size++)
    for (int axis = 0; axis < 2; axis++)
      {
        g_autoptr (TestImage) image =
            image_tile_mirrored (scene, axis ? 48 : size, axis ? size : 48);

        assert_rejected (image, image, "*too small*");
      }
  for (size_t i = 0; i < G_N_ELEMENTS (tiny_sizes); i++)
    {
      g_autoptr (TestImage) image =
          image_tile_mirrored (scene, tiny_sizes[i].width, tiny_sizes[i].height);

      assert_rejected (image, image, "*too small*");
    }
}

static void
test_narrow (const TestVariant *variant)
{
  static const MrRect sizes[] = { { 0, 0, 96, 80 }, { 0, 0, 5000, 70 }, { 0, 0, 70, 5000 } };

  for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_auto (FramePair) pair =
          generate_pair ((MrHomography){ { 1, 0, 3.3, 0, 1, -2.6, 0, 0, 1 } },
                         (SyntheticFrame){ sizes[i].width, sizes[i].height, .sigma = 1 },
                         (SyntheticFrame){ .sigma = 1 });

      g_assert_cmpfloat (measure_corner_error (variant, ALIGN, &pair), <=, MAX_CORNER_ERROR);
    }
}

int
main (int argc, char **argv)
{
  static const SuiteCase cases[] = {
    { "each-model-with-noise-and-2-ev-difference", test_models },
    { "model-is-an-upper-bound", test_model_is_upper_bound },
    { "tenfold-gain", test_tenfold_gain },
    { "star-field-at-any-rotation", test_star_field },
    { "small-subject-with-large-translation", test_small_subject },
    { "different-focus", test_different_focus },
    { "large-scale-change", test_large_scale_change },
    { "moving-subject-is-an-outlier", test_moving_subject },
    { "transparent-pixel-color-is-ignored", test_hidden_color },
    { "invalid-pixels-do-not-affect-the-estimate", test_invalid_pixels },
    { "result-is-format-and-backend-independent", test_formats },
    { "result-is-budget-and-thread-count-independent", test_budget_and_thread_count },
    { "crop-is-registered-from-any-offset", test_sizes_and_offsets },
    { "unrelated-frames-are-rejected", test_unrelated },
    { "single-straight-edge-is-rejected", test_single_straight_edge },
    { "blank-and-tiny-frames-are-rejected", test_blank_and_tiny },
    { "small-and-narrow-frames", test_narrow },
  };

  suite_init (&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    suite_add_single (cases[i].name, cases[i].func);
  return suite_run ();
}
