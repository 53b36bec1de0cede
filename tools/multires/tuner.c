#include "tools/multires/tuner.h"

#include <math.h>
#include <stdlib.h>

#define KERNEL_CANDIDATES_TO_TIME 4
#define STRIP_CANDIDATES_TO_TIME 3
#define REPEAT_COUNT 5

/* A candidate must be faster than the default by this factor, which exceeds the measurement
 * noise. */
#define MIN_SPEEDUP 1.02

typedef struct
{
  MrTuning tuning;
  double predicted, measured;
} Candidate;

static int
compare_predictions (const void *a, const void *b)
{
  const double first = ((const Candidate *) a)->predicted,
               second = ((const Candidate *) b)->predicted;

  return (first > second) - (first < second);
}

/* Moves the best `candidates` by predicted time to the front and returns their number, at most
 * `max_count`. The first candidate is the default and stays first. Candidates with equal
 * predictions would run identically, so only one of them is selected. */
static int
select_candidates (Candidate *candidates, int count, int max_count)
{
  int selected_count = 1;

  qsort (candidates + 1, count - 1, sizeof *candidates, compare_predictions);
  for (int i = 1; i < count && selected_count < max_count; i++)
    if (candidates[i].predicted != candidates[0].predicted
        && candidates[i].predicted != candidates[selected_count - 1].predicted)
      candidates[selected_count++] = candidates[i];
  return selected_count;
}

/* Sets `tuning` to the fastest measured candidate, or to the default if none is faster by
 * MIN_SPEEDUP. */
static void
choose_fastest (const Candidate *candidates, int count, MrTuning *tuning, MrTuningResult *result)
{
  const Candidate *best = candidates;

  for (int i = 1; i < count; i++)
    if (candidates[i].measured * MIN_SPEEDUP < candidates[0].measured
        && candidates[i].measured < best->measured)
      best = &candidates[i];
  *tuning = best->tuning;
  *result = (MrTuningResult){ count, candidates[0].measured / best->measured };
}

/* One tuning serves all image sizes, so candidates are compared by their geometric mean time
 * over these sizes. */
static const int image_sizes[][2] = { { 512, 512 }, { 1920, 1080 }, { 6000, 4000 } };
#define SIZE_COUNT ((int) G_N_ELEMENTS (image_sizes))

static const int block_heights[] = { 8, 6, 4, 3, 2, 1 };
#define STREAM_CHOICE_COUNT 4 /* MR_MAX_STREAMS, halved repeatedly */
#define KERNEL_CANDIDATE_COUNT (STREAM_CHOICE_COUNT * (int) G_N_ELEMENTS (block_heights))

gboolean
mr_tune_kernels (const char *filter, const MrGpuProperties *gpu, bool exhaustive, MrTuning *tuning,
                 MrTuningResult *result, GError **error)
{
  g_autoptr (GPtrArray) workloads =
      g_ptr_array_new_with_free_func ((GDestroyNotify) mr_workload_free);
  Candidate candidates[KERNEL_CANDIDATE_COUNT];

  for (int s = 0; s < SIZE_COUNT; s++)
    {
      MrWorkload *workload = mr_workload_new (filter, image_sizes[s][0], image_sizes[s][1], error);

      if (!workload)
        return FALSE;
      g_ptr_array_add (workloads, workload);
    }
  for (int i = 0; i < KERNEL_CANDIDATE_COUNT; i++)
    {
      candidates[i] = (Candidate){ *tuning, 1, 1 };
      candidates[i].tuning.max_stream_count = MR_MAX_STREAMS >> i % STREAM_CHOICE_COUNT;
      candidates[i].tuning.block_height_eighths = block_heights[i / STREAM_CHOICE_COUNT];
      for (int s = 0; s < SIZE_COUNT; s++)
        {
          g_autofree MrSchedule *schedule =
              mr_schedule_new (((MrWorkload *) workloads->pdata[s])->command_list->calls, gpu,
                               &candidates[i].tuning);
          candidates[i].predicted *= schedule->seconds;
        }
    }

  const int count = exhaustive ? KERNEL_CANDIDATE_COUNT
                               : select_candidates (candidates, KERNEL_CANDIDATE_COUNT,
                                                    KERNEL_CANDIDATES_TO_TIME);
  for (int s = 0; s < SIZE_COUNT; s++)
    {
      MrTimingConfig timing_configs[KERNEL_CANDIDATE_COUNT];

      for (int i = 0; i < count; i++)
        timing_configs[i] = (MrTimingConfig){ MR_LAUNCH_SCHEDULED, candidates[i].tuning, 0 };
      if (!mr_workload_run_on_gpu (workloads->pdata[s], tuning,
                                   &(MrGpuTiming){ 5 * REPEAT_COUNT, count, timing_configs, NULL },
                                   error))
        return FALSE;
      for (int i = 0; i < count; i++)
        candidates[i].measured *= pow (timing_configs[i].seconds, 1.0 / SIZE_COUNT);
    }
  choose_fastest (candidates, count, tuning, result);
  return TRUE;
}

/* Sets each candidate's `measured` to its minimum run time in microseconds. The candidates are
 * interleaved, because the load from other processes varies. */
static gboolean
time_whole_runs (const MrWorkload *workload, bool on_gpu, Candidate *candidates, int count,
                 GError **error)
{
  for (int run = 0; run < REPEAT_COUNT * count; run++)
    {
      Candidate *candidate = &candidates[run % count];
      const gint64 start = g_get_monotonic_time ();

      if (!(on_gpu ? mr_workload_run_on_gpu (workload, &candidate->tuning, NULL, error)
                   : mr_workload_run_on_cpu (workload, &candidate->tuning, error)))
        return FALSE;
      candidate->measured = fmin (run < count ? INFINITY : candidate->measured,
                                  (double) (g_get_monotonic_time () - start));
    }
  return TRUE;
}

gboolean
mr_tune_strips (const char *filter, const MrGpuProperties *gpu, MrTuning *tuning,
                MrTuningResult *result, GError **error)
{
  const int strip_counts[] = { tuning->max_strip_count, 1, 2, 4, 8, 12 };
  g_autoptr (MrWorkload) workload = mr_workload_new (filter, 6000, 4000, error);
  Candidate candidates[G_N_ELEMENTS (strip_counts)];

  if (!workload)
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS (strip_counts); i++)
    {
      candidates[i].tuning = *tuning;
      candidates[i].tuning.max_strip_count = strip_counts[i];
      candidates[i].predicted =
          mr_predict_gpu_time (workload->plan, workload->command_list, gpu, &candidates[i].tuning);
    }

  const int count =
      select_candidates (candidates, G_N_ELEMENTS (strip_counts), STRIP_CANDIDATES_TO_TIME);
  if (!time_whole_runs (workload, true, candidates, count, error))
    return FALSE;
  choose_fastest (candidates, count, tuning, result);
  return TRUE;
}

/* The tiling's cost model chooses among smaller tiles, but it ignores caches and prefetchers.
 * This therefore times a wider and a larger maximum tile size. */
gboolean
mr_tune_tiles (const char *filter, MrTuning *tuning, MrTuningResult *result, GError **error)
{
  g_autoptr (MrWorkload) workload = mr_workload_new (filter, 4000, 2000, error);
  Candidate candidates[] = { { .tuning = *tuning }, { .tuning = *tuning }, { .tuning = *tuning } };

  candidates[1].tuning.tile_width *= 4;
  candidates[2].tuning.tile_width *= 2;
  candidates[2].tuning.tile_height *= 2;
  if (!workload || !time_whole_runs (workload, false, candidates, G_N_ELEMENTS (candidates), error))
    return FALSE;
  choose_fastest (candidates, G_N_ELEMENTS (candidates), tuning, result);
  return TRUE;
}
