/* The functions that the benchmark suites share, and the suites' entry points. */
#pragma once

#include "tests/support/filtering.h"

/* Options (options.c) */

typedef struct
{
  const char *program;                /* the path of the running executable */
  char *peer, *data, *image, *filter; /* the values of the flags with these names, or NULL */
  gboolean is_child_process;          /* see run_child_process */
} BenchOptions;

extern BenchOptions bench_options;

/* Fills bench_options, and removes the flags from `argv`. Prints an error and returns false if a
 * flag is invalid. */
bool bench_parse_options (int *argc, char ***argv);

/* Returns the names of the filters that --filter selects. Free them with g_strfreev. */
char **bench_list_filters (void);
bool bench_is_filter_selected (const char *filter);

/* Images (images.c). The caller frees each result. */

/* Returns the photograph given by --image, or a generated scene, tiled by mirroring to `width` ×
 * `height` pixels. */
TestImage *bench_create_image (int width, int height, const char *encoding);

/* Like bench_create_image, but in 16-bit RGB and with white noise of σ = 10 8-bit levels. */
TestImage *bench_create_noisy_image (int width, int height);

/* Returns the sorted paths of the files that match the glob `pattern` in `directory` under --data.
 * If there are none, prints a message and returns an empty array. */
GPtrArray *bench_list_data_files (const char *directory, const char *pattern);

/* Input buffers (inputs.c) */

typedef struct
{
  GeglBuffer *pads[MR_PAD_COUNT]; /* owned; NULL for a pad that the operation lacks */
} BenchInputs;

/* Returns buffers of `strip` and its tone variants (see filtering.h), each repeated vertically to
 * fill a frame of `height` rows. */
BenchInputs bench_create_inputs (const char *operation_string, const TestImage *strip, int height);

/* Like bench_create_inputs, with a strip from bench_create_noisy_image. */
BenchInputs bench_create_noisy_inputs (const char *operation_string, int width, int height);

void bench_inputs_clear (BenchInputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchInputs, bench_inputs_clear)

/* Adds a node to `graph`, and connects `inputs` to it. */
GeglNode *node_new_with_inputs (GeglNode *graph, const char *operation_string,
                                const BenchInputs *inputs);

/* Measurements (timers.c). Times are medians in milliseconds, after a warm-up. `device` is a value
 * of MULTIRES_DEVICE. A run that fails or uses another device aborts the program. */

/* Runs `test_job` once. */
MrReport bench_run_job (TestJob *test_job);

/* Times the engine on the CPU, from host memory to host memory. */
double time_in_memory (const char *operation_string, const TestImage *image);

/* Times the GPU's kernels alone, with the data already in device memory. */
double time_gpu_kernels (const char *operation_string, const TestImage *image);

/* Times the filter's estimator. Returns 0 if it has none. */
double time_analysis (const char *operation_string, const TestImage *image);

/* Times gegl_node_blit_buffer from a new graph into a buffer of the input's format. */
double time_blits (const char *operation_string, const BenchInputs *inputs, const char *device,
                   int warm_up_count, int run_count);

/* Stores in `times` the result of time_blits for each of the NULL-terminated
 * `operation_strings`. */
void time_through_gegl (const char *const *operation_strings, const TestImage *image,
                        const char *device, double *times);

/* Returns the time that the --peer program reports, or NAN if there is none. docs/performance.md
 * describes its command line. */
double time_peer (const char *filter, const char *device, const TestImage *image);

/* Returns the peak host memory of one run in a new process, in MB, excluding the input and output
 * buffers. */
double measure_peak_memory (const char *operation_string, const char *device, int width,
                            int height);

/* Times the first run of a new process, with no warm-up and including device initialization. */
double time_first_run (const char *operation_string, const char *device, int width, int height);

/* The main function of the child process of measure_peak_memory and time_first_run (memory.c).
 * `arguments` are the operation string, the device, the width, the height, and "memory" or "time".
 * Prints that measurement, and returns the exit status. */
int run_child_process (char **arguments);

/* A suffix for an operation string that makes time_blits request the result in the input's format,
 * as the plug-in does. */
#define CONVERT_SUFFIX " convert"

/* An operation that only copies its input: the baseline for timings through GEGL. */
#define PASS_THROUGH "bench:pass-through"
void register_pass_through (void);

/* Sorts `values` in place, and returns the element at `count` / 2. */
double compute_median (double *values, int count);

/* Reporting (report.c) */

typedef enum
{
  NO_TARGET,
  AT_MOST,
  AT_LEAST
} TargetKind;

/* Prints a row with the label given by `format`, `value`, and whether it meets `target`. A `value`
 * of NAN means that it was not measured. */
void report_metric (double value, const char *unit, TargetKind target_kind, double target,
                    const char *format, ...) G_GNUC_PRINTF (5, 6);

int get_missed_target_count (void);

/* Suites. The table in main.c gives their command-line names. */

void bench_local_laplacian_cpu (void);
void bench_local_laplacian_gpu (void);
void bench_local_laplacian_quality (void);
void bench_denoise_cpu (void);
void bench_denoise_gpu (void);
void bench_denoise_quality (void);
void bench_align_accuracy (void);
void bench_align_cpu (void);
void bench_align_gpu (void);
void bench_family_cpu (void);
void bench_family_gpu (void);
void bench_focus_quality (void);
void bench_wide_small_cpu (void);
void bench_wide_small_gpu (void);
void bench_wide_large_cpu (void);
void bench_wide_large_gpu (void);
void bench_wide_huge_cpu (void);
void bench_wide_huge_gpu (void);
void bench_stack_denoise_quality (void);
void bench_stack_denoise_cpu (void);
void bench_stack_denoise_gpu (void);
void bench_batch_cpu (void);
void bench_batch_gpu (void);
void bench_batch_formats (void);
void bench_batch_small_files (void);
void bench_scheduler (void);
void bench_model_samples (void);
void bench_overlap (void);
void bench_module_load (void);
void bench_auto_device (void);
void bench_limits_cpu (void);
void bench_limits_gpu (void);
void bench_rejections_cpu (void);
void bench_rejections_gpu (void);
void bench_huge_cpu (void);
void bench_huge_gpu (void);
