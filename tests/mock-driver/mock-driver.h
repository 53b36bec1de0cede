/* The controls and counters of the mock libcuda.so.1. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/call.h"

#define MOCK_DEVICE_COUNT 2
#define MOCK_TRANSFER_BANDWIDTH 12e9 /* bytes per second */
#define MOCK_MAX_NODE_COUNT 256

typedef struct
{
  int node_count;
  int passes[MOCK_MAX_NODE_COUNT], priorities[MOCK_MAX_NODE_COUNT];
  bool depends_on[MOCK_MAX_NODE_COUNT][MOCK_MAX_NODE_COUNT]; /* [node][predecessor] */
} MockGraph;

typedef struct
{
  /* Set by the test. */
  int version;
  int is_init_blocked;        /* cuInit does not return while this is set */
  int failing_call_number;    /* counted from 1; 0 injects no failure */
  bool is_failure_persistent; /* every later call fails too, as after a lost context */
  int failure_result;         /* the CUresult to inject; 0 selects CUDA_ERROR_UNKNOWN */
  bool is_slow_display_gpu;   /* one slow multiprocessor, and a watchdog */
  bool has_no_kernel_image;   /* modules fail to load */

  /* Updated by the driver. */
  int call_count;
  int live_object_count; /* allocations, streams, events, graphs, modules and contexts */
  int live_allocation_count;
  int unzeroed_free_count;      /* allocations that were freed without being zeroed */
  size_t last_allocation_bytes; /* of device memory */
  int graph_build_count, graph_launch_count, programmatic_edge_count;
  MockGraph last_graph;               /* the most recently launched */
  MrKernelArguments last_kernel_call; /* the most recently executed */
  bool has_injected_failure;
} MockDriver;

extern MockDriver mock_driver;
