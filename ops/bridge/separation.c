#include "ops/bridge/separation.h"

#include "ops/bridge/ink-buffer.h"

#define BLOCK_WIDTH 128
#define BLOCK_HEIGHT 64

/* The squared R'G'B' distance below which two colors are treated as equal. */
#define SQUARED_DISTANCE_EPSILON 1e-10f
/* A visible pixel that the mask excludes is still used where the other image is transparent. */
#define MIN_MASK_WEIGHT 1e-6f

typedef struct
{
  const MrSeparation *separation;
  int output_frame;
  const MrPixelSource *source;
  MrGrid blocks;
  int next_block_index; /* atomic */
} FrameJob;

typedef struct
{
  MrRect rect; /* within a frame */
  int pixel_count;
  float *result;
  int component_count; /* of `result`: 3, or 4 with alpha */
  MrInkPixel *pixels;
} Block;

static const float *
get_result_pixel (const Block *block, int index)
{
  return block->result + (size_t) index * block->component_count;
}

static MrInkPixel *
read_frame_inks (const MrSeparation *separation, MrPad pad, int frame, MrRect rect)
{
  const MrBufferAccessor *accessor = &separation->inputs[pad];
  const GeglRectangle area = mr_frame_layout_map_rect (&accessor->layout, frame, rect);
  MrInkPixel *pixels = g_new0 (MrInkPixel, (size_t) rect.width * rect.height);

  if (accessor->buffer)
    mr_read_inks (accessor->buffer, &area, accessor->layout.level, separation->model->space,
                  pixels);
  return pixels;
}

static void *
read_floats (const MrBufferAccessor *accessor, int frame, MrRect rect, const Babl *format)
{
  const GeglRectangle area = mr_frame_layout_map_rect (&accessor->layout, frame, rect);
  void *pixels =
      g_malloc_n ((size_t) rect.width * rect.height, babl_format_get_bytes_per_pixel (format));

  gegl_buffer_get (accessor->buffer, &area, 1.0 / (1 << accessor->layout.level), format, pixels,
                   GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  return pixels;
}

static void
mix_inks (MrInkPixel *pixel, const MrInkPixel *other, float fraction)
{
  for (int i = 0; i < MR_INK_COUNT; i++)
    pixel->inks[i] += fraction * (other->inks[i] - pixel->inks[i]);
}

/* Adds a frame to the block's weighted mean. The weights fall with the fourth power of the distance
 * to the result's color, so a pixel that the filter copied unchanged keeps its inks. */
static void
accumulate_frame (const MrSeparation *separation, MrPad pad, int frame, const float *mask,
                  const Block *block, float *total_weights)
{
  g_autofree MrInkPixel *pixels = read_frame_inks (separation, pad, frame, block->rect);

  for (int i = 0; i < block->pixel_count; i++)
    {
      const float *result = get_result_pixel (block, i);
      float rgb[3], squared_distance = SQUARED_DISTANCE_EPSILON;

      mr_convert_inks_to_rgb (separation->model, pixels[i].inks, rgb);
      for (int c = 0; c < 3; c++)
        squared_distance += (rgb[c] - result[c]) * (rgb[c] - result[c]);

      const float mask_weight = !mask ? 1 : pad == MR_PAD_AUX ? mask[i] : 1 - mask[i];
      const float weight = pixels[i].alpha * fmaxf (mask_weight, MIN_MASK_WEIGHT)
                           / (squared_distance * squared_distance);
      const gboolean is_usable = weight > 0 && isfinite (weight);

      if (total_weights[i] == 0 && (is_usable || (pad == MR_PAD_INPUT && frame == 0)))
        block->pixels[i] = pixels[i];
      if (is_usable)
        {
          total_weights[i] += weight;
          mix_inks (&block->pixels[i], &pixels[i], weight / total_weights[i]);
        }
    }
}

static void
read_mixed_inks (const MrSeparation *separation, Block *block)
{
  const MrBufferAccessor *mask_accessor = &separation->inputs[MR_PAD_MASK];
  g_autofree float *mask =
      mask_accessor->buffer ? read_floats (mask_accessor, 0, block->rect, babl_format ("Y' float"))
                            : NULL;
  g_autofree float *total_weights = g_new0 (float, block->pixel_count);

  block->pixels = g_new0 (MrInkPixel, block->pixel_count);
  for (int frame = 0; frame < separation->input_frame_count; frame++)
    accumulate_frame (separation, MR_PAD_INPUT, frame, mask, block, total_weights);
  if (separation->inputs[MR_PAD_AUX].buffer)
    accumulate_frame (separation, MR_PAD_AUX, 0, mask, block, total_weights);
}

/* Returns the input position of the block's pixel `index`, clamped to `frame`. */
static MrPoint
warp_block_pixel (const Block *block, int index, const MrHomography *warp,
                  const GeglRectangle *frame)
{
  const int x = block->rect.x + index % block->rect.width;
  const int y = block->rect.y + index / block->rect.width;
  const MrPoint point = mr_homography_apply (warp, (MrPoint){ x, y });

  return (MrPoint){ point.x > 0 ? MIN (point.x, frame->width - 1) : 0,
                    point.y > 0 ? MIN (point.y, frame->height - 1) : 0 };
}

/* Bilinear interpolation. mr_adjust_inks then restores the sharpness of the filter's resampling. */
static void
read_warped_inks (const MrSeparation *separation, const MrPixelSource *source, Block *block)
{
  const GeglRectangle *frame = &separation->inputs[MR_PAD_INPUT].layout.first_frame;
  g_autofree MrPoint *points = g_new (MrPoint, block->pixel_count);
  MrRect source_rect = { 0 };

  for (int i = 0; i < block->pixel_count; i++)
    {
      points[i] = warp_block_pixel (block, i, &source->warp, frame);
      source_rect =
          mr_rect_union (source_rect, (MrRect){ (int) points[i].x, (int) points[i].y, 2, 2 });
    }

  g_autofree MrInkPixel *input =
      read_frame_inks (separation, MR_PAD_INPUT, source->frame, source_rect);

  block->pixels = g_new (MrInkPixel, block->pixel_count);
  for (int i = 0; i < block->pixel_count; i++)
    {
      const int x = (int) points[i].x, y = (int) points[i].y;
      const MrInkPixel *top =
          &input[(size_t) (y - source_rect.y) * source_rect.width + (x - source_rect.x)];
      MrInkPixel bottom = top[source_rect.width];

      block->pixels[i] = top[0];
      mix_inks (&block->pixels[i], &top[1], (float) (points[i].x - x));
      mix_inks (&bottom, &top[source_rect.width + 1], (float) (points[i].x - x));
      mix_inks (&block->pixels[i], &bottom, (float) (points[i].y - y));
    }
}

static void
separate_block (const FrameJob *job, MrRect rect)
{
  const MrSeparation *separation = job->separation;
  const MrBufferAccessor *output = separation->output;
  const GeglRectangle area = mr_frame_layout_map_rect (&output->layout, job->output_frame, rect);
  Block block = {
    .rect = rect,
    .pixel_count = rect.width * rect.height,
    .result = read_floats (separation->result, job->output_frame, rect, separation->result->format),
    .component_count = babl_format_get_n_components (separation->result->format),
  };

  if (!job->source)
    read_mixed_inks (separation, &block);
  else if (job->source->is_warped)
    read_warped_inks (separation, job->source, &block);
  else
    block.pixels = read_frame_inks (separation, MR_PAD_INPUT, job->source->frame, rect);
  for (int i = 0; i < block.pixel_count; i++)
    {
      const float *result = get_result_pixel (&block, i);

      mr_adjust_inks (separation->model, result, block.pixels[i].inks);
      block.pixels[i].alpha = block.component_count > 3 ? result[3] : 1;
    }
  mr_write_inks (output->buffer, &area, output->layout.level, separation->model->space,
                 block.pixels);
  g_free (block.pixels);
  g_free (block.result);
}

static void
separate_blocks (int thread_index G_GNUC_UNUSED, int thread_count G_GNUC_UNUSED, void *data)
{
  FrameJob *job = data;

  for (int index;
       (index = g_atomic_int_add (&job->next_block_index, 1)) < mr_grid_count_tiles (&job->blocks);)
    separate_block (job, mr_grid_get_tile (&job->blocks, index));
}

void
mr_separate_frame (const MrSeparation *separation, int output_frame, MrRect region,
                   const MrPixelSource *source)
{
  FrameJob job = {
    .separation = separation,
    .output_frame = output_frame,
    .source = source,
    .blocks = mr_make_grid (region, BLOCK_WIDTH, BLOCK_HEIGHT),
  };

  gegl_parallel_distribute (mr_grid_count_tiles (&job.blocks), separate_blocks, &job);
}
