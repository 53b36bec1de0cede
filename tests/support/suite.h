/* The table of filters, and the registration of tests that run for each filter and back end. */
#pragma once

#include "tests/support/filtering.h"

/* Describes one filter to the shared tests and benchmarks. Settings are given as
 * operation strings (see filtering.h), and the arrays end with NULL. */
typedef struct
{
  const char *name;
  /* Has a clear effect, but leaves flat areas unchanged. */
  const char *typical_operation;
  /* The maximum undershoot allowed around a white pixel on a dark background. */
  double max_ringing;
  /* The extra overshoot allowed beside a step of 0.7. Only a sharpener's settings request any. */
  double max_overshoot;
  /* Leaves the image unchanged; NULL if the filter has no such settings. */
  const char *neutral_operation;
  const char *extreme_operations[5];
  /* The difference from `reference` allowed for `extreme_operations`, beyond rounding. It is 0
   * unless the filter approximates its definition. */
  double max_approximation_error;
  /* The double-precision reference implementation (see reference.h). */
  TestImage *(*reference) (const TestImage *image, const void *settings,
                           const MrEstimates *estimates);
  /* Settings for which the filter differs from `reference` only by rounding. */
  const char *exact_operations[6];
  bool moves_pixels;
  /* If not NULL, test_job_new uses this instead of the filter's analyze_inputs, so that images of
   * any size can be tested. */
  gboolean (*mock_analyze_inputs) (const MrAnalysisContext *analysis_context, const void *settings,
                                   MrEstimates *estimates, GError **error);
  /* The names of shared tests that the filter's own test programs replace; may be NULL. */
  const char *const *skipped_tests;
} FilterSpec;

extern const FilterSpec filter_specs[];
extern const size_t filter_spec_count;

/* The filter and back end that one test case runs on. */
typedef struct
{
  const FilterSpec *spec; /* NULL in a test added by suite_add_single */
  const char *name;
  MrDevicePreference device;
  const MrIsa *isa; /* NULL for the best available one */
} TestVariant;

typedef void (*TestVariantFunc) (const TestVariant *variant);

typedef enum
{
  EACH_BACKEND, /* the CPU's best ISA, and the GPU */
  EACH_VARIANT  /* every ISA, and the GPU */
} Coverage;

/* Initializes GLib's test framework and GEGL. */
void suite_init (int *argc, char ***argv);

/* Runs the registered tests, shuts GEGL down, and returns the exit status. */
int suite_run (void);

/* Registers `func` as /FILTER/BACKEND/`name` for every filter. A back end that this machine lacks
 * is reported as skipped. */
void suite_add (const char *name, Coverage coverage, TestVariantFunc func);

/* Registers `func` as /BACKEND/`name` for the CPU and the GPU. */
void suite_add_single (const char *name, TestVariantFunc func);

/* For a slow test of code that all filters share. In a sanitized build, skips the test and returns
 * true, unless `spec` represents its kind of input: one image, several pads, or stacked frames. */
bool skip_sanitized_repetition (const FilterSpec *spec);

typedef struct
{
  const char *name;
  TestVariantFunc func;
} SuiteCase;

/* The functions below fail the test unless the report shows that the back end of `variant`
 * completed the run. The caller frees a returned image. */

/* Filters `image` and its tone variants through GEGL. */
TestImage *filter_image (const TestVariant *variant, const char *operation_string,
                         const TestImage *image);

/* Like filter_image, but converts the inputs to `format` first (see node_new_with_image). */
TestImage *filter_image_as (const TestVariant *variant, const char *operation_string,
                            const TestImage *image, const Babl *format);

/* Filters `image` alone through GEGL (see node_link_without_variants). */
TestImage *filter_image_without_variants (const TestVariant *variant, const char *operation_string,
                                          const TestImage *image);

/* Renders the bounding box of `node`. */
TestImage *render_node_checked (const TestVariant *variant, GeglNode *node);

/* Runs `test_job` directly on the engine, with the device and ISA of `variant`. */
MrReport run_test_job (const TestVariant *variant, TestJob *test_job);

/* Returns image_compute_max_difference of `a` and `b`. If the filter moves pixels, colors are first
 * premultiplied by alpha, because the color of an almost transparent pixel depends on rounding. */
double get_visible_difference (const TestVariant *variant, const TestImage *a, const TestImage *b);

#define assert_images_close(a, b, tolerance)                                                       \
  g_assert_cmpfloat (image_compute_max_difference (a, b), <=, tolerance)
