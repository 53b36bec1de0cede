/* The child process of measure_peak_memory and time_first_run, which filters one image. */
#include <gegl-plugin.h>
#include <stdio.h>

#include "bench/bench.h"
#include "tests/support/memory.h"

int
run_child_process (char **arguments)
{
  const int width = (int) g_ascii_strtoll (arguments[2], NULL, 10),
            height = (int) g_ascii_strtoll (arguments[3], NULL, 10);
  g_auto (BenchInputs) inputs = bench_create_noisy_inputs (arguments[0], width, height);
  g_autoptr (GeglNode) graph = gegl_node_new ();
  GeglNode *node = node_new_with_inputs (graph, arguments[0], &inputs);

  g_setenv ("MULTIRES_DEVICE", arguments[1], TRUE);
  const double initial_bytes = read_process_status_bytes ("VmRSS");
  const gint64 start = g_get_monotonic_time ();
  gegl_node_blit_buffer (node, NULL, NULL, 0, GEGL_ABYSS_NONE);
  const double milliseconds = (double) (g_get_monotonic_time () - start) / 1e3;
  const double output_bytes = (double) width * gegl_node_get_bounding_box (node).height
                              * babl_format_get_bytes_per_pixel (gegl_operation_get_format (
                                  gegl_node_get_gegl_operation (node), "output"));

  printf ("%f\n", g_strcmp0 (arguments[4], "time") == 0
                      ? milliseconds
                      : (read_process_status_bytes ("VmHWM") - initial_bytes - output_bytes) / 1e6);
  return !g_str_equal (arguments[1], "auto")
         && g_strcmp0 (node_get_report_string (node, "backend"), arguments[1]) != 0;
}
