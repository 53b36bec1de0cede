#include "filters/noise/blocks.h"

#include <math.h>
#include <string.h>

#include "filters/noise/opponent.h"

#define BLOCK_SIZE 16
#define BLOCK_AREA ((float) (BLOCK_SIZE * BLOCK_SIZE))

G_STATIC_ASSERT (2 * BLOCK_SIZE == MR_PIXEL_BLOCK_SIZE);

/* Sums are accumulated per column so that the compiler can vectorize the loops. */
typedef float ColumnSums[BLOCK_SIZE];

static float
sum_columns (const ColumnSums columns)
{
  float sum = 0;

  for (int x = 0; x < BLOCK_SIZE; x++)
    sum += columns[x];
  return sum;
}

/* Applies one Haar step to the top left `side`×`side` values of `block`, and leaves the
 * approximation in the top left corner. `diagonal` receives the mean square of the diagonal band.
 * `edges` receives the summed variances of the other two, so that a smooth gradient does not count
 * as noise. */
MR_INLINE void
apply_haar_step (float block[BLOCK_SIZE][BLOCK_SIZE], int side, float *edges, float *diagonal)
{
  const int half = side / 2;
  const float count = (float) (half * half);
  ColumnSums horizontal = { 0 }, vertical = { 0 }, edge_squares = { 0 }, diagonal_squares = { 0 };

  for (int y = 0; y < half; y++)
    {
      float approximation[BLOCK_SIZE / 2];

      for (int x = 0; x < half; x++)
        {
          const float p = block[2 * y][2 * x], q = block[2 * y][2 * x + 1];
          const float r = block[2 * y + 1][2 * x], s = block[2 * y + 1][2 * x + 1];
          const float h = (p - q + (r - s)) / 2, v = (p - r + (q - s)) / 2,
                      d = (p - q - (r - s)) / 2;

          approximation[x] = (p + q + (r + s)) / 2;
          horizontal[x] += h;
          vertical[x] += v;
          edge_squares[x] += h * h + v * v;
          diagonal_squares[x] += d * d;
        }
      memcpy (block[y], approximation, half * sizeof (float));
    }
  const float horizontal_mean = sum_columns (horizontal) / count,
              vertical_mean = sum_columns (vertical) / count;
  *edges = MAX (sum_columns (edge_squares) / count - horizontal_mean * horizontal_mean
                    - vertical_mean * vertical_mean,
                0);
  *diagonal = sum_columns (diagonal_squares) / count;
}

/* Adds the Haar energies of `block`, multiplied by `scale`, to `energy`. Overwrites `block`. */
static void
add_energies (float block[BLOCK_SIZE][BLOCK_SIZE], float scale, float energy[MR_ENERGY_SCALE_COUNT])
{
  float edges[3], diagonal[3];

  apply_haar_step (block, BLOCK_SIZE, &edges[0], &diagonal[0]);
  apply_haar_step (block, BLOCK_SIZE / 2, &edges[1], &diagonal[1]);
  apply_haar_step (block, BLOCK_SIZE / 4, &edges[2], &diagonal[2]);
  energy[0] += scale * diagonal[0];
  energy[1] += scale * edges[0] / 2;
  for (int step = 1; step < 3; step++)
    energy[1 + step] += scale * (edges[step] + diagonal[step]) / 3;
}

static void
measure_finest_energy (float luma[BLOCK_SIZE][BLOCK_SIZE], MrNoiseBlock *block)
{
  const float count = (BLOCK_SIZE - 2) * (BLOCK_SIZE - 2), norm = 6 * 6;
  float second_differences[BLOCK_SIZE * BLOCK_SIZE] = { 0 };
  ColumnSums squares = { 0 }, sums = { 0 };

  /* Complete rows are processed because they vectorize. The outermost columns are discarded
   * below. */
  for (int y = 1; y < BLOCK_SIZE - 1; y++)
    for (int x = 0; x < BLOCK_SIZE; x++)
      {
        second_differences[y * BLOCK_SIZE + x] = luma[y - 1][x] + luma[y + 1][x] - 2 * luma[y][x];
        sums[x] += luma[y][x];
      }
  for (int y = 1; y < BLOCK_SIZE - 1; y++)
    for (int x = 0; x < BLOCK_SIZE; x++)
      {
        const int i = y * BLOCK_SIZE + x;
        const float response =
            second_differences[i - 1] + second_differences[i + 1] - 2 * second_differences[i];

        squares[x] += response * response;
      }
  squares[0] = squares[BLOCK_SIZE - 1] = sums[0] = sums[BLOCK_SIZE - 1] = 0;
  block->finest_energy = 255.0f * 255.0f * sum_columns (squares) / (norm * count);
  block->interior_mean = sum_columns (sums) / count;
}

static void
measure_block (const MrPixelBlock *pixels, int left, int top, MrNoiseBlock *block)
{
  const int width = CLAMP (pixels->width - left, 0, BLOCK_SIZE),
            height = CLAMP (pixels->height - top, 0, BLOCK_SIZE);
  float opponent[3][BLOCK_SIZE][BLOCK_SIZE];
  ColumnSums luma_sums = { 0 }, chroma_sums = { 0 };
  int valid_count = 0, clipped_count = 0, out_of_range_count = 0;

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const float rgb[3] = { pixels->color[0][top + y][left + x],
                               pixels->color[1][top + y][left + x],
                               pixels->color[2][top + y][left + x] };
        const float yuv[3] = MR_TO_OPPONENT (rgb[0], rgb[1], rgb[2]);

        MR_UNROLL
        for (int c = 0; c < 3; c++)
          {
            const float excess = fabsf (rgb[c] - 0.5f) - 0.5f;

            opponent[c][y][x] = yuv[c];
            clipped_count += fabsf (excess) <= MR_CLIP_TOLERANCE;
            out_of_range_count += excess > MR_CLIP_TOLERANCE;
          }
        luma_sums[x] += yuv[0];
        chroma_sums[x] += fabsf (yuv[1]) + fabsf (yuv[2]);
        valid_count += pixels->weight[top + y][left + x] > 0;
      }

  *block = (MrNoiseBlock){ .chroma = sum_columns (chroma_sums) / BLOCK_AREA };
  if (width < BLOCK_SIZE || height < BLOCK_SIZE || valid_count < BLOCK_SIZE * BLOCK_SIZE)
    return;
  block->is_complete = 1;
  block->mean = sum_columns (luma_sums) / BLOCK_AREA;
  block->clipped_fraction = (float) clipped_count / (3 * BLOCK_AREA);
  block->out_of_range_fraction = (float) out_of_range_count / (3 * BLOCK_AREA);
  measure_finest_energy (opponent[0], block);
  for (int c = 0; c < 3; c++)
    add_energies (opponent[c], 255.0f * 255.0f / (c ? 2.0f : 1.0f), block->energy[c > 0]);
}

void
mr_measure_noise_blocks (const MrPixelBlock *pixels, MrNoiseBlock blocks[MR_NOISE_BLOCK_COUNT])
{
  for (int i = 0; i < MR_NOISE_BLOCK_COUNT; i++)
    measure_block (pixels, i % 2 * BLOCK_SIZE, i / 2 * BLOCK_SIZE, &blocks[i]);
}

#define GRID_SIZE 4 /* subblocks along each side of a block */

/* Both are relative to a block's mean energy. Noise fails either test in about 1% of blocks. */
#define LOW_ENERGY_RATIO 0.4f
#define MAX_RESIDUAL_RATIO 3.5f

/* Luma statistics of a block's 4×4 subblocks. `offset` and `energy` are scaled so that white noise
 * keeps its variance. */
typedef struct
{
  float offset[GRID_SIZE * GRID_SIZE];      /* the mean, relative to the block's mean */
  float energy[GRID_SIZE * GRID_SIZE];      /* the variance between a subblock's quadrants */
  float fine_energy[GRID_SIZE * GRID_SIZE]; /* proportional to the variance within its quadrants */
} Subblocks;

static Subblocks
measure_subblocks (const MrPixelBlock *pixels, int left, int top, float mean)
{
  float luma[BLOCK_SIZE][BLOCK_SIZE] = { 0 };
  Subblocks subblocks;

  for (int y = 0; y < BLOCK_SIZE; y++)
    for (int c = 0; c < 3; c++)
      for (int x = 0; x < BLOCK_SIZE; x++)
        luma[y][x] += pixels->color[c][top + y][left + x] - mean;
  for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++)
    {
      float sum = 0, squares = 0, fine_energy = 0;

      for (int q = 0; q < 4; q++)
        {
          const int x = i % GRID_SIZE * 4 + q % 2 * 2, y = i / GRID_SIZE * 4 + q / 2 * 2;
          const float *upper = &luma[y][x], *lower = &luma[y + 1][x];
          const float falling = upper[0] - lower[1], rising = upper[1] - lower[0];
          const float diagonal = upper[0] + lower[1] - (upper[1] + lower[0]);
          const float quadrant = (upper[0] + lower[1] + (upper[1] + lower[0])) / 6;

          fine_energy += 2 * (falling * falling + rising * rising) + diagonal * diagonal;
          sum += quadrant;
          squares += quadrant * quadrant;
        }
      subblocks.offset[i] = sum / 2;
      subblocks.energy[i] = (squares - sum * sum / 4) / 3;
      subblocks.fine_energy[i] = fine_energy;
    }
  return subblocks;
}

/* Returns whether the block has no structure. Unlike an edge, noise has energy in most subblocks,
 * and their means deviate from a fitted plane no more than that energy predicts. */
static bool
is_flat_block (const Subblocks *subblocks)
{
  const float moment = 20; /* the sum of the subblocks' squared coordinates along an axis */
  float energy = 0, squares = 0, horizontal = 0, vertical = 0;
  int low_energy_count = 0;

  for (int row = 0; row < GRID_SIZE; row++)
    for (int column = 0; column < GRID_SIZE; column++)
      {
        const float offset = subblocks->offset[row * GRID_SIZE + column];

        energy += subblocks->energy[row * GRID_SIZE + column] / (GRID_SIZE * GRID_SIZE);
        squares += offset * offset;
        horizontal += offset * ((float) column - 1.5f);
        vertical += offset * ((float) row - 1.5f);
      }
  for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++)
    low_energy_count += subblocks->energy[i] < LOW_ENERGY_RATIO * energy;

  const float residual_variance =
      (squares - (horizontal * horizontal + vertical * vertical) / moment)
      / (GRID_SIZE * GRID_SIZE - 3);
  return 2 * low_energy_count <= GRID_SIZE * GRID_SIZE
         && residual_variance < MAX_RESIDUAL_RATIO * energy;
}

static float
measure_energy_dispersion (const Subblocks *subblocks)
{
  float sum = 0, squares = 0;

  for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++)
    sum += subblocks->fine_energy[i];
  for (int i = 0; i < GRID_SIZE * GRID_SIZE && sum > 0; i++)
    squares += (subblocks->fine_energy[i] / sum) * (subblocks->fine_energy[i] / sum);
  return MAX (GRID_SIZE * GRID_SIZE * squares - 1, 0);
}

void
mr_measure_block_uniformity (const MrPixelBlock *pixels,
                             const MrNoiseBlock blocks[MR_NOISE_BLOCK_COUNT],
                             MrBlockUniformity uniformity[MR_NOISE_BLOCK_COUNT])
{
  for (int i = 0; i < MR_NOISE_BLOCK_COUNT; i++)
    if (blocks[i].is_complete > 0)
      {
        const Subblocks subblocks =
            measure_subblocks (pixels, i % 2 * BLOCK_SIZE, i / 2 * BLOCK_SIZE, blocks[i].mean);

        uniformity[i] = (MrBlockUniformity){ is_flat_block (&subblocks),
                                             measure_energy_dispersion (&subblocks) };
      }
}
