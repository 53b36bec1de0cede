#include "cpu/cost-model.h"

#include <math.h>

/* The nominal throughput of one thread: kernel operations, and copies to or from the image. */
#define OPERATIONS_PER_SECOND 25e9
#define COPY_BYTES_PER_SECOND 3e9

/* A thread processes at least one tile. */
#define MIN_PIXELS_PER_THREAD (128 * 128)

/* The times of shorter runs are too noisy for calibration. */
#define MIN_CALIBRATION_SECONDS 2e-3

static struct
{
  GMutex mutex;
  double cpu_time_scale; /* the ratio of measured to nominal time */
} calibration = { .cpu_time_scale = 1 };

static double
estimate_nominal_seconds (const MrPlan *plan, MrRect region, int thread_count)
{
  g_autofree MrRect *required_rects = mr_plan_trace (plan, region);
  double seconds = 0, max_pixel_count = 0;

  for (int p = 0; p < (int) plan->passes->len; p++)
    {
      const MrPass *pass = mr_plan_get_pass (plan, p);
      const int plane = pass->writes[pass->write_count - 1];
      const MrRect rect = mr_rect_to_level (required_rects[plane],
                                            mr_plan_get_plane (plan, plane)->level, pass->level);

      seconds += (double) rect.width * rect.height * mr_pass_count_operations (pass)
                 / OPERATIONS_PER_SECOND;
    }
  for (int i = 0; i < (int) plan->planes->len; i++)
    {
      const MrPlane *plane = mr_plan_get_plane (plan, i);
      const double pixel_count = (double) required_rects[i].width * required_rects[i].height;

      if (mr_plane_is_external (plane))
        seconds += pixel_count * plane->pixel_bytes * plane->channels / COPY_BYTES_PER_SECOND;
      max_pixel_count = MAX (max_pixel_count, pixel_count);
    }
  /* The speedup is sublinear because threads share caches, memory bandwidth and often cores. */
  return seconds / pow (CLAMP (max_pixel_count / MIN_PIXELS_PER_THREAD, 1, thread_count), 0.85);
}

double
mr_cpu_estimate_seconds (const MrPlan *plan, MrRect region, int thread_count)
{
  const double nominal_seconds = estimate_nominal_seconds (plan, region, thread_count);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&calibration.mutex);

  return nominal_seconds * calibration.cpu_time_scale;
}

void
mr_cpu_calibrate_cost_model (const MrPlan *plan, MrRect region, int thread_count,
                             double measured_seconds)
{
  const double nominal_seconds = estimate_nominal_seconds (plan, region, thread_count);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&calibration.mutex);

  /* The new scale is the geometric mean of the previous scale and this run's. */
  if (nominal_seconds > MIN_CALIBRATION_SECONDS)
    calibration.cpu_time_scale =
        sqrt (calibration.cpu_time_scale * measured_seconds / nominal_seconds);
}
