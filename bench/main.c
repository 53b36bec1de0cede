/* The benchmark program: runs the suites whose names match its arguments. */
#include <stdio.h>

#include "bench/bench.h"

static const struct
{
  const char *name;
  bool needs_gpu;
  void (*run) (void);
} suites[] = {
  { "laplacian-quality", false, bench_local_laplacian_quality },
  { "laplacian-cpu", false, bench_local_laplacian_cpu },
  { "laplacian-gpu", true, bench_local_laplacian_gpu },
  { "denoise-quality", false, bench_denoise_quality },
  { "denoise-cpu", false, bench_denoise_cpu },
  { "denoise-gpu", true, bench_denoise_gpu },
  { "align-accuracy", false, bench_align_accuracy },
  { "align-cpu", false, bench_align_cpu },
  { "align-gpu", true, bench_align_gpu },
  { "family-cpu", false, bench_family_cpu },
  { "family-gpu", true, bench_family_gpu },
  { "focus-quality", false, bench_focus_quality },
  { "wide-small-cpu", false, bench_wide_small_cpu },
  { "wide-small-gpu", true, bench_wide_small_gpu },
  { "wide-large-cpu", false, bench_wide_large_cpu },
  { "wide-large-gpu", true, bench_wide_large_gpu },
  { "wide-huge-cpu", false, bench_wide_huge_cpu },
  { "wide-huge-gpu", true, bench_wide_huge_gpu },
  { "stack-quality", false, bench_stack_denoise_quality },
  { "stack-cpu", false, bench_stack_denoise_cpu },
  { "stack-gpu", true, bench_stack_denoise_gpu },
  { "batch-cpu", false, bench_batch_cpu },
  { "batch-gpu", true, bench_batch_gpu },
  { "batch-formats", false, bench_batch_formats },
  { "batch-small-files", false, bench_batch_small_files },
  { "scheduler", true, bench_scheduler },
  { "model-samples", true, bench_model_samples },
  { "overlap", true, bench_overlap },
  { "auto-device", true, bench_auto_device },
  { "module-load", false, bench_module_load },
  { "limits-size-cpu", false, bench_limits_cpu },
  { "limits-size-gpu", true, bench_limits_gpu },
  { "limits-refusal-cpu", false, bench_rejections_cpu },
  { "limits-refusal-gpu", true, bench_rejections_gpu },
  { "limits-huge-cpu", false, bench_huge_cpu },
  { "limits-huge-gpu", true, bench_huge_gpu },
};

/* An empty list of `patterns` selects every suite. */
static bool
is_suite_selected (const char *suite, char **patterns)
{
  for (char **pattern = patterns; *pattern; pattern++)
    if (g_pattern_match_simple (*pattern, suite))
      return true;
  return !*patterns;
}

int
main (int argc, char **argv)
{
  if (!bench_parse_options (&argc, &argv))
    return 2;
  gegl_init (NULL, NULL);
  /* The default cache size depends on the machine's memory. If the cache swapped, swapping would
   * dominate the timings. */
  g_object_set (gegl_config (), "tile-cache-size", (guint64) 8 << 30, NULL);
  if (bench_options.is_child_process)
    return run_child_process (argv + 1);

  register_pass_through ();
  for (size_t i = 0; i < G_N_ELEMENTS (suites); i++)
    {
      if (!is_suite_selected (suites[i].name, argv + 1))
        continue;
      printf ("\n== %s\n", suites[i].name);
      (void) fflush (stdout);
      if (suites[i].needs_gpu && get_gpu_skip_reason ())
        printf ("skipped: %s\n", get_gpu_skip_reason ());
      else
        suites[i].run ();
    }
  printf ("\n%d targets missed\n", get_missed_target_count ());
  gegl_exit ();
  return get_missed_target_count () > 0;
}
