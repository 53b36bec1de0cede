/* Runs an operation on a test image, either through a GEGL graph or directly on the engine, where
 * the caller can choose the ISA, the region and the threads.
 *
 * An operation string is an operation and its properties in the syntax of the `gegl` command:
 * "multires:NAME key=value …".
 *
 * So that every operation can be tested on a single image, an operation with several inputs gets
 * tone variants of it (see generate_tone_variant): the image itself comes first, and the variants
 * become the aux input or further frames. A mask input is a soft diagonal edge.
 *
 * A returned node belongs to `graph`. The caller frees a returned image. */
#pragma once

#include "engine/run.h"
#include "tests/support/scenes.h"

/* Adds an unconnected node for `operation_string` to `graph`. */
GeglNode *node_new_from_string (GeglNode *graph, const char *operation_string);

/* Adds a node, and connects `input` and its tone variants to it. */
GeglNode *node_new_with_buffer (GeglNode *graph, const char *operation_string, GeglBuffer *input);

/* Adds a node, and connects `image` and its tone variants to it, converted to `format` and with
 * their origin at (`x`, `y`). */
GeglNode *node_new_with_image (GeglNode *graph, const char *operation_string,
                               const TestImage *image, const Babl *format, int x, int y);

/* Returns the image that node_new_with_image connects to `pad`, or NULL if `node` has no such pad.
 */
TestImage *create_pad_image (GeglNode *node, MrPad pad, const TestImage *image, const Babl *format);

/* These connect `source` or `input` unchanged to the input pad, and to the aux pad if there is one.
 * It must already contain all of the operation's frames. */
void node_link_without_variants (GeglNode *source, GeglNode *node);
GeglNode *node_new_without_variants (GeglNode *graph, const char *operation_string,
                                     GeglBuffer *input);

/* Returns the number of stacked frames that the operation expects on its input pad. */
int count_input_frames (const char *operation_string);

/* Connects `buffer` to `pad`, replacing any previous connection. */
void node_connect_buffer (GeglNode *node, const char *pad, GeglBuffer *buffer);

/* Returns the string for `key` in the node's latest report, or NULL. The report owns it. */
const char *node_get_report_string (GeglNode *node, const char *key);

/* Renders `rect`, or the bounding box if `rect` is NULL, in the node's output format. */
TestImage *node_render (GeglNode *node, const GeglRectangle *rect);

/* An engine job and the images that it owns. `job` initially renders the whole image on the CPU,
 * and the caller may modify it. */
typedef struct
{
  MrJob job;
  MrFilter mock_filter;                   /* see FilterSpec.mock_analyze_inputs */
  TestImage *input, *aux, *mask, *output; /* frames are stacked; `aux` and `mask` may be NULL */
} TestJob;

/* Returns a job whose inputs are `image` and its tone variants. */
TestJob *test_job_new (const char *operation_string, const TestImage *image);

/* Returns a job whose inputs are copies of `input` and `aux`. `aux` may be NULL. */
TestJob *test_job_new_with_inputs (const char *operation_string, const TestImage *input,
                                   const TestImage *aux);

/* Returns the job's inputs in WORKING_FORMAT, stacked vertically in pad order. */
TestImage *test_job_stack_inputs (const TestJob *test_job);

/* Returns the first plan that a run with `estimates` would build. The caller frees it. */
MrPlan *test_job_build_plan (const TestJob *test_job, const MrEstimates *estimates);

void test_job_free (TestJob *test_job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestJob, test_job_free)

/* Returns NULL if a GPU is available, and otherwise the reason why none is. Aborts if a GPU is
 * present but fails to open. */
const char *get_gpu_skip_reason (void);
