/* The local Laplacian filter's last pass: the collapse, the tone curves and color. */
#include "cpu/kernels/collapse.h"
#include "filters/local-laplacian/tone.h"

MR_CPU_KERNEL (laplacian_finish)
{
  const MrFormat format = call->format;
  const MrToneCurve curve = MR_GET_PARAMS (MrLaplacianParams, call)->tone;
  const MrGrid blocks = mr_make_grid (call->rect, MR_COLLAPSE_COLUMNS, MR_COLLAPSE_ROWS);
  MrCollapseState collapse = { .bands = &call->reads[MR_FINISH_READ_FIRST_BAND],
                               .band_count = call->read_count - MR_FINISH_READ_FIRST_BAND,
                               .step = MR_GET_PARAMS (MrLaplacianParams, call)->step };

  for (int i = 0; i < mr_grid_count_tiles (&blocks); i++)
    {
      const MrRect block = mr_grid_get_tile (&blocks, i);
      const int vector_count = mr_count_vectors (block.width);

      mr_collapse_coarse_levels (&collapse, block);
      for (int y = block.y; y < block.y + block.height; y++)
        {
          MrPixel pixels[MR_SPAN_VECTOR_COUNT];
          MrFloatVector changes[MR_SPAN_VECTOR_COUNT];

          mr_collapse_row (&collapse, 0, block, y, changes);
          mr_read_pixels (&call->reads[MR_FINISH_READ_SOURCE], &format, block.x, y, vector_count,
                          pixels);
          mr_laplacian_finish_pixels (&format, &curve, vector_count, changes, pixels);
          mr_write_pixels (&call->writes[0], &format, block.x, y, vector_count, pixels);
        }
    }
}
