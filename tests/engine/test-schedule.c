/* Tests the scheduler on seeded random plans, the CUDA grid sizes, the tuning cache and
 * `multires explain`. It needs no GPU. */
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "cuda/scheduler/strips.h"
#include "cuda/scheduler/tiling.h"
#include "engine/tuning.h"
#include "tests/support/user-directories.h"

#define ITERATION_COUNT 200
#define MAX_PASSES 24
#define MAX_HALO_ROWS 4096

#define CUDA_MAX_GRID_ROWS 65535
#define CUDA_MAX_BLOCK_THREADS 1024

/* Returns a plan in which each pass reads random earlier planes, and the last pass also reads
 * every plane that no other pass reads. */
static MrPlan *
generate_random_plan (int width, int height)
{
  MrPlan *plan =
      mr_plan_new (&(MrImage){ width, height, .format = { .type = MR_U16, .colors = 3 } });
  const int pass_count = g_test_rand_int_range (1, MAX_PASSES);
  bool is_read[2 + MAX_PASSES] = { false };

  for (int p = 0; p < pass_count; p++)
    {
      const bool is_last = p + 1 == pass_count;
      const int level = is_last ? 0 : g_test_rand_int_range (0, 6),
                plane_count = (int) plan->planes->len;
      MrPass *pass =
          mr_plan_add_pass (plan, mr_kernels[g_test_rand_int_range (0, MR_KERNEL_COUNT)], level);

      for (int r = g_test_rand_int_range (0, 3); r < 3; r++)
        is_read[mr_pass_add_read (pass, g_test_rand_int_range (MR_INPUT, plane_count),
                                  g_test_rand_int_range (0, 4))
                    ->plane] = true;
      for (int plane = MR_INPUT; is_last && plane < plane_count && pass->read_count < MR_MAX_READS;
           plane++)
        if (!is_read[plane])
          mr_pass_add_read (pass, plane, 0);
      mr_pass_add_write (
          pass,
          is_last ? MR_SINK : mr_plan_add_plane (plan, level, 4, g_test_rand_int_range (1, 5)));
    }
  return plan;
}

/* Element [a][b] is true if the call of pass a ends before the call of pass b starts. */
typedef bool HappensBefore[MAX_PASSES][MAX_PASSES];

static void
compute_happens_before (const GArray *calls, const MrSchedule *schedule,
                        HappensBefore happens_before)
{
  int last_on_stream[MR_MAX_STREAMS];

  memset (last_on_stream, -1, sizeof last_on_stream);
  memset (happens_before, 0, sizeof (HappensBefore));
  for (const MrScheduledLaunch *launch = schedule->launches;
       launch < schedule->launches + schedule->launch_count; launch++)
    {
      const int pass = g_array_index (calls, MrKernelArguments, launch->call_index).pass;

      for (int w = 0; w < launch->dependency_count; w++)
        {
          const MrScheduledLaunch *predecessor = &schedule->launches[launch->dependencies[w]];
          const int earlier =
              g_array_index (calls, MrKernelArguments, predecessor->call_index).pass;

          g_assert_true (predecessor < launch && predecessor->end <= launch->start);
          for (int p = 0; p < MAX_PASSES; p++)
            happens_before[p][pass] |= p == earlier || happens_before[p][earlier];
        }
      g_assert_true (last_on_stream[launch->stream] < 0
                     || happens_before[last_on_stream[launch->stream]][pass]);
      last_on_stream[launch->stream] = pass;
    }
}

/* The address range of one plane, and the passes that access it. */
typedef struct
{
  const char *first, *end;
  int writer; /* -1 for a source */
  bool is_accessed_by[MAX_PASSES];
} PlaneUsage;

static void
record_access (PlaneUsage *usage, const MrView *view, int pass)
{
  const char *end = view->data + view->row_stride * (view->rect.height - 1)
                    + view->channel_stride * (view->channels - 1)
                    + (int64_t) view->rect.width * view->pixel_bytes;

  usage->first = usage->first ? MIN (usage->first, view->data) : view->data;
  usage->end = MAX (usage->end, end);
  usage->is_accessed_by[pass] = true;
}

/* Returns true if every access to plane `a` ends before plane `b` is written. */
static bool
is_dead_before_write (const PlaneUsage *a, const PlaneUsage *b, HappensBefore happens_before)
{
  for (int p = 0; p < MAX_PASSES; p++)
    if (a->is_accessed_by[p] && (b->writer < 0 || !happens_before[p][b->writer]))
      return false;
  return true;
}

/* Asserts that every plane is written before it is read, and that planes that share memory have
 * disjoint lifetimes. Returns true if any planes share memory. */
static bool
assert_no_data_races (const MrPlan *plan, const GArray *calls, const MrSchedule *schedule)
{
  PlaneUsage usages[2 + MAX_PASSES] = { [MR_INPUT] = { .writer = -1 } };
  bool has_aliasing = false;
  HappensBefore happens_before;

  compute_happens_before (calls, schedule, happens_before);
  for (guint c = 0; c < calls->len; c++)
    {
      const MrKernelArguments *call = &g_array_index (calls, MrKernelArguments, c);
      const MrPass *pass = mr_plan_get_pass (plan, call->pass);

      usages[pass->writes[0]].writer = call->pass;
      record_access (&usages[pass->writes[0]], &call->writes[0], call->pass);
      for (int r = 0; r < pass->read_count; r++)
        {
          PlaneUsage *usage = &usages[pass->reads[r].plane];

          g_assert_true (usage->writer < 0 || happens_before[usage->writer][call->pass]);
          record_access (usage, &call->reads[r], call->pass);
        }
    }
  for (const PlaneUsage *a = usages; a < usages + plan->planes->len; a++)
    for (const PlaneUsage *b = usages; b < a; b++)
      if (a->first < b->end && b->first < a->end)
        {
          has_aliasing = true;
          g_assert_true (is_dead_before_write (a, b, happens_before)
                         || is_dead_before_write (b, a, happens_before));
        }
  return has_aliasing;
}

static void
test_random_plans (void)
{
  const MrTilingLimits untiled_limits = {
    .budget_bytes = G_MAXSIZE, .worker_count = 1, .tile_width = 4096, .tile_height = 4096
  };
  const MrGpuProperties gpu = mr_gpu_properties_get_default ();
  int concurrent_count = 0, aliased_count = 0;

  for (int iteration = 0; iteration < ITERATION_COUNT; iteration++)
    {
      g_autoptr (MrPlan) plan =
          generate_random_plan (g_test_rand_int_range (1, 1500), g_test_rand_int_range (1, 1500));
      const MrRect bounds = mr_plan_get_bounds (plan, 0);
      g_autoptr (MrTiling) tiling = iteration % 2
                                        ? mr_tiling_new_unaliased (plan, bounds)
                                        : mr_tiling_new (plan, bounds, &untiled_limits, NULL);
      g_autoptr (MrCommandList) commands = mr_tiling_create_command_list (
          tiling, mr_tiling_get_stage (tiling, 0), 0, 0, GSIZE_TO_POINTER (4096));
      MrTuning tuning = MR_DEFAULT_TUNING;

      tuning.max_stream_count = 1;
      g_autofree MrSchedule *serial = mr_schedule_new (commands->calls, &gpu, &tuning);
      tuning.max_stream_count = g_test_rand_int_range (2, MR_MAX_STREAMS + 1);
      g_autofree MrSchedule *schedule = mr_schedule_new (commands->calls, &gpu, &tuning);

      g_assert_cmpint (schedule->launch_count, ==, commands->calls->len);
      g_assert_cmpint (schedule->stream_count, <=, tuning.max_stream_count);
      g_assert_cmpfloat (schedule->seconds, <=, serial->seconds);
      aliased_count +=
          assert_no_data_races (plan, commands->calls, schedule) && schedule->stream_count > 1;
      concurrent_count += schedule->stream_count > 1;
    }
  g_assert_cmpint (concurrent_count, >, ITERATION_COUNT / 4);
  g_assert_cmpint (aliased_count, >, 0);
}

/* Strips must write each row exactly once, and only after the rows that it depends on. */
static void
test_strips (void)
{
  for (int iteration = 0; iteration < ITERATION_COUNT / 4; iteration++)
    {
      g_autoptr (MrPlan) plan = generate_random_plan (6000, g_test_rand_int_range (3000, 9000));
      const MrRect region =
          mr_rect_grow (mr_plan_get_bounds (plan, 0), -g_test_rand_int_range (0, 300));
      g_autoptr (MrCommandList) commands = mr_command_list_new_for_prediction (plan, region);
      g_autoptr (GPtrArray) strips =
          mr_command_list_split_strips (plan, commands, g_test_rand_int_range (1, 9));
      MrRect computed_rects[2 + MAX_PASSES] = { 0 };

      for (guint s = 0; s < strips->len; s++)
        {
          const MrCommandList *strip = strips->pdata[s];

          if (strip->input_transfers->len > 0)
            computed_rects[MR_INPUT] = mr_rect_union (
                computed_rects[MR_INPUT], mr_get_transfer (strip->input_transfers, 0)->view.rect);
          for (guint c = 0; c < strip->calls->len; c++)
            {
              const MrKernelArguments *call = &g_array_index (strip->calls, MrKernelArguments, c);
              const MrPass *pass = mr_plan_get_pass (plan, call->pass);
              MrRect required_rects[2 + MAX_PASSES] = { 0 },
                                        *output_rect = &computed_rects[pass->writes[0]];

              mr_plan_trace_pass (plan, pass, (MrRect[MR_MAX_WRITES]){ call->writes[0].rect },
                                  required_rects);
              for (guint p = 0; p < plan->planes->len; p++)
                g_assert_cmpint (mr_rect_union (computed_rects[p], required_rects[p]).height, ==,
                                 computed_rects[p].height);
              g_assert_true (mr_rect_is_empty (*output_rect)
                             || call->writes[0].rect.y == output_rect->y + output_rect->height);
              *output_rect = mr_rect_union (*output_rect, call->writes[0].rect);
            }
        }
      g_assert_cmpmem (&computed_rects[MR_SINK], sizeof region, &region, sizeof region);
    }
}

static MrGpuProperties
generate_random_gpu (void)
{
  MrGpuProperties gpu = mr_gpu_properties_get_default ();

  gpu.multiprocessor_count = g_test_rand_int_range (1, 257);
  for (int kernel = 0; kernel < MR_KERNEL_COUNT; kernel++)
    gpu.resident_block_counts[kernel] = g_test_rand_int_range (1, 33);
  return gpu;
}

/* Returns a value from 1 to `max_size` with a log-uniform distribution. */
static int
generate_random_size (int max_size)
{
  return (int) lround (pow (max_size, g_test_rand_double ()));
}

/* Asserts that the grid for `call` is valid and covers its rectangle. The blocks' coordinates are
 * derived as in kernel/cuda/launch.cuh and kernel/cuda/pixels.cuh. */
static void
assert_grid_covers_rect (const MrGpuProperties *gpu, const MrKernelArguments *call)
{
  const MrLaunchConfig config = mr_kernels[call->kernel_index]->launch;
  const double height_fraction = g_test_rand_int_range (1, 9) / 8.0;
  const double gpu_fraction = g_test_rand_bit () ? 1 : g_test_rand_double ();
  const MrGridSize grid = mr_compute_grid_size (gpu, call, height_fraction, gpu_fraction);

  g_assert_cmpint (config.thread_count, <=, CUDA_MAX_BLOCK_THREADS);
  g_assert_cmpint (grid.column_count, >=, 1);
  g_assert_cmpint (grid.row_count, >=, 1);
  g_assert_cmpint (grid.row_count, <=, CUDA_MAX_GRID_ROWS);

  /* The last column of blocks contains the last column of pixels. */
  const int left = call->rect.x & -config.alignment;
  const int right = call->rect.x + call->rect.width + config.overhang;
  g_assert_cmpint (left + grid.column_count * config.block_width, >=, right);
  g_assert_cmpint (left + (grid.column_count - 1) * config.block_width, <, right);

  /* A block divides the rows by gridDim.y, so they are always covered. Too few rows of blocks
   * would overflow a kernel's shared memory, and too many would leave the last one empty. */
  const int row_count = call->rect.height + config.overhang;
  const int rows_per_block = mr_ceil_div (row_count, grid.row_count);
  g_assert_cmpint (rows_per_block, <=, config.max_block_height);
  g_assert_cmpint ((grid.row_count - 1) * rows_per_block, <, row_count);
}

static void
test_grid_sizes (void)
{
  for (int iteration = 0; iteration < 10 * ITERATION_COUNT; iteration++)
    {
      const MrGpuProperties gpu = generate_random_gpu ();

      for (int kernel = 0; kernel < MR_KERNEL_COUNT; kernel++)
        {
          /* The reduce kernel writes a coarser level than it reads, so its tiles are half as tall.
           */
          const int max_height =
              MR_GPU_MAX_TILE_HEIGHT / (kernel == MR_KERNEL_INDEX_reduce ? 2 : 1) + MAX_HALO_ROWS;
          /* Only the largest heights approach the limit on gridDim.y, so every fifth is the
           * maximum. */
          const int height = iteration % 5 ? generate_random_size (max_height) : max_height;
          const int width = generate_random_size (MR_GPU_MAX_TILE_WIDTH);
          const MrKernelArguments call = {
            .kernel_index = kernel,
            .rect = { g_test_rand_int_range (0, 4096), g_test_rand_int_range (0, 4096), width,
                      height },
          };

          assert_grid_covers_rect (&gpu, &call);
        }
    }
}

static void
assert_tuning (const char *filter, const MrDeviceInfo *gpu, MrTuning expected)
{
  const MrTuning loaded = mr_tuning_load (filter, gpu);

  g_assert_cmpmem (&loaded, sizeof loaded, &expected, sizeof expected);
}

static void
test_tuning_cache (void)
{
  const MrTuning tuned = { 2, 3, 3, 1024, 512 };
  MrDeviceInfo gpu = { .name = "Test GPU", .driver_version = 13000 };
  MrTuning cpu_only = MR_DEFAULT_TUNING;
  g_autofree char *path = mr_tuning_get_path ();
  g_autofree char *text = NULL;

  cpu_only.tile_width = tuned.tile_width;
  cpu_only.tile_height = tuned.tile_height;
  g_assert_true (mr_tuning_save ("one", &gpu, &tuned, NULL));
  assert_tuning ("one", &gpu, tuned);
  assert_tuning ("other", &gpu, MR_DEFAULT_TUNING);
  gpu.driver_version++;
  assert_tuning ("one", &gpu, cpu_only);
  gpu.driver_version--;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_autoptr (GString) corrupted = g_string_new (text);
  g_string_replace (corrupted, "=", "=99", 0);
  g_assert_true (g_file_set_contents (path, corrupted->str, -1, NULL));
  assert_tuning ("one", &gpu, MR_DEFAULT_TUNING);
  g_assert_true (g_file_set_contents (path, "\xff[\x01=", -1, NULL));
  assert_tuning ("one", &gpu, MR_DEFAULT_TUNING);
}

/* Runs `multires` with `arguments` and asserts that its exit status matches `expects_success`.
 * Returns its stdout on success and its stderr on failure. */
static char *
run_tool (const char *arguments, gboolean expects_success)
{
  g_autofree char *tool = g_shell_quote (g_getenv ("MULTIRES_TOOL"));
  g_autofree char *command = g_strjoin (" ", tool, arguments, NULL);
  g_autofree char *output = NULL, *errors = NULL;
  int status = 0;

  g_assert_true (g_spawn_command_line_sync (command, &output, &errors, &status, NULL));
  g_assert_cmpint (g_spawn_check_wait_status (status, NULL), ==, expects_success);
  return expects_success ? g_steal_pointer (&output) : g_steal_pointer (&errors);
}

static void
test_explain_command (void)
{
  g_autofree char *directory = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (directory, "timeline.json", NULL);
  g_autofree char *quoted = g_shell_quote (path);
  g_autofree char *arguments = g_strconcat ("explain bilateral-denoise --size 640x480 --card "
                                            "multiprocessors=84,bandwidth=700 --timeline ",
                                            quoted, NULL);
  g_autofree char *table = run_tool (arguments, TRUE), *devices = run_tool ("devices", TRUE);
  g_autofree char *filter_error = run_tool ("explain nothing", FALSE),
                  *gpu_error = run_tool ("explain local-laplacian --card clock=fast", FALSE);
  g_autofree char *timeline = NULL;

  g_assert_true (g_regex_match_simple ("shrink +0 +[1-7] ", table, 0, 0));
  g_assert_true (g_regex_match_simple ("^cpu .*(because|uses cuda)", devices, G_REGEX_DOTALL, 0));
  g_assert_nonnull (strstr (filter_error, "multires:nothing"));
  g_assert_nonnull (strstr (gpu_error, "clock=fast"));
  g_assert_true (g_file_get_contents (path, &timeline, NULL, NULL));
  g_assert_true (g_regex_match_simple ("^\\[(\\s*\\{.*\\},)+\\s*\\{.*subtract_noise.*\\}\\s*\\]$",
                                       timeline, 0, 0));
  g_assert_true (g_remove (path) == 0 && g_rmdir (directory) == 0);
}

int
main (int argc, char **argv)
{
  /* This affects only the multires command, in which libraries behind GEGL's stock modules leak. */
  g_setenv ("LSAN_OPTIONS", "detect_leaks=0", TRUE);
  create_user_directories ();
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/random-schedules-have-no-data-races", test_random_plans);
  g_test_add_func ("/strips-write-each-row-once-after-its-inputs", test_strips);
  g_test_add_func ("/grids-cover-the-rectangle-within-cuda-limits", test_grid_sizes);
  g_test_add_func ("/corrupt-or-mismatched-tuning-is-ignored", test_tuning_cache);
  g_test_add_func ("/explain-command-prints-schedule", test_explain_command);

  const int status = g_test_run ();
  remove_user_directories ();
  return status;
}
