#include "tests/support/suite.h"

#include "cpu/cpu.h"
#include "tests/support/memory.h"

typedef struct
{
  TestVariant variant;
  TestVariantFunc func;
  bool is_skipped;
} TestCase;

void
suite_init (int *argc, char ***argv)
{
  /* The user's saved preferences must not affect the tests. */
  g_setenv ("XDG_CONFIG_HOME", "/nonexistent", TRUE);
  g_unsetenv ("MULTIRES_MEMORY");
  g_test_init (argc, argv, NULL);
  /* gegl_init loads and unloads every module, and the libraries that some of them link leak. */
  disable_leak_detection ();
  gegl_init (argc, argv);
  enable_leak_detection ();
}

int
suite_run (void)
{
  const int status = g_test_run ();

  gegl_exit ();
  return status;
}

static bool
is_isa_supported (const MrIsa *isa)
{
  for (const MrIsa *const *supported = mr_cpu_list_isas (); *supported; supported++)
    if (*supported == isa)
      return true;
  return false;
}

static void
run_test_case (const void *data)
{
  const TestCase *test_case = data;
  const bool on_gpu = test_case->variant.device == MR_DEVICE_CUDA;

  g_setenv ("MULTIRES_DEVICE", on_gpu ? "cuda" : "cpu", TRUE);
  if (test_case->is_skipped)
    g_test_skip ("not applicable to this filter; its own tests cover this fault");
  else if (on_gpu && get_gpu_skip_reason ())
    g_test_skip (get_gpu_skip_reason ());
  else if (test_case->variant.isa && !is_isa_supported (test_case->variant.isa))
    g_test_skip ("the CPU does not support this ISA");
  else
    test_case->func (&test_case->variant);
}

static void
add_test_cases (const FilterSpec *spec, const char *name, Coverage coverage, TestVariantFunc func)
{
  static const TestVariant variants[] = {
    { NULL, "cpu", MR_DEVICE_CPU, NULL },
    { NULL, "cuda", MR_DEVICE_CUDA, NULL },
    { NULL, "baseline", MR_DEVICE_CPU, &mr_isa_baseline },
#ifdef MR_HAS_X86_DISPATCH
    { NULL, "avx2", MR_DEVICE_CPU, &mr_isa_avx2 },
    { NULL, "avx512", MR_DEVICE_CPU, &mr_isa_avx512 },
#endif
  };
  const size_t first = coverage == EACH_VARIANT,
               end = coverage == EACH_VARIANT ? G_N_ELEMENTS (variants) : 2;

  for (size_t i = first; i < end; i++)
    {
      g_autofree char *path =
          g_build_path ("/", "/", spec ? spec->name : "", variants[i].name, name, NULL);
      TestCase test_case = { variants[i], func,
                             spec && spec->skipped_tests
                                 && g_strv_contains (spec->skipped_tests, name) };

      test_case.variant.spec = spec;
      g_test_add_data_func_full (path, g_memdup2 (&test_case, sizeof test_case), run_test_case,
                                 g_free);
    }
}

void
suite_add (const char *name, Coverage coverage, TestVariantFunc func)
{
  for (size_t i = 0; i < filter_spec_count; i++)
    add_test_cases (&filter_specs[i], name, coverage, func);
}

void
suite_add_single (const char *name, TestVariantFunc func)
{
  add_test_cases (NULL, name, EACH_BACKEND, func);
}

bool
skip_sanitized_repetition (const FilterSpec *spec)
{
  static const char *const representatives[] = { "wavelet-denoise", "blend", "fuse", NULL };

  if (!is_sanitized () || g_strv_contains (representatives, spec->name))
    return false;
  g_test_skip ("the sanitizer checks this shared code with other filters");
  return true;
}

TestImage *
render_node_checked (const TestVariant *variant, GeglNode *node)
{
  TestImage *result = node_render (node, NULL);

  g_assert_cmpstr (node_get_report_string (node, "status"), ==, "done");
  g_assert_cmpstr (node_get_report_string (node, "backend"), ==,
                   variant->device == MR_DEVICE_CUDA ? "cuda" : "cpu");
  return result;
}

TestImage *
filter_image_as (const TestVariant *variant, const char *operation_string, const TestImage *image,
                 const Babl *format)
{
  g_autoptr (GeglNode) graph = gegl_node_new ();

  return render_node_checked (variant,
                              node_new_with_image (graph, operation_string, image, format, 0, 0));
}

TestImage *
filter_image (const TestVariant *variant, const char *operation_string, const TestImage *image)
{
  return filter_image_as (variant, operation_string, image, image->format);
}

TestImage *
filter_image_without_variants (const TestVariant *variant, const char *operation_string,
                               const TestImage *image)
{
  g_autoptr (GeglBuffer) input = image_to_buffer (image, 0, 0);
  g_autoptr (GeglNode) graph = gegl_node_new ();

  return render_node_checked (variant, node_new_without_variants (graph, operation_string, input));
}

MrReport
run_test_job (const TestVariant *variant, TestJob *test_job)
{
  test_job->job.preferences.device = variant->device;
  test_job->job.isa = variant->isa;
  const MrReport report = mr_run_job (&test_job->job);

  g_assert_cmpint (report.status, ==, MR_STATUS_DONE);
  g_assert_cmpint (report.on_gpu, ==, variant->device == MR_DEVICE_CUDA);
  return report;
}

double
get_visible_difference (const TestVariant *variant, const TestImage *a, const TestImage *b)
{
  if (!variant->spec->moves_pixels)
    return image_compute_max_difference (a, b);

  g_autoptr (TestImage) first = image_convert_encoding (a, WORKING_FORMAT);
  g_autoptr (TestImage) second = image_convert (b, first->format);

  for (int i = 0; i < a->width * a->height; i++)
    for (int c = 0; c < 3; c++)
      {
        image_get_pixel (first, i, 0)[c] *= image_get_pixel (first, i, 0)[3];
        image_get_pixel (second, i, 0)[c] *= image_get_pixel (second, i, 0)[3];
      }
  return image_compute_max_difference (first, second);
}
