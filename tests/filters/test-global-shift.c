/* Tests the accuracy of the stack denoiser's estimate of the global shift between two frames. */
#include "filters/stack-denoise/analysis.h"
#include "tests/support/sequence.h"
#include "tests/support/suite.h"

#define FRAME_SIZE 128
#define TWO_FRAME_OPERATION "multires:stack-denoise frames=2 "

static void
assert_global_shift (const TestImage *sequence, const char *operation_string, double speed)
{
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, sequence, NULL);
  const MrReport report = mr_run_job (&test_job->job);
  const MrStackAnalysis *analysis = MR_GET_ESTIMATES (MrStackAnalysis, &report.estimates);

  g_assert_cmpfloat_with_epsilon (analysis->frames[1].difference.global_shift.x, -0.8 * speed,
                                  0.08);
  g_assert_cmpfloat_with_epsilon (analysis->frames[1].difference.global_shift.y, 0.6 * speed, 0.08);
}

static void
test_shift_accuracy (void)
{
  static const double speeds[] = { 0, 0.2, -0.65, 1, 3.3, -5 };

  for (size_t i = 0; i < G_N_ELEMENTS (speeds); i++)
    {
      g_autoptr (TestImage) sequence = sequence_new_noisy_scene (256, 2, speeds[i]);

      assert_global_shift (sequence, TWO_FRAME_OPERATION "sigma=0", speeds[i]);
    }
}

/* One frame has a very bright pixel, as a cosmic ray causes. It is tested at every distance from
 * the center of a block. */
static void
test_outlier_pixel (void)
{
  for (int i = 0; i < 2 * MR_PIXEL_BLOCK_SIZE; i++)
    {
      g_autoptr (TestImage) sequence = sequence_new_noisy_scene (FRAME_SIZE, 2, 0);

      image_set_gray (sequence, MR_PIXEL_BLOCK_SIZE + i / 2, FRAME_SIZE + 48, i % 2 ? 1e3f : 1e11f);
      assert_global_shift (sequence, TWO_FRAME_OPERATION "sigma=10", 0);
    }
}

int
main (int argc, char **argv)
{
  suite_init (&argc, &argv);
  g_test_add_func ("/global-shift-is-accurate", test_shift_accuracy);
  g_test_add_func ("/global-shift-ignores-outlier-pixel", test_outlier_pixel);
  return suite_run ();
}
