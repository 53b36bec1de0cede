#include "filters/align/exposure.h"

#define COARSE_GRID_SIZE 48
#define BLOCK_GRID_SIZE 8
#define MAX_BLOCK_COUNT (BLOCK_GRID_SIZE * BLOCK_GRID_SIZE)
#define BLOCK_WIDTH MR_PIXEL_BLOCK_SIZE
#define BLOCK_HEIGHT 6

/* Returns the center of cell `index` of a `grid_size` × `grid_size` grid over `area`. */
static MrPoint
get_grid_point (MrRect area, int grid_size, int index)
{
  const int column = index % grid_size, row = index / grid_size;

  return (MrPoint){ area.x + (column + 0.5) * area.width / grid_size - 0.5,
                    area.y + (row + 0.5) * area.height / grid_size - 0.5 };
}

/* Returns the `width` × `height` rectangle around `center`, or an empty rectangle if it does not
 * lie entirely within `bounds`. */
static MrRect
get_centered_rect (MrPoint center, int width, int height, MrRect bounds)
{
  const double left = center.x + 1 - width / 2.0, top = center.y + 1 - height / 2.0;

  if (!(left >= 0 && top >= 0 && left + width < bounds.width + 1
        && top + height < bounds.height + 1))
    return (MrRect){ 0 };
  return (MrRect){ (int) left, (int) top, width, height };
}

void
mr_exposure_match_coarse_levels (const MrAlignFrames *frames, const MrHomography *transform,
                                 MrRect area, MrHistogramMatch *histogram_match)
{
  const int level = frames->first_cached_level;
  float values[2][COARSE_GRID_SIZE * COARSE_GRID_SIZE];
  int sample_count = 0;

  for (int i = 0; i < COARSE_GRID_SIZE * COARSE_GRID_SIZE; i++)
    {
      const MrPoint position = get_grid_point (area, COARSE_GRID_SIZE, i);
      bool is_visible = true;

      for (int pad = 0; pad < 2 && is_visible; pad++)
        {
          const MrWindow *cached = &frames->cached_levels[pad][level];
          const MrPoint frame_position =
              pad == MR_REFERENCE ? position : mr_homography_apply (transform, position);
          const MrRect pixel =
              get_centered_rect (mr_point_to_level (frame_position, 0, level), 1, 1, cached->rect);
          const ptrdiff_t index = mr_window_get_index (cached, pixel.x, pixel.y);

          is_visible = !mr_rect_is_empty (pixel) && cached->weights[index] > 0;
          values[pad][sample_count] = cached->values[index];
        }
      sample_count += is_visible;
    }
  mr_histogram_match_channel (histogram_match, 0, (const float *[]){ values[0], values[1] },
                              sample_count);
}

typedef struct
{
  const MrAnalysisContext *analysis_context;
  const MrHomography *transform;
  int sample_count;
  float values[2][3][MAX_BLOCK_COUNT * BLOCK_WIDTH * BLOCK_HEIGHT]; /* by pad and channel */
} ColorSamples;

/* Appends the reference's pixels around `position` to `samples`, each with its nearest pixel in the
 * moving frame. One block is read from each frame, and pixels that map outside it are skipped. */
static void
sample_block (ColorSamples *samples, MrPoint position)
{
  const MrAnalysisContext *analysis_context = samples->analysis_context;
  const MrRect bounds = { 0, 0, analysis_context->image->width, analysis_context->image->height };
  const MrRect reference_rect = get_centered_rect (position, BLOCK_WIDTH, BLOCK_HEIGHT, bounds),
               moving_rect = get_centered_rect (mr_homography_apply (samples->transform, position),
                                                BLOCK_WIDTH, 2 * BLOCK_HEIGHT, bounds);
  MrPixelBlock reference, moving;

  if (mr_rect_is_empty (reference_rect) || mr_rect_is_empty (moving_rect))
    return;
  analysis_context->read_block (analysis_context, MR_REFERENCE, 0, reference_rect, &reference);
  analysis_context->read_block (analysis_context, MR_MOVING, 0, moving_rect, &moving);
  mr_align_compress_block_range (&reference);
  mr_align_compress_block_range (&moving);
  for (int y = 0; y < reference_rect.height; y++)
    for (int x = 0; x < reference_rect.width; x++)
      {
        const MrPoint mapped = mr_homography_apply (
            samples->transform, (MrPoint){ reference_rect.x + x, reference_rect.y + y });
        const int u = (int) (mapped.x + 0.5), v = (int) (mapped.y + 0.5);

        if (!mr_rect_has_column (moving_rect, u) || !mr_rect_has_row (moving_rect, v)
            || reference.weight[y][x] == 0
            || moving.weight[v - moving_rect.y][u - moving_rect.x] == 0)
          continue;
        for (int c = 0; c < 3; c++)
          {
            samples->values[MR_REFERENCE][c][samples->sample_count] = reference.color[c][y][x];
            samples->values[MR_MOVING][c][samples->sample_count] =
                moving.color[c][v - moving_rect.y][u - moving_rect.x];
          }
        samples->sample_count++;
      }
}

void
mr_exposure_match_fine_levels (const MrAlignFrames *frames, const MrHomography *transform,
                               MrRect area, const GArray *matches,
                               MrHistogramMatch *histogram_match)
{
  const guint block_count = matches->len ? MIN (matches->len, MAX_BLOCK_COUNT) : MAX_BLOCK_COUNT;
  g_autofree ColorSamples *samples = g_new (ColorSamples, 1);

  samples->analysis_context = frames->analysis_context;
  samples->transform = transform;
  samples->sample_count = 0;
  for (guint i = 0; i < block_count; i++)
    sample_block (samples,
                  matches->len
                      ? g_array_index (matches, MrPatchMatch, i * matches->len / block_count).from
                      : get_grid_point (area, BLOCK_GRID_SIZE, (int) i));
  for (int c = 0; c < frames->analysis_context->image->format.colors; c++)
    mr_histogram_match_channel (histogram_match, c,
                                (const float *[]){ samples->values[0][c], samples->values[1][c] },
                                samples->sample_count);
}
