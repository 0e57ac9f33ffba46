/* What lowers a graph and runs it. */
#ifndef LW_BACKEND_H
#define LW_BACKEND_H

#include "graph/graph.h"

typedef struct {
  /* Checks that the device is there, and makes the state that the others take. */
  lw_status (*open)(lw_graph *graph, const lw_plan_options *options, void **state);
  uint32_t skipped_passes; /* those whose results it cannot run */
  /* Takes a graph after its passes. It may be called again after a failure. */
  lw_status (*finish)(lw_graph *graph, void *state);
  lw_status (*run)(const lw_graph *graph, void *state, const void *const *inputs,
                   void *const *outputs);
  /* Called if `open` has set the state. */
  void (*close)(void *state);
} lw_backend;

extern const lw_backend lw_cpu_backend, lw_metal_backend;

#endif
