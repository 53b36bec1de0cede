/* Tests GEGL graphs that run concurrently in one process. Meson runs this program a second time
 * with the mock driver. */
#include "ops/bridge/accessors.h"
#include "tests/support/noise.h"
#include "tests/support/suite.h"

#define THREADS_PER_FILTER 2
#define ITERATION_COUNT 3

typedef struct
{
  const TestVariant *variant;
  const char *operation_string;
  TestImage *input, *expected;
  GThread *thread;
} FilterThread;

static void *
run_filter_repeatedly (void *data)
{
  const FilterThread *filter_thread = data;

  for (int iteration = 0; iteration < ITERATION_COUNT; iteration++)
    {
      g_autoptr (TestImage) result = filter_image (
          filter_thread->variant, filter_thread->operation_string, filter_thread->input);

      g_assert_true (image_equal (result, filter_thread->expected));
    }
  return NULL;
}

/* Each thread has its own size and settings, so state leaked from another gives wrong output. */
static void
test_concurrent_operations (const TestVariant *variant)
{
  const int thread_count = THREADS_PER_FILTER * (int) filter_spec_count;
  FilterThread *filter_threads = g_new (FilterThread, thread_count);

  for (int i = 0; i < thread_count; i++)
    {
      g_autoptr (TestImage) scene = image_generate_scene (130 + 11 * i, 90 + 7 * i, i);
      g_autoptr (TestImage) noisy = image_add_white_noise (scene, 8, i);
      FilterThread *filter_thread = &filter_threads[i];

      filter_thread->variant = variant;
      filter_thread->operation_string =
          filter_specs[i / THREADS_PER_FILTER].exact_operations[i % THREADS_PER_FILTER];
      filter_thread->input = image_convert_encoding (noisy, i % 2 ? "R'G'B' u8" : "RGBA float");
      filter_thread->expected =
          filter_image (variant, filter_thread->operation_string, filter_thread->input);
    }
  for (int i = 0; i < thread_count; i++)
    filter_threads[i].thread = g_thread_new ("filter", run_filter_repeatedly, &filter_threads[i]);
  for (int i = 0; i < thread_count; i++)
    {
      g_thread_join (filter_threads[i].thread);
      image_free (filter_threads[i].input);
      image_free (filter_threads[i].expected);
    }
  g_free (filter_threads);
}

static void
test_concurrent_tiles (const TestVariant *variant)
{
  g_autoptr (TestImage) image = image_generate_scene (401, 263, 3);
  g_autoptr (TestJob) serial_job = test_job_new (variant->spec->typical_operation, image);
  g_autoptr (TestJob) parallel_job = test_job_new (variant->spec->typical_operation, image);

  serial_job->job.context.threads.count = 1;
  parallel_job->job.preferences.budget_bytes = 3 << 20;
  run_test_job (variant, serial_job);
  run_test_job (variant, parallel_job);
  g_assert_true (image_equal (parallel_job->output, serial_job->output));
}

#ifdef __SANITIZE_THREAD__
static void
increment_without_lock (int index G_GNUC_UNUSED, int thread_count G_GNUC_UNUSED, void *counter)
{
  ++*(int *) counter;
}

/* Checks that the annotations of GEGL's threads do not hide real races from ThreadSanitizer. */
static void
test_race_detection (void)
{
  int counter = 0;

  if (g_test_subprocess ())
    {
      mr_get_gegl_threads ().distribute (-1, increment_without_lock, &counter);
      return;
    }
  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_stderr ("*data race*increment_without_lock*");
}
#endif

int
main (int argc, char **argv)
{
  /* Use several threads regardless of the number of cores. */
  g_setenv ("GEGL_THREADS", "4", TRUE);
  suite_init (&argc, &argv);
  suite_add_single ("concurrent-operations", test_concurrent_operations);
  suite_add ("concurrent-tiles", EACH_BACKEND, test_concurrent_tiles);
#ifdef __SANITIZE_THREAD__
  g_test_add_func ("/injected-race-is-detected", test_race_detection);
#endif
  return suite_run ();
}
