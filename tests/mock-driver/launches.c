/* The mock driver's kernel launches and graphs. */
#include "tests/mock-driver/internal.h"

struct CUgraphNode_st
{
  int index;
  CUfunction function; /* NULL for an event record node */
  MrKernelArguments call;
};

static void
run_kernel (const void *data)
{
  const struct CUgraphNode_st *node = data;

  (*(void (**) (const MrKernelArguments *)) node->function) (&node->call);
  mock_driver.last_kernel_call = node->call;
}

static bool
is_valid_grid (unsigned columns, unsigned rows)
{
  return columns > 0 && rows > 0 && rows <= G_MAXUINT16;
}

CUresult
cuLaunchKernel (CUfunction function, unsigned columns, unsigned rows, unsigned layers,
                unsigned threads, unsigned block_rows, unsigned block_layers, unsigned shared,
                CUstream stream, void **arguments, void **extra)
{
  RETURN_IF_FAILURE_INJECTED ();
  g_assert (is_valid_grid (columns, rows));
  enqueue_operation (stream, run_kernel,
                     &(struct CUgraphNode_st){ 0, function, *(MrKernelArguments *) arguments[0] },
                     sizeof (struct CUgraphNode_st));
  return CUDA_SUCCESS;
}

struct CUgraph_st
{
  MockGraph topology;
  struct CUgraphNode_st nodes[MOCK_MAX_NODE_COUNT];
};

struct CUgraphExec_st
{
  struct CUgraph_st graph;
};

static CUresult
set_node (CUgraph graph, int index, const CUDA_KERNEL_NODE_PARAMS *params)
{
  g_assert (is_valid_grid (params->gridDimX, params->gridDimY));
  graph->nodes[index].function = params->func;
  memcpy (&graph->nodes[index].call, params->kernelParams[0], sizeof (MrKernelArguments));
  graph->topology.passes[index] = graph->nodes[index].call.pass;
  return count_call ();
}

static CUgraphNode
add_node (CUgraph graph, const CUgraphNode *dependencies, size_t dependency_count)
{
  const int index = graph->topology.node_count++;

  g_assert (index < MOCK_MAX_NODE_COUNT);
  for (size_t i = 0; i < dependency_count; i++)
    graph->topology.depends_on[index][dependencies[i]->index] = true;
  graph->nodes[index].index = index;
  return &graph->nodes[index];
}

CUresult
cuGraphCreate (CUgraph *graph, unsigned flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  *graph = object_new (sizeof **graph);
  return CUDA_SUCCESS;
}

CUresult
cuGraphDestroy (CUgraph graph)
{
  return object_free (graph);
}

CUresult
cuGraphAddKernelNode (CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                      size_t dependency_count, const CUDA_KERNEL_NODE_PARAMS *params)
{
  *node = add_node (graph, dependencies, dependency_count);
  return set_node (graph, (*node)->index, params);
}

CUresult
cuGraphAddEventRecordNode (CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                           size_t dependency_count, CUevent event)
{
  *node = add_node (graph, dependencies, dependency_count);
  return count_call ();
}

CUresult
cuGraphKernelNodeSetAttribute (CUgraphNode node, CUkernelNodeAttrID attribute,
                               const CUkernelNodeAttrValue *value)
{
  CUgraph graph = (CUgraph) ((char *) (node - node->index) - offsetof (struct CUgraph_st, nodes));

  graph->topology.priorities[node->index] = value->priority;
  return count_call ();
}

#if MR_HAS_DEPENDENT_LAUNCH
CUresult
cuGraphAddDependencies_v2 (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                           const CUgraphEdgeData *edges, size_t count)
{
  for (size_t i = 0; i < count; i++)
    {
      graph->topology.depends_on[to[i]->index][from[i]->index] = true;
      mock_driver.programmatic_edge_count += edges[i].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    }
  return count_call ();
}
#endif

CUresult
cuGraphInstantiateWithFlags (CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
  RETURN_IF_FAILURE_INJECTED ();
  *executable = object_new (sizeof **executable);
  (*executable)->graph = *graph;
  mock_driver.graph_build_count++;
  return CUDA_SUCCESS;
}

CUresult
cuGraphExecKernelNodeSetParams (CUgraphExec executable, CUgraphNode node,
                                const CUDA_KERNEL_NODE_PARAMS *params)
{
  return set_node (&executable->graph, node->index, params);
}

CUresult
cuGraphExecDestroy (CUgraphExec executable)
{
  return object_free (executable);
}

/* Always runs the ready node with the highest index, so that a missing edge gives wrong output. */
CUresult
cuGraphLaunch (CUgraphExec executable, CUstream stream)
{
  const MockGraph *topology = &executable->graph.topology;
  bool is_done[MOCK_MAX_NODE_COUNT] = { false };

  RETURN_IF_FAILURE_INJECTED ();
  for (int i = topology->node_count - 1; i >= 0; i--)
    {
      bool is_ready = !is_done[i];

      for (int j = 0; j < topology->node_count; j++)
        is_ready &= is_done[j] || !topology->depends_on[i][j];
      if (!is_ready)
        continue;
      if (executable->graph.nodes[i].function)
        enqueue_operation (stream, run_kernel, &executable->graph.nodes[i],
                           sizeof (struct CUgraphNode_st));
      is_done[i] = true;
      i = topology->node_count;
    }
  mock_driver.graph_launch_count++;
  mock_driver.last_graph = *topology;
  return CUDA_SUCCESS;
}
