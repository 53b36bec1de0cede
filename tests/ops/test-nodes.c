/* Tests every operation's behavior as a node in a GEGL graph. */
#include <libglib-testing/signal-logger.h>

#include "tests/support/noise.h"
#include "tests/support/suite.h"

typedef struct
{
  TestImage *image;
  GeglBuffer *input;
  GeglNode *graph, *node;
} Fixture;

static Fixture
fixture_new (const char *operation_string, int width, int height)
{
  Fixture fixture = { .image = image_generate_scene (
                          width, height * count_input_frames (operation_string), 2),
                      .graph = gegl_node_new () };

  fixture.input = image_to_buffer (fixture.image, 0, 0);
  fixture.node = node_new_without_variants (fixture.graph, operation_string, fixture.input);
  return fixture;
}

static void
fixture_clear (Fixture *fixture)
{
  g_object_unref (fixture->graph);
  g_object_unref (fixture->input);
  image_free (fixture->image);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, fixture_clear)

static void
test_progress (const TestVariant *variant)
{
  if (skip_sanitized_repetition (variant->spec))
    return;

  g_auto (Fixture) fixture = fixture_new (variant->spec->typical_operation, 900, 500);
  g_autoptr (GtSignalLogger) logger = gt_signal_logger_new ();
  double last_progress = -1;

  gt_signal_logger_connect (logger, fixture.node, "progress");
  image_free (node_render (fixture.node, NULL));
  while (gt_signal_logger_get_n_emissions (logger) > 0)
    {
      double progress = 0;

      gt_signal_logger_assert_emission_pop (logger, fixture.node, "progress", &progress);
      g_assert_true (last_progress < 0 ? progress == 0 : progress > last_progress);
      last_progress = progress;
    }
  g_assert_cmpfloat (last_progress, ==, 1);
}

static void
test_input_invalidation (const TestVariant *variant)
{
  for (const char *const *operation_string = variant->spec->exact_operations; *operation_string;
       operation_string++)
    {
      g_auto (Fixture) fixture = fixture_new (*operation_string, 400, 300);
      g_autoptr (GtSignalLogger) logger = gt_signal_logger_new ();
      g_autoptr (TestImage) stroke = image_new_flat (70, 200, 3);
      const GeglRectangle painted = { 30, 50, 70, 200 };

      image_free (node_render (fixture.node, NULL));
      gt_signal_logger_connect (logger, fixture.node, "invalidated");
      gegl_buffer_set (fixture.input, &painted, 0, stroke->format, stroke->pixels,
                       GEGL_AUTO_ROWSTRIDE);
      g_assert_cmpuint (gt_signal_logger_get_n_emissions (logger), >, 0);
      while (gt_signal_logger_pop_emission (logger, NULL, NULL, NULL, NULL))
        ;

      g_autoptr (TestImage) incremental = node_render (fixture.node, NULL);
      g_autoptr (TestImage) layer =
          image_from_buffer (fixture.input, gegl_buffer_get_extent (fixture.input));
      g_autoptr (TestImage) expected =
          filter_image_without_variants (variant, *operation_string, layer);
      g_assert_true (image_equal (incremental, expected));
    }
}

static void
test_requested_region (const TestVariant *variant)
{
  if (skip_sanitized_repetition (variant->spec))
    return;

  g_auto (Fixture) fixture = fixture_new (variant->spec->typical_operation, 700, 500);
  g_autoptr (TestImage) region_result =
      node_render (fixture.node, GEGL_RECTANGLE (301, 77, 90, 333));
  g_autoptr (TestImage) whole =
      filter_image_without_variants (variant, variant->spec->typical_operation, fixture.image);
  g_autoptr (TestImage) expected = image_crop (whole, (MrRect){ 301, 77, 90, 333 });

  g_assert_true (image_equal (region_result, expected));
}

static void
test_result_format (const TestVariant *variant)
{
  g_autoptr (TestImage) scene = image_generate_scene (300, 200, 2);
  g_autoptr (TestImage) image = image_convert_encoding (scene, "R'G'B'A u8");
  g_autoptr (TestImage) result_u16 =
      filter_image (variant, variant->spec->typical_operation, image);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node =
      node_new_with_image (graph, variant->spec->typical_operation, image, image->format, -7, 13);

  g_object_set_data (G_OBJECT (node), MR_RESULT_FORMAT_KEY, (void *) image->format);
  g_autoptr (TestImage) result_u8 = render_node_checked (variant, node);
  g_assert_true (result_u8->format == image->format);
  for (int i = 0; i < image_count_samples (result_u16); i++)
    g_assert_cmpint (((guint8 *) result_u8->pixels)[i], ==,
                     (((guint16 *) result_u16->pixels)[i] + 128) / 257);
}

static void
test_unbounded_input (const TestVariant *variant)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *checkerboard = gegl_node_new_child (graph, "operation", "gegl:checkerboard", NULL);
  GeglNode *node = node_new_from_string (graph, variant->spec->typical_operation);
  const GeglRectangle area = { -20, 5, 64, 64 };

  node_link_without_variants (checkerboard, node);
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*crop it first*");
  g_autoptr (TestImage) result = node_render (node, &area);
  g_autoptr (TestImage) expected = node_render (checkerboard, &area);

  g_test_assert_expected_messages ();
  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "refused");
  assert_images_close (result, expected, 1e-4);
}

static void
test_no_input (const TestVariant *variant)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  g_autoptr (TestImage) result = node_render (
      node_new_from_string (graph, variant->spec->typical_operation), GEGL_RECTANGLE (0, 0, 8, 8));
  g_autoptr (TestImage) transparent = image_new (8, 8, result->format);

  g_assert_true (image_equal (result, transparent));
}

static GeglBuffer *
generate_noisy_buffer (int x, int y, int width, int height)
{
  g_autoptr (TestImage) scene = image_generate_scene (width, height, 5);
  g_autoptr (TestImage) noisy = image_add_white_noise (scene, 12, 1);
  g_autoptr (TestImage) stored = image_convert_encoding (noisy, "R'G'B' u16");

  return image_to_buffer (stored, x, y);
}

/* The downstream filter receives only the region that it requests, and must be invalidated when its
 * input changes. */
static void
test_chained_filters (const TestVariant *variant)
{
  if (skip_sanitized_repetition (variant->spec))
    return;

  const GeglRectangle region = { -90, 10, 60, 50 };
  const int height = 80 * count_input_frames (variant->spec->exact_operations[0]);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *downstream = node_new_from_string (graph, variant->spec->exact_operations[0]);

  for (const FilterSpec *upstream_spec = filter_specs;
       upstream_spec < filter_specs + filter_spec_count; upstream_spec++)
    {
      g_autoptr (GeglBuffer) input = generate_noisy_buffer (
          -100, -7, 600, height * count_input_frames (upstream_spec->typical_operation));
      g_autoptr (TestImage) layer = image_from_buffer (input, gegl_buffer_get_extent (input));

      node_link_without_variants (
          node_new_without_variants (graph, upstream_spec->typical_operation, input), downstream);
      g_autoptr (TestImage) region_result = node_render (downstream, &region);
      g_autoptr (TestImage) intermediate =
          filter_image_without_variants (variant, upstream_spec->typical_operation, layer);
      g_autoptr (TestImage) whole =
          filter_image_without_variants (variant, variant->spec->exact_operations[0], intermediate);
      g_autoptr (TestImage) expected = image_crop (whole, (MrRect){ 10, 17, 60, 50 });

      g_assert_true (image_equal (region_result, expected));
    }
}

static TestImage *
render_at_quarter_scale (GeglNode *node, MrRect rect)
{
  TestImage *image = image_new (rect.width, rect.height, babl_format ("R'G'B' u16"));

  gegl_node_blit (node, 0.25, GEGL_RECTANGLE (rect.x, rect.y, rect.width, rect.height),
                  image->format, image->pixels, GEGL_AUTO_ROWSTRIDE, GEGL_BLIT_DEFAULT);
  return image;
}

/* The input size is not a multiple of 4, and the upstream node renders only the requested region.
 */
static void
test_mipmap (const TestVariant *variant)
{
  if (skip_sanitized_repetition (variant->spec))
    return;

  const int frames = count_input_frames (variant->spec->exact_operations[0]);
  const MrRect reduced = { 0, 0, 300, 100 * frames }, region = { 100, 20, 28, 80 };
  g_autoptr (GeglBuffer) input =
      generate_noisy_buffer (0, 0, 4 * reduced.width + 1, 4 * reduced.height + 2 * (frames == 1));
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *upstream = node_new_without_variants (graph, "gegl:invert-gamma", input);
  GeglNode *node = node_new_from_string (graph, variant->spec->exact_operations[0]);

  g_object_set (gegl_config (), "mipmap-rendering", TRUE, NULL);
  node_link_without_variants (upstream, node);
  image_free (node_render (node, GEGL_RECTANGLE (0, 0, 8, 8)));
  g_autoptr (TestImage) region_result = render_at_quarter_scale (node, region);
  g_autoptr (TestImage) reduced_input = render_at_quarter_scale (upstream, reduced);
  g_object_set (gegl_config (), "mipmap-rendering", FALSE, NULL);

  g_autoptr (TestImage) whole =
      filter_image_without_variants (variant, variant->spec->exact_operations[0], reduced_input);
  g_autoptr (TestImage) expected = image_crop (whole, region);
  assert_images_close (region_result, expected, 1.0 / 1024);
}

static void
test_pad_labels (void)
{
#if GEGL_MINOR_VERSION == 4 && GEGL_MICRO_VERSION < 62
  g_test_skip ("needs the gegl_node_get_pad_label of GEGL 0.4.62");
#else
  static const struct
  {
    const char *operation, *pad, *label;
  } pads[] = { { "multires:align", "aux", "Reference" },
               { "multires:append", "aux", "Frame" },
               { "multires:blend", "aux", "Second image" },
               { "multires:blend", "aux2", "Mask" } };
  g_autoptr (GeglNode) graph = gegl_node_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (pads); i++)
    {
      GeglNode *node = gegl_node_new_child (graph, "operation", pads[i].operation, NULL);

      g_assert_cmpstr (gegl_node_get_pad_label (node, pads[i].pad), ==, pads[i].label);
      g_assert_nonnull (gegl_node_get_pad_description (node, pads[i].pad));
    }
#endif
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  suite_add ("progress-runs-from-0-to-1", EACH_BACKEND, test_progress);
  suite_add ("incremental-render-equals-full-render", EACH_BACKEND, test_input_invalidation);
  suite_add ("requested-region-equals-crop", EACH_BACKEND, test_requested_region);
  suite_add ("u8-result-is-rounded-to-nearest", EACH_BACKEND, test_result_format);
  suite_add ("unbounded-input-passes-through", EACH_BACKEND, test_unbounded_input);
  suite_add ("no-input-gives-transparent-output", EACH_BACKEND, test_no_input);
  suite_add ("chained-filters-propagate-invalidation", EACH_BACKEND, test_chained_filters);
  suite_add ("mipmap-equals-filtered-reduced-input", EACH_BACKEND, test_mipmap);
  g_test_add_func ("/aux-pads-have-labels", test_pad_labels);
  return suite_run ();
}
