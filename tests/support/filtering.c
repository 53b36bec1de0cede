#include "tests/support/filtering.h"

#include <string.h>

#include "core/error.h"
#include "cuda/gpu.h"
#include "ops/bridge/accessors.h"
#include "ops/bridge/inputs.h"
#include "ops/operation.h"
#include "tests/support/suite.h"

static void
set_property_from_string (GeglNode *node, const char *name, const char *text)
{
  const GParamSpec *spec = gegl_node_find_property (node, name);
  g_auto (GValue) value = G_VALUE_INIT;

  if (!spec)
    g_error ("No property “%s”", name);
  if (G_IS_PARAM_SPEC_ENUM (spec))
    g_value_set_enum (g_value_init (&value, spec->value_type),
                      g_enum_get_value_by_nick (G_PARAM_SPEC_ENUM (spec)->enum_class, text)->value);
  else if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    g_value_set_boolean (g_value_init (&value, G_TYPE_BOOLEAN), g_str_equal (text, "true"));
  else
    g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), g_ascii_strtod (text, NULL));
  gegl_node_set_property (node, name, &value);
}

GeglNode *
node_new_from_string (GeglNode *graph, const char *operation_string)
{
  g_auto (GStrv) tokens = g_strsplit_set (operation_string, " =", -1);

  if (!gegl_has_operation (tokens[0]))
    g_error ("No operation “%s”: is GEGL_PATH set?", tokens[0]);
  GeglNode *node = gegl_node_new_child (graph, "operation", tokens[0], NULL);
  for (char **token = tokens + 1; token[0] && token[1]; token += 2)
    set_property_from_string (node, token[0], token[1]);
  return node;
}

/* gegl_node_connect_to is deprecated, but GEGL 0.4.42 lacks its replacement. */
static void
connect_pad (GeglNode *source, GeglNode *node, const char *pad)
{
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  gegl_node_connect_to (source, "output", node, pad);
  G_GNUC_END_IGNORE_DEPRECATIONS
}

void
node_connect_buffer (GeglNode *node, const char *pad, GeglBuffer *buffer)
{
  connect_pad (gegl_node_new_child (gegl_node_get_parent (node), "operation", "gegl:buffer-source",
                                    "buffer", buffer, NULL),
               node, pad);
}

static const MrOperationClass *
get_operation_class (GeglNode *node)
{
  return (const MrOperationClass *) G_OBJECT_GET_CLASS (gegl_node_get_gegl_operation (node));
}

static int
count_frames (GeglNode *node)
{
  int frame_count = 1;

  if (gegl_node_find_property (node, "frames"))
    gegl_node_get (node, "frames", &frame_count, NULL);
  return frame_count;
}

int
count_input_frames (const char *operation_string)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();

  return count_frames (node_new_from_string (graph, operation_string));
}

TestImage *
create_pad_image (GeglNode *node, MrPad pad, const TestImage *image, const Babl *format)
{
  if (!gegl_node_has_pad (node, mr_pad_names[pad]))
    return NULL;
  if (pad == MR_PAD_MASK)
    {
      TestImage *mask = image_new (image->width, image->height, babl_format ("Y' u8"));

      for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++)
          ((guint8 *) mask->pixels)[(size_t) y * mask->width + x] =
              (guint8) mr_iclamp (40 * (x - mask->width / 2) + 10 * (y - mask->height / 2), 0, 255);
      return mask;
    }

  g_autoptr (TestImage) variants = pad == MR_PAD_AUX
                                       ? generate_tone_variant (image, 1)
                                       : generate_tone_variant_stack (image, count_frames (node));
  return format == image->format ? g_steal_pointer (&variants) : image_convert (variants, format);
}

GeglNode *
node_new_with_image (GeglNode *graph, const char *operation_string, const TestImage *image,
                     const Babl *format, int x, int y)
{
  GeglNode *node = node_new_from_string (graph, operation_string);

  for (MrPad pad = 0; pad < MR_PAD_COUNT; pad++)
    {
      g_autoptr (TestImage) pad_image = create_pad_image (node, pad, image, format);
      g_autoptr (GeglBuffer) buffer = pad_image ? image_to_buffer (pad_image, x, y) : NULL;

      if (buffer)
        node_connect_buffer (node, mr_pad_names[pad], buffer);
    }
  return node;
}

void
node_link_without_variants (GeglNode *source, GeglNode *node)
{
  gegl_node_link (source, node);
  if (gegl_node_has_pad (node, "aux"))
    connect_pad (source, node, "aux");
}

GeglNode *
node_new_without_variants (GeglNode *graph, const char *operation_string, GeglBuffer *input)
{
  GeglNode *node = node_new_from_string (graph, operation_string);

  node_link_without_variants (
      gegl_node_new_child (graph, "operation", "gegl:buffer-source", "buffer", input, NULL), node);
  return node;
}

GeglNode *
node_new_with_buffer (GeglNode *graph, const char *operation_string, GeglBuffer *input)
{
  const GeglRectangle *extent = gegl_buffer_get_extent (input);
  GeglNode *node = node_new_without_variants (graph, operation_string, input);

  if (!gegl_node_has_pad (node, "aux") && count_frames (node) == 1)
    return node;

  g_autoptr (TestImage) image = image_from_buffer (input, extent);
  return node_new_with_image (graph, operation_string, image, image->format, extent->x, extent->y);
}

const char *
node_get_report_string (GeglNode *node, const char *key)
{
  GVariant *report = g_object_get_data (G_OBJECT (node), MR_REPORT_KEY);
  const char *text = NULL;

  if (report)
    g_variant_lookup (report, key, "&s", &text);
  return text;
}

TestImage *
node_render (GeglNode *node, const GeglRectangle *rect)
{
  const GeglRectangle bounds = gegl_node_get_bounding_box (node);
  const GeglRectangle *area = rect ? rect : &bounds;
  TestImage *image =
      image_new (area->width, area->height,
                 gegl_operation_get_format (gegl_node_get_gegl_operation (node), "output"));

  gegl_node_blit (node, 1, area, image->format, image->pixels, GEGL_AUTO_ROWSTRIDE,
                  GEGL_BLIT_DEFAULT);
  return image;
}

TestJob *
test_job_new_with_inputs (const char *operation_string, const TestImage *input,
                          const TestImage *aux)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_from_string (graph, operation_string);
  const MrFilter *filter = get_operation_class (node)->filter;
  const void *settings =
      get_operation_class (node)->get_settings (gegl_node_get_gegl_operation (node));
  const MrFormats formats =
      mr_choose_filter_formats (filter, input->format, aux ? aux->format : NULL, false);
  const MrFrameCounts frame_counts = mr_filter_count_frames (filter, settings);
  const int height = input->height / frame_counts.input;
  TestJob *test_job = g_new (TestJob, 1);

  test_job->input = image_convert (input, formats.input);
  test_job->aux = aux ? image_convert (aux, formats.input) : NULL;
  test_job->mask = NULL;
  test_job->output = image_new (input->width, height * frame_counts.output, formats.output);
  test_job->job = (MrJob){
    .filter = filter,
    .settings = settings,
    .image = { input->width, input->height, .format = formats.format },
    .region = { 0, 0, input->width, height },
    .context = { { image_make_source_accessor (test_job->input),
                   aux ? image_make_source_accessor (test_job->aux) : (MrPixelAccessor){ 0 } },
                 image_make_sink_accessor (test_job->output),
                 mr_get_gegl_threads (),
                 mr_get_gegl_cache_size () },
    .preferences = { .device = MR_DEVICE_CPU },
  };
  return test_job;
}

TestJob *
test_job_new (const char *operation_string, const TestImage *image)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_from_string (graph, operation_string);
  g_autoptr (TestImage) input = create_pad_image (node, MR_PAD_INPUT, image, image->format);
  g_autoptr (TestImage) aux = create_pad_image (node, MR_PAD_AUX, image, image->format);
  TestJob *test_job = test_job_new_with_inputs (operation_string, input, aux);

  test_job->mask = create_pad_image (node, MR_PAD_MASK, image, NULL);
  if (test_job->mask)
    {
      test_job->job.image.mask = mr_choose_formats (test_job->mask->format).format;
      test_job->job.context.sources[MR_PAD_MASK] = image_make_source_accessor (test_job->mask);
    }
  for (const FilterSpec *spec = filter_specs; spec < filter_specs + filter_spec_count; spec++)
    if (spec->mock_analyze_inputs && g_str_equal (spec->name, test_job->job.filter->name))
      {
        test_job->mock_filter = *test_job->job.filter;
        test_job->mock_filter.analyze_inputs = spec->mock_analyze_inputs;
        test_job->job.filter = &test_job->mock_filter;
      }
  return test_job;
}

TestImage *
test_job_stack_inputs (const TestJob *test_job)
{
  const TestImage *pads[] = { test_job->input, test_job->aux, test_job->mask };
  const int pad_count = 1 + !!test_job->aux + !!test_job->mask, height = test_job->input->height;
  TestImage *stack = image_new (
      test_job->input->width, pad_count * height,
      babl_format_with_space (WORKING_FORMAT, babl_format_get_space (test_job->input->format)));

  for (int i = 0; i < pad_count; i++)
    {
      g_autoptr (TestImage) converted = image_convert (pads[i], stack->format);
      image_paste (stack, converted, 0, i * height);
    }
  return stack;
}

MrPlan *
test_job_build_plan (const TestJob *test_job, const MrEstimates *estimates)
{
  MrImage frame;

  g_assert_true (mr_job_get_frame (&test_job->job, &frame, NULL));
  return mr_filter_build_plan (test_job->job.filter, test_job->job.settings, &frame, estimates, 0);
}

void
test_job_free (TestJob *test_job)
{
  g_free ((void *) test_job->job.settings);
  image_free (test_job->input);
  g_clear_pointer (&test_job->aux, image_free);
  g_clear_pointer (&test_job->mask, image_free);
  image_free (test_job->output);
  g_free (test_job);
}

const char *
get_gpu_skip_reason (void)
{
  static GError *error;
  static bool tried;
  MrGpuInfo gpu;

  if (!tried && !mr_gpu_open (mr_gpu_get (0), &gpu, &error) && error->code != MR_ERROR_NO_GPU)
    g_error ("The GPU failed: %s", error->message);
  tried = true;
  return error ? error->message : NULL;
}
