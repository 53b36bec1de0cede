/* The parts of the plug-in that need no GIMP: chains as text, presets, stored names and layers. */
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "engine/run.h"
#include "model/alignment.h"
#include "model/catalog.h"
#include "model/chain.h"
#include "model/filter-graph.h"
#include "model/last-values.h"
#include "model/layer-distance.h"
#include "model/layer-job.h"
#include "model/pixels.h"
#include "model/presets.h"
#include "model/signatures.h"
#include "model/value.h"
#include "model/warp.h"
#include "tests/support/memory.h"
#include "tests/support/user-directories.h"

#define LAPLACIAN "multires:local-laplacian"

static void
test_chain_round_trip (void)
{
  g_autoptr (GPtrArray) chain = mr_chain_parse (
      " " LAPLACIAN "\n levels=3  detail=0.30000000000000004 shadows=0\t" LAPLACIAN, NULL);
  g_autofree char *text = mr_chain_to_string (chain);

  g_assert_cmpstr (text, ==, LAPLACIAN " detail=0.30000000000000004 levels=3 " LAPLACIAN);
}

static void
test_chain_errors (void)
{
  static const char *const cases[][2] = {
    { " ", "No filter" },
    { "detail=1", "“detail=1” is not one of the filters" },
    { "gegl:invert", "“gegl:invert” is not one of the filters" },
    { "multires:fuse", "“multires:fuse” is not one of the filters" },
    { "multires:align", "“multires:align” is not one of the filters" },
    { LAPLACIAN " detial=1", "no setting “detial”" },
    { LAPLACIAN " detail=", "“detail” must be a number" },
    { LAPLACIAN " detail=0,5", "“detail” must be a number" },
    { LAPLACIAN " detail=nan", "“detail” must be a number" },
    { LAPLACIAN " detail=3.1", "“detail” must be a number from -1 to 3" },
    { LAPLACIAN " levels=1.5", "“levels” must be an integer" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (mr_chain_parse (cases[i][0], &error));
      g_assert_error (error, MR_ERROR, MR_ERROR_SETTING);
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_presets (void)
{
  for (const MrPreset *preset = mr_presets; preset->label; preset++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GPtrArray) chain = mr_chain_parse (preset->filter_text, &error);

      g_assert_no_error (error);
      g_assert_cmpuint (chain->len, ==, 1);
    }
}

static void
test_last_values (void)
{
  g_autoptr (GeglNode) filter_node = mr_filter_node_parse (LAPLACIAN " shadows=0.25");

  mr_save_last_filter_node (filter_node);
  g_autoptr (GeglNode) loaded_node = mr_load_last_filter_node (NULL);
  g_autofree char *text = mr_filter_node_to_string (loaded_node);
  g_assert_cmpstr (text, ==, LAPLACIAN " shadows=0.25");

  mr_save_last_value (LAPLACIAN, LAPLACIAN " shadows=damaged");
  g_autoptr (GeglNode) default_node = mr_load_last_filter_node (LAPLACIAN);
  g_autofree char *defaults = mr_filter_node_to_string (default_node);
  g_assert_cmpstr (defaults, ==, LAPLACIAN);
}

static void
test_rejects_oversized_input (void)
{
  const GeglRectangle oversized = { 0, 0, 1 << 28, 1 }, corner = { 0, 0, 1, 1 };
  g_autoptr (GeglBuffer) input = gegl_buffer_new (&oversized, babl_format ("Y' u8"));
  g_autoptr (MrFilterGraph) graph = mr_filter_graph_new (input, NULL);
  g_autoptr (GPtrArray) chain = mr_chain_parse (LAPLACIAN, NULL);
  g_autoptr (GError) error = NULL;

  mr_filter_graph_set_chain (graph, chain);
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*unchanged*");
  g_assert_null (mr_filter_graph_render (graph, &corner, &error));
  g_test_assert_expected_messages ();
  g_assert_nonnull (strstr (error->message, "crop it first"));
}

static void
fill_rect (GeglBuffer *buffer, const GeglRectangle *rect, double luminance)
{
  gegl_buffer_set_color_from_pixel (buffer, rect, &luminance, babl_format ("Y double"));
}

static double
read_pixel (GeglBuffer *buffer, int x, int y, int channel)
{
  double pixel[4];

  gegl_buffer_get (buffer, GEGL_RECTANGLE (x, y, 1, 1), 1, babl_format ("RGBA double"), pixel,
                   GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  return pixel[channel];
}

static void
test_alpha_round_trip (void)
{
  static const char *const formats[] = { "R'G'B' u8", "R~G~B~ u16", "RGB u32", "RGB half",
                                         "RGB float", "RGB double", "Y' u8",   "Y float" };
  const GeglRectangle rect = { -3, 5, 200, 70 };

  for (size_t i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      const Babl *format = babl_format (formats[i]);
      g_autoptr (GeglBuffer) original = gegl_buffer_new (&rect, format);

      fill_rect (original, GEGL_RECTANGLE (190, 60, 1, 1), 0.25);

      g_autoptr (GeglBuffer) with_alpha =
          mr_pixels_convert (original, &rect, mr_derive_format_with_alpha (format, TRUE));
      g_autoptr (GeglBuffer) without_alpha = mr_pixels_convert (with_alpha, &rect, format);

      g_assert_true (babl_format_has_alpha (gegl_buffer_get_format (with_alpha)));
      g_assert_cmpfloat_with_epsilon (read_pixel (with_alpha, 190, 60, 3), 1, 1e-6);
      g_assert_cmpfloat_with_epsilon (read_pixel (with_alpha, 190, 60, 2), 0.25, 0.005);
      g_assert_cmpfloat (read_pixel (without_alpha, 190, 60, 2), ==,
                         read_pixel (original, 190, 60, 2));
      g_assert_cmpfloat (read_pixel (without_alpha, 191, 60, 0), ==, 0);
    }
}

static void
test_layers_share_stack_buffer (void)
{
  const GeglRectangle bounds = { -10, 20, 50, 30 }, small_rect = { 0, 25, 5, 5 };
  g_autoptr (MrLayers) layers = mr_layers_new (2, &bounds, babl_format ("YA float"), TRUE);

  fill_rect (mr_layers_init_layer (layers, 1, "small", &small_rect)->pixels, &bounds, 0.5);
  g_assert_cmpfloat_with_epsilon (read_pixel (layers->stack, 4, 30 + 29, 0), 0.5, 1e-6);
  g_assert_cmpfloat (read_pixel (layers->stack, 5, 30 + 29, 3), ==, 0);
  g_assert_cmpfloat (read_pixel (layers->stack, 4, 29, 3), ==, 0);
}

static MrLayers *
create_uniform_layers (const GeglRectangle *bounds, int layer_count, const double *luminances)
{
  MrLayers *layers = mr_layers_new (layer_count, bounds, babl_format ("Y float"), FALSE);

  for (int i = 0; i < layer_count; i++)
    fill_rect (mr_layers_init_layer (layers, i, "flat", bounds)->pixels,
               GEGL_RECTANGLE (0, 0, 8, 8), luminances[i]);
  return layers;
}

static void
test_layer_distances (void)
{
  const GeglRectangle bounds = { 0, 0, 8, 8 };
  g_autoptr (MrLayers) bracket =
      create_uniform_layers (&bounds, 5, (double[]){ 0.1, 0.05, 0.2, 0.025, 0.4 });
  g_autoptr (MrLayers) focus_stack =
      create_uniform_layers (&bounds, 4, (double[]){ 0.2, 0.2, 0.2, 0.2 });
  g_autofree double *bracket_distances = mr_compute_layer_distances (bracket);
  g_autofree double *focus_distances = mr_compute_layer_distances (focus_stack);

  g_assert_cmpint (mr_find_medoid_layer (bracket_distances, 5), ==, 0);
  g_assert_cmpfloat (bracket_distances[4 * 5 + 2], <, bracket_distances[4 * 5 + 3]);
  g_assert_cmpint (mr_find_medoid_layer (focus_distances, 4), ==, 2);
  g_assert_cmpfloat (focus_distances[0 * 4 + 1], <, focus_distances[0 * 4 + 2]);
}

/* Returns layers with a sum of sinusoids that shifts right by `shift_per_layer` pixels per
 * layer. */
static MrLayers *
create_shifted_layers (int layer_count, double shift_per_layer)
{
  enum
  {
    IMAGE_SIZE = 96,
    WAVE_COUNT = 24
  };
  const GeglRectangle bounds = { 0, 0, IMAGE_SIZE, IMAGE_SIZE };
  MrLayers *layers = mr_layers_new (layer_count, &bounds, babl_format ("Y' float"), FALSE);

  for (int i = 0; i < layer_count; i++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (1);
      g_autofree float *pixels = g_new0 (float, IMAGE_SIZE *IMAGE_SIZE);

      for (int wave = 0; wave < WAVE_COUNT; wave++)
        {
          const double frequency_x = g_rand_double_range (random, -0.7, 0.7);
          const double frequency_y = g_rand_double_range (random, -0.7, 0.7);

          for (int y = 0; y < IMAGE_SIZE; y++)
            for (int x = 0; x < IMAGE_SIZE; x++)
              pixels[y * IMAGE_SIZE + x] +=
                  (float) (1
                           + sin (frequency_x * (x - i * shift_per_layer) + frequency_y * y + wave))
                  / (2 * WAVE_COUNT);
        }
      gegl_buffer_set (mr_layers_init_layer (layers, i, "waves", &bounds)->pixels, &bounds, 0,
                       layers->format, pixels, GEGL_AUTO_ROWSTRIDE);
    }
  return layers;
}

static void
test_subthreshold_shifts_accumulate (void)
{
  const double shift_per_layer = 0.03;
  g_autoptr (MrLayers) layers = create_shifted_layers (13, shift_per_layer);
  g_autoptr (GeglNode) filter_node = mr_filter_node_parse (MR_ALIGN_OPERATION " model=translation");
  g_autoptr (MrLayerAlignment) alignment =
      mr_align_layers (layers, filter_node, 0, NULL, NULL, NULL);

  for (int i = 0; i < layers->layer_count; i++)
    {
      g_assert_cmpfloat_with_epsilon (alignment->transforms[i].matrix.coeff[0][2],
                                      -i * shift_per_layer, 0.025);
      g_assert_cmpint (alignment->transforms[i].is_resampled, ==, i > 1);
    }
}

/* Alignment skips only unmatched layers. Any other error fails the job. */
static void
test_alignment_fails_on_size_limit (void)
{
  const GeglRectangle oversized = { 0, 0, MR_MAX_IMAGE_SIDE + 1, 1 };
  g_autoptr (MrLayers) layers = create_uniform_layers (&oversized, 2, (double[]){ 0.2, 0.2 });
  g_autoptr (MrLayerJob) job = mr_layer_job_new (layers);
  g_auto (MrLayerSettings) settings = { g_strdup (MR_ALIGN_OPERATION), NULL, -1 };
  MrLayerResult result;

  /* A second warning would mean that the error was not cached. */
  g_test_expect_message (G_LOG_DOMAIN, G_LOG_LEVEL_WARNING, "*unchanged*");
  for (int run = 0; run < 2; run++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (mr_layer_job_run (job, &settings, NULL, &result, &error));
      g_assert_error (error, MR_ERROR, MR_ERROR_LIMIT);
    }
  g_test_assert_expected_messages ();
}

static MrLayerJob *job_to_cancel;
static int match_count;

static void
cancel_job (double fraction G_GNUC_UNUSED)
{
  match_count++;
  mr_layer_job_cancel (job_to_cancel);
}

static void
test_cancel (void)
{
  g_autoptr (MrLayers) layers = create_shifted_layers (3, 1);
  g_autoptr (MrLayerJob) job = mr_layer_job_new (layers);
  g_auto (MrLayerSettings) settings = { g_strdup (MR_ALIGN_OPERATION), NULL, -1 };
  g_autoptr (GError) error = NULL;
  MrLayerResult result;

  job_to_cancel = job;
  g_assert_false (mr_layer_job_run (job, &settings, cancel_job, &result, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (match_count, ==, 1);
}

static void
test_warp (void)
{
  const GeglRectangle rect = { -20, -20, 300, 100 };
  const GeglMatrix3 shift = { { { 1, 0, 130.25 }, { 0, 1, -2 }, { 0, 0, 1 } } };
  g_autoptr (GeglBuffer) source = gegl_buffer_new (&rect, babl_format ("Y float"));
  g_autoptr (GeglBuffer) destination = gegl_buffer_new (&rect, babl_format ("Y float"));

  fill_rect (source, GEGL_RECTANGLE (-3, 5, 1, 1), 1);
  fill_rect (source, GEGL_RECTANGLE (-20, 9, 1, 1), 0.5);
  mr_warp_pixels (&shift, source, GEGL_ABYSS_CLAMP, destination, &rect);
  g_assert_cmpfloat_with_epsilon (read_pixel (destination, 127, 3, 0), 0.75, 1e-5);
  g_assert_cmpfloat_with_epsilon (read_pixel (destination, 128, 3, 0), 0.25, 1e-5);
  g_assert_cmpfloat_with_epsilon (read_pixel (destination, -20, 7, 0), 0.5, 1e-5);
}

/* Returns the glob pattern that the line for `spec` in stored-properties.txt must match. The
 * wildcard accepts any value in the column after the default. */
static char *
build_stored_property_pattern (const char *operation, GParamSpec *spec)
{
  g_autofree char *default_value = mr_value_to_string (g_param_spec_get_default_value (spec));
  GString *pattern = g_string_new (NULL);

  g_string_printf (pattern, "%s %s %s *", mr_operation_get_short_name (operation), spec->name,
                   default_value);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    for (const GEnumValue *enum_value = G_PARAM_SPEC_ENUM (spec)->enum_class->values;
         enum_value->value_nick; enum_value++)
      g_string_append_printf (pattern, " %s=%d", enum_value->value_nick, enum_value->value);
  return g_string_free (pattern, FALSE);
}

static void
test_stored_properties (void)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (STORED_PROPERTIES, &text, NULL, NULL));
  g_auto (GStrv) lines = g_strsplit (g_strchomp (text), "\n", -1);
  guint unmatched_count = 0;

  for (char **line = lines; *line; line++)
    unmatched_count += **line != '#';
  for (const char *const *operation = mr_list_filters (); *operation; operation++)
    {
      g_autoptr (GPtrArray) properties = mr_operation_list_properties (*operation);

      for (guint i = 0; i < properties->len; i++, unmatched_count--)
        {
          g_autofree char *pattern =
              build_stored_property_pattern (*operation, properties->pdata[i]);
          char **line = lines;

          while (*line && !g_pattern_match_simple (pattern, *line))
            line++;
          if (!*line)
            g_error ("stored-properties.txt has no line that matches “%s”", pattern);
        }
    }
  g_assert_cmpuint (unmatched_count, ==, 0);
}

static void
test_new_properties_follow_positional_arguments (void)
{
  static const char *const declared[] = { "new-1", "levels", "new-2", "align", "reference" };
  static const char *const expected[] = { "levels", "align", "reference", "new-1", "new-2" };
  g_autoptr (GPtrArray) arguments =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_param_spec_unref);

  for (size_t i = 0; i < G_N_ELEMENTS (declared); i++)
    g_ptr_array_add (arguments, g_param_spec_boolean (declared[i], NULL, NULL, FALSE, 0));
  g_assert_cmpuint (mr_sort_positional_arguments ("multires:blend", arguments), ==, 3);
  for (size_t i = 0; i < G_N_ELEMENTS (expected); i++)
    g_assert_cmpstr (g_param_spec_get_name (arguments->pdata[i]), ==, expected[i]);
}

static void
test_every_filter_has_a_frozen_signature (void)
{
  g_autoptr (GParamSpec) added = g_param_spec_boolean ("added", NULL, NULL, FALSE, 0);

  for (const char *const *operation = mr_list_filters (); *operation; operation++)
    {
      g_autoptr (GPtrArray) arguments = mr_operation_list_settings (*operation);
      guint index = 0;

      g_ptr_array_insert (arguments, 0, added);
      const guint positional_count = mr_sort_positional_arguments (*operation, arguments);

      g_assert_true (mr_find_argument (arguments, "added", &index));
      g_assert_cmpuint (index, >=, positional_count);
    }
}

int
main (int argc, char **argv)
{
  create_user_directories ();
  g_test_init (&argc, &argv, NULL);
  disable_leak_detection ();
  gegl_init (&argc, &argv);
  enable_leak_detection ();
  g_test_add_func ("/chain/round-trip", test_chain_round_trip);
  g_test_add_func ("/chain/errors", test_chain_errors);
  g_test_add_func ("/presets", test_presets);
  g_test_add_func ("/last-values", test_last_values);
  g_test_add_func ("/filter-graph/rejects-oversized-input", test_rejects_oversized_input);
  g_test_add_func ("/pixels/alpha-round-trip", test_alpha_round_trip);
  g_test_add_func ("/layers/share-stack-buffer", test_layers_share_stack_buffer);
  g_test_add_func ("/layers/distances", test_layer_distances);
  g_test_add_func ("/layers/subthreshold-shifts-accumulate", test_subthreshold_shifts_accumulate);
  g_test_add_func ("/layers/alignment-fails-on-size-limit", test_alignment_fails_on_size_limit);
  g_test_add_func ("/layers/cancel", test_cancel);
  g_test_add_func ("/layers/warp", test_warp);
  g_test_add_func ("/stored-properties", test_stored_properties);
  g_test_add_func ("/signatures/new-properties-follow-positional-arguments",
                   test_new_properties_follow_positional_arguments);
  g_test_add_func ("/signatures/every-filter-has-one", test_every_filter_has_a_frozen_signature);

  const int status = g_test_run ();
  gegl_exit ();
  remove_user_directories ();
  return status;
}
