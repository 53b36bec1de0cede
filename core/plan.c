#include "core/plan.h"

#include <math.h>

int
mr_pass_count_operations (const MrPass *pass)
{
  return pass->kernel->operation_count * MAX (pass->repeat_count, 1);
}

MrPlan *
mr_plan_new (const MrImage *image)
{
  const MrFormat sink_format = mr_get_sink_format (&image->format);
  MrPlan *plan = g_new (MrPlan, 1);

  plan->image = *image;
  plan->planes = g_array_new (FALSE, TRUE, sizeof (MrPlane));
  plan->passes = g_array_new (FALSE, TRUE, sizeof (MrPass));
  mr_plan_add_plane (plan, 0, mr_format_get_pixel_bytes (&sink_format), 1);
  mr_plan_edit_plane (plan, MR_SINK)->role = MR_PLANE_SINK;
  mr_plan_add_source (plan, MR_PAD_INPUT, 0, 1);
  return plan;
}

void
mr_plan_free (MrPlan *plan)
{
  g_array_unref (plan->planes);
  g_array_unref (plan->passes);
  g_free (plan);
}

int
mr_plan_add_plane (MrPlan *plan, int level, int pixel_bytes, int channels)
{
  const MrPlane plane = { .level = level, .pixel_bytes = pixel_bytes, .channels = channels };

  g_array_append_val (plan->planes, plane);
  return (int) plan->planes->len - 1;
}

int
mr_plan_add_source (MrPlan *plan, MrPad pad, int first_frame, int frame_count)
{
  const MrPlane plane = {
    0,           mr_format_get_pixel_bytes (mr_get_pad_format (&plan->image, pad)),
    frame_count, MR_PLANE_SOURCE,
    pad,         first_frame
  };

  g_array_append_val (plan->planes, plane);
  return (int) plan->planes->len - 1;
}

MrPass *
mr_plan_add_pass (MrPlan *plan, const MrKernel *kernel, int level)
{
  g_array_set_size (plan->passes, plan->passes->len + 1);
  MrPass *pass = &g_array_index (plan->passes, MrPass, plan->passes->len - 1);

  pass->kernel = kernel;
  pass->level = level;
  return pass;
}

MrRead *
mr_pass_add_read (MrPass *pass, int plane, int radius)
{
  g_assert (pass->read_count < MR_MAX_READS);
  pass->reads[pass->read_count] = (MrRead){ .plane = plane, .radius = radius };
  return &pass->reads[pass->read_count++];
}

void
mr_pass_add_write (MrPass *pass, int plane)
{
  g_assert (pass->write_count < MR_MAX_WRITES);
  pass->writes[pass->write_count++] = plane;
}

MrRead *
mr_pass_set_read (MrPass *pass, int index, int plane, int radius)
{
  g_assert_cmpint (index, ==, pass->read_count);
  return mr_pass_add_read (pass, plane, radius);
}

void
mr_pass_set_write (MrPass *pass, int index, int plane)
{
  g_assert_cmpint (index, ==, pass->write_count);
  mr_pass_add_write (pass, plane);
}

MrRect
mr_plan_get_bounds (const MrPlan *plan, int level)
{
  return mr_rect_to_level ((MrRect){ 0, 0, plan->image.width, plan->image.height }, 0, level);
}

/* Returns the bounding box of `rect` under `homography`, grown by one pixel for a kernel's
 * rounding. Positions are clamped to `bounds`, so a rectangle that maps outside still has pixels
 * to read. */
static MrRect
transform_rect (const double homography[9], MrRect rect, MrRect bounds)
{
  MrRect bounding_box = { 0 };

  for (int corner = 0; corner < 4 && !mr_rect_is_empty (rect); corner++)
    {
      const double x = rect.x + (corner & 1) * (rect.width - 1),
                   y = rect.y + (corner >> 1) * (rect.height - 1);
      const double denominator = homography[6] * x + homography[7] * y + homography[8];
      const double u = floor ((homography[0] * x + homography[1] * y + homography[2])
                              / denominator),
                   v = floor ((homography[3] * x + homography[4] * y + homography[5])
                              / denominator);

      bounding_box = mr_rect_union (bounding_box,
                                    (MrRect){ (int) fmin (fmax (u, 0), bounds.width - 1),
                                              (int) fmin (fmax (v, 0), bounds.height - 1), 1, 1 });
    }
  return mr_rect_grow (bounding_box, 1);
}

MrRect
mr_plan_trace_pass (const MrPlan *plan, const MrPass *pass, const MrRect written[MR_MAX_WRITES],
                    MrRect *required)
{
  MrRect output_rects[MR_MAX_WRITES], pass_rect = { 0 };

  for (int write_index = 0; write_index < pass->write_count; write_index++)
    {
      output_rects[write_index] = mr_rect_to_level (
          written[write_index], mr_plan_get_plane (plan, pass->writes[write_index])->level,
          pass->level);
      pass_rect = mr_rect_union (pass_rect, output_rects[write_index]);
    }
  for (int read_index = 0; read_index < pass->read_count; read_index++)
    {
      const MrRead *read = &pass->reads[read_index];
      const int level = mr_plan_get_plane (plan, read->plane)->level;
      const MrRect bounds = mr_plan_get_bounds (plan, level);
      MrRect rect = pass_rect;

      for (int write_index = 0; read->dependent_output && write_index < pass->write_count;
           write_index++)
        if (pass->writes[write_index] == read->dependent_output)
          rect = output_rects[write_index];
      rect = read->uses_homography ? transform_rect (pass->homography, rect, bounds)
                                   : mr_rect_to_level (rect, pass->level, level);
      required[read->plane] = mr_rect_union (
          required[read->plane], mr_rect_intersect (mr_rect_grow (rect, read->radius), bounds));
    }
  return pass_rect;
}

MrRect *
mr_plan_trace (const MrPlan *plan, MrRect region)
{
  MrRect *required = g_new0 (MrRect, plan->planes->len);

  required[MR_SINK] = region;
  for (int pass_index = (int) plan->passes->len - 1; pass_index >= 0; pass_index--)
    {
      const MrPass *pass = mr_plan_get_pass (plan, pass_index);
      MrRect written[MR_MAX_WRITES];

      for (int write_index = 0; write_index < pass->write_count; write_index++)
        written[write_index] = required[pass->writes[write_index]];
      mr_plan_trace_pass (plan, pass, written, required);
    }
  return required;
}
