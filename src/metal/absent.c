/* Stands in for the rest of this folder in a library that is built without Metal. */
#include "graph/backend.h"

static lw_status refuse(lw_graph *graph, const lw_plan_options *options, void **state) {
  (void)options, (void)state;
  return lw_fail(graph->report, LW_UNSUPPORTED,
                 "this library was built without Metal (LANEWISE_METAL); use LW_DEVICE_CPU");
}

const lw_backend lw_metal_backend = {.open = refuse};
