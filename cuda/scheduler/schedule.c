#include "cuda/scheduler/schedule.h"

#include <math.h>
#include <string.h>

/* The time from launching a graph until the host's wait returns, excluding the kernels. */
#define ROUND_TRIP_SECONDS 7e-6

/* Without dependent launch, a kernel starts this long after the preceding one ends. */
#define KERNEL_GAP_SECONDS 1.3e-6

/* If a wave of the preceding kernel takes longer than this, the blocks that wait for it cost
 * more time than dependent launch saves. */
#define MAX_PREDECESSOR_WAVE_SECONDS 25e-6

/* A longer kernel loses more by dependent launch than it saves, unless it has a prologue. */
#define MAX_DEPENDENT_KERNEL_SECONDS 10e-6

/* Running blocks are never preempted, so a secondary stream uses only a fraction of the GPU and
 * leaves the rest to the critical path. The smaller fraction is chosen if its predicted time is
 * within a factor of TIE_RATIO of the larger one's. */
#define LARGE_SECONDARY_FRACTION 0.7
#define SMALL_SECONDARY_FRACTION 0.4
#define TIE_RATIO 1.02

/* Multiple streams are used only if their predicted time is below this fraction of one stream's.
 * The model cannot resolve smaller differences. */
#define MAX_CONCURRENT_TIME_RATIO 0.99

/* Compares the address ranges of `a` and `b`, which include the gaps between their rows. */
static bool
views_overlap (const MrView *a, const MrView *b)
{
  if (mr_rect_is_empty (a->rect) || mr_rect_is_empty (b->rect))
    return false;
  return a->data < mr_view_get_address (b, b->channels - 1, b->rect.x + b->rect.width,
                                        b->rect.y + b->rect.height - 1)
         && b->data < mr_view_get_address (a, a->channels - 1, a->rect.x + a->rect.width,
                                           a->rect.y + a->rect.height - 1);
}

static bool
accesses_view (const MrKernelArguments *call, const MrView *view)
{
  bool found = false;

  for (int r = 0; r < call->read_count; r++)
    found |= views_overlap (&call->reads[r], view);
  for (int w = 0; w < MR_MAX_WRITES; w++)
    found |= views_overlap (&call->writes[w], view);
  return found;
}

bool
mr_calls_conflict (const MrKernelArguments *earlier, const MrKernelArguments *later)
{
  bool found = false;

  for (int w = 0; w < MR_MAX_WRITES; w++)
    found |=
        accesses_view (later, &earlier->writes[w]) || accesses_view (earlier, &later->writes[w]);
  return found;
}

/* The dependencies between calls, as an adjacency matrix. */
typedef struct
{
  const MrKernelArguments *calls;
  int count;
  bool *conflicts; /* [later * count + earlier] */
} DependencyGraph;

static DependencyGraph
graph_new (const GArray *calls)
{
  const int count = (int) calls->len;
  const DependencyGraph graph = { (const MrKernelArguments *) calls->data, count,
                                  g_new0 (bool, (size_t) count *count) };

  for (int later = 0; later < count; later++)
    for (int earlier = 0; earlier < later; earlier++)
      graph.conflicts[later * count + earlier] =
          mr_calls_conflict (&graph.calls[earlier], &graph.calls[later]);
  return graph;
}

static void
graph_clear (DependencyGraph *graph)
{
  g_free (graph->conflicts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DependencyGraph, graph_clear)

/* Replaces each call's duration in `times` by the length of the longest path from that call to
 * the end of the graph. */
static void
compute_longest_paths (const DependencyGraph *graph, double *times)
{
  for (int i = graph->count - 1; i >= 0; i--)
    {
      double max_path_seconds = 0;

      for (int later = i + 1; later < graph->count; later++)
        if (graph->conflicts[later * graph->count + i])
          max_path_seconds = MAX (max_path_seconds, times[later]);
      times[i] += max_path_seconds;
    }
}

double
mr_compute_schedule_lower_bound (const GArray *calls, const MrKernelCost *costs)
{
  g_auto (DependencyGraph) graph = graph_new (calls);
  g_autofree double *paths = g_new (double, graph.count);
  double work = 0, max_path_seconds = 0;

  for (int i = 0; i < graph.count; i++)
    {
      paths[i] = costs[i].isolated_seconds;
      work += costs[i].work_seconds;
    }
  compute_longest_paths (&graph, paths);
  for (int i = 0; i < graph.count; i++)
    max_path_seconds = MAX (max_path_seconds, paths[i]);
  return MAX (max_path_seconds, work);
}

/* A vector clock: for each stream, the index of the last launch that is known to be complete, or
 * -1. */
typedef struct
{
  int completed[MR_MAX_STREAMS];
} VectorClock;

/* Returns the stream for a launch that depends on `required`; `tails` holds each stream's last
 * launch. The best is a stream whose last launch is already a dependency, because it adds no
 * wait. Next is an unused stream, and then the least recently used one. */
static int
choose_stream (const VectorClock *required, const VectorClock *tails, int stream_count)
{
  int oldest = 0;

  for (int s = 0; s < stream_count; s++)
    {
      if (required->completed[s] == tails->completed[s])
        return s;
      oldest = tails->completed[s] < tails->completed[oldest] ? s : oldest;
    }
  return oldest;
}

static void
merge_clocks (VectorClock *clock, const VectorClock *other)
{
  for (int s = 0; s < MR_MAX_STREAMS; s++)
    clock->completed[s] = MAX (clock->completed[s], other->completed[s]);
}

/* Sets the stream of each launch in `schedule`, and its dependencies without the transitive
 * ones. */
static void
assign_streams (const DependencyGraph *graph, int stream_count, MrSchedule *schedule)
{
  g_autofree VectorClock *clocks = g_new (VectorClock, graph->count);
  VectorClock empty_clock;

  memset (&empty_clock, -1, sizeof empty_clock);
  VectorClock tails = empty_clock;
  for (int i = 0; i < schedule->launch_count; i++)
    {
      MrScheduledLaunch *launch = &schedule->launches[i];
      VectorClock *clock = &clocks[i], implied = empty_clock;

      *clock = empty_clock;
      for (int j = 0; j < i; j++)
        if (graph->conflicts[launch->call_index * graph->count + schedule->launches[j].call_index])
          merge_clocks (clock, &clocks[j]);
      launch->stream = choose_stream (clock, &tails, stream_count);
      if (tails.completed[launch->stream] >= 0)
        merge_clocks (clock, &clocks[tails.completed[launch->stream]]);

      /* Iterate backward, because only a later launch can imply an earlier one. */
      launch->dependency_count = 0;
      for (int j = i - 1; j >= 0; j--)
        if (clock->completed[schedule->launches[j].stream] == j
            && implied.completed[schedule->launches[j].stream] < j)
          {
            launch->dependencies[launch->dependency_count++] = j;
            merge_clocks (&implied, &clocks[j]);
          }
      clock->completed[launch->stream] = tails.completed[launch->stream] = i;
      schedule->stream_count = MAX (schedule->stream_count, launch->stream + 1);
    }
}

/* Blocks that wait for a kernel on another stream would only occupy resources that it could use. */
bool
mr_should_use_dependent_launch (const MrScheduledLaunch *launch,
                                const MrScheduledLaunch *predecessor)
{
  return predecessor->stream == launch->stream
         && predecessor->cost.wave_seconds < MAX_PREDECESSOR_WAVE_SECONDS
         && (launch->has_prologue || launch->cost.isolated_seconds < MAX_DEPENDENT_KERNEL_SECONDS);
}

/* Returns true if `launch` has not ended in the simulation, and all of its dependencies have. */
static bool
is_ready (const MrSchedule *schedule, const MrScheduledLaunch *launch)
{
  for (int w = 0; w < launch->dependency_count; w++)
    if (schedule->launches[launch->dependencies[w]].end < 0)
      return false;
  return launch->end < 0;
}

static double
get_launch_seconds (const MrGpuProperties *gpu, const MrScheduledLaunch *launch)
{
  return launch->cost.isolated_seconds + (gpu->uses_dependent_launch ? 0 : KERNEL_GAP_SECONDS);
}

/* Simulates `schedule` and sets its predicted times. Concurrent launches run at their isolated
 * speed until their total demand exceeds the GPU's capacity, and then slow down in proportion. */
static void
simulate_schedule (const MrGpuProperties *gpu, MrSchedule *schedule)
{
  g_autofree double *remaining_seconds = g_new (double, schedule->launch_count);
  double now = 0;

  for (int i = 0; i < schedule->launch_count; i++)
    {
      remaining_seconds[i] = get_launch_seconds (gpu, &schedule->launches[i]);
      schedule->launches[i].start = schedule->launches[i].end = -1;
    }
  for (int finished_count = 0; finished_count < schedule->launch_count; finished_count++)
    {
      int running[MR_MAX_STREAMS], running_count = 0, next = -1;
      double demand = 0;

      for (int i = 0; i < schedule->launch_count; i++)
        {
          MrScheduledLaunch *launch = &schedule->launches[i];

          if (!is_ready (schedule, launch))
            continue;
          launch->start = launch->start < 0 ? now : launch->start;
          demand += launch->cost.work_seconds / launch->cost.isolated_seconds;
          next = next < 0 || remaining_seconds[i] < remaining_seconds[next] ? i : next;
          running[running_count++] = i;
        }
      g_assert (next >= 0);
      const double progress = remaining_seconds[next];
      for (int r = 0; r < running_count; r++)
        remaining_seconds[running[r]] -= progress;
      now += progress * MAX (demand, 1);
      schedule->launches[next].end = now;
    }
  schedule->seconds = ROUND_TRIP_SECONDS + now;
}

/* Sets the grid size, cost and has_prologue of `launch`. */
static void
configure_launch (const MrKernelArguments *calls, const MrGpuProperties *gpu,
                  const MrTuning *tuning, double gpu_fraction, MrScheduledLaunch *launch)
{
  const MrKernelArguments *call = &calls[launch->call_index];

  launch->grid_size =
      mr_compute_grid_size (gpu, call, tuning->block_height_eighths / 8.0, gpu_fraction);
  launch->cost = mr_predict_kernel_cost (gpu, call, launch->grid_size);
  launch->has_prologue = mr_kernels[call->kernel_index]->has_prologue;
}

/* Returns a schedule with one stream, in the plan's order, which has the best cache locality. */
static MrSchedule *
build_serial_schedule (const GArray *calls, const MrGpuProperties *gpu, const MrTuning *tuning)
{
  MrSchedule *schedule = g_malloc0 (sizeof (MrSchedule) + calls->len * sizeof (MrScheduledLaunch));
  double now = 0;

  schedule->stream_count = 1;
  schedule->launch_count = (int) calls->len;
  for (int i = 0; i < schedule->launch_count; i++)
    {
      MrScheduledLaunch *launch = &schedule->launches[i];

      *launch = (MrScheduledLaunch){
        .call_index = i, .dependency_count = i > 0, .dependencies = { i - 1 }, .start = now
      };
      configure_launch ((const MrKernelArguments *) calls->data, gpu, tuning, 1, launch);
      now = launch->end = now + get_launch_seconds (gpu, launch);
    }
  schedule->seconds = ROUND_TRIP_SECONDS + now;
  return schedule;
}

/* Returns a schedule with multiple streams. Calls are sorted by decreasing length of their
 * longest path to the end, which is also a topological order. */
static MrSchedule *
build_concurrent_schedule (const DependencyGraph *graph, const MrSchedule *serial,
                           double secondary_fraction, const MrGpuProperties *gpu,
                           const MrTuning *tuning)
{
  MrSchedule *schedule =
      g_memdup2 (serial, sizeof (MrSchedule) + graph->count * sizeof (MrScheduledLaunch));
  g_autofree double *ranks = g_new (double, graph->count);

  for (int i = 0; i < graph->count; i++)
    ranks[i] = serial->launches[i].cost.latency_seconds;
  compute_longest_paths (graph, ranks);
  for (int i = 1; i < graph->count; i++)
    for (MrScheduledLaunch *launch = &schedule->launches[i];
         launch > schedule->launches && ranks[launch->call_index] > ranks[launch[-1].call_index];
         launch--)
      {
        const MrScheduledLaunch moved = *launch;
        *launch = launch[-1];
        launch[-1] = moved;
      }
  assign_streams (graph, tuning->max_stream_count, schedule);
  for (int i = 0; i < graph->count; i++)
    if (schedule->launches[i].stream > 0)
      configure_launch (graph->calls, gpu, tuning, secondary_fraction, &schedule->launches[i]);
  simulate_schedule (gpu, schedule);
  return schedule;
}

MrSchedule *
mr_schedule_new (const GArray *calls, const MrGpuProperties *gpu, const MrTuning *tuning)
{
  g_autofree MrSchedule *serial = build_serial_schedule (calls, gpu, tuning);

  if (tuning->max_stream_count == 1 || calls->len > MR_MAX_SCHEDULED_CALLS)
    return g_steal_pointer (&serial);

  g_auto (DependencyGraph) graph = graph_new (calls);
  g_autofree MrSchedule *large_grids =
      build_concurrent_schedule (&graph, serial, LARGE_SECONDARY_FRACTION, gpu, tuning);
  if (large_grids->seconds >= MAX_CONCURRENT_TIME_RATIO * serial->seconds)
    return g_steal_pointer (&serial);

  g_autofree MrSchedule *small_grids =
      build_concurrent_schedule (&graph, serial, SMALL_SECONDARY_FRACTION, gpu, tuning);
  return small_grids->seconds < MIN (TIE_RATIO * large_grids->seconds, serial->seconds)
             ? g_steal_pointer (&small_grids)
             : g_steal_pointer (&large_grids);
}
