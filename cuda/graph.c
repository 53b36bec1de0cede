#include "cuda/graph.h"

typedef struct
{
  CUgraphNode kernel, first,
      last; /* `first` and `last` are event nodes in a timed graph, else `kernel` */
} LaunchNodes;

struct MrGraph
{
  const MrCudaDevice *device;
  CUgraph graph;
  CUgraphExec executable;
  LaunchNodes nodes[];
};

/* `argument` receives the address of the kernel's arguments, and must outlive the result. */
static CUDA_KERNEL_NODE_PARAMS
get_node_params (const MrCudaDevice *device, const GArray *calls, const MrScheduledLaunch *launch,
                 void **argument)
{
  MrKernelArguments *call = &g_array_index (calls, MrKernelArguments, launch->call_index);

  *argument = call;
  return (CUDA_KERNEL_NODE_PARAMS){
    .func = device->functions[call->kernel_index],
    .gridDimX = launch->grid_size.column_count,
    .gridDimY = launch->grid_size.row_count,
    .gridDimZ = 1,
    .blockDimX = mr_kernels[call->kernel_index]->launch.thread_count,
    .blockDimY = 1,
    .blockDimZ = 1,
    .kernelParams = argument,
  };
}

/* Lets `to` start while `from` finishes. mr_driver_has_dependent_launch must be true. */
static gboolean
add_programmatic_edge (const MrGraph *graph G_GNUC_UNUSED, CUgraphNode from G_GNUC_UNUSED,
                       CUgraphNode to G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
#if MR_HAS_DEPENDENT_LAUNCH
  const CUgraphEdgeData edge = { .from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                 .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC };

  return MR_CU (error, cuGraphAddDependencies_v2, graph->graph, &from, &to, &edge, 1);
#else
  g_return_val_if_reached (FALSE);
#endif
}

/* Adds the nodes of `launch`, which start when all `predecessors` have finished. */
static gboolean
add_nodes (MrGraph *graph, const GArray *calls, const MrScheduledLaunch *launch,
           const CUevent *timing_events, const CUgraphNode *predecessors, int predecessor_count,
           LaunchNodes *node, GError **error)
{
  void *argument = NULL;
  const CUDA_KERNEL_NODE_PARAMS params = get_node_params (graph->device, calls, launch, &argument);
  /* A lower number is a higher priority. Stream 0 holds the critical path. */
  const CUkernelNodeAttrValue priority = { .priority = launch->stream == 0 ? -1 : 0 };

  if (timing_events
      && !MR_CU (error, cuGraphAddEventRecordNode, &node->first, graph->graph, predecessors,
                 predecessor_count, timing_events[0]))
    return FALSE;
  if (!MR_CU (error, cuGraphAddKernelNode, &node->kernel, graph->graph,
              timing_events ? &node->first : predecessors, timing_events ? 1 : predecessor_count,
              &params)
      || !MR_CU (error, cuGraphKernelNodeSetAttribute, node->kernel,
                 CU_KERNEL_NODE_ATTRIBUTE_PRIORITY, &priority))
    return FALSE;
  if (timing_events)
    return MR_CU (error, cuGraphAddEventRecordNode, &node->last, graph->graph, &node->kernel, 1,
                  timing_events[1]);
  node->first = node->last = node->kernel;
  return TRUE;
}

MrGraph *
mr_graph_new (const MrCudaDevice *device, const GArray *calls, const MrSchedule *schedule,
              bool uses_dependent_launch, const CUevent *timing_events, GError **error)
{
  g_autoptr (MrGraph) graph =
      g_malloc0 (sizeof (MrGraph) + schedule->launch_count * sizeof (LaunchNodes));

  graph->device = device;
  if (!MR_CU (error, cuGraphCreate, &graph->graph, 0))
    return NULL;
  for (int i = 0; i < schedule->launch_count; i++)
    {
      const MrScheduledLaunch *launch = &schedule->launches[i];
      CUgraphNode completed[MR_MAX_STREAMS], overlapped[MR_MAX_STREAMS];
      int completed_count = 0, overlapped_count = 0;

      for (int w = 0; w < launch->dependency_count; w++)
        {
          const int dependency = launch->dependencies[w];

          if (uses_dependent_launch
              && mr_should_use_dependent_launch (launch, &schedule->launches[dependency]))
            overlapped[overlapped_count++] = graph->nodes[dependency].last;
          else
            completed[completed_count++] = graph->nodes[dependency].last;
        }
      if (!add_nodes (graph, calls, launch, timing_events ? timing_events + 2 * i : NULL,
                      completed_count ? completed : NULL, completed_count, &graph->nodes[i], error))
        return NULL;
      for (int w = 0; w < overlapped_count; w++)
        if (!add_programmatic_edge (graph, overlapped[w], graph->nodes[i].first, error))
          return NULL;
    }
  if (!MR_CU (error, cuGraphInstantiateWithFlags, &graph->executable, graph->graph,
              CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY))
    return NULL;
  return g_steal_pointer (&graph);
}

void
mr_graph_free (MrGraph *graph)
{
  g_clear_pointer (&graph->executable, mr_driver.cuGraphExecDestroy);
  g_clear_pointer (&graph->graph, mr_driver.cuGraphDestroy);
  g_free (graph);
}

gboolean
mr_graph_update (MrGraph *graph, const GArray *calls, const MrSchedule *schedule, GError **error)
{
  for (int i = 0; i < schedule->launch_count; i++)
    {
      void *argument = NULL;
      const CUDA_KERNEL_NODE_PARAMS params =
          get_node_params (graph->device, calls, &schedule->launches[i], &argument);

      if (!MR_CU (error, cuGraphExecKernelNodeSetParams, graph->executable, graph->nodes[i].kernel,
                  &params))
        return FALSE;
    }
  return TRUE;
}

gboolean
mr_graph_launch (const MrGraph *graph, GError **error)
{
  return MR_CU (error, cuGraphLaunch, graph->executable, graph->device->stream);
}
