/* Compares the stack denoiser with the wavelet denoiser applied to each frame. The quality scores
 * are gains in PSNR. */
#include <math.h>

#include "bench/bench.h"
#include "tests/support/noise.h"
#include "tests/support/sequence.h"

#define FRAME_SIZE 192
#define FRAME_COUNT 16

/* The source images, and the index of the one that a sequence starts from. */
typedef struct
{
  const GPtrArray *scenes;
  int index;
} SceneSelection;

static TestImage *
crop_scene (SceneSelection selection, int offset)
{
  return sequence_new_translating (
      selection.scenes->pdata[(selection.index + offset) % selection.scenes->len], FRAME_SIZE, 1,
      0);
}

static TestImage *
generate_translation (SceneSelection selection, double speed)
{
  return sequence_new_translating (selection.scenes->pdata[selection.index], FRAME_SIZE,
                                   FRAME_COUNT, speed);
}

/* Returns a cross-fade to the next scene if next_scene_weight is positive, and to black
 * otherwise. */
static TestImage *
generate_dissolve (SceneSelection selection, double next_scene_weight)
{
  g_autoptr (TestImage) first_image = crop_scene (selection, 0);
  g_autoptr (TestImage) last_image = next_scene_weight > 0
                                         ? crop_scene (selection, 1)
                                         : image_new_flat (FRAME_SIZE, FRAME_SIZE, 0);

  return sequence_new_dissolve (first_image, last_image, FRAME_COUNT);
}

static TestImage *
generate_slices (SceneSelection selection, double spacing)
{
  return sequence_new_slices (FRAME_SIZE, FRAME_COUNT, spacing, selection.index);
}

/* The cut is at a different frame for each scene index. */
static TestImage *
generate_cut (SceneSelection selection, double speed)
{
  TestImage *sequence = generate_translation (selection, speed);
  g_autoptr (TestImage) next = generate_translation (
      (SceneSelection){ selection.scenes, (selection.index + 1) % (int) selection.scenes->len },
      -speed);

  for (int i = 1 + selection.index * 2 % (FRAME_COUNT - 1); i < FRAME_COUNT; i++)
    {
      g_autoptr (TestImage) frame = sequence_get_frame (next, i);
      sequence_set_frame (sequence, i, frame);
    }
  return sequence;
}

static TestImage *
generate_unrelated (SceneSelection selection, double unused G_GNUC_UNUSED)
{
  TestImage *sequence = image_new_flat (FRAME_SIZE, FRAME_SIZE * FRAME_COUNT, 0);

  for (int i = 0; i < FRAME_COUNT; i++)
    {
      const TestImage *scene = selection.scenes->pdata[i % selection.scenes->len];
      const int position_index = selection.index + i;
      g_autoptr (TestImage) frame =
          image_crop (scene, (MrRect){ position_index * 61 % (scene->width - FRAME_SIZE),
                                       position_index * 43 % (scene->height - FRAME_SIZE),
                                       FRAME_SIZE, FRAME_SIZE });

      sequence_set_frame (sequence, i, frame);
    }
  return sequence;
}

static TestImage *
generate_moving_object (SceneSelection selection, double speed)
{
  g_autoptr (TestImage) object = crop_scene (selection, 1);
  TestImage *sequence = generate_translation (selection, 0);

  sequence_add_moving_disk (sequence, object, (int) speed);
  return sequence;
}

static TestImage *
apply_filter (const char *operation, int sigma, const TestImage *input)
{
  g_autofree char *operation_string = g_strdup_printf ("multires:%s sigma=%d", operation, sigma);
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, input, NULL);

  bench_run_job (test_job);
  return image_quantize_to_8_bits (test_job->output);
}

typedef struct
{
  double sum, min_gain;
  int count;
} PsnrGains;

static void
add_gains (PsnrGains *gains, const TestImage *clean, const TestImage *noisy, int sigma)
{
  g_autoptr (TestImage) stack =
      apply_filter ("stack-denoise frames=" G_STRINGIFY (FRAME_COUNT), sigma, noisy);

  for (int i = 0; i < FRAME_COUNT; i++)
    {
      g_autoptr (TestImage) clean_frame = sequence_get_frame (clean, i);
      g_autoptr (TestImage) input = sequence_get_frame (noisy, i);
      g_autoptr (TestImage) stack_frame = sequence_get_frame (stack, i);
      g_autoptr (TestImage) wavelet_frame = apply_filter ("wavelet-denoise", sigma, input);
      const double gain = image_compute_psnr (stack_frame, clean_frame)
                          - image_compute_psnr (wavelet_frame, clean_frame);

      gains->sum += gain;
      gains->min_gain = fmin (gains->min_gain, gain);
      gains->count++;
    }
}

/* Adds the gains with a given σ to gains[0], and those with an estimated σ to gains[1]. An odd
 * `seed` converts the sequence to gray, with the same noise in all channels. */
static void
score_sequence (const TestImage *sequence, int sigma, guint32 seed, PsnrGains gains[2])
{
  const bool is_gray = seed % 2;
  g_autoptr (TestImage) stored =
      image_convert_encoding (sequence, is_gray ? "Y' float" : "R'G'B' float");
  g_autoptr (TestImage) clean = image_convert_encoding (stored, WORKING_FORMAT);
  g_autoptr (TestImage) noisy = image_add_white_noise (clean, sigma, seed);

  for (int i = 0; is_gray && i < noisy->width * noisy->height; i++)
    image_set_gray (noisy, i, 0, image_get_pixel (noisy, i, 0)[0]);

  g_autoptr (TestImage) input = image_convert_encoding (noisy, is_gray ? "Y' u8" : "R'G'B' u8");
  add_gains (&gains[0], clean, input, sigma);
  add_gains (&gains[1], clean, input, 0);
}

void
bench_stack_denoise_quality (void)
{
  static const struct
  {
    const char *name;
    TestImage *(*generate) (SceneSelection selection, double parameter);
    double parameter;
    bool is_slow;
  } cases[] = {
    { "still", generate_translation, 0, true },
    { "drift of 0.1 px a frame", generate_translation, 0.1, true },
    { "drift of 0.35 px a frame", generate_translation, 0.35, true },
    { "drift of 1 px a frame", generate_translation, 1, true },
    { "fade to black", generate_dissolve, 0, true },
    { "dissolve", generate_dissolve, 1, true },
    { "slices 0.4 px apart", generate_slices, 0.4, true },
    { "slices 1 px apart", generate_slices, 1, true },
    { "a cut", generate_cut, 0.35, true },
    { "a fast object", generate_moving_object, 11, false },
    { "pan of 9 px a frame", generate_translation, 9, false },
    { "unrelated frames", generate_unrelated, 0, false },
  };
  static const int sigmas[] = { 5, 20, 50 };
  g_autoptr (GPtrArray) files = bench_list_data_files ("kodak", "*.png");
  g_autoptr (GPtrArray) scenes = g_ptr_array_new_with_free_func ((GDestroyNotify) image_free);

  for (guint i = 0; i < files->len; i++)
    g_ptr_array_add (scenes, image_load (files->pdata[i]));
  for (size_t k = 0; k < G_N_ELEMENTS (cases) && scenes->len > 0; k++)
    {
      PsnrGains gains[G_N_ELEMENTS (sigmas)][2] = { 0 };
      double min_gain = INFINITY;

      for (size_t i = 0; i < 2 * G_N_ELEMENTS (sigmas); i++)
        gains[i / 2][i % 2].min_gain = INFINITY;
      for (guint i = 0; i < scenes->len; i++)
        {
          g_autoptr (TestImage) sequence =
              cases[k].generate ((SceneSelection){ scenes, (int) i }, cases[k].parameter);

          for (size_t s = 0; s < G_N_ELEMENTS (sigmas); s++)
            score_sequence (sequence, sigmas[s], i + s, gains[s]);
        }
      for (size_t i = 0; i < 2 * G_N_ELEMENTS (sigmas); i++)
        {
          const PsnrGains *case_gains = &gains[i / 2][i % 2];

          report_metric (case_gains->sum / case_gains->count, "dB",
                         cases[k].is_slow ? AT_LEAST : NO_TARGET, 2, "%s, sigma %d %s",
                         cases[k].name, sigmas[i / 2], i % 2 ? "measured" : "given");
          min_gain = fmin (min_gain, case_gains->min_gain);
        }
      report_metric (min_gain, "dB", AT_LEAST, -0.3, "  the worst frame");
    }
}

/* Returns the median time per frame, in milliseconds. */
static double
measure_frame_time (const char *operation_string, const TestImage *sequence,
                    MrDevicePreference device)
{
  g_autoptr (TestJob) test_job = test_job_new_with_inputs (operation_string, sequence, NULL);
  double seconds[5];

  test_job->job.preferences.device = device;
  bench_run_job (test_job);
  for (size_t i = 0; i < G_N_ELEMENTS (seconds); i++)
    seconds[i] = bench_run_job (test_job).seconds;
  return compute_median (seconds, G_N_ELEMENTS (seconds)) * 1e3 / sequence_count_frames (sequence);
}

static double
report_sequence_time (const char *name, const TestImage *sequence, const char *encoding,
                      MrDevicePreference device)
{
  g_autofree char *operation_string =
      g_strdup_printf ("multires:stack-denoise frames=%d", sequence_count_frames (sequence));
  g_autoptr (TestImage) input = image_convert_encoding (sequence, encoding);
  g_autoptr (TestImage) frame = sequence_get_frame (input, 0);
  const double frame_milliseconds = measure_frame_time (operation_string, input, device);

  report_metric (frame_milliseconds, "ms", NO_TARGET, 0, "a frame of %d, %dx%d %s, %s",
                 sequence_count_frames (sequence), sequence->width, sequence->width, encoding,
                 name);
  report_metric (frame_milliseconds
                     / measure_frame_time ("multires:wavelet-denoise", frame, device),
                 "x", AT_MOST, 2, "  over wavelet-denoise");
  return frame_milliseconds;
}

static void
report_sequence_times (MrDevicePreference device)
{
  const int size = 1024;
  g_autoptr (TestImage) scene = bench_create_image (size + 64, size + 64, WORKING_FORMAT);

  for (int is_moving = 0; is_moving < 2; is_moving++)
    {
      g_autoptr (TestImage) clean =
          sequence_new_translating (scene, size, FRAME_COUNT, is_moving * 0.35);
      g_autoptr (TestImage) sequence = image_add_white_noise (clean, 10, 1);
      const char *name = is_moving ? "drifting" : "still";

      report_sequence_time (name, sequence, "R'G'B' u8", device);
      report_sequence_time (name, sequence, "R'G'B'A u8", device);

      const double short_stack_time = report_sequence_time (name, sequence, "Y' u16", device);
      if (is_moving)
        continue;
      g_autoptr (TestImage) gray_sequence = image_convert_encoding (sequence, "Y' u16");
      g_autoptr (TestImage) long_stack =
          image_tile_mirrored (gray_sequence, size, 4 * sequence->height);
      report_metric (report_sequence_time (name, long_stack, "Y' u16", device) / short_stack_time,
                     "x", AT_MOST, 1.2, "  over a frame of %d", FRAME_COUNT);
    }
}

void
bench_stack_denoise_cpu (void)
{
  report_sequence_times (MR_DEVICE_CPU);
}

void
bench_stack_denoise_gpu (void)
{
  report_sequence_times (MR_DEVICE_CUDA);
}
