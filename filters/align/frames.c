#include "filters/align/frames.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "filters/align/kernels.h"
#include "filters/align/params.h"
#include "filters/common/kernels.h"

#define VECTOR_PADDING 32

/* The first cached level is the finest with at most MAX_CACHED_PIXELS, or else the level on which
 * one pixel covers a whole MrPixelBlock. */
#define MAX_CACHED_PIXELS (128 << 10)
#define MAX_FIRST_CACHED_LEVEL 5

MrWindow
mr_window_new (MrRect rect)
{
  const size_t count = (size_t) rect.width * rect.height + VECTOR_PADDING;
  float *values = g_new0 (float, 2 * count);

  return (MrWindow){ rect, values, values + count };
}

void
mr_window_clear (MrWindow *window)
{
  g_clear_pointer (&window->values, g_free);
}

int
mr_align_choose_level (MrRect rect, int max_size, int min_size)
{
  int level = 0;

  while (MAX (rect.width, rect.height) >> level > max_size
         && MIN (rect.width, rect.height) >> (level + 1) >= min_size && level + 1 < MR_MAX_LEVELS)
    level++;
  return level;
}

static MrRect
get_level_bounds (const MrImage *image, int level)
{
  return mr_rect_to_level ((MrRect){ 0, 0, image->width, image->height }, 0, level);
}

/* Returns a plan that reduces both frames to `last_level`. Its sink has two channels for each pad:
 * luma times weight, and weight. */
static MrPlan *
build_reduction_plan (const MrImage *image, int last_level)
{
  MrPlan *plan = mr_plan_new (image);
  const int aux = mr_plan_add_source (plan, MR_PAD_AUX, 0, 1);
  MrPlane *sink = mr_plan_edit_plane (plan, MR_SINK);
  int previous = MR_INPUT;

  sink->level = last_level;
  sink->pixel_bytes = sizeof (float);
  sink->channels = 4;
  for (int level = MR_ALIGN_LUMA_LEVEL; level <= last_level; level++)
    {
      const bool is_first = level == MR_ALIGN_LUMA_LEVEL;
      const int plane =
          level == last_level ? MR_SINK : mr_plan_add_plane (plan, level, sizeof (float), 4);
      MrPass *pass =
          mr_plan_add_pass (plan, is_first ? &mr_kernel_align_luma : &mr_kernel_reduce, level);

      mr_pass_add_read (pass, previous, is_first ? 0 : 1);
      if (is_first)
        mr_pass_add_read (pass, aux, 0);
      mr_pass_add_write (pass, plane);
      previous = plane;
    }
  return plan;
}

/* Downsamples `fine` by 2 into `coarse` with the quadratic B-spline (1, 3, 3, 1), as
 * mr_kernel_reduce does. */
static void
reduce_plane (const float *fine, MrRect fine_rect, float *coarse, MrRect coarse_rect)
{
  g_autofree float *padded = g_new (float, fine_rect.width + 3);
  float *restrict row = padded + 1;

  for (int y = 0; y < coarse_rect.height; y++, coarse += coarse_rect.width)
    {
      const float *rows[4];

      for (int k = 0; k < 4; k++)
        rows[k] =
            fine + (ptrdiff_t) mr_mirror_index (2 * y - 1 + k, fine_rect.height) * fine_rect.width;
      for (int x = 0; x < fine_rect.width; x++)
        row[x] = rows[0][x] + 3 * (rows[1][x] + rows[2][x]) + rows[3][x];
      row[-1] = row[0];
      for (int x = fine_rect.width; x < fine_rect.width + 2; x++)
        row[x] = row[mr_mirror_index (x, fine_rect.width)];
      for (ptrdiff_t x = 0; x < coarse_rect.width; x++)
        coarse[x] = (row[2 * x - 1] + 3 * (row[2 * x] + row[2 * x + 1]) + row[2 * x + 2]) / 64;
    }
}

static void
divide_by_weights (const MrWindow *window)
{
  const ptrdiff_t count = (ptrdiff_t) window->rect.width * window->rect.height;

  for (ptrdiff_t i = 0; i < count; i++)
    window->values[i] /= window->weights[i] + 1e-20f;
}

static MrRect
find_visible_bounds (const MrWindow *window)
{
  MrRect bounds = { 0 };

  for (int y = 0; y < window->rect.height; y++)
    {
      const float *weights = window->weights + mr_window_get_index (window, 0, y);
      int left = 0, right = window->rect.width;

      while (left < right && weights[left] == 0)
        left++;
      while (left < right && weights[right - 1] == 0)
        right--;
      bounds = mr_rect_union (bounds, mr_rect_from_edges (left, y, right, y + 1));
    }
  return bounds;
}

/* Computes the remaining cached levels and the content bounds of `pad`, from its first cached
 * level. */
static void
build_pyramid (int pad, int worker G_GNUC_UNUSED, void *data)
{
  MrAlignFrames *frames = data;
  const MrImage *image = frames->analysis_context->image;
  MrWindow *cached = frames->cached_levels[pad];

  g_assert (frames->first_cached_level >= MR_ALIGN_LUMA_LEVEL
            && frames->first_cached_level <= MAX_FIRST_CACHED_LEVEL);
  for (int level = frames->first_cached_level + 1; level <= frames->last_cached_level; level++)
    {
      const MrWindow *fine = &cached[level - 1];

      cached[level] = mr_window_new (get_level_bounds (image, level));
      reduce_plane (fine->values, fine->rect, cached[level].values, cached[level].rect);
      reduce_plane (fine->weights, fine->rect, cached[level].weights, cached[level].rect);
    }
  for (int level = frames->first_cached_level; level <= frames->last_cached_level; level++)
    divide_by_weights (&cached[level]);
  frames->content_bounds[pad] = mr_rect_intersect (
      mr_rect_to_level (find_visible_bounds (&cached[frames->first_cached_level]),
                        frames->first_cached_level, 0),
      get_level_bounds (image, 0));
}

MrAlignFrames *
mr_align_frames_new (const MrAnalysisContext *analysis_context, GError **error)
{
  const MrImage *image = analysis_context->image;
  g_autoptr (MrAlignFrames) frames = g_new0 (MrAlignFrames, 1);
  int level = MR_ALIGN_LUMA_LEVEL;

  while (level < MAX_FIRST_CACHED_LEVEL
         && ((int64_t) image->width * image->height >> 2 * level) > MAX_CACHED_PIXELS)
    level++;
  frames->analysis_context = analysis_context;
  frames->first_cached_level = level;
  frames->last_cached_level =
      MAX (level, mr_align_choose_level (get_level_bounds (image, 0), 0, 4));

  const MrRect bounds = get_level_bounds (image, level);
  const size_t count = (size_t) bounds.width * bounds.height;
  g_autoptr (MrPlan) plan = build_reduction_plan (image, level);
  float *planes = g_try_new (float, 4 * count);

  if (!planes)
    {
      g_set_error_literal (error, MR_ERROR, MR_ERROR_MEMORY,
                           _ ("There is not enough free memory to compare the frames"));
      return NULL;
    }
  for (int pad = 0; pad < 2; pad++)
    frames->cached_levels[pad][level] =
        (MrWindow){ bounds, planes + count * 2 * pad, planes + count * (2 * pad + 1) };
  if (!analysis_context->run_plan (analysis_context, plan, planes, error))
    return NULL;
  mr_parallel_for (analysis_context->threads, 2, 2, build_pyramid, frames);
  return g_steal_pointer (&frames);
}

void
mr_align_frames_free (MrAlignFrames *frames)
{
  /* The first cached levels of both pads share one allocation, which pad 0 owns. */
  frames->cached_levels[1][frames->first_cached_level].values = NULL;
  for (int pad = 0; pad < 2; pad++)
    for (int level = frames->first_cached_level; level <= frames->last_cached_level; level++)
      mr_window_clear (&frames->cached_levels[pad][level]);
  g_free (frames);
}

static float
get_gradient_magnitude (const MrWindow *cached, int x, int y)
{
  const ptrdiff_t index = mr_window_get_index (cached, x, y), below = index + cached->rect.width;
  const float *values = cached->values, *weights = cached->weights;

  return MIN (weights[index], MIN (weights[index + 1], weights[below]))
         * (fabsf (values[index + 1] - values[index]) + fabsf (values[below] - values[index]));
}

/* Returns the bounding box, with a margin, of the pixels whose gradient magnitude exceeds a fifth
 * of the maximum. */
static MrRect
find_subject_bounds (const MrWindow *cached)
{
  MrRect subject = { 0 };
  float max_magnitude = 0;

  for (int y = 0; y + 1 < cached->rect.height; y++)
    for (int x = 0; x + 1 < cached->rect.width; x++)
      max_magnitude = fmaxf (max_magnitude, get_gradient_magnitude (cached, x, y));
  for (int y = 0; y + 1 < cached->rect.height; y++)
    for (int x = 0; x + 1 < cached->rect.width; x++)
      if (get_gradient_magnitude (cached, x, y) > max_magnitude / 5)
        subject = mr_rect_union (subject, (MrRect){ x, y, 2, 2 });
  return mr_rect_grow (subject, 4 + MAX (subject.width, subject.height) / 8);
}

bool
mr_align_frames_crop_to_content (MrAlignFrames *frames)
{
  MrRect subject_bounds[2];

  for (int pad = 0; pad < 2; pad++)
    {
      const MrRect content_bounds = frames->content_bounds[pad],
                   subject = find_subject_bounds (
                       &frames->cached_levels[pad][frames->first_cached_level]);

      subject_bounds[pad] = mr_rect_intersect (
          mr_rect_to_level (subject, frames->first_cached_level, 0), content_bounds);
      if (mr_rect_is_empty (subject_bounds[pad])
          || 2.0 * subject_bounds[pad].width * subject_bounds[pad].height
                 > (double) content_bounds.width * content_bounds.height)
        return false;
    }
  memcpy (frames->content_bounds, subject_bounds, sizeof subject_bounds);
  return true;
}

static void
read_cached_level (const MrWindow *cached, const MrToneMap *maps, const MrWindow *window)
{
  const MrRect clipped = mr_rect_intersect (window->rect, cached->rect);

  for (int y = clipped.y; y < clipped.y + clipped.height; y++)
    {
      const ptrdiff_t source_index = mr_window_get_index (cached, clipped.x, y),
                      target_index = mr_window_get_index (window, clipped.x, y);

      memcpy (window->weights + target_index, cached->weights + source_index,
              clipped.width * sizeof (float));
      if (maps)
        mr_tone_map_accumulate (maps, 1, cached->values + source_index, clipped.width,
                                window->values + target_index);
      else
        memcpy (window->values + target_index, cached->values + source_index,
                clipped.width * sizeof (float));
    }
}

/* Box-filters the luma of `pixels` down to `level` and adds it to `window`. `block` is their
 * level-0 rectangle, whose origin must be a multiple of 2^level. */
static void
accumulate_block (MrPixelBlock *pixels, MrRect block, int level, const MrToneMap *maps,
                  const MrWindow *window)
{
  const MrFormat *format = pixels->format;
  const int factor = 1 << level;
  const float weight = 1.0f / (float) (factor * factor);

  mr_align_compress_block_range (pixels);
  for (int top = 0; top < block.height; top += factor)
    {
      const ptrdiff_t target_index =
          mr_window_get_index (window, block.x >> level, (block.y + top) >> level);
      float sums[MR_PIXEL_BLOCK_SIZE] = { 0 }, weights[MR_PIXEL_BLOCK_SIZE] = { 0 };

      for (int y = top; y < MIN (top + factor, block.height); y++)
        {
          float luma[MR_PIXEL_BLOCK_SIZE] = { 0 };

          for (int c = 0; c < format->colors; c++)
            mr_tone_map_accumulate (maps ? &maps[c] : NULL, 1 / (float) format->colors,
                                    pixels->color[c][y], block.width, luma);
          for (int x = 0; x < block.width; x++)
            {
              sums[x] += luma[x] * pixels->weight[y][x];
              weights[x] += pixels->weight[y][x];
            }
        }
      for (int x = 0; x < block.width; x++)
        {
          window->values[target_index + (x >> level)] += sums[x] * weight;
          window->weights[target_index + (x >> level)] += weights[x] * weight;
        }
    }
}

static void
read_uncached_level (const MrAnalysisContext *analysis_context, MrPad pad, int level,
                     const MrToneMap *maps, const MrWindow *window)
{
  const MrRect clipped = mr_rect_intersect (mr_rect_to_level (window->rect, level, 0),
                                            get_level_bounds (analysis_context->image, 0));

  for (int y = clipped.y; y < clipped.y + clipped.height; y += MR_PIXEL_BLOCK_SIZE)
    for (int x = clipped.x; x < clipped.x + clipped.width; x += MR_PIXEL_BLOCK_SIZE)
      {
        const MrRect block =
            mr_rect_intersect ((MrRect){ x, y, MR_PIXEL_BLOCK_SIZE, MR_PIXEL_BLOCK_SIZE }, clipped);
        MrPixelBlock pixels;

        /* A full-width block is faster to decode than a partial one. */
        analysis_context->read_block (
            analysis_context, pad, 0,
            (MrRect){ x, y, MIN (MR_PIXEL_BLOCK_SIZE, analysis_context->image->width - x),
                      block.height },
            &pixels);
        accumulate_block (&pixels, block, level, maps, window);
      }
  divide_by_weights (window);
}

MrWindow
mr_align_frames_read_window (const MrAlignFrames *frames, MrPad pad, int level, MrRect rect,
                             const MrHistogramMatch *histogram_match)
{
  const MrWindow window = mr_window_new (rect);
  const MrToneMap *maps = histogram_match ? histogram_match->maps[pad] : NULL;

  if (level >= frames->first_cached_level)
    read_cached_level (&frames->cached_levels[pad][level], maps, &window);
  else
    read_uncached_level (frames->analysis_context, pad, level, maps, &window);
  return window;
}
