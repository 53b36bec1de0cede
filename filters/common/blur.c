#include "filters/common/blur.h"

#include "filters/common/kernels.h"

int
mr_add_blur_pass (MrPlan *plan, int plane, int radius)
{
  static const MrKernel *const kernels[] = {
    [2] = &mr_kernel_blur_5, [3] = &mr_kernel_blur_7, [4] = &mr_kernel_blur_9
  };
  const MrPlane source_plane = *mr_plan_get_plane (plan, plane);
  const int blurred =
      mr_plan_add_plane (plan, source_plane.level, source_plane.pixel_bytes, source_plane.channels);
  MrPass *pass = mr_plan_add_pass (plan, kernels[radius], source_plane.level);

  pass->repeat_count = source_plane.channels;
  mr_pass_add_read (pass, plane, radius);
  mr_pass_add_write (pass, blurred);
  return blurred;
}
