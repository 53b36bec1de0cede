/* The local Laplacian filter's last pass: the collapse, the tone curves and color. */
#pragma once

#include "cuda/kernels/collapse.cuh"
#include "filters/local-laplacian/kernels.h"
#include "filters/local-laplacian/tone.h"
#include "kernel/cuda/pixels.cuh"

typedef struct
{
  const char *source, *band; /* the addresses of the next row to load */
  MrRawGroup raw;
  uint2 coefficients;
} MrFinishRow;

MR_INLINE void
mr_load_finish_row (const MrFormat *format, const MrKernelArguments *call, bool is_in_range,
                    MrFinishRow *row)
{
  if (is_in_range)
    {
      mr_load_group (format, row->source, &row->raw);
      row->coefficients = *(const uint2 *) row->band;
    }
  row->source += MR_GROUP_WARP_COUNT * call->reads[MR_FINISH_READ_SOURCE].row_stride;
  row->band += MR_GROUP_WARP_COUNT * call->reads[MR_FINISH_READ_FIRST_BAND].row_stride;
}

MR_INLINE void
mr_finish_rows (MrFormat format, const MrToneCurve *curve, const MrKernelArguments *call,
                const MrCollapseState *collapse, MrGroupTraversal traversal,
                MrWarpStoreBuffer store_buffer)
{
  const int x = traversal.x, top = traversal.top, bottom = traversal.bottom;
  const MrParentIndices parents = mr_get_group_parents (&collapse->levels[1], x);
  MrFinishRow next = { mr_view_get_address (&call->reads[MR_FINISH_READ_SOURCE], 0, x, top),
                       mr_view_get_address (&call->reads[MR_FINISH_READ_FIRST_BAND], 0, x, top) };

  mr_load_finish_row (&format, call, top < bottom, &next);
#pragma unroll 1
  for (int y = top; y < bottom; y += MR_GROUP_WARP_COUNT)
    {
      float changes[MR_GROUP_SIZE];
      MrPixel pixels[MR_GROUP_SIZE];

      mr_collapse_group (collapse, call->read_count > MR_FINISH_READ_FIRST_BAND + 1, &parents, y,
                         next.coefficients, MR_GET_PARAMS (MrLaplacianParams, call)->step, changes);
      mr_unpack_group (&format, &next.raw, pixels);
      /* The next row's load overlaps this row's arithmetic, unless a weighted format needs the
       * registers. */
      if (!mr_format_is_weighted (&format))
        mr_load_finish_row (&format, call, y + MR_GROUP_WARP_COUNT < bottom, &next);
      mr_laplacian_finish_pixels (&format, curve, MR_GROUP_SIZE, changes, pixels);
      if (mr_format_is_weighted (&format))
        mr_load_finish_row (&format, call, y + MR_GROUP_WARP_COUNT < bottom, &next);
      mr_store_groups (&format, &call->writes[0], traversal.left, y, pixels, store_buffer);
    }
}

/* The loop without curves is compiled separately, because the full one spills registers. */
MR_INLINE void
mr_dispatch_finish (MrFormat format, const MrKernelArguments *call, const MrCollapseState *collapse,
                    MrGroupTraversal traversal, MrWarpStoreBuffer store_buffer)
{
  const MrToneCurve *curve = &MR_GET_PARAMS (MrLaplacianParams, call)->tone;

  if (!mr_is_detail_only (&format, curve))
    {
      mr_finish_rows (format, curve, call, collapse, traversal, store_buffer);
      return;
    }
  const MrToneCurve neutral = mr_get_neutral_curve (curve);
  format.gamma = MR_GAMMA_SRGB;
  mr_finish_rows (format, &neutral, call, collapse, traversal, store_buffer);
}

MR_CUDA_KERNEL (laplacian_finish, MR_GROUP_WARP_COUNT *MR_CUDA_WARP_SIZE, 4)
{
  __shared__ MrWarpStoreBuffer store_buffers[MR_GROUP_WARP_COUNT];
  __shared__ MrCollapseState collapse;
  const MrBands bands = { &call.reads[MR_FINISH_READ_FIRST_BAND],
                          call.read_count - MR_FINISH_READ_FIRST_BAND,
                          MR_GET_PARAMS (MrLaplacianParams, &call)->step };
  const MrGroupTraversal traversal = mr_get_group_traversal (&call, MR_GROUP_SIZE);

  mr_collapse_init_layout (&collapse, bands, traversal.block);
  /* The prefetch keeps the memory system busy during the collapse. */
  mr_prefetch_rows (&call.reads[MR_FINISH_READ_SOURCE], traversal.block, MR_GROUP_WARP_COUNT);
  mr_wait_for_dependencies ();
  mr_collapse_coarse_levels (&collapse, bands, MR_GROUP_WARP_COUNT * MR_CUDA_WARP_SIZE);
  MR_SPECIALIZE (&call.format, mr_dispatch_finish, &call, &collapse, traversal,
                 store_buffers[threadIdx.x / MR_CUDA_WARP_SIZE]);
}
