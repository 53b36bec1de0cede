#include "filters/common/components.h"

#include "filters/common/kernels.h"

int
mr_add_components_pass (MrPlan *plan, int count)
{
  const int plane = mr_plan_add_plane (plan, 0, sizeof (float),
                                       count + mr_format_is_weighted (&plan->image.format));
  MrPass *pass = mr_plan_add_pass (plan, &mr_kernel_components, 0);

  mr_pass_add_read (pass, MR_INPUT, 0);
  mr_pass_add_write (pass, plane);
  return plane;
}
